/* wsfs merge */
#include "sync/merge/merge.h"

#include "cli/merge/branch.h"
#include "cli/merge/check.h"
#include "cli/merge/commands.h"
#include "cli/merge/summary.h"
#include "client/view_ops.h"
#include "sync/merge/bases.h"
#include "sync/merge/lineage.h"
#include "sync/review/rejections.h"
#include "sync/review/trimmed.h"
#include "util/io.h"
#include "util/text.h"

enum {
    PATCH_SIZE_MAX = 1 << 30,
};

static int check_options(const struct cli *cli)
{
    static const char *const exclusive[][2] = {
        { "revert", "branch" },  { "revert", "into" },  { "revert", "patch" },
        { "revert", "check" },   { "revert", "allow" }, { "branch", "into" },
        { "branch", "markers" }, { "branch", "patch" }, { "branch", "check" },
    };
    for (size_t i = 0; i < COUNT(exclusive); i++)
        TRY(cli_exclusive(cli, exclusive[i][0], exclusive[i][1]));
    if (cli_value(cli, "message") && !cli_value(cli, "branch"))
        return fail(EINVAL, "--message is for the commit that --branch makes");
    for (const char *const *name = ARGV("clean", "onto", "squash"); *name; name++)
        if (cli_flag(cli, *name) && !cli_value(cli, "branch"))
            return fail(EINVAL, "--%s is for the commits that --branch makes", *name);
    const char *check = cli_value(cli, "check");
    if (check && !check[strspn(check, " \t\n")])
        return fail(EINVAL, "--check needs a command, and got an empty one");
    if (cli_flag(cli, "revert") && (cli->args.count || cli->rest.count))
        return fail(EINVAL, "--revert takes back the whole of the last merge; give no workspace "
                            "and no path");
    if (!cli_flag(cli, "revert") && !cli->args.count)
        return fail(EINVAL, "name the workspace to merge; see 'wsfs list'");
    if (cli_value(cli, "patch") && cli->rest.count)
        return fail(EINVAL, "--patch says what to merge, so it takes no paths");
    return 0;
}

static struct merge_options options_of(const struct cli *cli)
{
    return (struct merge_options){ cli_flag(cli, "dry-run"), cli_flag(cli, "markers"), cli->line };
}

static int run_revert(struct cli *cli)
{
    TRY(cli_connect(cli));
    AUTO(checkout) struct checkout *checkout = checkout_new(&cli->repo);
    AUTO(merge_lock) struct merge_lock lock = { 0 };
    AUTO(outcome) struct outcome outcome = { 0 };
    AUTO(buf) struct buf name = { 0 };
    struct merge_options options = options_of(cli);
    TRY(cli_take_merge_lock(cli, &lock));
    TRY(merge_revert(&lock, checkout, &options, &outcome, &name));
    AUTO(mem) char *done = xformat("reverted the merge, whose work is in '%s'", buf_text(&name));
    return summary_print(&(struct summary){ cli, checkout, &options, buf_text(&name), NULL, done,
                                            "the working tree has nothing of the last merge" },
                         &outcome);
}

struct sides {
    struct workspace source, target; /* the target's name is NULL for the working tree */
    struct view *work, *stored, *ours;
    struct base base;
};

static void sides_drop(struct sides *sides)
{
    workspace_drop(&sides->source);
    workspace_drop(&sides->target);
    base_drop(&sides->base);
    view_drop(&sides->work);
    view_drop(&sides->stored);
    view_drop(&sides->ours);
}

static int open_target(const struct cli *cli, struct checkout *checkout, const char *name,
                       struct sides *sides)
{
    TRY(workspace_check_name(name, "workspace name"));
    if (text_equal(name, sides->source.name))
        return fail(EINVAL, "'%s' cannot be merged into itself", name);
    TRY(workspace_mount(cli->client, name, &sides->target));
    TRY(view_open(cli->client, name, &sides->ours));
    TRY(lineage_base(sides->work, sides->ours, &sides->stored));
    return base_catch_up(checkout, sides->work, sides->ours, &sides->stored);
}

/* There is one base, the present's. Against it an older moment would seem to take back whatever has
 * moved it since. */
static int open_base(const struct cli *cli, const char *spec, struct sides *sides)
{
    if (!strchr(spec, '@'))
        return view_link(sides->work, LINK_BASE, &sides->stored);
    AUTO(view) struct view *present = NULL;
    AUTO(view) struct view *then = NULL;
    TRY(view_peek(cli->client, sides->source.name, &present));
    TRY(view_link(present, LINK_BASE, &sides->stored));
    TRY(view_probe_link(sides->work, LINK_BASE, &then));
    int same = then && !text_ends(spec, "@base") ? view_same_files(then, sides->stored) : 1;
    if (same)
        return MIN(same, 0);
    return fail(EINVAL,
                "'%s' has been merged or updated since %s; to merge that moment, run "
                "'wsfs fork NEW --from %s' and merge NEW",
                sides->source.name, spec, spec);
}

static int read_patch(const char *file, struct buf *out)
{
    int r = text_equal(file, "-") ? io_read_all(STDIN_FILENO, PATCH_SIZE_MAX, out)
                                  : io_read_file(AT_FDCWD, file, PATCH_SIZE_MAX, out);
    return r < 0 ? fail_cause(r, "cannot read the patch %s", file) : 0;
}

static int choose(const struct cli *cli, const struct buf *patch, struct pathspec *pathspec,
                  struct selection *selection)
{
    const char *file = cli_value(cli, "patch");
    if (file)
        return selection_accept_patch(selection, patch, text_equal(file, "-") ? "the patch" : file);
    const char *word = pathspec_unmatched(pathspec);
    if (word)
        cli_say("'%s' matches no change in '%s'", word, cli->args.items[0]);
    return selection_accept_all(selection);
}

static int carry_out(const struct cli *cli, struct sides *sides, const struct merge_lock *lock,
                     struct selection *selection, struct gate_approvals *approvals)
{
    struct check check = { cli, cli_value(cli, "check"), -1 };
    struct merge merge = { .lock = lock,
                           .workspace = &sides->source,
                           .base = &sides->base,
                           .selection = selection,
                           .options = options_of(cli),
                           .approvals = approvals,
                           .hold = cli_value(cli, "patch") ? NULL : rejections_hold,
                           .check = check.command ? check_run : NULL,
                           .context = &check };
    const char *spec = cli->args.items[0], *into = sides->target.name;
    AUTO(outcome) struct outcome outcome = { 0 };
    TRY(into ? merge_to_workspace(&merge, &sides->target, sides->ours, &outcome)
             : merge_to_host(&merge, &outcome));
    AUTO(mem) char *done = xformat("merged '%s'", spec);
    AUTO(mem) char *nothing = xformat("nothing to merge from '%s'", spec);
    AUTO(json)
    json_t *more = json_pack("{s:b, s:o, s:o}", "merged",
                             !outcome.refused && !merge.options.dry_run, "into", json_text(into),
                             "check", check.status < 0 ? json_null() : json_integer(check.status));
    return summary_print(&(struct summary){ cli, selection->set.checkout, &merge.options,
                                            sides->source.name, into, done, nothing, "left out",
                                            more },
                         &outcome);
}

static int run_merge(struct cli *cli)
{
    TRY(cli_flag(cli, "revert") ? 0 : cli_default_name(cli));
    TRY(check_options(cli));
    if (cli_flag(cli, "revert"))
        return run_revert(cli);
    const char *spec = cli->args.items[0], *into = cli_value(cli, "into");
    /* Before the merge lock is taken: whatever writes the patch may need it, or take long. */
    AUTO(buf) struct buf patch = { 0 };
    if (cli_value(cli, "patch"))
        TRY(read_patch(cli_value(cli, "patch"), &patch));
    AUTO(sides) struct sides sides = { 0 };
    TRY(cli_connect_to(cli, spec, &sides.source));

    AUTO(pathspec) struct pathspec *pathspec = NULL;
    AUTO(gate_approvals) struct gate_approvals approvals = { 0 };
    AUTO(strings) struct strings allowed = { 0 };
    TRY(pathspec_parse(&cli->repo, &cli->rest, &pathspec));
    cli_values(cli, "allow", &allowed);
    if (cli_value(cli, "branch"))
        gate_approvals_add_loosely(&approvals, &cli->repo, &allowed);
    else
        TRY(gate_approvals_add(&approvals, &cli->repo, &allowed));
    AUTO(checkout) struct checkout *checkout = checkout_new(&cli->repo);
    if (cli_value(cli, "branch"))
        return cli_merge_branch(cli, &(struct branch_request){ checkout, &sides.source,
                                                               .pathspec = pathspec,
                                                               .approvals = &approvals });

    AUTO(merge_lock) struct merge_lock lock = { 0 };
    TRY(cli_take_merge_lock(cli, &lock));
    TRY(view_open(cli->client, spec, &sides.work));
    TRY(into ? open_target(cli, checkout, into, &sides) : open_base(cli, spec, &sides));
    TRY(base_open(&(struct base_request){ checkout, sides.work, sides.stored,
                                          .reach = into ? BASE_BACKWARD : BASE_CHECKOUT },
                  &sides.base));
    AUTO(selection) struct selection selection = { 0 };
    TRY(selection_open(&(struct changeset_request){ .checkout = checkout,
                                                    .before = sides.base.view,
                                                    .after = sides.work,
                                                    .pathspec = pathspec },
                       &selection));
    TRY(choose(cli, &patch, pathspec, &selection));
    return carry_out(cli, &sides, &lock, &selection, &approvals);
}

static const struct cli_option options[] = {
    { "dry-run", 'n', NULL, "Say what would happen, and change nothing" },
    { "markers", 0, NULL, "Write conflicts out, between markers" },
    { "allow", 0, "PATH", "Approve a held file, or those in a directory; may repeat" },
    { "patch", 0, "FILE", "Merge only the hunks in a trimmed 'wsfs diff'; - is stdin" },
    { "check", 0, "COMMAND", "Merge only if this passes in a sandbox on the result" },
    { "branch", 0, "BRANCH", "Commit to this branch, and leave the working tree alone" },
    { "message", 'm', "TEXT", "With --branch: the message for uncommitted work" },
    { "clean", 0, NULL, "With --branch: keep your own uncommitted work out" },
    { "onto", 0, "REV", "The same, and replay the commits on REV" },
    { "squash", 0, NULL, "The same, and make them one" },
    { "into", 0, "WORKSPACE", "Merge into another workspace" },
    { "revert", 0, NULL, "Take the last merge back out of the working tree" },
    { 0 },
};

const struct cli_command cli_merge = {
    .name = "merge",
    .usage = "NAME[@POINT] [-- PATH...]",
    .summary = "Bring a workspace's changes into the repository",
    .details = "Merges three-way into the working tree, all or nothing. HEAD and the index stay\n"
               "as they are, and so do ignored files, apart from edits to masked ones and what\n"
               "the workspace's git tracks. What left the workspace only because its HEAD moved\n"
               "is no deletion, and a second merge brings only what is new. Each PATH is a git\n"
               "pathspec.\n"
               "\n"
               "A conflict or a held file changes nothing, and the exit status is 1. Held are\n"
               "files that this machine would run, changes that discard your uncommitted work\n"
               "or touch a secret, and what you rejected in 'wsfs review'. With --markers the\n"
               "conflicts are written out, and the status is still 1.\n"
               "\n"
               "'wsfs merge --revert' takes no NAME. It keeps your later edits, and the\n"
               "workspace can be merged again.",
    .example = "wsfs merge fix-login --check 'make test'",
    .options = options,
    .max_args = 1,
    .takes_rest = true,
    .run = run_merge,
};
