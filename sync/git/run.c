#include "sync/git/run.h"

#include <fcntl.h>

#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

enum {
    PIPE_SIZE = 1 << 20,
    COMPLAINT_MAX = 2000,
    STATUS_FATAL = 128, /* git's own last; above it are a usage error and the signals */
};

static const char *command_of(const char *const *args)
{
    while (**args == '-' && args[1])
        args += text_equal(*args, "-c") || text_equal(*args, "-C") ? 2 : 1;
    return *args;
}

static bool runs_no_hook(const char *command)
{
    static const char quiet[] =
        " cat-file check-attr commit-tree diff-index diff-tree for-each-ref hash-object index-pack "
        "ls-files ls-remote merge-base merge-tree pack-objects remote rev-list rev-parse "
        "symbolic-ref var worktree ";
    AUTO(mem) char *word = xformat(" %s ", command);
    return strstr(quiet, word);
}

/* From 2.54 git also runs hooks that its configuration names, and only their names turn them off.
 * Unlike -c, --config-env takes a name with "=" in it. */
static int silence_configured_hooks(const struct repo *repo, struct strings *argv,
                                    struct strings *env)
{
    AUTO(buf) struct buf keys = { 0 };
    TRY(repo_git_ask(repo, ARGV("config", "--name-only", "--get-regexp", "^hook\\..+\\.event$"),
                     &keys));
    for (char *rest = keys.len ? keys.data : NULL, *key; (key = strsep(&rest, "\n"));)
        strings_adopt(argv, xformat("--config-env=%.*s.enabled=WSFS_FALSE",
                                    (int)(strlen(key) - strlen(".event")), key));
    env_set(env, "WSFS_FALSE", "false");
    return 0;
}

static int add_overrides(const struct repo *repo, const char *command, struct strings *argv,
                         struct strings *env)
{
    /* `git config` runs nothing, and would list these as the user's. */
    if (text_equal(command, "config"))
        return 0;
    strings_add_all(argv, ARGV("-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"));
    for (const char *const *setting = repo->settings; setting && *setting; setting++)
        strings_add_all(argv, ARGV("-c", *setting));
    return runs_no_hook(command) ? 0 : silence_configured_hooks(repo, argv, env);
}

int git_stream_start(struct git_stream *stream, const struct repo *repo,
                     const struct git_call *call)
{
    const char *command = command_of(call->args);
    AUTO(strings) struct strings argv = { 0 };
    AUTO(strings) struct strings env = { 0 };
    strings_add(&argv, "git");
    env_copy(&env, repo->env.items);
    env_change(&env, call->env);
    TRY(add_overrides(repo, command, &argv, &env));
    strings_add_all(&argv, call->args);

    /* Files, so that git never waits for one of them while we wait for its output. */
    AUTO(fd) int input = io_memory_file(call->input);
    AUTO(fd) int err = io_memory_file(NULL);
    if (input < 0 || err < 0)
        return fail_cause(MIN(input, err), "cannot make a file in memory");
    struct process_spec spec = { (const char *const *)argv.items, env.items, repo->worktree };
    TRY(process_start(&spec, call->in ?: input, PROCESS_PIPE, err, &stream->child));
    fcntl(stream->child.out, F_SETPIPE_SZ, PIPE_SIZE); /* a smaller pipe is only slower */
    if (!(stream->out = fdopen(stream->child.out, "r"))) {
        process_drop(&stream->child);
        return fail(ENOMEM, "cannot read from git");
    }
    stream->child.out = -1;
    stream->err = fd_take(&err);
    stream->failure = xformat("git %s failed in %s", command, repo->worktree);
    return 0;
}

bool git_stream_next(struct git_stream *stream, char separator)
{
    ssize_t len = getdelim(&stream->record, &stream->room, separator, stream->out);
    if (len <= 0)
        return false;
    stream->len = len - (stream->record[len - 1] == separator);
    stream->record[stream->len] = '\0';
    return true;
}

/* Returns the exit status, which is an error above `tolerated` and whenever the disk is full. */
static int conclude(struct git_stream *stream, int tolerated, struct buf *err)
{
    if (ferror(stream->out))
        return fail(EIO, "%s: its output cannot be read", stream->failure);
    int status = process_wait(&stream->child);
    AUTO(buf) struct buf words = { 0 };
    ssize_t len = io_pread(stream->err, buf_reserve(&words, COMPLAINT_MAX), COMPLAINT_MAX, 0);
    buf_resize(&words, MAX(len, 0));
    buf_chomp(&words);
    if (err)
        buf_puts(err, words.data);
    bool full = status > 0 && strstr(words.data, strerror(ENOSPC));
    if (status <= tolerated && !full)
        return status;
    return fail(full ? ENOSPC : EIO, "%s (status %d)%s%s%s", stream->failure, status,
                words.len ? ": " : "", words.data,
                status == STATUS_FATAL + 1 ? "\nsee 'wsfs doctor'" : "");
}

int git_stream_finish(struct git_stream *stream, struct buf *err)
{
    return conclude(stream, 0, err);
}

void git_stream_drop(struct git_stream *stream)
{
    if (!stream->out)
        return;
    fclose(stream->out);
    close(stream->err);
    process_drop(&stream->child);
    free(stream->failure);
    free(stream->record);
    *stream = (struct git_stream){ 0 };
}

static int run(const struct repo *repo, const struct git_call *call, int tolerated)
{
    AUTO(git_stream) struct git_stream git = { 0 };
    AUTO(buf) struct buf unwanted = { 0 };
    TRY(git_stream_start(&git, repo, call));
    int r = io_read_all(fileno(git.out), repo->output_max ?: SIZE_MAX / 2, call->out ?: &unwanted);
    if (r == -EFBIG)
        return fail(r, "the commits hold too many files: their list is longer than %s",
                    text_size(repo->output_max).text);
    return r < 0 ? fail_cause(r, "%s", git.failure) : conclude(&git, tolerated, call->err);
}

int repo_git_status(const struct repo *repo, const struct git_call *call)
{
    return run(repo, call, STATUS_FATAL);
}

int repo_git_call(const struct repo *repo, const struct git_call *call)
{
    return run(repo, call, 0);
}

int repo_git(const struct repo *repo, const char *const *args, const struct buf *input,
             struct buf *out)
{
    return run(repo, &(struct git_call){ args, .input = input, .out = out }, 0);
}

int repo_git_list(const struct repo *repo, const char *const *args, const struct buf *input,
                  char separator, struct strings *out)
{
    AUTO(buf) struct buf text = { 0 };
    TRY(repo_git(repo, args, input, &text));
    strings_split(out, text.data, text.len, separator);
    return 0;
}

int repo_git_ask(const struct repo *repo, const char *const *args, struct buf *out)
{
    int status = run(repo, &(struct git_call){ args, .out = out }, 1);
    buf_chomp(out);
    return status < 0 ? status : !status;
}

int repo_resolve_commit(const struct repo *repo, const char *rev, struct buf *out)
{
    /* In two steps, since ":/text" would take a suffix for more text. */
    AUTO(buf) struct buf id = { 0 };
    struct git_call call = { ARGV("rev-parse", "-q", "--verify", "--end-of-options", rev),
                             .out = &id };
    int status = repo_git_status(repo, &call);
    TRY(status);
    buf_chomp(&id);
    buf_puts(&id, "^{commit}");
    int found = status || *id.data == '^'
                    ? 0
                    : repo_git_ask(repo, ARGV("rev-parse", "-q", "--verify", id.data), out);
    return found ? MIN(found, 0)
                 : fail(ENOENT, "'%s' names no commit in %s; see 'git log'", rev, repo->worktree);
}
