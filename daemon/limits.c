#include "daemon/limits.h"

#include <linux/ioprio.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "util/cgroup.h"
#include "util/io.h"
#include "util/mounts.h"
#include "util/proc.h"
#include "util/text.h"
#include "util/thread.h"

#define OWN_GROUP "wsfs"
#define UNIFIED "0::"
#define MOVE_PATIENCE (500 * MILLISECOND)

enum {
    STACK_BYTES = 8 << 20,
    GROUPS_TEXT_MAX = 8192,
};

static void note(struct buf *left, const char *what)
{
    buf_printf(left, "%s%s", left->len ? ", " : "", what);
}

static void shed_rlimits(struct buf *left)
{
    static const struct {
        int resource;
        const char *name;
        rlim_t enough;
    } limits[] = {
        { RLIMIT_FSIZE, "file size", RLIM_INFINITY },
        { RLIMIT_AS, "address space", RLIM_INFINITY },
        { RLIMIT_DATA, "data size", RLIM_INFINITY },
        { RLIMIT_CPU, "CPU time", RLIM_INFINITY },
        { RLIMIT_NPROC, "processes", 1024 },
        { RLIMIT_NOFILE, "open files", 4096 }, /* each mount takes four, and each segment one */
        { RLIMIT_STACK, "stack size", STACK_BYTES },
    };
    for (size_t i = 0; i < COUNT(limits); i++) {
        struct rlimit now;
        rlim_t enough = limits[i].enough;
        if (getrlimit(limits[i].resource, &now) < 0 ||
            (now.rlim_max < enough &&
             setrlimit(limits[i].resource, &(struct rlimit){ enough, enough }) == 0))
            continue;
        /* Without a limit on the stack, programs get another layout of memory. */
        rlim_t wanted =
            limits[i].resource == RLIMIT_STACK ? MAX(now.rlim_cur, enough) : RLIM_INFINITY;
        setrlimit(limits[i].resource, &(struct rlimit){ MIN(wanted, now.rlim_max), now.rlim_max });
        AUTO(mem)
        char *text = xformat("a hard limit on %s (%ju)", limits[i].name, (uintmax_t)now.rlim_max);
        if (now.rlim_max < enough)
            note(left, text);
    }
    /* The size of threads' stacks was taken from the limit when the program began. */
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

static void shed_priorities(struct buf *left)
{
    int nice = getpriority(PRIO_PROCESS, 0), policy = sched_getscheduler(0);
    AUTO(mem) char *niceness = xformat("niceness %d", nice);
    if (nice > 0 && setpriority(PRIO_PROCESS, 0, 0) < 0)
        note(left, niceness);
    if ((policy == SCHED_IDLE || policy == SCHED_BATCH) &&
        sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){ 0 }) < 0)
        note(left, "idle scheduling");
    syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, 0, 0);
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
}

/* Appends those of this process's groups that the first process is not in, each as in
 * /proc/PID/cgroup. A group that wsfs has made does not count, nor does a login's. */
static void list_groups(struct strings *out)
{
    char own[GROUPS_TEXT_MAX], first[GROUPS_TEXT_MAX];
    AUTO(strings) struct strings ours = { 0 }, theirs = { 0 };
    strings_split(&ours, own, proc_read(getpid(), "cgroup", own, sizeof own), '\n');
    strings_split(&theirs, first, proc_read(1, "cgroup", first, sizeof first), '\n');
    VEC_EACH (line, &ours) {
        const char *name = path_name(*line);
        bool is_scope = text_ends(name, ".scope") &&
                        (text_starts(name, OWN_GROUP "-") || text_starts(name, "session-"));
        if (*name && !is_scope && !text_equal(name, OWN_GROUP) && !strings_has(&theirs, *line))
            strings_add(out, *line);
    }
}

void limits_shed(struct buf *left)
{
    umask(077);
    shed_rlimits(left);
    shed_priorities(left);
    AUTO(strings) struct strings groups = { 0 };
    list_groups(&groups);
    VEC_EACH (line, &groups) {
        const char *group = strchr(*line, ':') + 1;
        AUTO(mem) char *text = xformat("the control group %s", group + (*group == ':'));
        note(left, text);
    }
}

/* The starter's group in the unified hierarchy, or NULL. The caller owns it. */
static char *group_to_leave(void)
{
    AUTO(strings) struct strings groups = { 0 };
    list_groups(&groups);
    VEC_EACH (line, &groups)
        if (text_starts(*line, UNIFIED))
            return xstrdup(*line + strlen(UNIFIED));
    return NULL;
}

/* Beside the starter's, so that the limits on all of them still hold. */
static void move_beside(const char *group)
{
    AUTO(mount_table) struct mount_table table = { 0 };
    AUTO(mem) char *parent = path_parent(group);
    mount_table_read(&table);
    VEC_EACH (entry, &table) {
        AUTO(mem) char *dir = xformat("%s/%s/" OWN_GROUP, entry->path, parent);
        if (!text_equal(entry->type, "cgroup2") || (mkdir(dir, 0755) < 0 && errno != EEXIST))
            continue;
        if (cgroup_write(dir, "cgroup.procs", "0") == 0)
            return;
        rmdir(dir);
    }
}

void limits_leave_cgroup(void)
{
    const char *given = getenv("WSFS_CGROUP");
    AUTO(mem) char *group = given && text_equal(given, "keep") ? NULL : group_to_leave();
    AUTO(mem) char *unit = xformat(OWN_GROUP "-%d.scope", getpid());
    if (group && cgroup_has_systemd())
        cgroup_enter_scope(getpid(), unit, NULL, MOVE_PATIENCE);
    else if (group)
        move_beside(group);
}
