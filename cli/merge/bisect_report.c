/* What `wsfs bisect` says: the step on stdout, and on stderr how far to trust that. */
#include <inttypes.h>

#include "cli/findings.h"
#include "cli/inspect/pager.h"
#include "cli/inspect/step_text.h"
#include "cli/merge/bisect.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    NAMED_MAX = 10,
};

const struct probe *bisect_probe_at(const struct bisect *bisect,
                                    const struct bisection_point *point)
{
    for (size_t i = 0; i < bisect->probed.count; i++)
        if (bisect->probed.items[i] == point)
            return &bisect->probes.items[i];
    return NULL;
}

static const char *output_at(const struct bisect *bisect, const struct bisection_point *point)
{
    const struct probe *probe = bisect_probe_at(bisect, point);
    return probe ? probe->output : NULL;
}

static const struct history_step *culprit(const struct bisect *bisect)
{
    const struct bisection_result *result = &bisect->result;
    return result->failed && result->outcome == BISECTION_FOUND ? result->failed->step : NULL;
}

static char *name_point(const struct bisect *bisect, const struct bisection_point *point)
{
    const char *good = cli_value(bisect->cli, "good");
    if (point->step)
        return xformat("%s step %" PRIu64, point->kind == POINT_MIDWAY ? "during" : "after",
                       point->step->number);
    if (good)
        return xformat("at %s@%s", bisect->workspace.name, good);
    return xstrdup(bisect->log_is_short ? "before the first step that is kept"
                                        : "before the first step");
}

static const char *verdict_word(const struct bisection_point *point, const struct probe *probe)
{
    static const char *const words[] = {
        [CHECK_PASSED] = "passed", [CHECK_FAILED] = "failed", [CHECK_SKIPPED] = "skipped"
    };
    return probe->ended.timed_out ? "timeout" : words[point->verdict];
}

void bisect_tell_progress(const struct bisect *bisect, const struct bisection_point *point)
{
    const struct probe *probe = bisect_probe_at(bisect, point);
    AUTO(mem) char *name = name_point(bisect, point);
    if (isatty(STDERR_FILENO))
        cli_say("%s: %s (%.1fs)", name, verdict_word(point, probe),
                (double)probe->ended.elapsed / SECOND);
}

static char *name_suspects(const struct bisection_result *result)
{
    AUTO(strings) struct strings numbers = { 0 };
    VEC_EACH (number, &result->suspects)
        strings_adopt(&numbers, xformat("%" PRIu64, *number));
    AUTO(mem) char *list = text_name_some(&numbers, NAMED_MAX);
    return xformat("step%s %s", plural(numbers.count), list);
}

static void say_failure(const struct bisect *bisect, const char *adverb)
{
    const struct probe *probe = bisect_probe_at(bisect, bisect->result.failed);
    AUTO(mem) char *when = name_point(bisect, bisect->result.failed);
    AUTO(mem)
    char *how = probe->ended.timed_out ? xstrdup("by its timeout")
                                       : xformat("with status %d", probe->ended.status);
    cli_say("the check %s fails %s, %s; its output is in %s", adverb, when, how, probe->output);
}

static void say_result(const struct bisect *bisect)
{
    const struct bisection_result *result = &bisect->result;
    const char *spec = bisect->cli->args.items[0];
    AUTO(mem) char *suspects = name_suspects(result);
    if (!bisect->points.count) {
        cli_say("no step in the log of '%s' wrote a file%s, so there is nothing to search", spec,
                cli_value(bisect->cli, "good") ? " after the good one" : "");
    } else if (result->outcome == BISECTION_PASSES) {
        cli_say("the check passes on '%s', so there is no step to find; its output is in %s", spec,
                output_at(bisect, result->passed));
    } else if (result->outcome == BISECTION_FAILS_FROM_START) {
        say_failure(bisect, "already");
        cli_say("if it needs what a step made, such as a test or dependencies, name a step at "
                "which it passed with --good");
    } else if (!result->failed) {
        cli_say("the check skipped the last step (status 125), and failed at none; its output is "
                "in %s",
                bisect->prober.outputs);
    } else {
        say_failure(bisect, "first");
        if (result->outcome == BISECTION_UNCLEAR)
            cli_say("it skipped what came before (status 125), so the cause is %s %s%s",
                    result->suspects.count > 1 ? "among" : "in", suspects,
                    result->passed ? "" : ", or was there from the start");
        else if (result->suspects.count)
            cli_say("%s wrote at the same time, and may be the cause instead", suspects);
    }
}

/* Sorted, each once, and with known secrets redacted. */
static int list_lost(const struct bisect *bisect, struct strings *out)
{
    AUTO(strings) struct strings paths = { 0 };
    AUTO(json) json_t *holder = json_object();
    VEC_EACH (probe, &bisect->probes)
        strings_add_all(&paths, (const char *const *)probe->lost.items);
    strings_sort(&paths);
    VEC_EACH (path, &paths) {
        TRY(cli_json_set_redacted(holder, "path", bisect->checkout, *path));
        strings_add(out, json_string_value(json_object_get(holder, "path")));
    }
    return 0;
}

static void say_doubts(const struct bisect *bisect, const struct strings *lost)
{
    AUTO(mem) char *names = text_name_some(lost, 3);
    if (lost->count)
        cli_say("the answer may be off: old versions of %s are gone, so some checks ran without "
                "them; 'wsfs.keepIgnored' and 'wsfs.quota' say how much gc keeps",
                names);
    if (bisect->log_is_short)
        cli_say("the earliest steps of '%s' are no longer kept, and were not searched; "
                "'wsfs.keep' says for how long steps are",
                bisect->workspace.name);
}

static void say_undo(const struct bisect *bisect, uint64_t number)
{
    const char *name = bisect->workspace.name;
    const struct outcome *outcome = &bisect->editing.outcome;
    if (bisect->undo == UNDO_DONE && !outcome->step)
        cli_say("the check passes on '%s' as it is, and undoing step %" PRIu64 " changes no file",
                name, number);
    else if (bisect->undo == UNDO_DONE)
        cli_say("the check passes without it, so undid step %" PRIu64
                ": %zu file%s changed, as step %" PRIu64 " of '%s'",
                number, outcome->files.count, plural(outcome->files.count), outcome->step, name);
    else if (bisect->undo == UNDO_CONFLICTS)
        cli_say("nothing was undone, since later work conflicts; 'wsfs undo %s %" PRIu64
                " --markers' writes both sides",
                name, number);
    else if (bisect->undo == UNDO_STILL_FAILS)
        cli_say("nothing was undone, since the check does not pass without step %" PRIu64
                " either; its output is in %s",
                number, bisect->undo_probe.output);
    else if (bisect->undo == UNDO_OVERTAKEN)
        cli_say("nothing was undone, since '%s' changed while the check ran without the step; "
                "to go ahead, run 'wsfs undo %s %" PRIu64 "'",
                name, name, number);
}

static int print_step(const struct bisect *bisect, const struct history_step *step)
{
    AUTO(printer) struct printer printer = { 0 };
    output_to_stdout(&printer);
    struct step_text how = { .log = &bisect->log, .checkout = bisect->checkout };
    TRY(step_text_print(&how, step, &printer));
    int r = printer_flush(&printer);
    return printer.reader_left ? 0 : r;
}

static int print_text(const struct bisect *bisect, const struct strings *lost)
{
    const struct history_step *step = culprit(bisect);
    if (step)
        TRY(print_step(bisect, step));
    say_result(bisect);
    say_doubts(bisect, lost);
    TRY(cli_say_findings(bisect->checkout, &bisect->editing.outcome.findings));
    if (step)
        say_undo(bisect, step->number);
    return 0;
}

static json_t *json_step(uint64_t number)
{
    return number ? json_integer((json_int_t)number) : json_null();
}

static json_t *json_checks(const struct bisect *bisect)
{
    json_t *list = json_array();
    VEC_EACH (point, &bisect->points) {
        const struct probe *probe = point->verdict ? bisect_probe_at(bisect, point) : NULL;
        if (probe)
            json_array_append_new(list, json_pack("{s:o, s:b, s:s, s:i, s:f, s:o}", "step",
                                                  json_step(point->step ? point->step->number : 0),
                                                  "midway", point->kind == POINT_MIDWAY, "result",
                                                  verdict_word(point, probe), "status",
                                                  probe->ended.status, "seconds",
                                                  (double)probe->ended.elapsed / SECOND, "output",
                                                  json_text(probe->output)));
    }
    return list;
}

static json_t *json_undo(const struct bisect *bisect)
{
    static const char *const words[] = { [UNDO_DONE] = "undone",
                                         [UNDO_CONFLICTS] = "conflicts",
                                         [UNDO_STILL_FAILS] = "fails",
                                         [UNDO_OVERTAKEN] = "changed" };
    if (bisect->undo == UNDO_NOT_TRIED)
        return json_null();
    return json_pack("{s:s, s:o, s:o}", "result", words[bisect->undo], "step",
                     json_step(bisect->editing.outcome.step), "output",
                     json_text(bisect->undo_probe.output));
}

static int print_json(const struct bisect *bisect, const struct strings *lost)
{
    static const char *const words[] = { [BISECTION_FOUND] = "found",
                                         [BISECTION_PASSES] = "passes",
                                         [BISECTION_FAILS_FROM_START] = "fails_from_start",
                                         [BISECTION_UNCLEAR] = "unclear" };
    const struct bisection_result *result = &bisect->result;
    const struct history_step *step = culprit(bisect);
    json_t *suspects = json_array();
    VEC_EACH (number, &result->suspects)
        json_array_append_new(suspects, json_step(*number));
    AUTO(json)
    json_t *all =
        json_pack("{s:o, s:s, s:o, s:n, s:o, s:o, s:o, s:b, s:o, s:o}", "workspace",
                  json_text(bisect->workspace.name), "result",
                  bisect->points.count ? words[result->outcome] : "no_steps", "step",
                  json_step(step ? step->number : 0), "command", "output",
                  json_text(output_at(bisect, result->failed ? result->failed : result->passed)),
                  "suspects", suspects, "lost_files", json_texts(lost), "lost_steps",
                  bisect->log_is_short, "checks", json_checks(bisect), "undo", json_undo(bisect));
    if (step)
        TRY(cli_json_set_redacted(all, "command", bisect->checkout, step->command));
    say_doubts(bisect, lost);
    return cli_print_with_findings(TAKE(all), bisect->checkout, &bisect->editing.outcome.findings);
}

int bisect_report(const struct bisect *bisect)
{
    AUTO(strings) struct strings lost = { 0 };
    TRY(list_lost(bisect, &lost));
    TRY(bisect->cli->json ? print_json(bisect, &lost) : print_text(bisect, &lost));
    bool undo_failed = bisect->undo != UNDO_NOT_TRIED && bisect->undo != UNDO_DONE;
    return culprit(bisect) && !undo_failed ? EXIT_DONE : EXIT_NO;
}
