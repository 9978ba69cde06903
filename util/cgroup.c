#include "util/cgroup.h"

#include "util/error.h"
#include "util/io.h"
#include "util/mounts.h"
#include "util/proc.h"
#include "util/process.h"
#include "util/text.h"
#include "util/thread.h"

#define UNIFIED "0::"

enum {
    GROUPS_TEXT_MAX = 8192,
};

char *cgroup_directory_of(pid_t pid)
{
    char text[GROUPS_TEXT_MAX];
    AUTO(strings) struct strings lines = { 0 };
    AUTO(mount_table) struct mount_table table = { 0 };
    strings_split(&lines, text, proc_read(pid, "cgroup", text, sizeof text), '\n');
    mount_table_read(&table);
    VEC_EACH (line, &lines)
        VEC_EACH (entry, &table)
            if (text_starts(*line, UNIFIED) && text_equal(entry->type, "cgroup2"))
                return xformat("%s%s", entry->path,
                               text_equal(*line, UNIFIED "/") ? "" : *line + strlen(UNIFIED));
    return NULL;
}

bool cgroup_has_systemd(void)
{
    return access("/run/systemd/system", F_OK) == 0;
}

int cgroup_enter_scope(pid_t pid, const char *unit, const struct strings *properties,
                       int64_t patience)
{
    AUTO(mem)
    char *count = xformat("%zu", 3 + (properties ? properties->count / 3 : 0)),
         *number = xformat("%d", pid);
    AUTO(strings) struct strings argv = { 0 };
    AUTO(buf) struct buf complaint = { 0 };
    strings_add_all(&argv,
                    ARGV("busctl", geteuid() ? "--user" : "--system", "--timeout=2", "call",
                         "org.freedesktop.systemd1", "/org/freedesktop/systemd1",
                         "org.freedesktop.systemd1.Manager", "StartTransientUnit",
                         "ssa(sv)a(sa(sv))", unit, "fail", count, "PIDs", "au", "1", number,
                         "CollectMode", "s", "inactive-or-failed",
                         /* Otherwise it ends every process when one has run out of memory. */
                         "OOMPolicy", "s", "continue"));
    strings_add_all(&argv, properties ? (const char *const *)properties->items : NULL);
    strings_add(&argv, "0");
    int status = process_run(&(struct process_spec){ (const char *const *)argv.items }, NULL, NULL,
                             &complaint);
    buf_chomp(&complaint);
    TRY(status > 0 ? fail(EIO, "%s", buf_text(&complaint)) : status);
    /* It moves the process a moment after it has answered. */
    for (int64_t until = clock_steady() + patience; clock_steady() < until; usleep(2000)) {
        AUTO(mem) char *dir = cgroup_directory_of(pid);
        if (dir && text_equal(path_name(dir), unit))
            return 0;
    }
    return fail(ETIMEDOUT, "it does not move the process");
}

int cgroup_write(const char *dir, const char *name, const char *text)
{
    AUTO(mem) char *path = path_join(dir, name);
    AUTO(fd) int fd = open(path, O_WRONLY | O_CLOEXEC);
    int r = fd < 0 ? fail_bare(errno) : io_write(fd, text, strlen(text));
    return r < 0 ? fail_cause(r, "cannot write %s", path) : 0;
}
