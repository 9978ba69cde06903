/* Starting a daemon. It says on stderr why it cannot start, and closes that once it listens. */
#include "client/call.h"
#include "overlay/store/format.h"
#include "util/io.h"
#include "util/process.h"
#include "util/text.h"

int daemon_spawn(const char *store)
{
    struct stat st;
    if (mkdir(store, 0700) < 0 && errno != EEXIST)
        return fail_cause(errno, "cannot make the store %s", store);
    if (stat(store, &st) < 0)
        return fail_cause(errno, "cannot use the store %s", store);
    if (st.st_uid != geteuid())
        return fail(EACCES, "the store %s belongs to user %u; run wsfs as that user", store,
                    st.st_uid);
    TRY(store_check_format(store));

    AUTO(mem) char *program = realpath("/proc/self/exe", NULL);
    const char *argv[] = { program ? program : "/proc/self/exe", "daemon", store, NULL };
    AUTO(process) struct process child = { 0 };
    AUTO(buf) struct buf complaint = { 0 };
    TRY(process_start(&(struct process_spec){ argv, .dir = "/", .new_session = true }, PROCESS_NULL,
                      PROCESS_NULL, PROCESS_PIPE, &child));
    TRY(io_read_all(child.err, 1 << 20, &complaint));
    int status = process_wait(&child);
    buf_chomp(&complaint);
    const char *message = strstr(buf_text(&complaint), "wsfs: ");
    if (message)
        return fail(EIO, "%s", message + strlen("wsfs: "));
    return status
               ? fail(EIO, "the daemon did not start (status %d): %s", status, buf_text(&complaint))
               : 0;
}
