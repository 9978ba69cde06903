#include "sync/model/findings.h"

#include <stdarg.h>
#include <stdio.h>

void findings_add(struct findings *list, enum finding_kind kind, const char *path,
                  const char *format, ...)
{
    AUTO(mem) char *key = xformat("%d %s", kind, path);
    if (*path && map_has(&list->seen, key))
        return;
    map_put(&list->seen, key, NULL);
    char *reason;
    va_list args;
    va_start(args, format);
    if (vasprintf(&reason, format, args) < 0)
        reason = xstrdup(format);
    va_end(args);
    VEC_PUSH(list, (struct path_finding){ kind, xstrdup(path), reason });
}

bool findings_block(const struct findings *list)
{
    VEC_EACH (finding, list)
        if (finding->kind <= FINDING_CONFLICT)
            return true;
    return false;
}

const char *finding_kind_name(enum finding_kind kind)
{
    static const char *const names[] = {
        [FINDING_REFUSED] = "refused",     [FINDING_HELD] = "held",
        [FINDING_CONFLICT] = "conflict",   [FINDING_LEFT_OUT] = "left out",
        [FINDING_INHERITED] = "inherited", [FINDING_NOTE] = "note",
    };
    return names[kind];
}

void findings_drop(struct findings *list)
{
    VEC_EACH (finding, list) {
        free(finding->path);
        free(finding->reason);
    }
    free(list->items);
    map_drop(&list->seen);
    *list = (struct findings){ 0 };
}
