#include "daemon/keeper.h"

#include <fcntl.h>

#include "client/protocol.h"
#include "daemon/holdings.h"
#include "daemon/log.h"
#include "util/error.h"

enum {
    DEATHS_MAX = 5,
    PAUSE_US = 100000, /* before the second start in a row, and twice as long before each next */
};

struct keeper {
    const char *store;
    struct holdings holdings;
    struct process daemon; /* the first is no child, and has only its socket here */
    unsigned deaths;       /* since a request was last answered */
};

/* The socket closes only once every thread of the daemon has stopped, and its locks are gone. */
static void attend(struct keeper *keeper)
{
    uint64_t key;
    for (int kind; (kind = word_receive(keeper->daemon.in, &keeper->holdings, &key)) >= 0;)
        keeper->deaths = kind == WORD_ANSWERED ? 0 : keeper->deaths;
    close(fd_take(&keeper->daemon.in));
}

/* Returns the key of the program to start next, or 0 to give up. */
static uint64_t mourn(struct keeper *keeper)
{
    uint64_t next = holding_key(HELD_NEXT_PROGRAM, 0);
    int status = keeper->daemon.pid ? process_wait(&keeper->daemon) : -1;
    if (holdings_find(&keeper->holdings, next) >= 0)
        return next;
    AUTO(fd) int store = open(keeper->store, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (store >= 0)
        log_open(store);
    AUTO(mem) char *how = status < 0 ? xstrdup("") : xformat(" with status %d", status);
    log_event("keeper", "finds that the daemon has died%s", how);
    if (++keeper->deaths == DEATHS_MAX)
        return 0;
    if (keeper->deaths > 1)
        usleep(PAUSE_US << (keeper->deaths - 2));
    return holding_key(HELD_PROGRAM, 0);
}

int keeper_main(const char *store)
{
    struct keeper keeper = { store, .daemon = { 0, -1, -1, -1 } };
    int r = keeper.daemon.in = holdings_inherit(&keeper.holdings, &(pid_t){ 0 });
    while (r >= 0) {
        attend(&keeper);
        uint64_t program = mourn(&keeper);
        if (!program)
            r = fail(EIO,
                     "the daemon has died %d times with no request answered, so the keeper gives "
                     "up and the mounts end",
                     DEATHS_MAX);
        else if (holdings_pass(&keeper.holdings, program, DAEMON_SUCCESSOR, store, &keeper.daemon) <
                 0)
            log_event("keeper", "cannot start the daemon: %s", error_text(-EIO));
        holdings_set(&keeper.holdings, holding_key(HELD_NEXT_PROGRAM, 0), -1);
    }
    holdings_drop(&keeper.holdings);
    return r;
}
