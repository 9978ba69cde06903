#include "sync/exchange/removed.h"

#include "client/view_ops.h"
#include "client/workspace.h"
#include "sync/diff/changeset.h"
#include "sync/gitdir/gitdir.h"
#include "sync/model/known_values.h"
#include "sync/model/links.h"
#include "sync/model/scan_notes.h"
#include "util/thread.h"

#include <inttypes.h>

static int read_old_rules(void *origin, const char *path, struct buf *text)
{
    buf_resize(text, 0);
    return gitdir_file_if_any(origin, "", path, text);
}

int removed_find_hidden(struct checkout *checkout, struct view *view, struct strings *out)
{
    AUTO(view) struct view *base = NULL;
    AUTO(view) struct view *origin = NULL;
    TRY(view_link(view, LINK_BASE, &base));
    TRY(view_link(view, LINK_FORKED_FROM, &origin));
    for (struct view *earlier = origin; earlier;) {
        TRY(view_probe_link(origin, LINK_FORKED_FROM, &earlier));
        if (earlier)
            view_replace(&origin, earlier);
    }
    AUTO(checkout) struct checkout *then = checkout_new(checkout_repo(checkout));
    AUTO(changeset) struct changeset set = { 0 };
    checkout_revise_ignores(then, read_old_rules, origin);
    TRY(changeset_make(&(struct changeset_request){ then, base, view, origin }, &set));
    VEC_EACH (path, &set.ignored_here) {
        struct buf shown = { 0 };
        TRY(known_values_redact(checkout, *path, &shown));
        strings_adopt(out, buf_take(&shown));
    }
    return 0;
}

int removed_keep(struct view *view, const char *name)
{
    AUTO(view) struct view *catalog = NULL;
    AUTO(view) struct view *tree = NULL;
    AUTO(inherited_scan) struct inherited_scan inherited = { 0 };
    AUTO(mem) char *key = xformat(LINK_REMOVED "%s/%020" PRId64, name, clock_wall());
    TRY(view_catalog(view_client(view), &catalog));
    TRY(view_copy(view, &tree));
    /* A fork of a tree has only its base for an origin. */
    TRY(inherited_scan_load(view, &inherited));
    TRY(view_set_link(tree, LINK_INHERITED, inherited.scan));
    return view_set_link(catalog, key, tree);
}

int removed_open(struct client *client, const char *name, struct view **out)
{
    AUTO(view) struct view *catalog = NULL;
    AUTO(strings) struct strings keys = { 0 };
    AUTO(mem) char *prefix = xformat(LINK_REMOVED "%s/", name);
    *out = NULL;
    TRY(view_catalog(client, &catalog));
    TRY(view_names(catalog, prefix, &keys));
    return keys.count ? view_link(catalog, keys.items[keys.count - 1], out) : 0;
}
