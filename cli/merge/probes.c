#include "cli/merge/probes.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>

#include "cli/mcp/clip.h"
#include "cli/setup/setup.h"
#include "sandbox/launch/runs.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    HEAD_BYTES = 1 << 20,
    TAIL_BYTES = 256 << 10,
};

static void remove_old_outputs(int top)
{
    AUTO(strings) struct strings names = { 0 };
    io_list(top, "", &names);
    VEC_EACH (name, &names) {
        AUTO(fd) int dir = io_open(top, *name, O_RDONLY | O_DIRECTORY, 0);
        if (dir >= 0 && flock(dir, LOCK_EX | LOCK_NB) == 0)
            io_remove_tree(top, *name);
    }
}

static int make_outputs(struct prober *prober, const char *path)
{
    TRY(io_make_dirs(AT_FDCWD, path, 0700));
    /* A new directory is unlocked for an instant. */
    AUTO(fd) int top = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (top < 0 || TEMP_FAILURE_RETRY(flock(top, LOCK_EX)) < 0)
        return fail_bare(errno);
    remove_old_outputs(top);
    prober->outputs = path_join(path, "XXXXXX");
    if (mkdtemp(prober->outputs))
        prober->lock = open(prober->outputs, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return prober->lock < 0 || flock(prober->lock, LOCK_EX) < 0 ? fail_bare(errno) : 0;
}

int prober_open(struct prober *prober, const struct workspace *workspace)
{
    const struct cli *cli = prober->cli;
    AUTO(setup) struct setup setup = { 0 };
    TRY(setup_load(cli, &setup));
    TRY(setup_probe(&setup));
    setup_warn(&setup);
    setup_given_options(cli, &prober->options);
    AUTO(mem) char *path = runs_private_path(cli->repo.store, workspace->id, "bisect");
    int r = make_outputs(prober, path);
    return r < 0 ? fail_cause(r, "cannot make a directory in %s", path) : 0;
}

void prober_drop(struct prober *prober)
{
    strings_drop(&prober->options);
    free(prober->outputs);
    fd_drop(&prober->lock);
}

void probe_drop(struct probe *probe)
{
    view_drop(&probe->tree);
    free(probe->label);
    free(probe->output);
    strings_drop(&probe->lost);
}

struct runner {
    const struct prober *prober;
    struct probe *probe;
    struct workspace trial;
    pthread_t thread;
    bool threaded;
    char *error;
};

/* A build makes a missing file again, but stumbles over one that cannot be read. */
static int fork_trial(struct runner *runner)
{
    AUTO(view) struct view *tree = TAKE(runner->probe->tree);
    TRY(view_lost_files(tree, &runner->probe->lost));
    VEC_EACH (path, &runner->probe->lost)
        TRY(view_remove(tree, *path));
    uint64_t random;
    TRY(io_random(&random, sizeof random));
    AUTO(mem) char *name = xformat("bisect-%016" PRIx64, random);
    return workspace_fork_trial(runner->prober->cli->client, name, tree, &runner->trial);
}

static int drain(void *clip, int fd)
{
    return (int)clip_read(clip, fd);
}

static int run_check(const struct prober *prober, const char *trial, struct probe *probe)
{
    AUTO(clip) struct clip clip = { HEAD_BYTES, TAIL_BYTES };
    struct job job = { .workspace = trial,
                       .argv = ARGV("sh", "-c", prober->command),
                       .options = (const char *const *)prober->options.items,
                       .in = PROCESS_NULL,
                       .timeout = prober->timeout,
                       .drain = drain,
                       .context = &clip,
                       .is_trial = true };
    TRY(job_run(&prober->cli->repo, &job, &probe->ended));
    AUTO(buf) struct buf text = { 0 };
    clip_print(&clip, "only the start and the end are kept", &text);
    probe->output = path_join(prober->outputs, probe->label);
    int r = io_replace_file(AT_FDCWD, probe->output, buf_text(&text), text.len, 0600);
    return r < 0 ? fail_cause(r, "cannot write %s", probe->output) : 0;
}

static void *run(void *context)
{
    struct runner *runner = context;
    int r = run_check(runner->prober, runner->trial.name, runner->probe);
    if (r < 0)
        runner->error = xstrdup(error_text(r));
    return NULL;
}

/* The daemon removes a trial that is left when this process ends. */
static void finish(struct runner *runner)
{
    KEEP_ERROR;
    if (runner->threaded)
        pthread_join(runner->thread, NULL);
    if (runner->trial.name)
        workspace_remove(runner->prober->cli->client, runner->trial.name, true, NULL);
    workspace_drop(&runner->trial);
}

int probes_run(const struct prober *prober, struct probe *probes, size_t count)
{
    AUTO(mem) struct runner *runners = xcalloc(count, sizeof *runners);
    int r = 0;
    for (size_t i = 0; i < count && r >= 0; i++) {
        runners[i] = (struct runner){ prober, &probes[i] };
        r = fork_trial(&runners[i]);
    }
    for (size_t i = 0; i < count && r >= 0; i++) {
        runners[i].threaded = thread_start(&runners[i].thread, "check", run, &runners[i]) == 0;
        if (!runners[i].threaded)
            run(&runners[i]);
    }
    for (size_t i = 0; i < count; i++) {
        finish(&runners[i]);
        if (runners[i].error && r >= 0)
            r = fail(ENOEXEC, "cannot run the check: %s", runners[i].error);
        free(runners[i].error);
    }
    return r;
}
