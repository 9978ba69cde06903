#include "sync/review/answers.h"

#include "sync/git/oid.h"
#include "util/text.h"

#define ANSWERS "review/answers/"

enum {
    KEY_LEN = 32,
};

void answers_drop(struct answers *answers)
{
    MAP_EACH (slot, &answers->by_key) {
        buf_drop(&((struct answer *)slot->value)->edit);
        free(slot->value);
    }
    map_drop(&answers->by_key);
}

static void add_context(const struct pieces *file, const struct piece *piece, struct buf *out)
{
    size_t above = MIN(piece->old_first, HUNK_CONTEXT);
    size_t below = MIN(file->before.count - piece->old_end, HUNK_CONTEXT);
    wire_put(out, above);
    lines_copy(&file->before, piece->old_first - above, piece->old_first, out);
    lines_copy(&file->before, piece->old_end, piece->old_end + below, out);
}

void answer_keys(const struct pieces *file, struct strings *out)
{
    AUTO(map) struct map met = { 0 };
    size_t start = out->count;
    VEC_EACH (piece, file) {
        AUTO(buf) struct buf identity = { 0 };
        wire_put_text(&identity, delta_old_path(file->delta));
        buf_add(&identity, piece->digest, sizeof piece->digest);
        if (piece->kind == PIECE_WHOLE && file->delta->from)
            wire_put_text(&identity, file->delta->path);
        if (piece->kind == PIECE_LINES)
            add_context(file, piece, &identity);
        strings_adopt(out, xmemdup(oid_of(OID_SHA256, NULL, &identity).hex, KEY_LEN));
        const char *key = out->items[out->count - 1];
        map_put(&met, key, map_has(&met, key) ? &met : NULL);
    }
    /* Only their places tell twins apart. */
    for (size_t i = 0; i < file->count; i++) {
        AUTO(mem) char *key = out->items[start + i];
        out->items[start + i] =
            map_get(&met, key) ? xformat("%s-%zu", key, file->items[i].old_first) : TAKE(key);
    }
}

void answers_put(struct answers *answers, const char *key, const struct answer *answer)
{
    struct answer *copy = map_get(&answers->by_key, key) ?: xcalloc(1, sizeof *copy);
    buf_drop(&copy->edit);
    *copy = *answer;
    copy->edit = (struct buf){ 0 };
    if (answer->edit.len)
        buf_add(&copy->edit, answer->edit.data, answer->edit.len);
    map_put(&answers->by_key, key, copy);
}

static bool has_all_of(const struct answers *answers, const struct answers *others)
{
    MAP_EACH (slot, &others->by_key) {
        const struct answer *other = slot->value;
        const struct answer *own = map_get(&answers->by_key, slot->key) ?: &(struct answer){ 0 };
        if (own->verdict != other->verdict || !buf_equal(&own->edit, &other->edit))
            return false;
    }
    return true;
}

bool answers_equal(const struct answers *a, const struct answers *b)
{
    return has_all_of(a, b) && has_all_of(b, a);
}

/* One that cannot be read is only asked again. */
int answers_load(const struct record *record, struct answers *out)
{
    AUTO(strings) struct strings keys = { 0 };
    TRY(record_names(record, ANSWERS, &keys));
    VEC_EACH (key, &keys) {
        AUTO(buf) struct buf note = { 0 };
        TRY(record_note(record, ANSWERS, *key, &note));
        struct wire in = wire_from(note.data, note.len);
        uint64_t verdict = wire_get(&in);
        struct answer answer = { verdict };
        answer.continues = wire_get(&in);
        answer.edited = wire_get(&in);
        answer.edit.data = (char *)wire_get_bytes(&in, &answer.edit.len);
        if (!in.bad && verdict <= REJECTED)
            answers_put(out, *key, &answer);
    }
    return 0;
}

int answer_store(const struct record *record, const char *key, const struct answer *answer)
{
    AUTO(buf) struct buf note = { 0 };
    if (!answer || answer->verdict == UNDECIDED)
        return record_set_note(record, ANSWERS, key, NULL);
    wire_put(&note, answer->verdict);
    wire_put(&note, answer->continues);
    wire_put(&note, answer->edited);
    wire_put_bytes(&note, buf_text(&answer->edit), answer->edit.len);
    return record_set_note(record, ANSWERS, key, &note);
}

/* Of the old lines from `start` to `end`, and of every piece that touches them. */
static struct oid span_digest(const struct pieces *file, size_t start, size_t end)
{
    AUTO(buf) struct buf identity = { 0 };
    lines_copy(&file->before, start, end, &identity);
    VEC_EACH (piece, file) {
        bool has_lines = piece->kind == PIECE_LINES || piece->kind == PIECE_WHOLE;
        if (!has_lines || piece->old_end < start || piece->old_first > end)
            continue;
        wire_put(&identity, piece->old_first - MIN(start, piece->old_first));
        buf_add(&identity, piece->digest, sizeof piece->digest);
    }
    return oid_of(OID_SHA256, NULL, &identity);
}

void answer_pack_edit(const struct pieces *file, size_t first, size_t last, struct buf *out)
{
    const struct piece *piece = &file->items[first];
    wire_put(out, last - first + 1);
    wire_put(out, piece->old_first - piece->edit_first);
    wire_put(out, piece->edit_end - piece->old_first);
    wire_put_text(out, span_digest(file, piece->edit_first, piece->edit_end).hex);
    wire_put_bytes(out, buf_text(&piece->edit), piece->edit.len);
}

size_t answer_unpack_edit(struct pieces *file, size_t first, const struct buf *edit)
{
    struct piece *piece = &file->items[first];
    struct wire in = wire_from(edit->data, edit->len);
    size_t count = wire_get(&in), above = wire_get(&in), below = wire_get(&in), len;
    const char *digest = wire_get_text(&in), *text = wire_get_bytes(&in, &len);
    if (in.bad || count > file->count - first || above > piece->old_first ||
        below > file->before.count - piece->old_first)
        return 0;
    size_t start = piece->old_first - above, end = piece->old_first + below;
    if (!text_equal(digest, span_digest(file, start, end).hex))
        return 0;
    piece->edited = true;
    piece->edit_first = start;
    piece->edit_end = end;
    buf_resize(&piece->edit, 0);
    buf_add(&piece->edit, text, len);
    return count;
}
