#include "sync/review/viewed.h"

#include "sync/git/oid.h"

#define VIEWED "review/viewed/"

char *viewed_key(const struct strings *keys)
{
    AUTO(buf) struct buf identity = { 0 };
    wire_put_strings(&identity, keys);
    return xstrdup(oid_of(OID_SHA256, NULL, &identity).hex);
}

int viewed_load(const struct record *record, struct map *out)
{
    AUTO(strings) struct strings keys = { 0 };
    TRY(record_names(record, VIEWED, &keys));
    VEC_EACH (key, &keys)
        map_put(out, *key, NULL);
    return 0;
}

int viewed_store(const struct record *record, const char *key, bool viewed)
{
    return record_set_note(record, VIEWED, key, viewed ? &(struct buf){ "1", 1 } : NULL);
}
