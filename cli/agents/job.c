/* A sandbox needs a process with one thread whose signals are its own, so each job has a helper:
 * this program again, as `wsfs sandbox-job`. The channel between them is the job's lifeline. */
#include "cli/agents/job.h"

#include <poll.h>
#include <sys/socket.h>

#include "cli/agents/commands.h"
#include "cli/agents/session.h"
#include "sandbox/guest/channel.h"
#include "sandbox/launch/child.h"
#include "sandbox/launch/environment.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"
#include "util/wire.h"

#define POLL_LIMIT (3600 * SECOND)

/* The request goes over the channel, since any user can read a command line. */
static int send_request(int channel, const struct job *job)
{
    AUTO(message) struct message request = { .type = MESSAGE_RUN };
    wire_put_text(&request.body, job->dir);
    wire_put_text(&request.body, job->step);
    wire_put(&request.body, job->is_trial);
    AUTO(strings) struct strings argv = { 0 }, env = { 0 };
    strings_add_all(&argv, job->argv);
    strings_add_all(&env, job->env);
    wire_put_strings(&request.body, &argv);
    wire_put_strings(&request.body, &env);
    return channel_send(channel, &request);
}

static int start_helper(const struct repo *repo, const struct job *job, int channel, int output,
                        struct process *helper)
{
    AUTO(mem) char *self = NULL;
    TRY(child_own_path(&self));
    AUTO(strings) struct strings argv = { 0 }, env = { 0 };
    strings_add_all(&argv, ARGV(self, "sandbox-job", "-C", repo->worktree, job->workspace));
    strings_add_all(&argv, job->options);
    cli_child_environment(repo, &env);
    const int fds[] = { job->in, job->drain ? output : job->out, job->drain ? output : job->err,
                        channel };
    return child_start(&(struct child_spec){ self, argv.items, env.items, fds, COUNT(fds) },
                       helper);
}

/* Returns when the helper has something to say, and the output is drained. */
static int await_helper(const struct job *job, int channel, int drained, int64_t started,
                        struct job_result *out)
{
    int64_t limit = (int64_t)MIN(job->timeout, (uint64_t)(INT64_MAX / SECOND)) * SECOND;
    for (bool ending = false;;) {
        int64_t left = limit && !ending ? limit - (clock_steady() - started) : POLL_LIMIT;
        /* poll looks in this order, so once the helper has spoken, an empty pipe stays empty. */
        struct pollfd fds[] = { { channel, POLLIN, 0 },
                                { drained, POLLIN, 0 },
                                { job->cancel && !ending ? *job->cancel : -1, POLLIN, 0 } };
        int wait = (int)(MIN(MAX(left, 0), POLL_LIMIT) / MILLISECOND) + 1;
        if (poll(fds, COUNT(fds), wait) < 0 && errno != EINTR)
            return fail_cause(errno, "cannot wait for the sandbox");
        if (job->drain && fds[1].revents)
            TRY(job->drain(job->context, drained));
        else if (fds[0].revents)
            return 0;
        if (!fds[0].revents && (left <= 0 || fds[2].revents)) {
            *(left <= 0 ? &out->timed_out : &out->cancelled) = ending = true;
            shutdown(channel, SHUT_WR);
        }
    }
}

int job_run(const struct repo *repo, const struct job *job, struct job_result *out)
{
    *out = (struct job_result){ 0 };
    TRY(workspace_check_name(job->workspace, "workspace name"));
    int64_t started = clock_steady();
    int ends[2] = { -1, -1 };
    if (job->drain && pipe2(ends, O_CLOEXEC) < 0)
        return fail_cause(errno, "cannot make a pipe");
    AUTO(fd) int drained = ends[0], output = ends[1];
    TRY(channel_pair(ends));
    AUTO(fd) int channel = ends[0];
    AUTO(process) struct process helper = { 0 };
    int r = start_helper(repo, job, ends[1], output, &helper);
    close(ends[1]);
    TRY(r);
    TRY(send_request(channel, job));
    TRY(await_helper(job, channel, drained, started, out));

    AUTO(message) struct message reply = { 0 };
    r = channel_expect(channel, MESSAGE_RESULT, &reply);
    int status = process_wait(&helper);
    if (r == -EPIPE)
        return fail(r, "the process that runs the sandbox ended with status %d", status);
    TRY(r);
    struct wire in = wire_from(reply.body.data, reply.body.len);
    out->status = reply.value;
    out->step = wire_get(&in);
    out->elapsed = clock_steady() - started;
    return 0;
}

static int serve(struct cli *cli, struct wire in)
{
    const char *dir = wire_get_text(&in), *label = wire_get_text(&in);
    bool is_trial = wire_get(&in);
    AUTO(strings) struct strings argv = { 0 }, env = { 0 };
    wire_get_strings(&in, &argv);
    wire_get_strings(&in, &env);
    if (in.bad || !argv.count)
        return fail_bare(EPROTO);
    const char *name = cli->args.items[0];
    TRY(cli_connect_to(cli, name, NULL));
    AUTO(setup) struct setup setup = { 0 };
    TRY(setup_load(cli, &setup));
    VEC_EACH (entry, &env)
        TRY(environment_add(&setup.env, *entry));
    AUTO(workspace) struct workspace workspace = { 0 };
    TRY(workspace_mount(cli->client, name, &workspace));
    if (*label)
        TRY(workspace_begin_step(cli->client, name, "run", label));
    struct publisher publisher = { 0 };
    struct agent_session session = { &workspace, &argv,      dir,
                                     &publisher, CHANNEL_FD, .is_trial = is_trial };
    int status = agent_session_run(cli, &setup, &session);
    TRY(status);

    uint64_t step = 0;
    int r = *label ? workspace_end_step(cli->client, &step) : 0;
    if (r < 0)
        cli_say("cannot close the step in the journal: %s", error_text(r));
    AUTO(message) struct message reply = { MESSAGE_RESULT, session_exit_status(status) };
    wire_put(&reply.body, step);
    return channel_send(CHANNEL_FD, &reply);
}

static int help_with_job(struct cli *cli)
{
    AUTO(message) struct message request = { 0 };
    if (fcntl(CHANNEL_FD, F_SETFD, FD_CLOEXEC) < 0 ||
        channel_expect(CHANNEL_FD, MESSAGE_RUN, &request) < 0)
        return fail(EINVAL, "only wsfs itself starts this command; see 'wsfs run'");
    int r = serve(cli, wire_from(request.body.data, request.body.len));
    if (r < 0)
        channel_fail(CHANNEL_FD, r);
    return r < 0 ? EXIT_RUN_FAILED : EXIT_DONE;
}

const struct cli_command cli_job_command = {
    .name = "sandbox-job",
    .usage = "NAME",
    .options = (const struct cli_option[]){ SETUP_OPTIONS, { 0 } },
    .min_args = 1,
    .max_args = 1,
    .run = help_with_job,
};
