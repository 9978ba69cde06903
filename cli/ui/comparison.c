#include "cli/ui/comparison.h"

#include <inttypes.h>

#include "cli/options.h"
#include "sync/log/turns.h"
#include "sync/review/standing.h"
#include "util/text.h"
#include "util/thread.h"

#define IDLE_MAX (1800 * SECOND)

enum {
    OPEN_MAX = 32,
};

/* The table counts among the users of what it has. */
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static struct map table;
static uint64_t last_id;

static int open_review(struct comparison *comparison)
{
    struct review *review = &comparison->review;
    review->of =
        (struct commented){ comparison->cli.client, comparison->checkout, &comparison->workspace };
    comparison->is_review = true;
    comparison->set = &review->selection.set;
    return standing_open(review);
}

static int open_steps(struct comparison *comparison, struct view *present,
                      const struct comparison_request *request)
{
    AUTO(turn) struct turn turn = { 0 };
    AUTO(step_walk) struct step_walk walk = { present };
    TRY(request->step ? step_read(present, request->step, &turn.steps)
                      : turn_read(present, request->turn, true, &turn));
    if (!turn.steps.count) {
        TRY(view_copy(present, &comparison->views.before));
        return view_copy(present, &comparison->views.after);
    }
    struct history_step whole = step_join(turn.steps.items, turn.steps.count);
    AUTO(mem) UNUSED void *ops = whole.ops.items;
    return step_walk_views(&walk, &whole, &comparison->views);
}

/* A peek, since a look at the past should end no step of the agent's. */
static int open_views(struct comparison *comparison, const struct comparison_request *request)
{
    struct client *client = comparison->cli.client;
    struct step_views *views = &comparison->views;
    AUTO(view) struct view *present = NULL;
    TRY(view_peek(client, comparison->workspace.name, &present));
    TRY(view_link(present, LINK_BASE, &comparison->base));
    if (request->other) {
        views->before = TAKE(present);
        TRY(view_peek(client, request->other, &views->after));
    } else {
        TRY(open_steps(comparison, present, request));
    }
    comparison->set = &comparison->changes;
    TRY(changeset_make(&(struct changeset_request){ comparison->checkout, views->before,
                                                    views->after, comparison->base,
                                                    .flags = CHANGESET_RENAMES },
                       &comparison->changes));
    return file_patch_expect(&comparison->changes);
}

/* The caller has the table's lock. */
static void let_go(struct comparison *comparison)
{
    if (--comparison->users)
        return;
    review_drop(&comparison->review);
    holds_drop(&comparison->holds);
    changeset_drop(&comparison->changes);
    view_drop(&comparison->base);
    step_views_drop(&comparison->views);
    checkout_drop(&comparison->checkout);
    workspace_drop(&comparison->workspace);
    cli_drop(&comparison->cli);
    free(comparison->id);
    free(comparison);
}

static void take_out(const char *id)
{
    struct comparison *comparison = map_remove(&table, id, strlen(id));
    if (comparison)
        let_go(comparison);
}

/* Closes the least used ones, until no more than `most` are left and none is from before `since`.
 */
static void thin_out(size_t most, int64_t since)
{
    for (;;) {
        const struct comparison *oldest = NULL;
        MAP_EACH (slot, &table)
            if (!oldest || ((struct comparison *)slot->value)->used < oldest->used)
                oldest = slot->value;
        if (!oldest || (table.count <= most && oldest->used >= since))
            return;
        take_out(oldest->id);
    }
}

int comparison_open(const struct api_call *call, const struct comparison_request *request,
                    struct comparison **out)
{
    struct comparison *comparison = *out = xcalloc(1, sizeof *comparison);
    *comparison = (struct comparison){ .lock = PTHREAD_MUTEX_INITIALIZER, .users = 1 };
    pthread_mutex_lock(&comparison->lock);
    call_begin_cli(call, &comparison->cli);
    TRY(workspace_check_name(request->workspace, "workspace name"));
    TRY(cli_connect_to(&comparison->cli, request->workspace, &comparison->workspace));
    comparison->checkout = checkout_new(&comparison->cli.repo);
    bool is_review = !request->other && !request->step && !request->turn;
    TRY(comparison_outcome(comparison,
                           is_review ? open_review(comparison) : open_views(comparison, request)));
    LOCKED(&table_lock);
    thin_out(OPEN_MAX - 1, INT64_MIN);
    /* A tab may outlive its server, and must find nothing in the next. */
    last_id = MAX(last_id + 1, (uint64_t)clock_wall());
    comparison->id = xformat("%" PRIu64, last_id);
    comparison->used = clock_steady();
    comparison->users++;
    map_put(&table, comparison->id, comparison);
    return 0;
}

static struct comparison *find(const char *id)
{
    LOCKED(&table_lock);
    struct comparison *comparison = map_get(&table, id);
    if (comparison) {
        comparison->users++;
        comparison->used = clock_steady();
    }
    return comparison;
}

int comparison_take(const char *id, struct comparison **out)
{
    if (!(*out = find(id)))
        return fail(EIDRM, "the server no longer holds the instant that this page shows");
    pthread_mutex_lock(&(*out)->lock);
    return 0;
}

void comparison_give_back(struct comparison *comparison)
{
    pthread_mutex_unlock(&comparison->lock);
    LOCKED(&table_lock);
    let_go(comparison);
}

/* A message may name a file. */
static int redact_failure(struct comparison *comparison, int result)
{
    AUTO(mem) char *message = xstrdup(error_text(result));
    AUTO(buf) struct buf shown = { 0 };
    TRY(known_values_redact(comparison->checkout, message, &shown));
    return fail(result, "%s", buf_text(&shown));
}

int comparison_outcome(struct comparison *comparison, int result)
{
    if (result >= 0)
        return result;
    if (!client_is_lost(comparison->cli.client))
        return redact_failure(comparison, result);
    if (comparison->id)
        comparison_close(comparison->id);
    return fail(EIDRM, "the daemon has ended, and with it the instant that this page shows");
}

int comparison_file(const struct comparison *comparison, uint64_t index, const struct delta **out)
{
    if (index >= comparison->set->count)
        return fail(ENOENT, "there are %zu files, so none has the index %" PRIu64,
                    comparison->set->count, index);
    *out = &comparison->set->items[index];
    return 0;
}

void comparison_close(const char *id)
{
    LOCKED(&table_lock);
    take_out(id);
}

void comparisons_expire(void)
{
    LOCKED(&table_lock);
    thin_out(OPEN_MAX, clock_steady() - IDLE_MAX);
}

void comparisons_release(void)
{
    LOCKED(&table_lock);
    thin_out(0, 0);
    map_drop(&table);
}
