#include "sync/model/findings.h"

#include <stdarg.h>
#include <stdio.h>

char **findings_add(struct findings *list, enum finding_kind kind, const char *path,
                    const char *format, ...)
{
    AUTO(mem) char *key = xformat("%d %s", kind, path);
    struct map_slot *seen = map_insert(&list->seen, key, strlen(key));
    if (*path && seen->value)
        return &list->items[(uintptr_t)seen->value - 1].reason;
    seen->value = (void *)(uintptr_t)(list->count + 1);

    VEC_PUSH(list, (struct path_finding){ kind, xstrdup(path), FORMATTED(format) });
    return &list->items[list->count - 1].reason;
}

size_t findings_count(const struct findings *list, enum finding_kind kind)
{
    size_t count = 0;
    VEC_EACH (finding, list)
        count += finding->kind == kind;
    return count;
}

bool findings_block(const struct findings *list)
{
    return findings_count(list, FINDING_REFUSED) || findings_count(list, FINDING_HELD) ||
           findings_count(list, FINDING_CONFLICT);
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
    VEC_FREE(list, finding, free(finding->path), free(finding->reason));
    map_drop(&list->seen);
    *list = (struct findings){ 0 };
}
