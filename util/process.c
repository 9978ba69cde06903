#include "util/process.h"

#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"
#include <sys/stat.h>

static int spawn(const struct process_spec *spec, const int fds[3], pid_t *pid)
{
    const char *name = spec->program ?: spec->argv[0];
    AUTO(mem) char *program = strchr(name, '/') ? xstrdup(name) : process_find(name);
    if (!program)
        return fail_bare(ENOENT);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    int r = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                                      (spec->new_session ? POSIX_SPAWN_SETSID : 0));
    for (int i = 0; i < 3 && !r; i++)
        r = fds[i] < 0 ? posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDWR, 0)
                       : posix_spawn_file_actions_adddup2(&actions, fds[i], i);
    if (!r)
        r = posix_spawn_file_actions_addclosefrom_np(&actions, 3);
    if (!r && spec->dir)
        r = posix_spawn_file_actions_addchdir_np(&actions, spec->dir);
    if (!r)
        r = posix_spawn(pid, program, &actions, &attributes, (char *const *)spec->argv,
                        spec->env ? spec->env : environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return r ? fail_bare(r) : 0;
}

static void close_pipe(int *fd)
{
    fd_drop(fd);
    *fd = -1;
}

int process_start(const struct process_spec *spec, int in, int out, int err, struct process *child)
{
    *child = (struct process){ 0, -1, -1, -1 };
    int theirs[3] = { in, out, err }, made[3] = { -1, -1, -1 };
    int *ours[3] = { &child->in, &child->out, &child->err };
    int r = 0;
    thread_may_block();
    for (int i = 0; i < 3 && r == 0; i++) {
        int ends[2];
        if (theirs[i] != PROCESS_PIPE)
            continue;
        if (pipe2(ends, O_CLOEXEC) < 0) {
            r = fail_bare(errno);
            break;
        }
        theirs[i] = made[i] = ends[i != 0];
        *ours[i] = ends[i == 0];
    }
    if (r == 0)
        r = spawn(spec, theirs, &child->pid);
    for (int i = 0; i < 3; i++) {
        close_pipe(&made[i]);
        if (r < 0)
            close_pipe(ours[i]);
    }
    if (r == 0)
        return 0;
    child->pid = 0;
    return fail_cause(r, "cannot run %s%s%s", spec->argv[0], spec->dir ? " in " : "",
                      spec->dir ? spec->dir : "");
}

int process_wait(struct process *child)
{
    if (!child->pid)
        return fail_bare(ECHILD);
    close_pipe(&child->in);
    close_pipe(&child->out);
    close_pipe(&child->err);
    int status;
    pid_t ended = TEMP_FAILURE_RETRY(waitpid(child->pid, &status, 0));
    child->pid = 0;
    if (ended < 0)
        return fail_bare(errno);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void process_drop(struct process *child)
{
    if (!child->pid)
        return;
    KEEP_ERROR;
    kill(child->pid, SIGKILL);
    process_wait(child);
}

static int drain(int *fd, struct buf *into)
{
    enum {
        PIECE = 65536
    };
    ssize_t n = read(*fd, buf_reserve(into, PIECE), PIECE);
    int r = n < 0 && errno != EINTR ? fail_bare(errno) : 0;
    buf_resize(into, into->len + MAX(n, 0));
    if (n == 0)
        close_pipe(fd);
    return r;
}

static int feed(int *fd, const struct buf *input, size_t *sent)
{
    ssize_t n = write(*fd, buf_text(input) + *sent, input->len - *sent);
    if (n < 0 && errno != EPIPE)
        return errno == EINTR || errno == EAGAIN ? 0 : fail_bare(errno);
    *sent += MAX(n, 0);
    if (n < 0 || *sent == input->len)
        close_pipe(fd);
    return 0;
}

int process_run(const struct process_spec *spec, const struct buf *input, struct buf *out,
                struct buf *err)
{
    AUTO(process) struct process child = { 0 };
    TRY(process_start(spec, input ? PROCESS_PIPE : PROCESS_NULL, out ? PROCESS_PIPE : PROCESS_NULL,
                      err ? PROCESS_PIPE : PROCESS_NULL, &child));
    if (input && fcntl(child.in, F_SETFL, O_NONBLOCK) < 0)
        return fail_bare(errno);
    size_t sent = 0;
    while (child.in >= 0 || child.out >= 0 || child.err >= 0) {
        struct pollfd fds[] = { { child.in, POLLOUT, 0 },
                                { child.out, POLLIN, 0 },
                                { child.err, POLLIN, 0 } };
        if (poll(fds, COUNT(fds), -1) < 0 && errno != EINTR)
            return fail_bare(errno);
        if (input && fds[0].revents)
            TRY(feed(&child.in, input, &sent));
        if (out && fds[1].revents)
            TRY(drain(&child.out, out));
        if (err && fds[2].revents)
            TRY(drain(&child.err, err));
    }
    return process_wait(&child);
}

char *process_find(const char *name)
{
    const char *path = getenv("PATH");
    if (!path)
        path = "/usr/local/bin:/usr/bin:/bin";
    AUTO(strings) struct strings dirs = { 0 };
    strings_split(&dirs, path, strlen(path), ':');
    VEC_EACH (dir, &dirs) {
        AUTO(mem) char *candidate = path_join(*dir, name);
        struct stat st;
        if (**dir == '/' && stat(candidate, &st) == 0 && S_ISREG(st.st_mode) &&
            access(candidate, X_OK) == 0)
            return TAKE(candidate);
    }
    return NULL;
}

static mode_t own_umask;

static void read_umask(void)
{
    own_umask = umask(ALLPERMS);
    umask(own_umask);
}

mode_t process_umask(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_umask);
    return own_umask;
}

void env_copy(struct strings *out, char *const *env)
{
    for (env = env ? env : environ; *env; env++)
        strings_add(out, *env);
}

static bool names(const char *entry, const char *name)
{
    return text_starts(entry, name) && entry[strlen(name)] == '=';
}

const char *env_get(const struct strings *env, const char *name)
{
    VEC_EACH (entry, env)
        if (names(*entry, name))
            return *entry + strlen(name) + 1;
    return NULL;
}

void env_set(struct strings *env, const char *name, const char *value)
{
    char *added = value ? xformat("%s=%s", name, value) : NULL;
    for (size_t i = env->count; i-- > 0;) {
        if (!names(env->items[i], name))
            continue;
        free(env->items[i]);
        memmove(env->items + i, env->items + i + 1, (env->count-- - i) * sizeof *env->items);
    }
    if (added)
        strings_adopt(env, added);
}

void env_change(struct strings *env, const char *const *changes)
{
    for (; changes && *changes; changes++) {
        const char *value = strchr(*changes, '=');
        AUTO(mem) char *name = xmemdup(*changes, strcspn(*changes, "="));
        env_set(env, name, value ? value + 1 : NULL);
    }
}
