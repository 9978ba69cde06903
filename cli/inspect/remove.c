/* wsfs rm */
#include "cli/inspect/remove.h"

#include "cli/inspect/homes.h"
#include "cli/inspect/inspect.h"
#include "cli/setup/profiles/transcripts.h"
#include "cli/supervise/detached.h"
#include "sandbox/launch/runs.h"
#include "sandbox/remote/place.h"
#include "sync/diff/printer.h"
#include "sync/exchange/removed.h"
#include "sync/exchange/unmerged.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    ATTEMPTS = 3, /* at judging a workspace that keeps changing */
};

#define GRACE (2 * SECOND)

enum verdict {
    VERDICT_REMOVED,
    VERDICT_UNMERGED,
    VERDICT_IN_USE,
};

/* What became of one workspace. */
struct removal {
    enum verdict verdict;
    struct buf reason;      /* why it stays, and what to do */
    size_t ignored;         /* changed files that went with it */
    struct buf transcripts; /* those in its private home, or empty */
    char *kept; /* those that only its own rules ignored, so that it can come back; or NULL */
};

static void removal_drop(struct removal *removal)
{
    buf_drop(&removal->reason);
    buf_drop(&removal->transcripts);
    free(removal->kept);
}

static int remove_by_force(const struct cli *cli, const struct workspace *workspace)
{
    TRY(detached_end_runs(cli->repo.store, workspace->id, GRACE));
    return workspace_remove(cli->client, workspace->name, true, NULL);
}

/* The daemon removes only the very state that was judged, and else gives -EAGAIN. */
static int judge_and_remove(const struct cli *cli, struct checkout *checkout,
                            const struct workspace *workspace, struct removal *out)
{
    const char *name = workspace->name;
    AUTO(view) struct view *view = NULL;
    AUTO(unmerged) struct unmerged work = { 0 };
    AUTO(run_list) struct run_list runs = { 0 };
    TRY(view_open(cli->client, name, &view));
    int r = unmerged_find(checkout, workspace, view, &work);
    if (r < 0)
        return fail(r, "cannot tell whether '%s' has unmerged work: %s; --force removes it anyway",
                    name, error_text(r));
    if (unmerged_any(&work)) {
        out->verdict = VERDICT_UNMERGED;
        buf_printf(&out->reason, "'%s' has unmerged work: ", name);
        unmerged_describe(&work, &out->reason);
        if (work.files.count)
            buf_printf(&out->reason, "; see 'wsfs diff %s', then merge it or pass --force", name);
        else
            buf_printf(&out->reason, "; look with git in 'wsfs path %s', or pass --force", name);
        return 0;
    }
    /* A detached run that is ending still writes to the store. */
    TRY(detached_is_live(cli->repo.store, workspace->id));
    TRY(runs_list(cli->repo.store, workspace->id, &runs));
    if (runs.count) {
        AUTO(mem) char *program = text_safe(runs.items[0].program);
        out->verdict = VERDICT_IN_USE;
        buf_printf(&out->reason,
                   "%s is running in '%s'; end it with 'wsfs kill %s', or pass --force", program,
                   name, name);
        return 0;
    }
    AUTO(mem) char *target = far_places_find_rest(cli->repo.store, workspace->id);
    if (target) {
        out->verdict = VERDICT_UNMERGED;
        buf_printf(&out->reason,
                   "'%s' may have work on %s that has not come home; fetch it as its run said, or "
                   "pass --force",
                   name, target);
        return 0;
    }
    out->ignored = work.ignored;
    AUTO(strings) struct strings hidden = { 0 };
    TRY(work.ignored ? removed_find_hidden(checkout, view, &hidden) : 0);
    if (hidden.count) {
        free(out->kept);
        out->kept = text_name_some(&hidden, UNMERGED_NAMED);
        TRY(removed_keep(view, name));
    }
    return workspace_remove(cli->client, name, false, view);
}

static int remove_one(const struct cli *cli, struct homes *homes, const struct workspace *workspace,
                      bool force, struct removal *out)
{
    transcripts_describe(cli->repo.store, workspace->id, &out->transcripts);
    if (force)
        return remove_by_force(cli, workspace);
    int r = fail_bare(EAGAIN);
    for (int attempt = 0; attempt < ATTEMPTS && r == -EAGAIN; attempt++)
        r = judge_and_remove(cli, homes_checkout(homes, cli, workspace), workspace, out);
    if (r != -EAGAIN && r != -EBUSY)
        return r;
    out->verdict = VERDICT_IN_USE;
    buf_printf(
        &out->reason,
        "'%s' is in use at %s; leave that directory and end what runs there, or pass --force",
        workspace->name, workspace->path);
    return 0;
}

static int find_workspace(const struct cli *cli, const char *name, struct workspace *out)
{
    TRY(workspace_check_name(name, "workspace name"));
    return workspace_get(cli->client, name, out);
}

static void mention_remains(const char *name, const struct removal *removal)
{
    if (removal->transcripts.len && removal->verdict == VERDICT_REMOVED)
        cli_say("deleted with '%s': %s", name, removal->transcripts.data);
    if (removal->kept && removal->verdict == VERDICT_REMOVED)
        cli_say("only the rules of '%s' ignored %s; for as long as wsfs.keep says, 'wsfs fork %s "
                "--from %s' brings it back",
                name, removal->kept, name, name);
}

int remove_workspace(struct cli *cli, const char *name, bool force)
{
    AUTO(workspace) struct workspace workspace = { 0 };
    AUTO(homes) struct homes homes = { 0 };
    AUTO(removal) struct removal removal = { 0 };
    TRY(cli_connect(cli));
    TRY(find_workspace(cli, name, &workspace));
    TRY(remove_one(cli, &homes, &workspace, force, &removal));
    mention_remains(name, &removal);
    if (removal.verdict == VERDICT_REMOVED)
        return EXIT_DONE;
    cli_say("%s", buf_text(&removal.reason));
    return EXIT_NO;
}

/* A mistyped name stops the command before anything is removed. */
static int choose(const struct cli *cli, struct workspaces *out)
{
    if (!cli->args.count)
        return workspace_list(cli->client, out);
    AUTO(map) struct map seen = { 0 };
    VEC_EACH (name, &cli->args) {
        if (map_has(&seen, *name))
            continue;
        map_put(&seen, *name, NULL);
        VEC_PUSH(out, (struct workspace){ 0 });
        TRY(find_workspace(cli, *name, &out->items[out->count - 1]));
    }
    return 0;
}

/* Returns the exit status that this one calls for. */
static int report(const struct cli *cli, const char *name, int result, struct removal *removal,
                  json_t *list)
{
    bool merged_only = cli_flag(cli, "merged");
    bool removed = result >= 0 && removal->verdict == VERDICT_REMOVED;
    bool passed_over = result >= 0 && merged_only && removal->verdict == VERDICT_UNMERGED;
    if (result < 0)
        buf_puts(&removal->reason, error_text(result));
    json_array_append_new(list, json_pack("{s:o, s:b, s:o}", "name", json_text(name), "removed",
                                          removed, "reason", json_text(removal->reason.data)));
    if (removed && removal->ignored)
        cli_say("removed '%s', and its changes to %zu ignored file%s", name, removal->ignored,
                plural(removal->ignored));
    else if (removed && merged_only)
        cli_say("removed '%s'", name);
    else if (!removed && !passed_over)
        cli_say("%s", buf_text(&removal->reason));
    if (removed)
        mention_remains(name, removal);
    return result < 0 ? EXIT_ERROR : removed || passed_over ? EXIT_DONE : EXIT_NO;
}

static int run_rm(struct cli *cli)
{
    TRY(cli_exclusive(cli, "merged", "force"));
    if (!cli->args.count && !cli_flag(cli, "merged"))
        return fail(EINVAL, "name a workspace from 'wsfs list', or pass --merged");
    TRY(cli_connect(cli));
    AUTO(workspaces) struct workspaces workspaces = { 0 };
    AUTO(homes) struct homes homes = { 0 };
    AUTO(json) json_t *list = json_array();
    TRY(choose(cli, &workspaces));
    int status = EXIT_DONE;
    VEC_EACH (workspace, &workspaces) {
        AUTO(removal) struct removal removal = { 0 };
        int r = remove_one(cli, &homes, workspace, cli_flag(cli, "force"), &removal);
        int own = report(cli, workspace->name, r, &removal, list);
        status = MAX(status, own);
    }
    if (cli->json)
        cli_print_json(TAKE(list));
    return status;
}

static const struct cli_option options[] = {
    { "force", 'f', NULL, "Discard unmerged work, and end what 'wsfs run' started" },
    { "merged", 0, NULL, "Remove those that have no unmerged work; all, if none is named" },
    { 0 },
};

const struct cli_command cli_rm = {
    .name = "rm",
    .usage = "NAME... | --merged",
    .summary = "Delete workspaces",
    .details = "Deletes each workspace, with its log, its snapshots and its sandbox's home, where\n"
               "agents keep their transcripts. Its forks stay whole.\n"
               "\n"
               "One that is in use, or has work that exists nowhere else, is kept, and the exit\n"
               "status is 1. Such work is a changed file, committed or not; a commit on another\n"
               "branch; a stash; or something staged, in a submodule too. Ignored files are not\n"
               "work, apart from edits to masked ones such as .env, and those that git tracks.\n"
               "\n"
               "One with files that only its own rules ignore can be brought back for wsfs.keep,\n"
               "by 'wsfs fork NEW --from NAME'.",
    .example = "wsfs rm --merged",
    .options = options,
    .max_args = SIZE_MAX,
    .run = run_rm,
};
