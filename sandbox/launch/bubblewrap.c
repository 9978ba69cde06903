#include "sandbox/launch/bubblewrap.h"

#include "util/error.h"
#include "util/io.h"

enum {
    COMPLAINT_MAX = 2000,
};

void bubblewrap_begin(struct strings *argv, bool new_network)
{
    strings_add_all(argv,
                    ARGV("bwrap", "--unshare-user", "--unshare-pid", "--unshare-ipc",
                         "--unshare-uts", "--unshare-cgroup-try", "--as-pid-1", "--new-session",
                         "--cap-drop", "ALL", new_network ? "--unshare-net" : NULL));
}

int bubblewrap_explain(struct process *bwrap, int complaints)
{
    int status = process_wait(bwrap);
    AUTO(buf) struct buf text = { 0 };
    ssize_t len = io_pread(complaints, buf_reserve(&text, COMPLAINT_MAX), COMPLAINT_MAX, 0);
    buf_resize(&text, MAX(len, 0));
    buf_chomp(&text);
    if (!text.len)
        return fail(ENOEXEC, "bubblewrap ended with status %d", status);
    return fail(ENOEXEC, "%s", text.data);
}
