#include "sync/exchange/removed.h"

#include "client/workspace.h"
#include "sync/model/links.h"
#include "sync/model/scan_notes.h"
#include "util/thread.h"

#include <inttypes.h>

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
