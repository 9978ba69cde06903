/* The call that pages through a workspace's log. Unlike `wsfs log` it ends no step, so a page can
 * repeat it while the agent works. */
#include "cli/findings.h"
#include "cli/options.h"
#include "cli/ui/handlers.h"
#include "sync/log/noise.h"
#include "sync/log/remote_steps.h"
#include "sync/log/step_reader.h"
#include "sync/log/step_summary.h"
#include "sync/log/turns.h"

enum {
    PAGE_STEPS = 100,
    LISTED_MAX = 50, /* of one step's paths, refusals or requests */
};

struct timeline {
    struct cli cli;
    struct checkout *checkout;
    struct step_log log;
    struct noise_judge judge;
    struct printer printer;
    json_t *steps, *prompts; /* borrowed from the reply */
};

static void timeline_drop(struct timeline *timeline)
{
    printer_drop(&timeline->printer);
    noise_judge_drop(&timeline->judge);
    step_log_drop(&timeline->log);
    checkout_drop(&timeline->checkout);
    cli_drop(&timeline->cli);
}

static int timeline_open(const struct api_call *call, struct timeline *out)
{
    const char *name = call->words.items[0];
    call_begin_cli(call, &out->cli);
    TRY(workspace_check_name(name, "workspace name"));
    TRY(cli_connect_to(&out->cli, name, NULL));
    out->checkout = checkout_new(&out->cli.repo);
    TRY(view_peek(out->cli.client, name, &out->log.present));
    TRY(workspace_snapshots(out->cli.client, name, &out->log.snapshots));
    TRY(known_values_learn(out->checkout, out->log.present));
    return noise_judge_open(&out->log, out->checkout, &out->judge);
}

/* Each long list is cut, and "more" says by how much. */
static void shorten(json_t *step)
{
    json_t *more = json_object();
    json_object_set_new(step, "more", more);
    json_object_del(step, "temporary");
    for (const char *const *name = ARGV("paths", "refused", "requests"); *name; name++) {
        json_t *list = json_object_get(step, *name);
        size_t count = json_array_size(list);
        json_object_set_new(more, *name,
                            json_integer((json_int_t)(count - MIN(count, LISTED_MAX))));
        while (count > LISTED_MAX)
            json_array_remove(list, --count);
    }
}

static int add_prompt(struct timeline *timeline, uint64_t number)
{
    AUTO(turn) struct turn turn = { 0 };
    AUTO(mem) char *key = xformat("%llu", (unsigned long long)number);
    if (!number || json_object_get(timeline->prompts, key))
        return 0;
    int r = turn_read(timeline->log.present, number, false, &turn);
    TRY(r == -ENOENT ? 0 : r);
    return cli_json_set_redacted(timeline->prompts, key, timeline->checkout, turn.prompt ?: "");
}

static int add_step(struct timeline *timeline, const struct history_step *step)
{
    json_t *object;
    int noise = noise_of(&timeline->judge, step);
    TRY(noise);
    TRY(step_summary_json(&timeline->log, step, timeline->checkout, &timeline->printer, &object));
    json_array_append_new(timeline->steps, object);
    json_object_set_new(object, "quiet", json_boolean(noise));
    shorten(object);
    return add_prompt(timeline, step_turn(step));
}

/* Newest first. The last page also has the latest steps from other machines. */
int api_steps(struct api_call *call)
{
    AUTO(timeline) struct timeline timeline = { 0 };
    uint64_t before = 0;
    TRY(call->words.count > 1 ? call_word_number(call, 1, &before) : 0);
    TRY(timeline_open(call, &timeline));
    timeline.steps = json_array();
    timeline.prompts = json_object();
    call->reply = json_pack("{so so sb s[]}", "steps", timeline.steps, "prompts", timeline.prompts,
                            "has_earlier", false, "elsewhere");
    AUTO(step_reader) struct step_reader reader = { timeline.log.present, .below = before };
    STEP_EACH (step, &reader) {
        if (json_array_size(timeline.steps) == PAGE_STEPS)
            return json_object_set_new(call->reply, "has_earlier", json_true());
        TRY(step_matches(step, NULL) ? add_step(&timeline, step) : 0);
    }
    AUTO(json) json_t *elsewhere = NULL;
    TRY(remote_steps_read(&timeline.log, NULL, PAGE_STEPS, &elsewhere));
    for (size_t i = json_array_size(elsewhere); i-- > 0;) {
        const json_t *step = json_array_get(elsewhere, i);
        json_t *object = json_pack("{sO}", "time", json_object_get(step, "time"));
        json_array_append_new(json_object_get(call->reply, "elsewhere"), object);
        TRY(cli_json_set_redacted(object, "title", timeline.checkout,
                                  json_string_value(json_object_get(step, "command")) ?: ""));
    }
    return 0;
}
