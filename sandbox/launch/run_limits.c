#include "sandbox/launch/run_limits.h"

#include <inttypes.h>
#include <signal.h>

#include "util/cgroup.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

#define GROUP_PREFIX "wsfs-run-"
#define MOVE_PATIENCE (10 * SECOND)

enum {
    CPU_PERIOD = 100000, /* microseconds */
    FILE_MAX = 4096,
};

struct limit {
    const char *option, *controller, *file;
    const char *property; /* systemd's */
    uint64_t value, for_systemd;
};

enum {
    LIMITS = 3
};

static int read_setting(const char *dir, const char *name, struct buf *out)
{
    AUTO(mem) char *path = path_join(dir, name);
    return io_read_file(AT_FDCWD, path, FILE_MAX, out);
}

static int ask_systemd(const struct limit *limits, pid_t pid)
{
    AUTO(mem) char *unit = xformat(GROUP_PREFIX "%d.scope", pid);
    AUTO(strings) struct strings properties = { 0 };
    for (const struct limit *limit = limits; limit < limits + LIMITS; limit++) {
        AUTO(mem) char *value = xformat("%" PRIu64, limit->for_systemd);
        strings_add_all(&properties, limit->value ? ARGV(limit->property, "t", value) : NULL);
    }
    strings_add_all(&properties, limits->value ? ARGV("MemorySwapMax", "t", "0") : NULL);
    return cgroup_enter_scope(pid, unit, &properties, MOVE_PATIENCE);
}

/* Those of runs that were killed, or were on this machine from another. */
static void remove_stale_groups(const char *parent)
{
    AUTO(strings) struct strings names = { 0 };
    io_list(AT_FDCWD, parent, &names);
    VEC_EACH (name, &names) {
        AUTO(mem) char *path = path_join(parent, *name);
        uint64_t pid;
        if (text_starts(*name, GROUP_PREFIX) &&
            text_parse_number(*name + strlen(GROUP_PREFIX), &pid) == 0 && kill((pid_t)pid, 0) < 0 &&
            errno == ESRCH)
            rmdir(path);
    }
}

static int fill_group(const char *parent, const char *dir, const struct limit *limits, pid_t pid)
{
    AUTO(mem) char *number = xformat("%d", pid);
    for (const struct limit *limit = limits; limit < limits + LIMITS; limit++) {
        AUTO(mem)
        char *wanted = xformat("+%s", limit->controller),
             *value = xformat("%" PRIu64, limit->value);
        if (!limit->value)
            continue;
        if (cgroup_write(dir, limit->file, value) == 0)
            continue;
        if (cgroup_write(parent, "cgroup.subtree_control", wanted) < 0)
            return fail(ENOTSUP, "%s does not hand the %s controller down", parent,
                        limit->controller);
        TRY(cgroup_write(dir, limit->file, value));
    }
    /* Without swap in the kernel there is no such file. */
    if (limits->value)
        cgroup_write(dir, "memory.swap.max", "0");
    return cgroup_write(dir, "cgroup.procs", number);
}

static int make_group(const char *parent, const struct limit *limits, pid_t pid)
{
    AUTO(mem) char *dir = xformat("%s/" GROUP_PREFIX "%d", parent, pid);
    remove_stale_groups(parent);
    if (mkdir(dir, 0755) < 0 && errno != EEXIST)
        return fail_cause(errno, "cannot make a group in %s", parent);
    int r = fill_group(parent, dir, limits, pid);
    if (r < 0)
        rmdir(dir);
    return r;
}

/* The top of the hierarchy is the first directory whose parent has no such file. */
static int check_controllers(const char *own, const struct limit *limits)
{
    AUTO(mem) char *dir = xstrdup(own);
    AUTO(buf) struct buf all = { 0 };
    while (read_setting(dir, "cgroup.controllers", &all) == 0 && path_climb(dir))
        continue;
    AUTO(strings) struct strings names = { 0 };
    for (size_t i = 0; i < all.len; i++)
        all.data[i] = all.data[i] == '\n' ? ' ' : all.data[i];
    strings_split(&names, buf_text(&all), all.len, ' ');
    for (const struct limit *limit = limits; limit < limits + LIMITS; limit++)
        if (limit->value && !strings_has(&names, limit->controller))
            return fail(
                ENOTSUP,
                "version 2 of control groups has no %s controller here; version 1 is not used",
                limit->controller);
    return 0;
}

static int enter_group(const struct limit *limits, pid_t pid)
{
    AUTO(mem) char *own = cgroup_directory_of(pid);
    if (!own)
        return fail(ENOTSUP, "version 2 of control groups is not mounted");
    TRY(check_controllers(own, limits));
    int asked = cgroup_has_systemd() ? ask_systemd(limits, pid) : fail(ENOENT, "it does not run");
    AUTO(mem) char *systemds = xstrdup(error_text(asked)), *parent = path_parent(own);
    if (asked >= 0 || make_group(own, limits, pid) >= 0 || make_group(parent, limits, pid) >= 0)
        return 0;
    return fail(EPERM, "systemd gives no scope (%s), and no control group is delegated to you (%s)",
                systemds, error_message());
}

int run_limits_impose(const struct run_limits *wanted, pid_t pid, unsigned helpers, char **group)
{
    uint64_t pids = wanted->pids ? wanted->pids + helpers : 0;
    const struct limit limits[LIMITS] = {
        { "--memory", "memory", "memory.max", "MemoryMax", wanted->memory, wanted->memory },
        { "--cpus", "cpu", "cpu.max", "CPUQuotaPerSecUSec", wanted->millicpus * (CPU_PERIOD / 1000),
          wanted->millicpus * 1000 },
        { "--pids", "pids", "pids.max", "TasksMax", pids, pids },
    };
    if (!wanted->memory && !wanted->millicpus && !wanted->pids)
        return 0;
    int r = enter_group(limits, pid);
    if (r < 0)
        return fail(r, "the limits cannot be enforced, so nothing ran: %s", error_text(r));
    *group = cgroup_directory_of(pid);
    /* systemd accepts a limit for which it has no controller. */
    for (const struct limit *limit = limits; limit < limits + LIMITS; limit++) {
        AUTO(buf) struct buf value = { 0 };
        if (limit->value && (!*group || read_setting(*group, limit->file, &value) < 0 ||
                             text_starts(buf_text(&value), "max")))
            return fail(ENOTSUP,
                        "%s cannot be enforced, so nothing ran: systemd does not delegate the %s "
                        "controller to you; see Delegate= of user@.service",
                        limit->option, limit->controller);
    }
    return 0;
}

uint64_t run_limits_kills(const char *group)
{
    static const char key[] = "\noom_kill ";
    AUTO(buf) struct buf events = { 0 };
    const char *at = group && read_setting(group, "memory.events", &events) == 0
                         ? strstr(buf_text(&events), key)
                         : NULL;
    return at ? strtoull(at + strlen(key), NULL, 10) : 0;
}

void run_group_drop(char **group)
{
    if (*group)
        rmdir(*group);
    free(*group);
}
