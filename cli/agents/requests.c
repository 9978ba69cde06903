#include "cli/agents/requests.h"

#include <stdio.h>

#include "secrets/rules/words.h"
#include "sync/log/noise.h"
#include "util/io.h"
#include "util/text.h"

int requests_open_approvals(const struct repo *repo)
{
    AUTO(mem) char *path = path_join(repo->store, "approvals");
    int dir = io_make_dirs(AT_FDCWD, path, 0700);
    if (dir >= 0 && (dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        dir = fail_bare(errno);
    return dir < 0 ? fail_cause(dir, "cannot open %s", path) : dir;
}

static json_t *json_request(const struct approval *request)
{
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "id", json_text(request->id),
                     "workspace", json_text(request->workspace), "method",
                     json_text(request->method), "host", json_text(request->host), "path",
                     json_text(request->path), "since", json_time(request->since), "expires",
                     json_time(request->expiry));
}

json_t *requests_json(const struct approval_list *waiting)
{
    json_t *all = json_array();
    VEC_EACH (request, waiting)
        json_array_append_new(all, json_request(request));
    return all;
}

static void describe(const struct proxy_event *event, struct buf *out)
{
    if (*event->method || *event->host)
        buf_printf(out, "%s %s%s", event->method, event->host, event->path);
    else
        buf_puts(out, "a connection");
    if (event->status)
        buf_printf(out, " %d", event->status);
    if (*event->credential)
        buf_printf(out, " with credential %s", event->credential);
    if (*event->reason)
        buf_printf(out, ": %s", event->reason);
}

static int record(struct request_log *log, enum event_kind kind, const char *text)
{
    int r = 0;
    if (!log->client) {
        TRY(client_join(log->repo->store, log->repo->worktree, &log->client));
        r = workspace_begin_step(log->client, log->workspace, "network", log->command);
    }
    if (r >= 0)
        r = workspace_record(log->client, kind, text);
    if (r < 0)
        client_close(TAKE(log->client));
    return r;
}

void request_log_report(void *context, const struct proxy_event *event)
{
    struct request_log *log = context;
    AUTO(buf) struct buf text = { 0 };
    if (event->outcome == PROXY_WAITING) {
        /* The terminal may be raw. */
        fprintf(stderr, "wsfs: %s %s%s waits for 'wsfs approve'%s\n", event->method, event->host,
                event->path, isatty(STDERR_FILENO) ? "\r" : "");
        return;
    }
    describe(event, &text);
    if (event->outcome != PROXY_PASSED && log->refused++ == 0)
        log->first_refusal = xstrdup(text.data);
    enum event_kind kind = event->outcome == PROXY_REFUSED ? EVENT_REFUSED : EVENT_REQUEST;
    if (record(log, kind, text.data) < 0)
        log->unrecorded++;
    bool downloads =
        log->has_registries && word_in(event->method, strlen(event->method), "GET HEAD CONNECT");
    if (log->client && event->client_port && event->outcome == PROXY_PASSED && !downloads)
        workspace_split_step(log->client, log->workspace, event->client_port);
}

void request_log_track(void *context, enum proxy_phase phase, const char *method, const char *path,
                       int change)
{
    const struct request_log *log = context;
    if (phase == PHASE_APPROVAL)
        pulse_count_approval(log->pulse, change);
    else if (request_asks_model(method, path))
        pulse_count_request(log->pulse, change);
}

/* Few clients show why a CONNECT failed, so the reason is repeated once the command has ended. */
void request_log_finish(void *context)
{
    struct request_log *log = context;
    int r = log->client ? workspace_end_step(log->client, NULL) : 0;
    if (r < 0)
        cli_say("the journal may lack the last requests: %s", error_text(r));
    if (log->unrecorded)
        cli_say("the daemon was out of reach, so the journal lacks %zu of the requests",
                log->unrecorded);
    if (log->refused)
        cli_say("%s", log->first_refusal);
    if (log->refused > 1)
        cli_say("%zu requests did not go through; see 'wsfs log %s'", log->refused, log->workspace);
}
