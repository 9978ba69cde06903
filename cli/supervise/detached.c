#include "cli/supervise/detached.h"

#include <poll.h>
#include <sys/file.h>

#include "cli/supervise/pulse.h"
#include "cli/supervise/tmux.h"
#include "sandbox/launch/runs.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

#define CLAIM_FILE "detached"
#define OUTPUT_FILE "output"
#define SETTLE_PATIENCE (30 * SECOND)

enum {
    SETTLE_MS = 20,
    /* Agents take an Enter that follows a paste closely for a part of it. */
    PASTE_PAUSE_MS = 500,
    OUTPUT_MAX = 1 << 30,
    STATUS_MAX = 16,
};

/* It only asks, since taking the lock for an instant could turn a new run away. */
static bool is_claimed(const char *store, uint64_t id)
{
    AUTO(mem) char *path = runs_private_path(store, id, CLAIM_FILE);
    AUTO(fd) int file = open(path, O_RDONLY | O_CLOEXEC);
    struct flock lock = { .l_type = F_RDLCK };
    return file >= 0 && fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static struct pulse *find_detached(const struct pulses *runs)
{
    VEC_EACH (run, runs)
        if (run->is_live && run->shared->is_detached)
            return run->shared;
    return NULL;
}

static int has_command(const char *store, uint64_t id)
{
    AUTO(pulses) struct pulses pulses = { 0 };
    AUTO(run_list) struct run_list runs = { 0 };
    TRY(pulses_read(store, id, &pulses));
    TRY(runs_list(store, id, &runs));
    const struct pulse *pulse = find_detached(&pulses);
    VEC_EACH (run, &runs)
        if (pulse && run->init == pulse->init)
            return 1;
    return 0;
}

int detached_is_live(const char *store, uint64_t id)
{
    for (int64_t limit = clock_steady() + SETTLE_PATIENCE; is_claimed(store, id);) {
        int r = has_command(store, id);
        if (r)
            return r;
        if (clock_steady() > limit)
            return fail(EBUSY, "the detached run is still starting or ending; try again");
        poll(NULL, 0, SETTLE_MS);
    }
    return 0;
}

static bool has_live_pulse(const char *store, uint64_t id, const struct run_list *runs)
{
    AUTO(pulses) struct pulses pulses = { 0 };
    pulses_read(store, id, &pulses);
    VEC_EACH (pulse, &pulses)
        VEC_EACH (run, runs)
            if (pulse->is_live && pulse->shared->init == run->init)
                return true;
    return false;
}

int detached_end_runs(const char *store, uint64_t id, int64_t grace)
{
    AUTO(run_list) struct run_list runs = { 0 };
    /* One that is just starting is ended too. */
    detached_is_live(store, id);
    TRY(runs_list(store, id, &runs));
    int ended = runs_end(store, id, grace);
    TRY(ended);
    /* A wsfs process that is stopped takes no note, so this is bounded. */
    for (int64_t limit = clock_steady() + grace;
         has_live_pulse(store, id, &runs) && clock_steady() < limit;)
        poll(NULL, 0, SETTLE_MS);
    AUTO(mem) char *dir = runs_private_path(store, id, ".");
    if (detached_is_live(store, id) == 0)
        tmux_forget(dir);
    return ended;
}

static void make_typable(const char *text, struct buf *out)
{
    AUTO(buf) struct buf lines = { 0 };
    for (; *text; text++)
        if (!text_starts(text, "\r\n"))
            buf_putc(&lines, *text);
    buf_chomp(&lines);
    text_escape(out, buf_text(&lines), lines.len, "\n\t");
}

int detached_send(const char *store, uint64_t id, const char *text)
{
    if (strlen(text) > DETACHED_SEND_MAX)
        return fail(E2BIG, "the text is longer than %s", text_size(DETACHED_SEND_MAX).text);
    int live = detached_is_live(store, id);
    TRY(live ?: fail(ESRCH, "there is no detached run"));
    /* Two texts are not mixed. */
    AUTO(mem) char *dir = runs_private_path(store, id, ".");
    AUTO(mem) char *path = path_join(dir, CLAIM_FILE);
    AUTO(fd) int turn = open(path, O_RDONLY | O_CLOEXEC);
    if (turn < 0 || TEMP_FAILURE_RETRY(flock(turn, LOCK_EX)) < 0)
        return fail_cause(errno, "cannot lock %s", path);
    AUTO(buf) struct buf typed = { 0 };
    make_typable(text, &typed);
    if (typed.len) {
        TRY(tmux_paste(dir, &typed));
        poll(NULL, 0, PASTE_PAUSE_MS);
    }
    /* From here it works, so that a `wait --idle` which follows waits for the answer. */
    AUTO(pulses) struct pulses runs = { 0 };
    TRY(pulses_read(store, id, &runs));
    struct pulse *pulse = find_detached(&runs);
    if (!pulse)
        return 0;
    pulse_touch(pulse);
    if (pulse->turn == TURN_ENDED)
        pulse->turn = TURN_UNKNOWN;
    return tmux_press_enter(dir);
}

int detached_read_remains(const char *store, uint64_t id, struct buf *output, int *exit_status)
{
    AUTO(mem) char *claim = runs_private_path(store, id, CLAIM_FILE);
    AUTO(mem) char *path = runs_private_path(store, id, OUTPUT_FILE);
    AUTO(buf) struct buf text = { 0 };
    int r = io_read_file(AT_FDCWD, claim, STATUS_MAX, &text);
    if (r < 0)
        return fail_cause(r, "cannot read %s", claim);
    uint64_t number;
    buf_chomp(&text);
    *exit_status = text_parse_number(buf_text(&text), &number) < 0 ? PULSE_NO_STATUS : (int)number;
    r = io_read_file(AT_FDCWD, path, OUTPUT_MAX, output);
    return r < 0 && r != -ENOENT ? fail_cause(r, "cannot read %s", path) : 0;
}

int detached_claim(const char *store, uint64_t id)
{
    TRY(detached_is_live(store, id));
    AUTO(mem) char *dir = runs_private_path(store, id, "."), *path = path_join(dir, CLAIM_FILE);
    int r = io_make_dirs(AT_FDCWD, dir, 0700);
    AUTO(fd) int file = r < 0 ? r : open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        return fail_cause(r < 0 ? r : errno, "cannot make %s", path);
    if (fcntl(file, F_OFD_SETLK, &(struct flock){ .l_type = F_WRLCK }) < 0)
        return fail_cause(errno == EAGAIN ? EBUSY : errno, "cannot lock %s", path);
    AUTO(mem) char *output = path_join(dir, OUTPUT_FILE);
    unlink(output);
    tmux_forget(dir);
    return ftruncate(file, 0) < 0 ? fail_cause(errno, "cannot write %s", path) : fd_take(&file);
}

int detached_save_remains(const char *dir, int claim, const struct buf *output, int exit_status)
{
    AUTO(mem) char *path = path_join(dir, OUTPUT_FILE);
    AUTO(mem) char *number = xformat("%d\n", exit_status);
    tmux_forget(dir);
    int r = exit_status == PULSE_NO_STATUS ? 0 : io_pwrite(claim, number, strlen(number), 0);
    if (r >= 0)
        r = io_replace_file(AT_FDCWD, path, buf_text(output), output->len, 0600);
    return r < 0 ? fail_cause(r, "cannot write %s", path) : 0;
}
