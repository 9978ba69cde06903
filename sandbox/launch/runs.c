#include "sandbox/launch/runs.h"

#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/syscall.h>

#include "util/error.h"
#include "util/io.h"
#include "util/proc.h"
#include "util/text.h"
#include "util/thread.h"
#include "util/wire.h"

enum {
    RECORD_MAX = 1 << 20,
};

#define KILL_PATIENCE (30 * SECOND)

char *runs_private_path(const char *store, uint64_t id, const char *name)
{
    return xformat("%s/private/%" PRIu64 "/%s", store, id, name);
}

char *runs_cache_path(const char *store, uint64_t id, const struct sandbox_place *cache)
{
    AUTO(mem) char *name = layout_cache_name(cache), *folder = path_join("caches", name);
    return runs_private_path(store, id, folder);
}

int runs_open_home(const char *store, uint64_t id)
{
    AUTO(mem) char *path = runs_private_path(store, id, "home");
    int home = io_make_dirs(AT_FDCWD, path, 0700);
    if (home >= 0 && (home = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC)) < 0)
        home = fail_bare(errno);
    /* The agent may have taken its own rights away. */
    if (home >= 0 && access(path, R_OK | W_OK | X_OK) < 0)
        chmod(path, 0700);
    return home < 0 ? fail_cause(home, "cannot make %s", path) : home;
}

/* In clock ticks since boot; 0 if the process has ended. */
static uint64_t birth_of(pid_t pid)
{
    struct proc_stat stat;
    return proc_stat(pid, &stat) && !stat.is_zombie ? stat.started : 0;
}

static bool is_alive(const struct run_info *record)
{
    return record->birth && birth_of(record->init) == record->birth;
}

static int add_record(int file, struct run_list *out)
{
    AUTO(buf) struct buf bytes = { 0 };
    TRY(io_read_all(file, RECORD_MAX, &bytes));
    struct wire in = wire_from(bytes.data, bytes.len);
    struct run_info record = { 0 };
    record.pid = (pid_t)wire_get(&in);
    record.started = wire_get_signed(&in);
    record.init = (pid_t)wire_get(&in);
    record.birth = wire_get(&in);
    const char *program = wire_get_text(&in);
    if (in.bad || !is_alive(&record))
        return 0;
    record.program = xstrdup(program);
    wire_get_strings(&in, &record.forwards);
    record.is_far = wire_get(&in);
    VEC_PUSH(out, record);
    return 0;
}

static int by_start(const void *a, const void *b)
{
    const struct run_info *one = a, *other = b;
    return (one->started > other->started) - (one->started < other->started);
}

/* Only the holder of the directory's lock may sweep: a new file is unlocked for an instant. */
static int read_records(const char *path, bool sweep, struct run_list *out)
{
    AUTO(strings) struct strings names = { 0 };
    int r = io_list(AT_FDCWD, path, &names);
    for (size_t i = 0; r >= 0 && i < names.count; i++) {
        AUTO(mem) char *name = path_join(path, names.items[i]);
        AUTO(fd) int file = open(name, O_RDONLY | O_CLOEXEC);
        if (file < 0)
            r = errno == ENOENT ? 0 : fail_bare(errno);
        else if (flock(file, LOCK_SH | LOCK_NB) < 0)
            r = errno == EWOULDBLOCK ? add_record(file, out) : fail_bare(errno);
        else if (sweep)
            unlink(name);
    }
    VEC_SORT(out, by_start);
    return r < 0 && r != -ENOENT ? fail_cause(r, "cannot read the runs in %s", path) : 0;
}

int runs_list(const char *store, uint64_t id, struct run_list *out)
{
    AUTO(mem) char *path = runs_private_path(store, id, "runs");
    return read_records(path, false, out);
}

DEFINE_LIST_DROP(run_list, run, free(run->program), strings_drop(&run->forwards))

/* The kernel ends the rest of a sandbox before its first process counts as ended. */
static int signal_and_wait(const struct run_list *records, int signal_number, int to_far,
                           int64_t patience)
{
    AUTO(vec) VEC(int) handles = { 0 };
    int r = 0;
    VEC_EACH (record, records) {
        AUTO(fd) int handle = (int)syscall(SYS_pidfd_open, record->init, 0);
        if (!is_alive(record))
            continue;
        if (handle >= 0 && syscall(SYS_pidfd_send_signal, handle,
                                   record->is_far ? to_far : signal_number, NULL, 0) == 0)
            VEC_PUSH(&handles, fd_take(&handle));
        else if (errno != ESRCH)
            r = fail_cause(errno, "cannot signal process %d", record->init);
    }
    int64_t deadline = clock_steady() + patience;
    VEC_EACH (handle, &handles) {
        struct pollfd ended = { *handle, POLLIN, 0 };
        int64_t left = MAX(deadline - clock_steady(), 0);
        if (TEMP_FAILURE_RETRY(poll(&ended, 1, (int)(left / MILLISECOND))) <= 0 && r == 0)
            r = fail_bare(ETIMEDOUT);
        close(*handle);
    }
    return r;
}

int runs_end(const char *store, uint64_t id, int64_t grace)
{
    AUTO(run_list) struct run_list records = { 0 };
    TRY(runs_list(store, id, &records));
    int r = signal_and_wait(&records, SIGTERM, SIGTERM, grace);
    if (r == -ETIMEDOUT)
        r = signal_and_wait(&records, SIGKILL, 0, KILL_PATIENCE);
    bool any_far = false;
    VEC_EACH (record, &records)
        any_far |= record->is_far && is_alive(record);
    if (r == -ETIMEDOUT && any_far)
        return fail(EBUSY, "a run on another machine is still bringing its work home; try again");
    if (r == -ETIMEDOUT)
        return fail(EBUSY, "a process in the sandbox is stuck in the kernel; see 'wsfs doctor'");
    return r < 0 ? r : (int)records.count;
}

static int open_network(pid_t init)
{
    AUTO(mem) char *path = xformat("/proc/%d/ns/net", init);
    int network = open(path, O_RDONLY | O_CLOEXEC);
    return network < 0 ? fail_cause(errno, "cannot open the workspace's network, %s", path)
                       : network;
}

int runs_open_network(const struct run_list *list)
{
    VEC_EACH (record, list) {
        AUTO(fd) int network = record->is_far ? fail_bare(ESRCH) : open_network(record->init);
        /* A process that is ending gives up its namespaces first. */
        if (network != -ENOENT && network != -ESRCH && is_alive(record))
            return fd_take(&network);
    }
    return fail_bare(ESRCH);
}

static bool is_in_use(const struct run_list *list, int network, pid_t far_run)
{
    VEC_EACH (record, list)
        if (record->pid == far_run)
            return true;
    AUTO(fd) int theirs = runs_open_network(list);
    struct stat one, other;
    return theirs >= 0 && fstat(network, &one) == 0 && fstat(theirs, &other) == 0 &&
           one.st_ino == other.st_ino;
}

int runs_await_end(const char *store, uint64_t id, int network, pid_t far_run)
{
    for (;;) {
        AUTO(run_list) struct run_list list = { 0 };
        TRY(runs_list(store, id, &list));
        if (!is_in_use(&list, network, far_run))
            return 0;
        int r = signal_and_wait(&list, 0, 0, SECOND);
        TRY(r == -ETIMEDOUT ? 0 : r);
    }
}

int run_slot_open(const char *store, uint64_t id, struct run_slot *slot)
{
    slot->path = runs_private_path(store, id, "runs");
    int r = io_make_dirs(AT_FDCWD, slot->path, 0700);
    if (r < 0)
        return fail_cause(r, "cannot make %s", slot->path);
    slot->dir = open(slot->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (slot->dir < 0 || TEMP_FAILURE_RETRY(flock(slot->dir, LOCK_EX)) < 0)
        return fail_cause(errno, "cannot lock %s", slot->path);
    TRY(read_records(slot->path, true, &slot->others));
    int network = runs_open_network(&slot->others);
    TRY(network == -ESRCH ? 0 : network);
    slot->network = MAX(network, -1);
    return 0;
}

int run_slot_enter(struct run_slot *slot, pid_t init)
{
    if (slot->network < 0)
        slot->network = open_network(init);
    return MIN(slot->network, 0);
}

int run_slot_fill(struct run_slot *slot, pid_t init, const char *program,
                  const struct strings *forwards)
{
    AUTO(buf) struct buf record = { 0 };
    AUTO(mem) char *name = xformat("%.255s", path_name(program));
    wire_put(&record, getpid());
    wire_put_signed(&record, clock_wall());
    wire_put(&record, init);
    wire_put(&record, birth_of(init));
    wire_put_text(&record, name);
    wire_put_strings(&record, forwards);
    wire_put(&record, slot->is_far);
    snprintf(slot->name, sizeof slot->name, "%d", getpid());
    slot->file = io_open(slot->dir, slot->name, O_WRONLY | O_CREAT | O_EXCL, 0600);
    int r = slot->file < 0 ? slot->file : io_write(slot->file, record.data, record.len);
    if (r >= 0 && (flock(slot->file, LOCK_EX) < 0 || flock(slot->dir, LOCK_UN) < 0))
        r = fail_bare(errno);
    return r < 0 ? fail_cause(r, "cannot record the run in %s", slot->path) : 0;
}

void run_slot_drop(struct run_slot *slot)
{
    if (slot->file >= 0)
        unlinkat(slot->dir, slot->name, 0);
    fd_drop(&slot->file);
    fd_drop(&slot->dir);
    fd_drop(&slot->network);
    run_list_drop(&slot->others);
    free(slot->path);
}
