#include "cli/supervise/watcher.h"

#include <poll.h>

#include "cli/supervise/notify.h"
#include "cli/supervise/processes.h"
#include "sandbox/launch/child.h"
#include "util/thread.h"

/* How long an agent does nothing before it counts as waiting. */
#define QUIET (2 * SECOND)
/* How long after its last request or mark each weaker sign of work counts, so that a server's log,
 * a busy loop or an animation cannot keep it at work for ever. */
#define WRITES_COUNT (10 * SECOND)
#define CPU_COUNTS (60 * SECOND)
#define OUTPUT_COUNTS (600 * SECOND)

enum {
    TICK_MS = 1000,
    BUSY_CPU_SHARE = 10, /* a tenth of a core */
    SPINNER_PIECES = 4,  /* in a tick: more than a cursor or a title that blinks */
};

struct watcher {
    const struct watcher_spec *spec;
    struct notifier notifier;
    struct census census;
    uint64_t shown;
    uint64_t last_rest; /* the process order at which it last came to rest */
    int64_t worked;     /* on the steady clock, as is `touched` */
    int64_t active, touched;
    int64_t told_rest; /* the pulse's `rested` of which the user has been told */
    bool told_approval;
};

/* The daemon is needed seldom, and may have been restarted in between. */
static int peek(const struct watcher_spec *spec, struct client **client, struct view **out)
{
    TRY(client_join(spec->repo->store, spec->repo->worktree, client));
    return view_peek(*client, spec->workspace->name, out);
}

static bool has_just_written(const struct watcher_spec *spec)
{
    AUTO(client) struct client *client = NULL;
    AUTO(view) struct view *view = NULL;
    int64_t written;
    return peek(spec, &client, &view) >= 0 && status_last_write(view, &written) >= 0 &&
           clock_wall() - written < QUIET;
}

/* A model is told of each tool's result. So a child that is older than the latest request is one
 * that the agent has left running, a server, and a younger one is a tool that it waits for. */
static bool is_at_work(struct watcher *watcher, bool rests, int64_t silence)
{
    const struct pulse *pulse = watcher->spec->pulse;
    uint64_t pieces = pulse->shown - watcher->shown;
    watcher->shown += pieces;
    if (!pulse->init || pulse->requests > 0 || pulse->approvals > 0)
        return true;
    bool spins = pieces >= SPINNER_PIECES && silence < OUTPUT_COUNTS;
    if (pulse->turn == TURN_OPEN && spins)
        return true;
    if (pulse->turn == TURN_ENDED || (rests && !pulse->asked))
        return false;
    int64_t cpu = watcher->census.cpu;
    census_take(&watcher->census, pulse->init);
    if (pulse->asked && watcher->census.newest > pulse->asked)
        return true;
    /* A request on the side, such as one for a title, makes a tool look like a server. */
    if (pulse->asked && !rests && spins && watcher->census.newest > watcher->last_rest)
        return true;
    bool is_starting = !pulse->asked && !watcher->shown;
    bool computes = (watcher->census.cpu - cpu) * BUSY_CPU_SHARE > TICK_MS * MILLISECOND;
    return !rests && silence < CPU_COUNTS && (is_starting || computes);
}

static void judge(struct watcher *watcher)
{
    struct pulse *pulse = watcher->spec->pulse;
    int64_t now = clock_steady(), active = pulse->active;
    if (active != watcher->active)
        watcher->worked = watcher->touched = now;
    watcher->active = active;
    bool rests = pulse->rested == active;
    int64_t silence = now - watcher->touched;
    if (is_at_work(watcher, rests, silence)) {
        pulse->rested = 0;
        pulse->busy = clock_wall();
        watcher->worked = now;
    } else if (!rests && now - watcher->worked >= QUIET &&
               !(pulse->turn != TURN_ENDED && silence < WRITES_COUNT &&
                 has_just_written(watcher->spec))) {
        pulse->rested = active;
        watcher->last_rest = process_order_now();
    }
}

static void tell(struct watcher *watcher, struct status *status)
{
    AUTO(client) struct client *client = NULL;
    AUTO(view) struct view *view = NULL;
    if (peek(watcher->spec, &client, &view) >= 0)
        status_add_work(view, watcher->spec->workspace->id, status);
    notifier_tell(&watcher->notifier, status);
}

static void tell_of_waiting(struct watcher *watcher)
{
    struct pulse *pulse = watcher->spec->pulse;
    AUTO(status) struct status status = { 0 };
    status_of_run(&(struct seen_pulse){ pulse, true }, &status);
    bool rests = status.state == STATE_WAITING && !status.wants_approval;
    bool is_news = (status.wants_approval && !watcher->told_approval) ||
                   (rests && watcher->told_rest != pulse->rested);
    watcher->told_approval = status.wants_approval;
    watcher->told_rest = rests ? pulse->rested : 0;
    if (is_news)
        tell(watcher, &status);
}

static void watch(const struct watcher_spec *spec, bool has_keyboard, int channel)
{
    struct watcher watcher = { spec, { spec->repo, spec->workspace, spec->notify } };
    while (TEMP_FAILURE_RETRY(poll(&(struct pollfd){ channel, POLLIN, 0 }, 1, TICK_MS)) == 0) {
        if (has_keyboard && spec->pulse->is_agent)
            judge(&watcher);
        if (spec->notify)
            tell_of_waiting(&watcher);
    }
    census_drop(&watcher.census);
    AUTO(status) struct status status = { 0 };
    status_of_run(&(struct seen_pulse){ spec->pulse, false }, &status);
    if (spec->notify && spec->pulse->init && (spec->pulse->is_agent || spec->pulse->is_detached))
        tell(&watcher, &status);
}

int watcher_start(const struct watcher_spec *spec, struct process *out)
{
    /* Without a keyboard nobody can give it a prompt. */
    bool has_keyboard = isatty(STDIN_FILENO);
    if (!has_keyboard && !spec->notify)
        return 0;
    TRY(child_helper(NULL, 0, -1, out));
    if (out->pid)
        return 0;
    if (setsid() < 0 || chdir("/") < 0 || dup2(STDIN_FILENO, STDERR_FILENO) < 0)
        _exit(EXIT_FAILURE);
    watch(spec, has_keyboard, out->in);
    _exit(EXIT_SUCCESS);
}

void watcher_drop(struct process *watcher)
{
    if (watcher->pid)
        close(watcher->in);
}
