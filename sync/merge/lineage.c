#include "sync/merge/lineage.h"

#include <inttypes.h>

#include "client/view_ops.h"
#include "client/workspace.h"
#include "sync/base/footing.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

/* A serial is a counter and a random number, both of fixed width, so later ones sort later. */
static const char *serial_of(const char *link)
{
    return strchr(link, '/') + 1;
}

/* Replaces *latest with the giver's last link that the taker has the other half of, if later. */
static int latest_shared(struct view *giver, struct view *taker, char **latest, struct view **owner)
{
    AUTO(strings) struct strings gave = { 0 };
    AUTO(strings) struct strings took = { 0 };
    TRY(view_names(giver, LINK_GAVE, &gave));
    TRY(view_names(taker, LINK_TOOK, &took));
    VEC_EACH (link, &gave) {
        AUTO(mem) char *half = xformat(LINK_TOOK "%s", serial_of(*link));
        if (!strings_has(&took, half) || (*latest && strcmp(*link, *latest) <= 0))
            continue;
        free(*latest);
        *latest = xstrdup(*link);
        *owner = giver;
    }
    return 0;
}

int lineage_base(struct view *source, struct view *target, struct view **out)
{
    AUTO(mem) char *latest = NULL;
    struct view *owner = NULL;
    TRY(latest_shared(source, target, &latest, &owner));
    TRY(latest_shared(target, source, &latest, &owner));
    TRY(latest ? view_link(owner, latest, out) : view_ancestor(source, target, out));
    /* Those of the target's gift speak of the target's commits. */
    return owner == source ? 0 : footings_copy(*out, NULL);
}

int lineage_took(struct view *live_source, struct view *live_target, struct view *base,
                 struct buf *serial)
{
    AUTO(strings) struct strings links = { 0 };
    struct view *both[] = { live_source, live_target };
    for (size_t i = 0; i < COUNT(both); i++) {
        TRY(view_names(both[i], LINK_GAVE, &links));
        TRY(view_names(both[i], LINK_TOOK, &links));
    }
    uint64_t counter = 0, random;
    VEC_EACH (link, &links)
        counter = MAX(counter, strtoull(serial_of(*link), NULL, 10));
    TRY(io_random(&random, sizeof random));
    buf_printf(serial, "%010" PRIu64 "-%016" PRIx64, counter + 1, random);
    AUTO(mem) char *name = xformat(LINK_TOOK "%s", buf_text(serial));
    return view_set_link(live_target, name, base);
}

int lineage_gave(struct view *live_source, struct view *base, const char *serial)
{
    AUTO(mem) char *name = xformat(LINK_GAVE "%s", serial);
    TRY(view_set_link(live_source, name, base));
    return client_sync(view_client(live_source));
}

int lineage_given(struct view *work, struct view **given, struct buf *taker)
{
    AUTO(strings) struct strings gave = { 0 };
    TRY(view_names(work, LINK_GAVE, &gave));
    if (!gave.count)
        return fail_bare(ENOENT);
    AUTO(mem) char *half = xformat(LINK_TOOK "%s", serial_of(gave.items[gave.count - 1]));
    AUTO(workspaces) struct workspaces all = { 0 };
    TRY(workspace_list(view_client(work), &all));
    VEC_EACH (workspace, &all) {
        AUTO(view) struct view *other = NULL;
        int r = view_peek(view_client(work), workspace->name, &other);
        if (r == 0)
            r = view_link(other, half, given);
        if (r == 0)
            buf_puts(taker, workspace->name);
        if (r != -ENOENT)
            return r;
    }
    return fail_bare(ENOENT);
}
