/* wsfs bisect */
#include "cli/merge/bisect.h"

#include <inttypes.h>

#include "cli/merge/commands.h"
#include "cli/setup/setup.h"
#include "util/text.h"

enum {
    JOBS_DEFAULT = 3,
    JOBS_MAX = 64,
    STATUS_SKIP = 125,
    STATUS_NOT_EXECUTABLE = 126,
    STATUS_NOT_FOUND = 127,
};

static void bisect_drop(struct bisect *bisect)
{
    editing_drop(&bisect->editing);
    probe_drop(&bisect->undo_probe);
    bisection_result_drop(&bisect->result);
    free(bisect->probed.items);
    VEC_FREE(&bisect->probes, probe, probe_drop(probe));
    bisection_drop(&bisect->points);
    history_drop(&bisect->steps);
    step_log_drop(&bisect->log);
    prober_drop(&bisect->prober);
    checkout_drop(&bisect->checkout);
    workspace_drop(&bisect->workspace);
}

static int read_options(const struct cli *cli, struct bisect *bisect)
{
    const char *check = cli_value(cli, "check"), *timeout = cli_value(cli, "timeout");
    if (!check || !check[strspn(check, " \t\n")])
        return fail(EINVAL, "say what has broken, with --check COMMAND");
    bisect->prober.command = check;
    uint64_t *seconds = &bisect->prober.timeout;
    if (timeout && (text_parse_duration(timeout, seconds) < 0 || !*seconds))
        return fail(EINVAL, "--timeout takes a time such as 90s or 20m, not '%s'", timeout);
    return cli_number(cli, "jobs", 1, JOBS_MAX, &bisect->jobs);
}

static int find_good(const struct bisect *bisect, const char *good, uint64_t *moment)
{
    AUTO(mem) char *spec = xformat("%s@%s", bisect->workspace.name, good);
    AUTO(view) struct view *view = NULL;
    TRY(view_open(bisect->cli->client, spec, &view));
    *moment = view_moment(view);
    if (!*moment)
        return fail(EINVAL, "--good takes a step's number or a snapshot's label, not '%s'", good);
    if (*moment > view_moment(bisect->log.present))
        return fail(EINVAL, "%s comes after %s, so there is nothing between them to search", spec,
                    bisect->cli->args.items[0]);
    return 0;
}

/* 1 if the workspace had changed before the first step that the log has. */
static int is_log_short(const struct step_log *log, const struct history *steps)
{
    if (steps->count)
        return steps->items[0].number > 1;
    AUTO(view) struct view *origin = NULL;
    AUTO(changes) struct changes changes = { 0 };
    TRY(view_link(log->present, LINK_FORKED_FROM, &origin));
    TRY(view_changes(origin, log->present, 0, &changes));
    return changes.count > 0;
}

static int find_points(struct bisect *bisect)
{
    const char *good = cli_value(bisect->cli, "good");
    uint64_t since = 0;
    TRY(step_log_open(bisect->cli->client, bisect->cli->args.items[0], &bisect->log));
    TRY(view_steps(bisect->log.present, 0, UINT64_MAX, 0, &bisect->steps));
    int r = good ? find_good(bisect, good, &since) : is_log_short(&bisect->log, &bisect->steps);
    TRY(r);
    bisect->log_is_short = r;
    bisection_make(&bisect->steps, since, &bisect->points);
    return 0;
}

static char *label_of(const struct bisection_point *point)
{
    if (!point->step)
        return xstrdup("start");
    if (point->kind == POINT_MIDWAY)
        return xformat("step-%" PRIu64 "-row-%" PRIu64, point->step->number, point->moment);
    return xformat("step-%" PRIu64, point->step->number);
}

static enum point_verdict verdict_of(const struct job_result *ended)
{
    if (ended->timed_out)
        return CHECK_FAILED;
    if (ended->status == STATUS_SKIP)
        return CHECK_SKIPPED;
    return ended->status ? CHECK_FAILED : CHECK_PASSED;
}

static int latest_first(const void *one, const void *other)
{
    const struct bisection_point *const *a = one, *const *b = other;
    return (*a < *b) - (*a > *b);
}

static int check_points(struct bisect *bisect, struct bisection_point **points, size_t count)
{
    size_t first = bisect->probes.count;
    /* Each rewind then goes on from the one before. */
    qsort(points, count, sizeof(struct bisection_point *), latest_first);
    struct view *later = bisect->log.present;
    for (size_t i = 0; i < count; i++) {
        TRY(view_rewind(later, points[i]->moment, &later));
        VEC_PUSH(&bisect->probes, (struct probe){ later, label_of(points[i]) });
        VEC_PUSH(&bisect->probed, points[i]);
    }
    TRY(probes_run(&bisect->prober, bisect->probes.items + first, count));
    for (size_t i = count; i-- > 0;) {
        points[i]->verdict = verdict_of(&bisect->probes.items[first + i].ended);
        bisect_tell_progress(bisect, points[i]);
    }
    return 0;
}

/* Where that holds only at some points, a step has made or removed the program. */
static int refuse_unrunnable(const struct bisect *bisect)
{
    VEC_EACH (probe, &bisect->probes)
        if (probe->ended.status != STATUS_NOT_FOUND && probe->ended.status != STATUS_NOT_EXECUTABLE)
            return 0;
    const struct probe *last = bisect->probes.items;
    return fail(ENOEXEC,
                "the check cannot run in the sandbox: a command is not %s (status %d); see %s",
                last->ended.status == STATUS_NOT_FOUND ? "found" : "executable", last->ended.status,
                last->output);
}

static int search(struct bisect *bisect)
{
    struct bisection_point *next[JOBS_MAX];
    TRY(prober_open(&bisect->prober, &bisect->workspace));
    for (size_t count; (count = bisection_next(&bisect->points, bisect->jobs, next));)
        TRY(check_points(bisect, next, count));
    bisection_conclude(&bisect->points, &bisect->result);
    return refuse_unrunnable(bisect);
}

static int run_bisect(struct cli *cli)
{
    AUTO(bisect)
    struct bisect bisect = { cli, .prober = { cli, .lock = -1 }, .jobs = JOBS_DEFAULT };
    bool undo = cli_flag(cli, "undo");
    TRY(read_options(cli, &bisect));
    TRY(cli_connect_to(cli, cli->args.items[0], &bisect.workspace));
    bisect.checkout = checkout_new(&cli->repo);
    TRY(find_points(&bisect));
    if (!bisect.points.count)
        return bisect_report(&bisect);
    TRY(search(&bisect));
    if (undo && bisect.result.outcome == BISECTION_FOUND) {
        int r = bisect_undo(&bisect);
        if (r < 0)
            return fail(r, "step %" PRIu64 " broke the check, but undoing it failed: %s",
                        bisect.result.failed->step->number, error_text(r));
    }
    return bisect_report(&bisect);
}

const struct cli_command cli_bisect = {
    .name = "bisect",
    .usage = "NAME[@POINT] --check COMMAND",
    .summary = "Find the step that broke a check",
    .details = "Runs the check in sandboxes, on forks of past steps with the ignored files of\n"
               "their time, and names the first step after which it fails. The check runs at the\n"
               "top of the tree. It passes with status 0, and 125 skips a step that it cannot\n"
               "judge; any other status, or a timeout, is a failure. The forks are removed, and\n"
               "the workspace changes only with --undo.\n"
               "\n"
               "Exits 0 if it found the step, and with --undo took it back; else 1.",
    .example = "wsfs bisect fix-login --check 'npm test' --undo",
    .options =
        (const struct cli_option[]){
            { "check", 0, "COMMAND", "A shell command that used to succeed" },
            { "good", 0, "POINT", "Start at this step or snapshot instead of the fork" },
            { "jobs", 'j', "COUNT", "How many checks run at a time (3)" },
            { "timeout", 0, "TIME", "The limit for each check" },
            { "undo", 0, NULL, "Take the step back, if the check then passes" },
            SETUP_OPTIONS,
            { 0 },
        },
    .min_args = 1,
    .max_args = 1,
    .name_from_mount = true,
    .run = run_bisect,
};
