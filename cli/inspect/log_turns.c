#include "cli/inspect/log_turns.h"

#include "sync/log/step_summary.h"

static bool has_match(const struct turn *turn, struct pathspec *pathspec)
{
    VEC_EACH (step, &turn->steps)
        if (step_matches(step, pathspec))
            return true;
    return !pathspec;
}

static int print_text(const struct step_text *how, const struct turn *turn, struct printer *printer)
{
    struct history_step whole = step_join(turn->steps.items, turn->steps.count);
    AUTO(mem) UNUSED void *ops = whole.ops.items;
    TRY(step_text_turn(how, turn, printer));
    TRY(step_text_turn_steps(turn, printer));
    return step_text_paths(how, &whole, printer);
}

static int add_json(const struct step_text *how, const struct turn *turn, struct printer *printer,
                    json_t *list)
{
    struct history_step whole = step_join(turn->steps.items, turn->steps.count);
    AUTO(mem) UNUSED void *ops = whole.ops.items;
    AUTO(step_summary) struct step_summary summary = { 0 };
    AUTO(json) json_t *steps = json_array();
    AUTO(json) json_t *paths = json_array();
    AUTO(buf) struct buf prompt = { 0 };
    step_summary_make(&whole, NULL, &summary);
    VEC_EACH (step, &turn->steps)
        json_array_append_new(steps, json_integer((json_int_t)step->number));
    VEC_EACH (item, &summary) {
        AUTO(buf) struct buf path = { 0 };
        TRY(printer_redact_path(printer, how->checkout, item->path, &path));
        if (item->outcome != STEP_TEMPORARY)
            json_array_append_new(paths, json_text(buf_text(&path)));
    }
    TRY(known_values_redact(how->checkout, turn->prompt ?: "", &prompt));
    json_array_append_new(list,
                          json_pack("{s:I, s:o, s:o, s:O, s:O}", "turn", (json_int_t)turn->number,
                                    "time", json_time(turn->time), "prompt",
                                    json_text(turn->prompt ? buf_text(&prompt) : NULL), "steps",
                                    steps, "paths", paths));
    return 0;
}

/* Appends the numbers of the latest `most` that match, newest first. 1 if there is any turn. */
static int choose(const struct step_text *how, uint64_t most, struct numbers *out)
{
    uint64_t number;
    int any = 0;
    TRY(turn_latest(how->log->present, &number));
    for (; number && (out->count < most || !any); number--) {
        AUTO(turn) struct turn turn = { 0 };
        int r = turn_read(how->log->present, number, how->pathspec, &turn);
        if (r == -ENOENT)
            continue;
        TRY(r);
        any = 1;
        if (out->count < most && has_match(&turn, how->pathspec))
            VEC_PUSH(out, number);
    }
    return any;
}

int log_turns_print(const struct cli *cli, const struct step_text *how, uint64_t most,
                    struct printer *printer)
{
    AUTO(numbers) struct numbers chosen = { 0 };
    AUTO(json) json_t *list = json_array();
    int any = choose(how, most, &chosen);
    TRY(any);
    if (cli->json || cli_flag(cli, "reverse"))
        numbers_sort(&chosen);
    VEC_EACH (number, &chosen) {
        AUTO(turn) struct turn turn = { 0 };
        TRY(turn_read(how->log->present, *number, true, &turn));
        TRY(cli->json ? add_json(how, &turn, printer, list) : print_text(how, &turn, printer));
    }
    if (cli->json)
        cli_print_json(TAKE(list));
    else if (!any)
        cli_say(
            "there is no turn: an agent's hooks begin one at each prompt; see 'wsfs help mark'");
    return printer_flush(printer);
}
