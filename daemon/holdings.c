#include "daemon/holdings.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "util/error.h"
#include "util/frame.h"

struct word {
    uint64_t kind, key;
};

void holdings_set(struct holdings *holdings, uint64_t key, int fd)
{
    fd_drop(&(int){ holdings_find(holdings, key) });
    if (fd >= 0)
        *idmap_insert(&holdings->fds, key) = fd;
    else
        idmap_remove(&holdings->fds, key);
}

int holdings_find(const struct holdings *holdings, uint64_t key)
{
    const uint64_t *fd = idmap_find(&holdings->fds, key);
    return fd ? (int)*fd : -1;
}

void holdings_drop(struct holdings *holdings)
{
    for (size_t i = 0; i < holdings->fds.room; i++)
        if (holdings->fds.slots[i].key)
            close((int)holdings->fds.slots[i].value);
    idmap_drop(&holdings->fds);
}

int word_send(int socket, enum word_kind kind, uint64_t key, int fd)
{
    return socket_send(socket, &(struct word){ kind, key }, sizeof(struct word), &fd, fd >= 0);
}

int word_receive(int socket, struct holdings *holdings, uint64_t *key)
{
    AUTO(buf) struct buf bytes = { 0 };
    struct enclosures enclosed = { .fds = { -1 } };
    struct word word;
    TRY(socket_receive(socket, &bytes, sizeof word, &enclosed));
    memcpy(&word, bytes.data, sizeof word);
    if (word.kind == WORD_HOLD)
        holdings_set(holdings, word.key, enclosed.fds[0]);
    *key = word.key;
    return (int)word.kind;
}

static int send_all(const struct holdings *holdings, int socket)
{
    for (size_t i = 0; i < holdings->fds.room; i++) {
        const struct idmap_slot *slot = &holdings->fds.slots[i];
        TRY(slot->key ? word_send(socket, WORD_HOLD, slot->key, (int)slot->value) : 0);
    }
    return word_send(socket, WORD_WHOLE, getpid(), -1);
}

int holdings_pass(const struct holdings *holdings, uint64_t key, const char *command,
                  const char *store, struct process *child)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_bare(errno);
    AUTO(fd) int ours = ends[0], theirs = ends[1];
    /* An upgrade may have replaced the file that the program was. */
    AUTO(mem) char *program = xformat("/proc/%d/fd/%d", getpid(), holdings_find(holdings, key));
    struct process_spec spec = { ARGV("wsfs", command, store), .new_session = true,
                                 .program = program };
    TRY(process_start(&spec, theirs, PROCESS_NULL, STDERR_FILENO, child));
    close(fd_take(&theirs));
    child->in = fd_take(&ours);
    /* A child that has not got everything must not go on. Its end shows at the socket. */
    if (send_all(holdings, child->in) < 0)
        shutdown(child->in, SHUT_WR);
    return 0;
}

int holdings_inherit(struct holdings *out, pid_t *sender)
{
    AUTO(fd) int socket = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (socket < 0 || dup2(STDOUT_FILENO, STDIN_FILENO) < 0)
        return fail_bare(errno);
    prctl(PR_SET_NAME, "wsfs");
    uint64_t key = 0;
    for (int kind = WORD_HOLD; kind != WORD_WHOLE;)
        if ((kind = word_receive(socket, out, &key)) < 0)
            return fail(kind, "only wsfs itself starts this command, and that process is gone");
    *sender = (pid_t)key;
    return fd_take(&socket);
}
