#include "cli/supervise/processes.h"

#include "util/io.h"
#include "util/proc.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    LOAD_MAX = 4096,
    PID_BITS = 22,
};

struct member {
    pid_t pid, parent;
    uint64_t order, ticks;
};

struct members {
    struct member *items;
    size_t count, room;
};

DEFINE_ORDER(by_order, struct member, order)

static int64_t tick_length(void)
{
    return SECOND / sysconf(_SC_CLK_TCK);
}

/* The kernel counts a birth in ticks, and within one the numbers tell. */
uint64_t process_order_now(void)
{
    AUTO(buf) struct buf load = { 0 };
    io_read_file(AT_FDCWD, "/proc/loadavg", LOAD_MAX, &load);
    const char *last = strrchr(buf_text(&load), ' ');
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    uint64_t ticks = (now.tv_sec * SECOND + now.tv_nsec) / tick_length();
    return ticks << PID_BITS | (last ? strtoull(last, NULL, 10) : 0);
}

/* False if it has ended. */
static bool read_member(pid_t pid, struct member *out)
{
    struct proc_stat stat;
    if (!proc_stat(pid, &stat) || stat.is_zombie)
        return false;
    *out = (struct member){ pid, stat.parent, stat.started << PID_BITS | pid, stat.cpu };
    return true;
}

/* Those that may be in the sandbox, oldest first. */
static void gather(struct census *census, const struct member *init, struct members *out)
{
    AUTO(strings) struct strings names = { 0 };
    struct map foreign = { 0 };
    io_list(AT_FDCWD, "/proc", &names);
    VEC_EACH (name, &names) {
        uint64_t pid;
        struct member member;
        if (text_parse_number(*name, &pid) < 0 || (pid_t)pid == init->pid)
            continue;
        bool is_foreign = map_has(&census->foreign, *name);
        if (!is_foreign && read_member((pid_t)pid, &member)) {
            AUTO(mem) char *parent = xformat("%d", member.parent);
            is_foreign = member.order >> PID_BITS < init->order >> PID_BITS ||
                         map_has(&foreign, parent) || map_has(&census->foreign, parent);
            if (!is_foreign)
                VEC_PUSH(out, member);
        }
        if (is_foreign)
            map_put(&foreign, *name, NULL);
    }
    map_drop(&census->foreign);
    census->foreign = foreign;
    VEC_SORT(out, by_order);
}

/* By its name, since a stat could touch a mount. "" for a process that hides it. */
static struct short_text stdin_of(pid_t pid)
{
    AUTO(mem) char *path = xformat("/proc/%d/fd/0", pid);
    struct short_text name = { 0 };
    return readlink(path, name.text, sizeof name.text - 1) < 0 ? (struct short_text){ 0 } : name;
}

void census_take(struct census *census, pid_t init)
{
    AUTO(vec) struct members members = { 0 };
    AUTO(vec) VEC(pid_t) agent = { 0 };
    struct member first;
    struct short_text keyboard = { 0 };
    census->newest = census->cpu = 0;
    if (read_member(init, &first))
        gather(census, &first, &members);
    VEC_EACH (member, &members) {
        bool is_command = !agent.count && member->parent == init, is_child = false;
        VEC_EACH (pid, &agent)
            is_child |= *pid == member->parent;
        if (!is_command && !is_child)
            continue;
        struct short_text input = stdin_of(member->pid);
        if (is_command)
            keyboard = input;
        else
            census->newest = member->order;
        if (!*input.text || text_equal(input.text, keyboard.text)) {
            VEC_PUSH(&agent, member->pid);
            census->cpu += (int64_t)member->ticks * tick_length();
        }
    }
}

void census_drop(struct census *census)
{
    map_drop(&census->foreign);
}
