/* wsfs wait */
#include <poll.h>

#include "cli/agents/commands.h"
#include "cli/supervise/status.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    LOOK_MS = 100,
    EXIT_TIMED_OUT = 124,
};

struct awaited {
    const struct workspace *workspace;
    struct status status;
    bool is_over;
};

struct awaited_list {
    struct awaited *items;
    size_t count, room;
};

static void awaited_list_drop(struct awaited_list *list)
{
    VEC_FREE(list, one, status_drop(&one->status));
}

static int look(const struct cli *cli, struct awaited *one)
{
    bool was_live = status_is_live(&one->status);
    status_drop(&one->status);
    TRY(status_of_runs(cli->repo.store, one->workspace->id, &one->status));
    if (was_live && one->status.state == STATE_IDLE)
        return fail(ENOENT, "'%s' was removed while it ran", one->workspace->name);
    one->is_over = !status_is_live(&one->status) ||
                   (one->status.state == STATE_WAITING && cli_flag(cli, "idle"));
    return 0;
}

/* Returns 0 if the time is up, else 1. */
static int await(const struct cli *cli, struct awaited_list *list, int64_t deadline)
{
    for (size_t over = 0;; poll(NULL, 0, LOOK_MS)) {
        VEC_EACH (one, list) {
            if (one->is_over)
                continue;
            TRY(look(cli, one));
            over += one->is_over;
        }
        if (over == list->count || (over && cli_flag(cli, "any")))
            return 1;
        if (clock_steady() >= deadline)
            return 0;
    }
}

static int exit_status_of(const struct status *status)
{
    if (status->state != STATE_FAILED)
        return EXIT_DONE;
    return status->exit_status == PULSE_NO_STATUS ? EXIT_RUN_FAILED : status->exit_status;
}

static int report(const struct cli *cli, const struct awaited_list *list, bool in_time)
{
    AUTO(json) json_t *all = json_array();
    int first = EXIT_DONE;
    VEC_EACH (one, list) {
        const char *name = one->workspace->name, *state = status_state_name(one->status.state);
        first = first ?: exit_status_of(&one->status);
        json_array_append_new(all,
                              json_pack("{s:o, s:s, s:o}", "name", json_text(name), "state", state,
                                        "exit_status", status_exit_json(one->status.exit_status)));
        if (!cli->json && one->is_over)
            cli_print("%s %s\n", name, state);
        else if (!cli->json && !in_time)
            cli_say("'%s' is still %s", name, state);
    }
    if (cli->json)
        cli_print_json(TAKE(all));
    return in_time ? first : EXIT_TIMED_OUT;
}

static int wait_for_runs(struct cli *cli)
{
    const char *timeout = cli_value(cli, "timeout");
    uint64_t seconds = INT32_MAX;
    if (timeout && text_parse_duration(timeout, &seconds) < 0)
        return fail(EINVAL, "--timeout takes a duration, such as 30s or 2h, not '%s'", timeout);
    int64_t deadline = clock_steady() + (int64_t)MIN(seconds, INT32_MAX) * SECOND;
    AUTO(workspaces) struct workspaces workspaces = { 0 };
    AUTO(awaited_list) struct awaited_list list = { 0 };
    TRY(cli_connect(cli));
    VEC_EACH (name, &cli->args) {
        TRY(workspace_check_name(*name, "workspace name"));
        VEC_PUSH(&workspaces, (struct workspace){ 0 });
        TRY(workspace_get(cli->client, *name, &workspaces.items[workspaces.count - 1]));
    }
    client_close(TAKE(cli->client));
    VEC_EACH (workspace, &workspaces)
        VEC_PUSH(&list, (struct awaited){ workspace });
    int in_time = await(cli, &list, deadline);
    TRY(in_time);
    return report(cli, &list, in_time);
}

const struct cli_command cli_wait_command = {
    .name = "wait",
    .usage = "NAME...",
    .summary = "Wait until the runs of workspaces have ended",
    .details = "Prints the name and state of each that it no longer waits for. The exit status is\n"
               "the first of theirs that is not 0; 125 for a run that was cut off and left none;\n"
               "and 124 if the time is up. It does not wait for a workspace where nothing runs.",
    .example = "wsfs wait --any --idle fix-login add-search",
    .options =
        (const struct cli_option[]){
            { "any", 0, NULL, "Return with the first of them" },
            { "idle", 0, NULL, "Return also when an agent waits for a person" },
            { "timeout", 0, "DURATION", "Give up after this long, such as 30s or 2h" },
            { 0 },
        },
    .min_args = 1,
    .max_args = SIZE_MAX,
    .name_from_mount = true,
    .only_reads = true,
    .run = wait_for_runs,
};
