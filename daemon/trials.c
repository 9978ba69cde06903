#include "daemon/trials.h"

#include <stdio.h>

#include "daemon/mounting.h"
#include "util/proc.h"

static bool has_maker(const struct ws *ws)
{
    struct proc_stat process;
    return ws->maker && proc_stat(ws->maker, &process) && !process.is_zombie &&
           process.started == ws->maker_started;
}

void trials_remove(struct registry *registry, const void *owner)
{
    LOCKED(&registry->change_lock);
    AUTO(ws_list) struct ws_list all = registry_list(registry);
    if (!owner)
        registry->has_orphans = false;
    VEC_EACH (item, &all) {
        struct ws *ws = *item;
        if (!ws->trial || ws->owner != owner)
            continue;
        if (!owner && has_maker(ws)) {
            registry->has_orphans = true;
            continue;
        }
        int r = ws_unmount(ws, true);
        ws_vacate(ws, NULL);
        if (r >= 0)
            r = registry_delete(registry, ws);
        if (r < 0)
            fprintf(stderr, "cannot remove the trial '%s': %s\n", ws->name, error_text(r));
    }
}
