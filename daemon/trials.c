#include "daemon/trials.h"

#include <stdio.h>

#include "daemon/mounting.h"

void trials_remove(struct registry *registry, const void *owner)
{
    LOCKED(&registry->change_lock);
    AUTO(ws_list) struct ws_list all = registry_list(registry);
    VEC_EACH (item, &all) {
        struct ws *ws = *item;
        if (!ws->trial || ws->owner != owner)
            continue;
        int r = ws_unmount(ws, true);
        ws_vacate(ws, NULL);
        if (r >= 0)
            r = registry_delete(registry, ws);
        if (r < 0)
            fprintf(stderr, "cannot remove the trial '%s': %s\n", ws->name, error_text(r));
    }
}
