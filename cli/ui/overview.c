/* The calls that every page repeats: the workspaces, their attempts, and the requests that wait. */
#include "cli/agents/attempt_record.h"
#include "cli/agents/requests.h"
#include "cli/inspect/listing.h"
#include "cli/options.h"
#include "cli/ui/handlers.h"
#include "util/thread.h"

/* What the host does, such as a commit of merged work, shows in no fingerprint. */
#define LISTING_LASTS (10 * SECOND)

enum {
    OUTPUT_SHOWN = 64 << 10,
};

static struct {
    pthread_mutex_t lock;
    struct cli cli;
    struct buf fingerprint;
    int64_t made;
    json_t *rows;
    struct numbers ids; /* of their workspaces */
} latest = { PTHREAD_MUTEX_INITIALIZER };

void overview_release(void)
{
    cli_drop(&latest.cli);
    buf_drop(&latest.fingerprint);
    json_decref(latest.rows);
    numbers_drop(&latest.ids);
}

static int renew(void)
{
    AUTO(listing) struct listing listing = { 0 };
    if (clock_steady() - latest.made > LISTING_LASTS)
        buf_resize(&latest.fingerprint, 0);
    int made = listing_make(&latest.cli, &latest.fingerprint, &listing);
    if (made < 0)
        client_close(TAKE(latest.cli.client));
    if (made <= 0)
        return made;
    latest.made = clock_steady();
    json_decref(latest.rows);
    latest.rows = listing_json(&listing);
    latest.ids.count = 0;
    VEC_EACH (row, &listing.rows)
        VEC_PUSH(&latest.ids, row->workspace->id);
    return 0;
}

/* What `wsfs list --json` prints, and each one's attempt, or null. */
int api_workspaces(struct api_call *call)
{
    comparisons_expire();
    LOCKED(&latest.lock);
    if (!latest.cli.repo.worktree)
        call_begin_cli(call, &latest.cli);
    /* The daemon may have been restarted. */
    TRY(renew() < 0 ? renew() : 0);
    call->reply = json_deep_copy(latest.rows);
    for (size_t i = 0; i < latest.ids.count; i++)
        json_object_set_new(json_array_get(call->reply, i), "attempt",
                            attempt_record_read(call->repo->store, latest.ids.items[i])
                                ?: json_null());
    return 0;
}

/* It reads further back than it shows, so that the cut falls in no secret. */
static int add_output(const struct api_call *call, uint64_t id, const struct secret_known *secrets,
                      const char *name)
{
    size_t reach = secret_known_reach(secrets);
    AUTO(buf) struct buf text = { 0 };
    TRY(attempt_read_output(call->repo->store, id, name, OUTPUT_SHOWN + reach, &text));
    bool is_cut = text.len == OUTPUT_SHOWN + reach;
    secret_known_redact(secrets, &text);
    if (is_cut)
        buf_consume(&text, MIN(reach, text.len));
    json_object_set_new(
        call->reply, name,
        json_pack("{so sb}", "text", json_text_bytes(buf_text(&text), text.len), "cut", is_cut));
    return 0;
}

int api_attempt(struct api_call *call)
{
    AUTO(cli) struct cli cli;
    AUTO(workspace) struct workspace workspace = { 0 };
    call_begin_cli(call, &cli);
    TRY(cli_connect_to(&cli, call->words.items[0], &workspace));
    AUTO(checkout) struct checkout *checkout = checkout_new(&cli.repo);
    AUTO(view) struct view *present = NULL;
    const struct secret_known *secrets;
    TRY(view_peek(cli.client, workspace.name, &present));
    TRY(known_values_learn(checkout, present));
    TRY(known_values_get(checkout, &secrets));
    call->reply = json_object();
    TRY(add_output(call, workspace.id, secrets, ATTEMPT_OUTPUT));
    return add_output(call, workspace.id, secrets, ATTEMPT_CHECK_OUTPUT);
}

int api_requests(struct api_call *call)
{
    AUTO(approval_list) struct approval_list waiting = { 0 };
    /* A repository that has never had a workspace is left untouched. */
    if (access(call->repo->store, F_OK) == 0) {
        AUTO(fd) int dir = requests_open_approvals(call->repo);
        TRY(dir);
        TRY(approve_list(dir, &waiting));
    }
    call->reply = requests_json(&waiting);
    return 0;
}

int api_answer_request(struct api_call *call)
{
    bool allow = false;
    TRY(call_flag(call, "allow", &allow));
    AUTO(fd) int dir = requests_open_approvals(call->repo);
    TRY(dir);
    return approve_answer(dir, call->words.items[0], allow);
}
