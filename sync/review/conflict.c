#include "sync/review/conflict.h"

#include "sync/merge/plan.h"

int conflict_open(const struct review *review, const struct delta *delta, struct conflict *out)
{
    AUTO(findings) struct findings findings = { 0 };
    AUTO(map) struct map paths = { 0 };
    map_put(&paths, delta->path, NULL);
    map_put(&paths, delta_old_path(delta), NULL);
    TRY(view_host(review->of.client, NULL, &out->host));
    struct plan plan = { .checkout = review->of.checkout,
                         .views = { review->base.view, out->host, review->log.present },
                         .labels = { "base", GATE_HOST_LABEL, review->of.workspace->name },
                         .only = &paths,
                         .flags = PLAN_FOLLOW_DIRS | PLAN_MARKERS,
                         .host = out->host,
                         .findings = &findings };
    TRY(plan_make(&plan, &out->marked));
    return changeset_make(&(struct changeset_request){ review->of.checkout, out->host, out->marked,
                                                       .flags = CHANGESET_IGNORED },
                          &out->set);
}

void conflict_drop(struct conflict *conflict)
{
    changeset_drop(&conflict->set);
    view_drop(&conflict->marked);
    view_drop(&conflict->host);
}
