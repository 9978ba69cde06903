#include "sync/review/since.h"

#include "sync/merge/plan.h"
#include "sync/merge/selection.h"
#include "sync/review/record.h"

#define SEEN "review/seen"

static int read_mark(struct client *client, const struct workspace *workspace, struct view **out)
{
    AUTO(record) struct record record = { 0 };
    TRY(record_open(client, workspace, &record));
    return record_link(&record, SEEN, "", out);
}

static int write_mark(const struct workspace *workspace, const struct base *base, struct view *seen)
{
    AUTO(record) struct record record = { 0 };
    TRY(record_open(view_client(seen), workspace, &record));
    TRY(view_set_link(seen, LINK_BASE, base->view));
    TRY(record_set_link(&record, SEEN, "", seen));
    return client_sync(view_client(seen));
}

int since_open(const struct workspace *workspace, const struct base *base, struct view **out)
{
    AUTO(view) struct view *mark = NULL;
    AUTO(view) struct view *then = NULL;
    AUTO(findings) struct findings conflicts = { 0 };
    *out = NULL;
    TRY(read_mark(view_client(base->view), workspace, &mark));
    if (!mark)
        return 0;
    TRY(view_link(mark, LINK_BASE, &then));
    return plan_make(&(struct plan){ .checkout = base->checkout,
                                     .views = { then, base->view, mark },
                                     .labels = { "", "", "" },
                                     .flags = PLAN_FOLLOW_DIRS | PLAN_OURS_WINS,
                                     .findings = &conflicts },
                     out);
}

int since_mark(const struct workspace *workspace, const struct base *base,
               struct pathspec *pathspec, const struct map *except)
{
    AUTO(view) struct view *seen = NULL;
    AUTO(selection) struct selection news = { 0 };
    TRY(pathspec || except ? since_open(workspace, base, &seen) : 0);
    TRY(selection_open(&(struct changeset_request){ base->checkout, seen ?: base->view, base->work,
                                                    base->view, pathspec },
                       &news));
    VEC_EACH (delta, &news.set)
        if (!except || !map_has(except, delta->path))
            TRY(selection_accept(&news, delta));
    return write_mark(workspace, base, news.accepted);
}

int since_catch_up(struct client *client, struct checkout *checkout,
                   const struct workspace *workspace)
{
    AUTO(view) struct view *mark = NULL;
    AUTO(view) struct view *work = NULL;
    AUTO(view) struct view *seen = NULL;
    AUTO(base) struct base base = { 0 };
    TRY(read_mark(client, workspace, &mark));
    if (!mark)
        return 0;
    TRY(view_peek(client, workspace->name, &work));
    TRY(base_open(&(struct base_request){ checkout, work }, &base));
    TRY(since_open(workspace, &base, &seen));
    return seen ? write_mark(workspace, &base, seen) : 0;
}
