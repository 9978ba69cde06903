/* Whether a workspace needs a person. Every front end shows what this works out. */
#pragma once

#include "cli/supervise/pulse.h"
#include "client/workspace.h"
#include "sandbox/launch/ports.h"
#include "util/json.h"

enum run_state {
    STATE_IDLE, /* nothing was run */
    STATE_WORKING,
    STATE_WAITING,
    STATE_DONE,
    STATE_FAILED,
};

/* Zero is empty. */
struct status {
    enum run_state state;
    bool wants_approval; /* it waits for `wsfs approve`, and not for a prompt */
    bool asks;           /* it waits within a tool call, so with a question of its own */
    bool may_be_agent, is_detached;
    int exit_status; /* PULSE_NO_STATUS while it runs, and if its wsfs process was killed */
    int64_t active;  /* nanoseconds since the epoch, or 0 */
    char *task;      /* redacted, but an agent's text; or NULL */
    struct port_list ports;
};

/* The status of one run, with its command for a task. */
void status_of_run(const struct seen_pulse *run, struct status *out);
/* That of the run which speaks for the workspace. It needs no daemon. */
int status_of_runs(const char *store, uint64_t id, struct status *out);
/* Adds the latest prompt and the latest write. `view` is from view_peek. */
int status_add_work(struct view *view, uint64_t id, struct status *status);
/* Both of those, and the ports. */
int status_read(const char *store, uint64_t id, struct view *view, struct status *out);
void status_drop(struct status *status);

const char *status_state_name(enum run_state state);
/* "prompt" or "approval"; NULL unless it waits. */
const char *status_waits_for(const struct status *status);
bool status_is_live(const struct status *status);
/* Null for PULSE_NO_STATUS. */
json_t *status_exit_json(int exit_status);
/* Sets "state", "waits_for", "exit_status", "active", "task" and "ports". */
void status_set_json(const struct status *status, json_t *object);

/* When a file was last changed, or 0 if that is not among the latest operations. */
int status_last_write(struct view *view, int64_t *out);
