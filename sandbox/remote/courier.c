#include "sandbox/remote/courier.h"

#include "sandbox/launch/runs.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

#define INTERVAL (2 * SECOND)
#define INTERVAL_MAX (30 * SECOND)

enum {
    REST_SHARE = 10, /* after a round it rests this many times as long */
    START_TRIES = 5,
};

static int open_trees(struct file_sync *sync, const struct remote_launch *job)
{
    const struct launch *launch = job->launch;
    int *home = &sync->trees[TREE_HOME].root;
    TRY(*home = runs_open_home(launch->store, launch->id));
    VEC_EACH (dir, launch->home_dirs)
        fd_drop(&(int){ io_make_dirs_beneath(*home, *dir, 0700) });
    strings_add_all(&sync->trees[TREE_HOME].roots, (const char *const *)job->home_roots->items);
    if ((sync->trees[TREE_WORKSPACE].root =
             open(job->workspace->path, O_PATH | O_DIRECTORY | O_CLOEXEC)) < 0)
        return fail_cause(errno, "cannot open %s", job->workspace->path);
    AUTO(mem) char *private = runs_private_path(launch->store, launch->id, ".");
    if ((sync->staging = open(private, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600)) < 0)
        return fail_cause(errno, "cannot make a file in %s", private);
    return 0;
}

/* A failure shows when it is tried again. */
static void *list_workspace(void *context)
{
    struct courier *courier = context;
    file_sync_list(&courier->sync, TREE_WORKSPACE, &courier->listed);
    return NULL;
}

/* The daemon may have been replaced while a pod started. */
static void await_listing(struct courier *courier)
{
    if (!courier->is_listing)
        return;
    pthread_join(courier->lister, NULL);
    courier->is_listing = false;
    if (!courier->listed || !push_can_read(courier->listed)) {
        push_free(TAKE(courier->listed));
        file_sync_recover(&courier->sync);
    }
}

static int begin_tree(struct courier *courier, enum file_tree tree)
{
    TRY(courier->has_announced ? 0 : file_sync_announce(&courier->sync, tree));
    courier->has_announced = true;
    await_listing(courier);
    TRY(courier->listed ? 0 : file_sync_list(&courier->sync, tree, &courier->listed));
    courier->has_announced = false;
    int r = file_sync_begin(courier->listed);
    KEEP_ERROR;
    push_free(TAKE(courier->listed));
    return r;
}

static int begin_workspace(struct courier *courier)
{
    return begin_tree(courier, TREE_WORKSPACE);
}

static int catch_up(struct courier *courier)
{
    return file_sync_push(&courier->sync);
}

/* A view goes with its daemon, and the successor gives another. */
static int persist(struct courier *courier, int (*work)(struct courier *))
{
    for (int tries = 1;; tries++) {
        int r = work(courier);
        if (r >= 0 || r == -EREMOTEIO || courier->sync.stream.error || tries == START_TRIES)
            return r;
        file_sync_recover(&courier->sync);
    }
}

int courier_open(struct courier *courier, const struct remote_launch *job,
                 struct far_connection *connection)
{
    *courier = (struct courier){
        job,
        connection,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .sync = { .steps = &courier->steps,
                  .writes_in_place = job->workspace->writable.count,
                  .quota = job->quota },
        .steps = { job->launch->store, job->top, job->workspace->name, job->label },
    };
    process_umask();
    TRY(open_trees(&courier->sync, job));
    TRY(courier->sync.stream.fd = mux_attach_socket(connection->mux, LANE_FILES));
    courier->is_listing = thread_start(&courier->lister, "lister", list_workspace, courier) == 0;
    return 0;
}

/* A second try is for a daemon that has just been replaced. */
static int pull(struct courier *courier, enum change_scope scope)
{
    struct file_sync *sync = &courier->sync;
    int r = file_sync_pull(sync, TREE_WORKSPACE,
                           courier->asks_again ? MAX(scope, CHANGES_AGAIN) : scope);
    if ((r < 0 || sync->may_mend) && !sync->stream.error) {
        file_sync_recover(sync);
        r = file_sync_pull(sync, TREE_WORKSPACE, MAX(scope, CHANGES_AGAIN));
    }
    courier->asks_again = r < 0 || sync->may_mend;
    return r;
}

/* A failure of the stream's ends the run. After any other, the next round tries again. */
static void exchange(struct courier *courier)
{
    struct file_sync *sync = &courier->sync;
    if (courier->is_over || sync->stream.error)
        return;
    int r = pull(courier, CHANGES_NEW);
    if (r >= 0)
        r = file_sync_push(sync);
    free(TAKE(sync->far_fault));
    if (sync->stream.error)
        connection_abandon(courier->connection,
                           error_text(connection_explain(courier->connection, r)));
    else if (r == -EREMOTEIO)
        sync->far_fault = text_safe(error_text(r));
    else if (r < 0)
        file_sync_recover(sync);
}

static void *exchange_regularly(void *context)
{
    struct courier *courier = context;
    for (int64_t rest = INTERVAL;;) {
        nanosleep(&(struct timespec){ rest / SECOND, rest % SECOND }, NULL);
        LOCKED(&courier->lock);
        int64_t began = clock_steady();
        exchange(courier);
        rest = MIN(MAX(REST_SHARE * (clock_steady() - began), INTERVAL), INTERVAL_MAX);
    }
    return NULL;
}

static const struct guest_service *own_service(const struct courier *courier)
{
    return courier->job->launch->proxy.guest_service;
}

static int take_mark(void *context, pid_t caller, const struct step_mark *mark)
{
    struct courier *courier = context;
    const struct guest_service *own = own_service(courier);
    LOCKED(&courier->lock);
    exchange(courier);
    int r = far_steps_settle(&courier->steps, false);
    if (r < 0)
        file_sync_recover(&courier->sync);
    far_steps_mark(&courier->steps, mark);
    return own->mark(own->context, caller, mark);
}

static int list_comments(void *context, bool json, struct buf *out)
{
    const struct guest_service *own = own_service(context);
    return own->list_comments(own->context, json, out);
}

static int reply(void *context, const char *id, const char *text)
{
    const struct guest_service *own = own_service(context);
    return own->reply(own->context, id, text);
}

int courier_start(struct courier *courier, const char *top)
{
    struct file_sync *sync = &courier->sync;
    const struct remote_launch *job = courier->job;
    AUTO(mem) char *label = xformat("what an earlier run left on %s", job->target->name);
    LOCKED(&courier->lock);
    courier->service =
        (struct guest_service){ xstrdup(top), courier, list_comments, reply, take_mark };
    courier->steps.command = label;
    int r = persist(courier, begin_workspace);
    courier->steps.command = job->label;
    TRY(r);
    if (sync->written)
        courier->connection->say("brought home %s: %zu change%s", label, sync->written,
                                 plural(sync->written));
    TRY(job->home_roots->count ? begin_tree(courier, TREE_HOME) : 0);
    /* A pod or a login may have taken minutes. */
    TRY(persist(courier, catch_up));
    return thread_start(NULL, "courier", exchange_regularly, courier);
}

int courier_finish(struct courier *courier)
{
    struct file_sync *sync = &courier->sync;
    LOCKED(&courier->lock);
    courier->is_over = true;
    TRY(pull(courier, CHANGES_LAST));
    return courier->job->home_roots->count ? file_sync_pull(sync, TREE_HOME, CHANGES_LAST) : 0;
}

void courier_stop(struct courier *courier, void (*say)(const char *format, ...))
{
    const struct file_sync *sync = &courier->sync;
    const char *target = courier->job->target->name;
    LOCKED(&courier->lock);
    courier->is_over = true;
    /* Nothing has crossed, and the lister may wait long for the packs. */
    if (courier->is_listing)
        return;
    far_steps_settle(&courier->steps, false);
    AUTO(mem)
    char *conflicts = named_files_describe(&sync->conflicts),
         *refused = named_files_describe(&sync->refused);
    AUTO(mem) char *unreadable = named_files_describe(&sync->unreadable);
    if (sync->far_fault)
        say("not sent to %s: %s", target, sync->far_fault);
    if (*unreadable)
        say("not sent to %s: %s", target, unreadable);
    if (*conflicts)
        say("conflict: changed both here and on %s: %s", target, conflicts);
    if (*refused)
        say("not taken from %s: %s", target, refused);
}
