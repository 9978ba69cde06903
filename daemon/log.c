#include "daemon/log.h"

#include <stdio.h>
#include <time.h>

#include "client/protocol.h"
#include "util/io.h"

enum {
    LOG_BYTES_MAX = 256 << 10
};

void log_open(int store)
{
    struct stat st;
    if (fstatat(store, DAEMON_LOG, &st, 0) == 0 && st.st_size > LOG_BYTES_MAX)
        renameat(store, DAEMON_LOG, store, DAEMON_LOG ".old");
    AUTO(fd) int log = openat(store, DAEMON_LOG, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    dup2(log >= 0 ? log : STDOUT_FILENO, STDERR_FILENO);
}

void log_bound(int store)
{
    if (lseek(STDERR_FILENO, 0, SEEK_END) > LOG_BYTES_MAX)
        log_open(store);
}

void log_event(const char *who, const char *format, ...)
{
    AUTO(mem) char *what = FORMATTED(format);
    char stamp[32] = "";
    struct tm now;
    if (gmtime_r(&(time_t){ time(NULL) }, &now))
        strftime(stamp, sizeof stamp, "%FT%TZ", &now);
    fprintf(stderr, "%s %s %d (" WSFS_VERSION ") %s\n", stamp, who, getpid(), what);
}
