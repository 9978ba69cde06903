#include "sandbox/far/link.h"

#include <endian.h>
#include <stdio.h>
#include <sys/file.h>

#include "sandbox/far/folder.h"
#include "sandbox/far/start.h"
#include "sandbox/guest/channel.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

#define SOCKET_NAME "socket"
/* For the server of an earlier run to end its command. */
#define SUCCESSION_PATIENCE (30 * SECOND)

enum {
    /* This process, the server with its four threads, and the first process; bubblewrap is one
     * more. */
    OWN_TASKS = 7,
};

static int read_greeting(struct buf *out)
{
    uint32_t len;
    if (io_read(STDIN_FILENO, &len, sizeof len) != sizeof len ||
        (len = le32toh(len)) > GREETING_MAX ||
        io_read(STDIN_FILENO, buf_reserve(out, len), len) != (ssize_t)len)
        return fail(
            EPROTO,
            "stdin does not carry what wsfs sends; the transport must join it, without a terminal");
    buf_resize(out, len);
    return 0;
}

/* Returns a socket that closes when the server has done with the connection. */
static int hand_over(int dir, const struct buf *greeting)
{
    AUTO(message) struct message reply = { 0 };
    AUTO(fd) int server = io_connect(dir, SOCKET_NAME);
    TRY(server);
    TRY(channel_send(
        server,
        &(struct message){ MESSAGE_PREPARE, 0, *greeting, { STDIN_FILENO, STDOUT_FILENO }, 2 }));
    TRY(channel_expect(server, MESSAGE_RESULT, &reply));
    return fd_take(&server);
}

static int take_lock(int dir)
{
    AUTO(fd) int lock = io_open(dir, "lock", O_RDONLY | O_CREAT, 0600);
    if (lock < 0)
        return fail_cause(lock, "cannot make a lock");
    for (int64_t limit = clock_steady() + SUCCESSION_PATIENCE; flock(lock, LOCK_EX | LOCK_NB) < 0;
         usleep(5000))
        if (errno != EWOULDBLOCK || clock_steady() > limit)
            return fail_cause(errno, "an earlier run of this workspace does not end");
    return fd_take(&lock);
}

static int start(struct server_start *start, int dir, const struct buf *greeting)
{
    unlinkat(dir, SOCKET_NAME, 0);
    start->listener = io_listen(dir, SOCKET_NAME);
    if (start->listener < 0)
        return fail_cause(start->listener, "cannot listen in %s", start->folder);
    int r = server_start(start);
    close(start->listener);
    TRY(r);
    r = hand_over(dir, greeting);
    return r < 0 ? server_explain_failure(start) : r;
}

static int open_folder(const char *folder, bool with_tree)
{
    for (const char *const *name =
             ARGV(FOLDER_TREE, FOLDER_HOME, FOLDER_STATE, FOLDER_LINK) + !with_tree;
         *name; name++) {
        AUTO(mem) char *path = path_join(folder, *name);
        int r = io_make_dirs(AT_FDCWD, path, 0700);
        if (r < 0)
            return fail_cause(r, "cannot make %s", path);
    }
    AUTO(mem) char *path = path_join(folder, FOLDER_LINK);
    int dir = open(path, O_PATH | O_CLOEXEC);
    return dir < 0 ? fail_cause(errno, "cannot open %s", path) : dir;
}

/* The name under which commands find this program. */
static int name_program(const char *folder)
{
    AUTO(mem)
    char *self = realpath("/proc/self/exe", NULL), *path = path_join(folder, FOLDER_PROGRAM);
    unlink(path);
    return !self || link(self, path) < 0 ? fail_cause(errno, "cannot make %s", path) : 0;
}

static int reach_server(const char *given, bool *is_over)
{
    AUTO(buf) struct buf bytes = { 0 };
    struct far_greeting greeting;
    TRY(read_greeting(&bytes));
    TRY(far_greeting_decode(&bytes, &greeting));
    AUTO(mem) char *folder = realpath(given, NULL);
    AUTO(fd)
    int dir = folder ? open_folder(folder, !greeting.has_top)
                     : fail_cause(errno, "cannot find %s", given);
    TRY(dir);
    int server = hand_over(dir, &bytes);
    *is_over = server < 0 && greeting.resumes;
    if (server >= 0 || *is_over)
        return server;
    AUTO(fd) int lock = take_lock(dir);
    TRY(lock < 0 ? lock : name_program(folder));
    AUTO(mem) char *group = NULL;
    struct server_start spec = { folder, &greeting, greeting.confinement != CONFINE_NEVER,
                                 .lock = lock };
    TRY(run_limits_impose(&greeting.limits, getpid(), OWN_TASKS + spec.is_confined, &group));
    server = start(&spec, dir, &bytes);
    if (server != -ENOEXEC || greeting.confinement != CONFINE_IF_POSSIBLE)
        return server;
    spec.is_confined = false;
    return start(&spec, dir, &bytes);
}

int far_link(const char *folder)
{
    bool is_over = false;
    if (puts(LINK_WORD "here") < 0 || fflush(stdout) != 0)
        return fail_bare(errno);
    AUTO(fd) int server = reach_server(folder, &is_over);
    if (server < 0) {
        AUTO(mem) char *cause = text_safe(error_text(server));
        printf(LINK_WORD "%s%s\n", is_over ? "over" : "failed ", is_over ? "" : cause);
        return 1;
    }
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    io_read(server, &(char){ 0 }, 1);
    return 0;
}
