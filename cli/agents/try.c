/* wsfs try */
#include <stdatomic.h>

#include "cli/agents/attempt_record.h"
#include "cli/agents/commands.h"
#include "cli/agents/ranking.h"
#include "cli/setup/setup.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    ATTEMPTS_MAX = 1000,
    JOBS_DEFAULT = 16,
    OUTPUT_SHARE = 4, /* of wsfs.quota, what a command's kept output may take */
};

struct trial {
    const struct cli *cli;
    uint64_t count, jobs, timeout, quota;
    struct strings command, options;
    struct buf task, check; /* the two commands, as they may be shown */
    struct workspaces forks;
    struct attempt *attempts;
    atomic_size_t next;
    pthread_mutex_t lock; /* over cli->client and the checkout */
    struct checkout *checkout;
};

static void trial_drop(struct trial *trial)
{
    for (size_t i = 0; trial->attempts && i < trial->count; i++) {
        free(trial->attempts[i].output);
        free(trial->attempts[i].check_output);
        free(trial->attempts[i].error);
    }
    free(trial->attempts);
    strings_drop(&trial->command);
    strings_drop(&trial->options);
    buf_drop(&trial->task);
    buf_drop(&trial->check);
    workspaces_drop(&trial->forks);
    checkout_drop(&trial->checkout);
}

static int read_limits(const struct cli *cli, struct trial *trial)
{
    if (!cli_value(cli, "count"))
        return fail(EINVAL, "say how many attempts to make, with -n COUNT");
    TRY(cli_number(cli, "count", 1, ATTEMPTS_MAX, &trial->count));
    TRY(cli_number(cli, "jobs", 1, ATTEMPTS_MAX, &trial->jobs));
    const char *timeout = cli_value(cli, "timeout"), *check = cli_value(cli, "check");
    if (timeout && (text_parse_duration(timeout, &trial->timeout) < 0 || !trial->timeout))
        return fail(EINVAL, "--timeout takes a time such as 90s or 20m, not '%s'", timeout);
    if (check && !check[strspn(check, " \t\n")])
        return fail(EINVAL, "--check is empty, and would pass every attempt; give it a command");
    return 0;
}

/* What would fail in every attempt is found before anything is forked. */
static int check_setup(const struct cli *cli, struct trial *trial)
{
    AUTO(setup) struct setup setup = { 0 };
    TRY(setup_load(cli, &setup));
    VEC_EACH (word, cli->rest.count ? &cli->rest : &setup.command)
        strings_add(&trial->command, *word);
    if (!trial->command.count)
        return fail(EINVAL, "no command to try; usage: wsfs try %s", cli->command->usage);
    TRY(setup_probe(&setup));
    if (venue_is_far(&setup.venue) && !cli_value(cli, "jobs"))
        trial->jobs = trial->count;
    setup_warn(&setup);
    trial->quota = setup_quota(&setup);
    setup_given_options(cli, &trial->options);
    return 0;
}

static int fork_attempts(const struct cli *cli, struct trial *trial)
{
    AUTO(strings) struct strings names = { 0 };
    for (size_t i = 1; i <= trial->count; i++)
        strings_adopt(&names, xformat("%s-%zu", cli->args.items[0], i));
    struct fork_request request = { .names = names, .from = cli_value(cli, "from") };
    TRY(workspace_fork(cli->client, &request, &trial->forks));
    trial->attempts = xcalloc(trial->count, sizeof *trial->attempts);
    for (size_t i = 0; i < trial->count; i++)
        trial->attempts[i] = (struct attempt){ &trial->forks.items[i], i + 1 };
    AUTO(buf) struct buf line = { 0 };
    text_shell_line(&line, &trial->command);
    TRY(workspace_redact(cli->client, trial->forks.items->name, buf_text(&line), &trial->task));
    const char *check = cli_value(cli, "check");
    return check ? workspace_redact(cli->client, trial->forks.items->name, check, &trial->check)
                 : 0;
}

/* With `rank` 0 that is not known yet. */
static int record(const struct trial *trial, const struct attempt *attempt, bool ended, size_t rank)
{
    AUTO(json) json_t *object = ended ? attempt_json(attempt) : json_object();
    json_object_update_new(
        object,
        json_pack("{so sI sI so so so}", "try", json_text(trial->cli->args.items[0]), "group",
                  (json_int_t)trial->forks.items->id, "index", (json_int_t)attempt->index, "task",
                  json_text(trial->task.data), "check", json_text(trial->check.data), "rank",
                  rank ? json_integer((json_int_t)rank) : json_null()));
    return attempt_record_write(trial->cli->repo.store, attempt->workspace->id, object);
}

static void record_end(const struct trial *trial, const struct attempt *attempt, size_t rank)
{
    if (record(trial, attempt, true, rank) < 0)
        cli_say("%s", error_message());
}

struct kept_output {
    int file;
    uint64_t left;
    bool is_cut;
};

static int keep_some(void *context, int fd)
{
    static const char cut[] = "\nwsfs: the rest is not kept, since it counts against wsfs.quota\n";
    struct kept_output *kept = context;
    char piece[64 << 10];
    ssize_t n = read(fd, piece, sizeof piece);
    if (n < 0 || kept->is_cut)
        return n < 0 && errno != EINTR ? fail_cause(errno, "cannot read the output") : 0;
    size_t len = MIN((uint64_t)n, kept->left);
    kept->left -= len;
    kept->is_cut = len < (size_t)n;
    int r = io_write(kept->file, piece, len);
    if (r >= 0 && kept->is_cut)
        r = io_write(kept->file, cut, strlen(cut));
    return r < 0 ? fail_cause(r, "cannot keep the output") : 0;
}

static int run_into(const struct trial *trial, struct job job, int file, struct job_result *out)
{
    job.out = job.err = file;
    job.drain = trial->quota ? keep_some : NULL;
    struct kept_output kept = { file, trial->quota / OUTPUT_SHARE };
    job.context = &kept;
    return job_run(&trial->cli->repo, &job, out);
}

static int measure(struct trial *trial, struct attempt *attempt)
{
    LOCKED(&trial->lock);
    AUTO(view) struct view *after = NULL;
    AUTO(view) struct view *before = NULL;
    TRY(view_open(trial->cli->client, attempt->workspace->name, &after));
    TRY(view_link(after, LINK_FORKED_FROM, &before));
    AUTO(changeset) struct changeset changes = { 0 };
    struct changeset_request request = { trial->checkout, before, after,
                                         .flags = CHANGESET_RENAMES };
    TRY(changeset_make(&request, &changes));
    TRY(patch_count(&changes, &attempt->diff));
    attempt->measured = true;
    return 0;
}

static int make_attempt(struct trial *trial, struct attempt *attempt)
{
    const struct repo *repo = &trial->cli->repo;
    AUTO(mem) char *index = xformat("WSFS_INDEX=%zu", attempt->index);
    uint64_t id = attempt->workspace->id;
    TRY(record(trial, attempt, false, 0));
    AUTO(fd) int output = attempt_open_output(repo->store, id, ATTEMPT_OUTPUT, &attempt->output);
    TRY(output);
    struct job job = { .workspace = attempt->workspace->name,
                       .argv = (const char *const *)trial->command.items,
                       .dir = repo->prefix,
                       .env = (const char *const[]){ index, NULL },
                       .options = (const char *const *)trial->options.items,
                       .in = PROCESS_NULL,
                       .timeout = trial->timeout };
    TRY(run_into(trial, job, output, &attempt->command));
    int r = measure(trial, attempt);
    if (r < 0)
        cli_say("cannot measure the changes of '%s': %s", job.workspace, error_text(r));

    job.step = cli_value(trial->cli, "check");
    if (!job.step || attempt->command.timed_out)
        return 0;
    AUTO(fd)
    int check_output =
        attempt_open_output(repo->store, id, ATTEMPT_CHECK_OUTPUT, &attempt->check_output);
    TRY(check_output);
    const char *const check[] = { "sh", "-c", job.step, NULL };
    job.argv = check;
    TRY(run_into(trial, job, check_output, &attempt->check));
    attempt->checked = true;
    return 0;
}

static void *work(void *context)
{
    struct trial *trial = context;
    for (size_t i; (i = atomic_fetch_add(&trial->next, 1)) < trial->count;) {
        struct attempt *attempt = &trial->attempts[i];
        int r = make_attempt(trial, attempt);
        if (r < 0) {
            attempt->error = xstrdup(error_text(r));
            cli_say("%s: %s", attempt->workspace->name, attempt->error);
        } else if (isatty(STDERR_FILENO)) {
            cli_say("%s: %s", attempt->workspace->name, attempt_result(attempt));
        }
        record_end(trial, attempt, 0);
    }
    return NULL;
}

static void make_attempts(struct trial *trial)
{
    AUTO(vec) VEC(pthread_t) workers = { 0 };
    pthread_t worker;
    while (workers.count + 1 < MIN(trial->jobs, trial->count) &&
           thread_start(&worker, "try", work, trial) == 0)
        VEC_PUSH(&workers, worker);
    work(trial);
    VEC_EACH (other, &workers)
        pthread_join(*other, NULL);
}

static int try_command(struct cli *cli)
{
    AUTO(trial)
    struct trial trial = { cli, .jobs = JOBS_DEFAULT, .lock = PTHREAD_MUTEX_INITIALIZER };
    const char *from = cli_value(cli, "from");
    TRY(workspace_check_name(cli->args.items[0], "workspace name"));
    TRY(read_limits(cli, &trial));
    TRY(from ? cli_connect_to(cli, from, NULL) : cli_connect(cli));
    TRY(check_setup(cli, &trial));
    TRY(fork_attempts(cli, &trial));
    trial.checkout = checkout_new(&cli->repo);
    make_attempts(&trial);
    ranking_sort(trial.attempts, trial.count);
    for (size_t i = 0; i < trial.count; i++)
        record_end(&trial, &trial.attempts[i], i + 1);
    ranking_print(trial.attempts, trial.count, cli->json);
    return attempt_passed(&trial.attempts[0]) ? EXIT_DONE : EXIT_NO;
}

const struct cli_command cli_try_command = {
    .name = "try",
    .usage = "NAME -n COUNT [--check COMMAND] -- COMMAND...",
    .summary = "Run a command in several forks, check each, and rank them",
    .details = "Forks NAME-1 to NAME-COUNT from one instant. In each one's sandbox it runs the\n"
               "command, with WSFS_NAME and WSFS_INDEX set, and then the check. Without a check\n"
               "the command's own status decides. Those that passed come first, and of them the\n"
               "smallest change. The forks and their output are kept.\n"
               "\n"
               "Exits 0 if any attempt passed, else 1.",
    .example = "wsfs try fix -n 3 --agent claude --check 'make test' -- claude -p 'Fix it'",
    .options =
        (const struct cli_option[]){
            { "count", 'n', "COUNT", "How many attempts to make" },
            { "check", 0, "COMMAND", "A shell command that succeeds in a good attempt" },
            { "jobs", 'j', "COUNT", "How many run at a time (16, or all with --on)" },
            { "timeout", 0, "TIME", "The limit for each command, and for each check" },
            { "from", 0, "WS[@POINT]", "Fork a workspace instead of the repository" },
            SETUP_OPTIONS,
            { 0 },
        },
    .min_args = 1,
    .max_args = 1,
    .takes_rest = true,
    .run = try_command,
};
