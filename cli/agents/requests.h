/* What becomes of the proxy's events: rows in the journal, and notices for the user. All of it runs
 * in the proxy's process. */
#pragma once

#include "cli/cli.h"
#include "cli/supervise/pulse.h"
#include "sandbox/proxy/approve.h"
#include "sandbox/proxy/proxy.h"

struct request_log {
    const struct repo *repo;
    const char *workspace;
    const char *command; /* the step's label */
    bool has_registries; /* then a download ends no step, so that an install stays one */
    struct pulse *pulse;

    struct client *client; /* from the first event on */
    size_t refused, unrecorded;
    char *first_refusal;
};

/* For proxy_spec; the context is a struct request_log. */
void request_log_report(void *context, const struct proxy_event *event);
void request_log_finish(void *context);
void request_log_track(void *context, enum proxy_phase phase, const char *method, const char *path,
                       int change);

/* Opens the directory in which requests wait for a person, making it if need be. */
int requests_open_approvals(const struct repo *repo);
/* What `wsfs approve --list --json` prints. */
json_t *requests_json(const struct approval_list *waiting);
