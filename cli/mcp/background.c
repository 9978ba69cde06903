#include "cli/mcp/background.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "cli/mcp/clip.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

#define CANCEL_INTERVAL (100 * MILLISECOND)

enum {
    KEPT_MAX = 32, /* commands, with those that have ended */
    UNREAD_MAX = 1 << 20,
    LABEL_MAX = 100,
};

struct background {
    struct backgrounds *all;
    uint32_t id;
    char *label, *workspace, *dir;
    struct strings argv;
    struct repo repo;
    pthread_t thread;
    int cancel;

    struct buf unread;
    uint64_t dropped; /* bytes before `unread` that nobody has read, or been told of */
    bool ended;
    struct job_result result;
    char *error; /* why it could not run */
};

static void background_free(struct background *command)
{
    free(command->label);
    free(command->workspace);
    free(command->dir);
    strings_drop(&command->argv);
    repo_drop(&command->repo);
    fd_drop(&command->cancel);
    buf_drop(&command->unread);
    free(command->error);
    free(command);
}

DEFINE_DROP(background, background_free)

static void keep_last(struct background *command, size_t most)
{
    struct buf *unread = &command->unread;
    if (unread->len <= most)
        return;
    size_t len = clip_length(unread->data, unread->len, unread->len - most);
    buf_consume(unread, len);
    command->dropped += len;
}

static int drain(void *context, int fd)
{
    struct background *command = context;
    char block[65536];
    ssize_t len = TEMP_FAILURE_RETRY(read(fd, block, sizeof block));
    if (len < 0)
        return fail_cause(errno, "cannot read the command's output");
    LOCKED(&command->all->lock);
    buf_add(&command->unread, block, len);
    /* Trimming at every read would move all that is kept for each line. */
    if (command->unread.len / 2 > UNREAD_MAX)
        keep_last(command, UNREAD_MAX);
    pthread_cond_broadcast(&command->all->news);
    return 0;
}

/* It claims no step: one for a server's whole life would overlap every other. */
static int run_job(struct background *command, struct job_result *out)
{
    struct job job = { .workspace = command->workspace,
                       .argv = (const char *const *)command->argv.items,
                       .dir = command->dir,
                       .in = PROCESS_NULL,
                       .cancel = &command->cancel,
                       .drain = drain,
                       .context = command };
    return job_run(&command->repo, &job, out);
}

static void *run(void *context)
{
    struct background *command = context;
    struct job_result result = { 0 };
    int r = run_job(command, &result);
    LOCKED(&command->all->lock);
    command->result = result;
    command->error = r < 0 ? xstrdup(error_text(r)) : NULL;
    command->ended = true;
    pthread_cond_broadcast(&command->all->news);
    return NULL;
}

/* Returns their count. */
static size_t list_running(const struct backgrounds *all, struct buf *out)
{
    size_t count = 0;
    VEC_EACH (item, &all->list) {
        const struct background *command = *item;
        if (!command->ended)
            buf_printf(out, "%s%" PRIu32 " (%s)", count++ ? ", " : "", command->id, command->label);
    }
    return count;
}

static int find(const struct backgrounds *all, uint32_t id, struct background **out)
{
    VEC_EACH (command, &all->list) {
        *out = *command;
        if ((*command)->id == id)
            return 0;
    }
    AUTO(buf) struct buf running = { 0 };
    list_running(all, &running);
    return fail(ENOENT, "no background command has the id %" PRIu32 "; running: %s", id,
                running.len ? running.data : "none");
}

static void forget_oldest_ended(struct backgrounds *all)
{
    size_t at = 0;
    while (!all->list.items[at]->ended)
        at++;
    pthread_join(all->list.items[at]->thread, NULL);
    background_free(all->list.items[at]);
    for (all->list.count--; at < all->list.count; at++)
        all->list.items[at] = all->list.items[at + 1];
}

int background_start(struct backgrounds *all, struct repo *repo, const struct job *job,
                     const char *label)
{
    AUTO(background) struct background *command = xmalloc(sizeof *command);
    *command = (struct background){
        .all = all,
        .label = xmemdup(label, clip_length(label, strlen(label), LABEL_MAX)),
        .workspace = xstrdup(job->workspace),
        .dir = job->dir ? xstrdup(job->dir) : NULL,
        .repo = *repo,
    };
    *repo = (struct repo){ 0 };
    strings_add_all(&command->argv, job->argv);
    command->cancel = eventfd(0, EFD_CLOEXEC);
    if (command->cancel < 0)
        return fail_cause(errno, "cannot start the command");

    AUTO(buf) struct buf running = { 0 };
    LOCKED(&all->lock);
    if (list_running(all, &running) >= BACKGROUND_RUNNING_MAX)
        return fail(EBUSY, "%d commands run in the background already; stop one of %s",
                    BACKGROUND_RUNNING_MAX, buf_text(&running));
    if (all->list.count == KEPT_MAX)
        forget_oldest_ended(all);
    TRY(thread_start(&command->thread, "mcp-start", run, command));
    command->id = ++all->last_id;
    VEC_PUSH(&all->list, TAKE(command));
    return (int)all->last_id;
}

/* How much can be handed out: not the start of a character whose rest is still to come. */
static size_t ready_length(const struct background *command)
{
    const struct buf *unread = &command->unread;
    for (size_t back = 1; !command->ended && back <= MIN(unread->len, 3); back++) {
        const char *at = unread->data + unread->len - back;
        if ((unsigned char)*at >= 0xc0)
            return text_utf8_length(at, back) ? unread->len : unread->len - back;
        if ((unsigned char)*at < 0x80)
            break;
    }
    return unread->len;
}

static void describe(const struct background *command, struct buf *out)
{
    if (command->error)
        buf_printf(out, "could not run: %s", command->error);
    else if (!command->ended)
        buf_puts(out, "still running");
    else if (command->result.cancelled)
        buf_puts(out, "stopped");
    else
        buf_printf(out, "exit status %d", command->result.status);
}

static void take_piece(struct background *command, bool latest, struct buf *out)
{
    struct buf *unread = &command->unread;
    keep_last(command, latest ? BACKGROUND_PIECE_MAX : UNREAD_MAX);
    if (command->dropped)
        buf_printf(out, "[%" PRIu64 " bytes left out]\n", command->dropped);
    command->dropped = 0;
    size_t ready = ready_length(command);
    size_t len = latest ? ready : clip_length(unread->data, ready, BACKGROUND_PIECE_MAX);
    if (len) {
        buf_add(out, unread->data, len);
        buf_puts(out, unread->data[len - 1] == '\n' ? "" : "\n");
        buf_consume(unread, len);
    }
    buf_putc(out, '[');
    describe(command, out);
    if (len < ready)
        buf_printf(out, "; %zu more bytes to read", ready - len);
    buf_putc(out, ']');
}

static bool is_cancelled(const int *cancel)
{
    return cancel && poll(&(struct pollfd){ *cancel, POLLIN, 0 }, 1, 0) > 0;
}

int background_read(struct backgrounds *all, const struct background_reading *reading,
                    struct buf *out)
{
    int64_t deadline = clock_steady() + reading->wait * SECOND;
    struct background *command = NULL;
    LOCKED(&all->lock);
    for (;;) {
        /* It may have been forgotten during the wait. */
        TRY(find(all, reading->id, &command));
        if (is_cancelled(reading->cancel))
            return fail(ECANCELED, "the wait has ended early: the server is shutting down");
        int64_t now = clock_steady();
        if (command->ended || ready_length(command) || now >= deadline)
            break;
        thread_wait_until(&all->news, &all->lock, MIN(deadline, now + CANCEL_INTERVAL));
    }
    take_piece(command, reading->latest, out);
    return command->error || (command->result.status && !command->result.cancelled);
}

int background_stop(struct backgrounds *all, uint32_t id)
{
    struct background *command = NULL;
    LOCKED(&all->lock);
    TRY(find(all, id, &command));
    eventfd_write(command->cancel, 1);
    while (!command->ended)
        pthread_cond_wait(&all->news, &all->lock);
    return 0;
}

void backgrounds_drop(struct backgrounds *all)
{
    VEC_EACH (command, &all->list)
        eventfd_write((*command)->cancel, 1);
    VEC_FREE(&all->list, command, pthread_join((*command)->thread, NULL),
             background_free(*command));
}
