#include "cli/supervise/status.h"

#include "sync/log/steps.h"
#include "util/error.h"

enum {
    LATEST_ROWS = 64
};

void status_of_run(const struct seen_pulse *run, struct status *out)
{
    const struct pulse *pulse = run->shared;
    int64_t ended = pulse->ended, active = pulse->active;
    *out = (struct status){ .exit_status = ended ? pulse->exit_status : PULSE_NO_STATUS,
                            .active = MAX(MAX(active, ended), pulse->busy),
                            .may_be_agent = pulse->is_agent || pulse->has_profile,
                            .is_detached = pulse->is_detached,
                            .task = xstrdup(pulse->command) };
    if (ended || !run->is_live) {
        out->state = out->exit_status ? STATE_FAILED : STATE_DONE;
        return;
    }
    out->wants_approval = pulse->approvals > 0;
    out->state = out->wants_approval || pulse->rested == active ? STATE_WAITING : STATE_WORKING;
    out->asks = pulse->rested == active && pulse->calls > 0;
}

/* A run that needs an answer comes first. Then an agent speaks before a detached command, and that
 * before any other, even once it has ended: a shell or a server beside it is not the work. */
static int weight(const struct seen_pulse *run)
{
    const struct pulse *pulse = run->shared;
    bool facts[] = { run->is_live && pulse->approvals > 0, pulse->is_agent,
                     pulse->is_detached && !pulse->is_agent, run->is_live,
                     run->is_live && pulse->rested == pulse->active };
    int sum = 0;
    for (size_t i = 0; i < COUNT(facts); i++)
        sum = sum * 2 + facts[i];
    return sum;
}

/* Of equals, the one that was there first, or that stayed longest. */
static bool speaks_before(const struct seen_pulse *one, const struct seen_pulse *other)
{
    int lead = weight(one) - weight(other);
    if (lead)
        return lead > 0;
    if (one->is_live || !one->shared->ended || !other->shared->ended)
        return one->shared->started < other->shared->started;
    return one->shared->ended > other->shared->ended;
}

int status_of_runs(const char *store, uint64_t id, struct status *out)
{
    *out = (struct status){ .exit_status = PULSE_NO_STATUS };
    AUTO(pulses) struct pulses runs = { 0 };
    TRY(pulses_read(store, id, &runs));
    const struct seen_pulse *speaker = runs.items;
    VEC_EACH (run, &runs)
        if (speaks_before(run, speaker))
            speaker = run;
    if (speaker)
        status_of_run(speaker, out);
    return 0;
}

int status_last_write(struct view *view, int64_t *out)
{
    AUTO(history) struct history latest = { 0 };
    uint64_t moment = view_moment(view);
    *out = 0;
    TRY(view_history_between(view, moment - MIN(moment, LATEST_ROWS), moment, &latest));
    VEC_EACH (step, &latest)
        VEC_EACH (op, &step->ops)
            if (!step_op_is_event(op))
                *out = MAX(*out, op->time);
    return 0;
}

int status_add_work(struct view *view, uint64_t id, struct status *status)
{
    AUTO(buf) struct buf prompt = { 0 };
    TRY(workspace_prompt(view, id, &prompt));
    if (prompt.len) {
        free(status->task);
        status->task = buf_take(&prompt);
    }
    int64_t written;
    TRY(status_last_write(view, &written));
    status->active = MAX(status->active, written);
    return 0;
}

int status_read(const char *store, uint64_t id, struct view *view, struct status *out)
{
    TRY(status_of_runs(store, id, out));
    TRY(ports_list(store, id, &out->ports));
    return status_add_work(view, id, out);
}

void status_drop(struct status *status)
{
    free(status->task);
    free(status->ports.items);
}

const char *status_state_name(enum run_state state)
{
    static const char *const names[] = { "idle", "working", "waiting", "done", "failed" };
    return names[state];
}

const char *status_waits_for(const struct status *status)
{
    if (status->state != STATE_WAITING)
        return NULL;
    return status->wants_approval ? "approval" : "prompt";
}

bool status_is_live(const struct status *status)
{
    return status->state == STATE_WORKING || status->state == STATE_WAITING;
}

json_t *status_exit_json(int exit_status)
{
    return exit_status == PULSE_NO_STATUS ? json_null() : json_integer(exit_status);
}

void status_set_json(const struct status *status, json_t *object)
{
    json_t *ports = json_array();
    VEC_EACH (port, &status->ports)
        json_array_append_new(ports,
                              json_pack("{s:i, s:i}", "port", port->outer, "inner", port->inner));
    int exit_status = status->state == STATE_IDLE ? PULSE_NO_STATUS : status->exit_status;
    json_object_update_new(
        object, json_pack("{s:s, s:s?, s:o, s:o, s:o, s:o}", "state",
                          status_state_name(status->state), "waits_for", status_waits_for(status),
                          "exit_status", status_exit_json(exit_status), "active",
                          status->active ? json_time(status->active) : json_null(), "task",
                          json_text(status->task), "ports", ports));
}
