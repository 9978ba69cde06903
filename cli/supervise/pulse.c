#include "cli/supervise/pulse.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>

#include "cli/supervise/processes.h"
#include "sandbox/launch/runs.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    FORMAT = 1,
    COMMAND_KEPT = 80,
};

static struct pulse *map_file(int file)
{
    struct stat st;
    if (file < 0 || fstat(file, &st) < 0 || st.st_size != sizeof(struct pulse))
        return NULL;
    void *memory = mmap(NULL, sizeof(struct pulse), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static bool is_locked(int file)
{
    return flock(file, LOCK_SH | LOCK_NB) < 0 || flock(file, LOCK_UN) < 0;
}

static void sweep(int dir)
{
    AUTO(strings) struct strings names = { 0 };
    io_list(dir, ".", &names);
    VEC_EACH (name, &names) {
        AUTO(fd) int file = io_open(dir, *name, O_RDONLY, 0);
        if (file >= 0 && !is_locked(file))
            unlinkat(dir, *name, 0);
    }
}

/* A mapping would keep the lock for the run's helpers, so each has a description of its own. */
static int create(int dir, const struct pulse *first, struct own_pulse *out)
{
    AUTO(mem) char *name = xformat("%" PRId64 "-%d", first->started, getpid());
    AUTO(fd) int file = io_open(dir, name, O_RDWR | O_CREAT | O_EXCL, 0600);
    TRY(file);
    AUTO(fd) int lock = io_open(dir, name, O_RDONLY, 0);
    TRY(lock);
    if (TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) < 0)
        return fail_bare(errno);
    TRY(io_write(file, first, sizeof *first));
    out->shared = map_file(file);
    if (!out->shared)
        return fail_bare(errno);
    out->lock = fd_take(&lock);
    return 0;
}

/* Under the directory's lock, nobody sees the instant between the old pulses and the new one. */
static int open_folder(const char *path, int how)
{
    AUTO(fd) int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return dir < 0 || TEMP_FAILURE_RETRY(flock(dir, how)) < 0 ? fail_bare(errno) : fd_take(&dir);
}

int pulse_begin(const char *store, uint64_t id, const char *command, bool is_detached,
                bool is_agent, struct own_pulse *out)
{
    int64_t now = clock_wall();
    struct pulse first = { FORMAT, is_detached, .is_agent = is_agent, .started = now,
                           .active = now };
    snprintf(first.command, sizeof first.command, "%s", command);
    AUTO(mem) char *path = runs_private_path(store, id, "pulses");
    int r = io_make_dirs(AT_FDCWD, path, 0700);
    AUTO(fd) int dir = r < 0 ? r : open_folder(path, LOCK_EX);
    if (dir >= 0)
        sweep(dir);
    r = dir < 0 ? dir : create(dir, &first, out);
    return r < 0 ? fail_cause(r, "cannot record the run in %s", path) : 0;
}

void pulse_end(struct pulse *pulse, int exit_status)
{
    /* A passing command may name a secret that wsfs does not know, and its start tells enough. */
    if (!pulse->is_agent && !pulse->is_detached && strlen(pulse->command) > COMMAND_KEPT) {
        memset(pulse->command + COMMAND_KEPT, 0, sizeof pulse->command - COMMAND_KEPT);
        memset(pulse->command + COMMAND_KEPT, '.', strlen("..."));
    }
    pulse->exit_status = exit_status;
    pulse->ended = clock_wall();
}

void own_pulse_drop(struct own_pulse *own)
{
    if (!own->shared)
        return;
    munmap(own->shared, sizeof *own->shared);
    close(own->lock);
}

void pulse_touch(struct pulse *pulse)
{
    pulse->active = clock_wall();
}

void pulse_count_request(struct pulse *pulse, int change)
{
    if (change > 0)
        pulse->asked = process_order_now();
    pulse_touch(pulse);
    pulse->is_agent = true;
    pulse->requests += change;
}

void pulse_count_approval(struct pulse *pulse, int change)
{
    pulse_touch(pulse);
    pulse->approvals += change;
}

void pulse_note_mark(struct pulse *pulse, const struct step_mark *mark)
{
    enum mark_kind kind = mark->rests ? MARK_END_TURN : mark->kind;
    pulse_touch(pulse);
    if (kind == MARK_TURN || kind == MARK_END_TURN)
        pulse->calls = 0;
    else if (mark->from_hook)
        pulse->calls += kind == MARK_BEGIN ? 1 : -(pulse->calls > 0);
    if (kind == MARK_TURN)
        pulse->is_agent = true;
    if (kind == MARK_END_TURN)
        pulse->turn = TURN_ENDED;
    else if (kind == MARK_TURN || (kind == MARK_BEGIN && pulse->turn == TURN_ENDED))
        pulse->turn = TURN_OPEN;
}

int pulses_read(const char *store, uint64_t id, struct pulses *out)
{
    AUTO(mem) char *path = runs_private_path(store, id, "pulses");
    AUTO(fd) int dir = open_folder(path, LOCK_SH);
    AUTO(strings) struct strings names = { 0 };
    int r = dir < 0 ? dir : io_list(dir, ".", &names);
    VEC_EACH (name, &names) {
        AUTO(fd) int file = io_open(dir, *name, O_RDWR, 0);
        struct pulse *pulse = map_file(file);
        if (pulse && pulse->format == FORMAT && !pulse->command[PULSE_COMMAND_MAX - 1])
            VEC_PUSH(out, (struct seen_pulse){ pulse, is_locked(file) && !pulse->ended });
        else if (pulse)
            munmap(pulse, sizeof *pulse);
    }
    return r < 0 && r != -ENOENT ? fail_cause(r, "cannot read the runs in %s", path) : 0;
}

DEFINE_LIST_DROP(pulses, pulse, munmap(pulse->shared, sizeof *pulse->shared))
