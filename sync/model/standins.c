#include "sync/model/standins.h"

#include "util/error.h"
#include "util/text.h"

enum {
    STANDINS_VERSION = 1
};

void standins_add(struct standins *list, const struct standin *standin)
{
    VEC_PUSH(list, (struct standin){ xstrdup(standin->id), xstrdup(standin->path),
                                     xstrdup(standin->checkout), xstrdup(standin->rule),
                                     standin->masked });
}

static void standin_drop(struct standin *standin)
{
    free(standin->id);
    free(standin->path);
    free(standin->checkout);
    free(standin->rule);
}

DEFINE_LIST_DROP(standins, standin, standin_drop(standin))

static int compare(const void *left, const void *right)
{
    const struct standin *a = left, *b = right;
    return strcmp(a->id, b->id) ?: strcmp(a->checkout, b->checkout) ?: strcmp(a->path, b->path);
}

void standins_sort(struct standins *list)
{
    VEC_SORT(list, compare);
    size_t kept = 0;
    VEC_EACH (standin, list) {
        if (kept && compare(standin, &list->items[kept - 1]) == 0)
            standin_drop(standin);
        else
            list->items[kept++] = *standin;
    }
    list->count = kept;
}

void standins_encode(const struct standins *list, struct buf *out)
{
    wire_put(out, STANDINS_VERSION);
    wire_put(out, list->count);
    VEC_EACH (standin, list) {
        wire_put_text(out, standin->id);
        wire_put_text(out, standin->path);
        wire_put_text(out, standin->rule);
        wire_put(out, standin->masked);
    }
}

int standins_decode(const struct buf *file, const char *checkout, struct standins *out)
{
    struct wire in = wire_from(file->data, file->len);
    in.bad = wire_get(&in) != STANDINS_VERSION;
    for (uint64_t left = wire_get(&in); left && !in.bad; left--) {
        struct standin standin = { .checkout = (char *)checkout };
        standin.id = (char *)wire_get_text(&in);
        standin.path = (char *)wire_get_text(&in);
        standin.rule = (char *)wire_get_text(&in);
        standin.masked = wire_get(&in);
        standins_add(out, &standin);
    }
    standins_sort(out);
    return in.bad ? fail(EIO, "cannot read the list of withheld blobs; run 'wsfs fsck'") : 0;
}

const struct standin *standins_find(const struct standins *list, const char *id)
{
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(list->items[middle].id, id) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < list->count && text_equal(list->items[low].id, id) ? &list->items[low] : NULL;
}

bool standins_stood_at(const struct standins *list, const char *id, const char *path)
{
    for (const struct standin *standin = standins_find(list, id);
         standin && standin < list->items + list->count && text_equal(standin->id, id); standin++)
        if (text_equal(standin->path, path))
            return true;
    return false;
}
