#include "sync/base/footing.h"

#include "client/view_ops.h"
#include "util/error.h"
#include "util/text.h"
#include "util/wire.h"

enum {
    FOOTINGS_VERSION = 1
};

#define SETS_OF(footing) \
    { \
        &(footing)->anchor, &(footing)->taken, &(footing)->former, &(footing)->loan, \
            &(footing)->floor \
    }

static void footing_drop(struct footing *footing)
{
    struct oids *sets[] = SETS_OF(footing);
    for (size_t i = 0; i < COUNT(sets); i++)
        free(sets[i]->items);
    free(footing->prefix);
    free(footing->branch);
}

DEFINE_LIST_DROP(footings, footing, footing_drop(footing))

struct footing *footings_find(const struct footings *footings, const char *prefix)
{
    VEC_EACH (footing, footings)
        if (text_equal(footing->prefix, prefix))
            return footing;
    return NULL;
}

struct footing *footings_add(struct footings *footings, const char *prefix, const struct oid *start)
{
    VEC_PUSH(footings, (struct footing){ xstrdup(prefix), xstrdup(""), *start });
    struct footing *footing = &footings->items[footings->count - 1];
    oids_add(&footing->anchor, start);
    return footing;
}

static void decode(struct wire *in, struct footing *out)
{
    out->prefix = xstrdup(wire_get_text(in));
    out->branch = xstrdup(wire_get_text(in));
    oid_parse(wire_get_text(in), &out->head);
    out->moment = wire_get(in);
    out->log_size = wire_get(in);
    out->away = wire_get(in);
    struct oids *sets[] = SETS_OF(out);
    for (size_t i = 0; i < COUNT(sets); i++) {
        for (uint64_t left = wire_get(in); left && !in->bad; left--) {
            struct oid id;
            oid_parse(wire_get_text(in), &id);
            oids_add(sets[i], &id);
        }
    }
}

int footings_load(struct view *base, struct footings *out)
{
    AUTO(buf) struct buf note = { 0 };
    TRY(view_probe_note(base, NOTE_FOOTINGS, &note));
    struct wire in = wire_from(note.data, note.len);
    if (note.len && wire_get(&in) != FOOTINGS_VERSION)
        return fail(
            EIO, "a later version of wsfs has merged or updated this workspace; upgrade this one");
    while (in.left && !in.bad) {
        VEC_PUSH(out, (struct footing){ 0 });
        decode(&in, &out->items[out->count - 1]);
    }
    return in.bad ? fail(EIO, "the record of the workspace's base is damaged; run 'wsfs fsck'") : 0;
}

int footings_store(struct view *base, const struct footings *footings)
{
    AUTO(buf) struct buf note = { 0 };
    wire_put(&note, FOOTINGS_VERSION);
    VEC_EACH (footing, footings) {
        wire_put_text(&note, footing->prefix);
        wire_put_text(&note, footing->branch);
        wire_put_text(&note, footing->head.hex);
        wire_put(&note, footing->moment);
        wire_put(&note, footing->log_size);
        wire_put(&note, footing->away);
        const struct oids *sets[] = SETS_OF(footing);
        for (size_t i = 0; i < COUNT(sets); i++) {
            wire_put(&note, sets[i]->count);
            VEC_EACH (id, sets[i])
                wire_put_text(&note, id->hex);
        }
    }
    return view_set_note(base, NOTE_FOOTINGS, &note);
}

int footings_copy(struct view *base, struct view *source)
{
    for (const char *const *name = ARGV(NOTE_FOOTINGS, NOTE_DOUBTS); *name; name++)
        TRY(source ? view_copy_note(base, *name, source) : view_set_note(base, *name, NULL));
    return 0;
}
