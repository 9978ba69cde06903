#include "sync/history/pack_set.h"

#include "util/error.h"
#include "util/text.h"

enum {
    SET_VERSION = 1
};

static void put_buf(struct buf *out, const struct buf *bytes)
{
    wire_put_bytes(out, buf_text(bytes), bytes->len);
}

static void get_buf(struct wire *in, struct buf *out)
{
    size_t len;
    const void *data = wire_get_bytes(in, &len);
    buf_add(out, data, len);
}

static void encode_rules(const struct pack_set_spec *spec, struct buf *out)
{
    put_buf(out, &spec->rules);
    wire_put_text(out, spec->prefix);
    wire_put_strings(out, &spec->aliases);
    wire_put_strings(out, &spec->shallow);
}

void pack_set_spec_encode(const struct pack_set_spec *spec, struct buf *out)
{
    wire_put(out, SET_VERSION);
    wire_put(out, spec->id_len);
    wire_put(out, spec->partial);
    wire_put(out, spec->history);
    wire_put(out, spec->lfs);
    wire_put_strings(out, &spec->tips);
    wire_put_strings(out, &spec->trees);
    wire_put_strings(out, &spec->blobs);
    encode_rules(spec, out);
}

static void decode_spec(struct wire *in, struct pack_set_spec *out)
{
    in->bad = wire_get(in) != SET_VERSION;
    out->id_len = wire_get(in);
    out->partial = wire_get(in);
    out->history = wire_get(in);
    out->lfs = wire_get(in);
    wire_get_strings(in, &out->tips);
    wire_get_strings(in, &out->trees);
    wire_get_strings(in, &out->blobs);
    get_buf(in, &out->rules);
    out->prefix = xstrdup(wire_get_text(in));
    wire_get_strings(in, &out->aliases);
    wire_get_strings(in, &out->shallow);
    in->bad |= out->id_len != 20 && out->id_len != 32;
    VEC_EACH (line, &out->trees)
        in->bad |= strlen(*line) <= 2 * out->id_len;
    VEC_EACH (line, &out->blobs)
        in->bad |= strlen(*line) <= 2 * out->id_len;
}

bool pack_set_spec_same_rules(const struct pack_set_spec *a, const struct pack_set_spec *b)
{
    AUTO(buf) struct buf left = { 0 };
    AUTO(buf) struct buf right = { 0 };
    encode_rules(a, &left);
    encode_rules(b, &right);
    return buf_equal(&left, &right);
}

void pack_set_spec_drop(struct pack_set_spec *spec)
{
    strings_drop(&spec->tips);
    strings_drop(&spec->shallow);
    strings_drop(&spec->trees);
    strings_drop(&spec->blobs);
    buf_drop(&spec->rules);
    free(spec->prefix);
    strings_drop(&spec->aliases);
    *spec = (struct pack_set_spec){ 0 };
}

void pack_set_encode(const struct pack_set *set, struct buf *out)
{
    pack_set_spec_encode(&set->spec, out);
    wire_put_strings(out, &set->packs);
    wire_put_strings(out, &set->rescued);
    wire_put_strings(out, &set->lfs);
    AUTO(buf) struct buf list = { 0 };
    standins_encode(&set->standins, &list);
    put_buf(out, &list);
    wire_put(out, set->texts.count);
    MAP_EACH (slot, &set->texts) {
        wire_put_text(out, slot->key);
        put_buf(out, slot->value);
    }
    wire_put_strings(out, &set->abandoned);
}

int pack_set_decode(const struct buf *bytes, struct pack_set *out)
{
    struct wire in = wire_from(bytes->data, bytes->len);
    decode_spec(&in, &out->spec);
    if (in.left && !in.bad) {
        out->built = true;
        wire_get_strings(&in, &out->packs);
        wire_get_strings(&in, &out->rescued);
        wire_get_strings(&in, &out->lfs);
        AUTO(buf) struct buf list = { 0 };
        get_buf(&in, &list);
        TRY(standins_decode(&list, "", &out->standins));
        for (uint64_t left = wire_get(&in); left && !in.bad; left--) {
            size_t len;
            const char *id = wire_get_text(&in), *text = wire_get_bytes(&in, &len);
            in.bad |= strlen(id) != 2 * out->spec.id_len;
            pack_set_put_text(out, id, text, len, false);
        }
        if (in.left)
            wire_get_strings(&in, &out->abandoned);
    }
    return in.bad ? fail(EIO, "the store's record of a repository's history is damaged") : 0;
}

void pack_set_put_text(struct pack_set *set, const char *id, const char *text, size_t len,
                       bool replace)
{
    struct map_slot *slot = map_insert(&set->texts, id, strlen(id));
    if (slot->value && !replace)
        return;
    if (!slot->value)
        slot->value = xcalloc(1, sizeof(struct buf));
    buf_resize(slot->value, 0);
    buf_add(slot->value, text, len);
}

void pack_set_drop(struct pack_set *set)
{
    pack_set_spec_drop(&set->spec);
    strings_drop(&set->packs);
    strings_drop(&set->rescued);
    strings_drop(&set->lfs);
    strings_drop(&set->abandoned);
    standins_drop(&set->standins);
    MAP_EACH (slot, &set->texts) {
        buf_drop(slot->value);
        free(slot->value);
    }
    map_drop(&set->texts);
    *set = (struct pack_set){ 0 };
}
