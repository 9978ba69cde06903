#include "sync/review/rejections.h"

#include "util/error.h"

#define NOTE_REJECTED "review/rejected"

static void make_key(const struct pieces *file, const struct piece *piece, struct buf *out)
{
    const char *path = delta_old_path(file->delta);
    buf_add(out, path, strlen(path) + 1);
    buf_add(out, piece->digest, sizeof piece->digest);
}

static void add_key(struct rejections *rejections, const char *key, size_t len)
{
    map_put(&rejections->paths, map_insert(&rejections->keys, key, len)->key, NULL);
}

int rejections_load(struct view *work, struct rejections *out)
{
    AUTO(buf) struct buf note = { 0 };
    TRY(view_probe_note(work, NOTE_REJECTED, &note));
    struct wire in = wire_from(note.data, note.len);
    while (in.left) {
        size_t len;
        const char *key = wire_get_bytes(&in, &len);
        add_key(out, key, len);
    }
    return in.bad ? fail(EBADMSG, "the record of earlier reviews is damaged; run 'wsfs fsck'") : 0;
}

int rejections_store(struct client *client, const char *name, const struct rejections *rejections)
{
    AUTO(buf) struct buf note = { 0 };
    MAP_EACH (slot, &rejections->keys)
        wire_put_bytes(&note, slot->key, slot->len);
    AUTO(view) struct view *live = NULL;
    TRY(view_live(client, name, &live));
    TRY(view_set_note(live, NOTE_REJECTED, note.len ? &note : NULL));
    return client_sync(client);
}

void rejections_drop(struct rejections *rejections)
{
    map_drop(&rejections->keys);
    map_drop(&rejections->paths);
}

bool rejections_has(const struct rejections *rejections, const struct pieces *file,
                    const struct piece *piece)
{
    AUTO(buf) struct buf key = { 0 };
    make_key(file, piece, &key);
    return map_find(&rejections->keys, key.data, key.len) != NULL;
}

void rejections_set(struct rejections *rejections, const struct pieces *file,
                    const struct piece *piece, bool rejected)
{
    AUTO(buf) struct buf key = { 0 };
    make_key(file, piece, &key);
    if (rejected)
        add_key(rejections, key.data, key.len);
    else
        map_remove(&rejections->keys, key.data, key.len);
}

int rejections_hold(const struct gate *gate, const struct changeset *taken, struct view *work)
{
    AUTO(rejections) struct rejections rejections = { 0 };
    TRY(rejections_load(work, &rejections));
    VEC_EACH (delta, taken) {
        if (!map_has(&rejections.paths, delta_old_path(delta)))
            continue;
        AUTO(pieces) struct pieces file = { 0 };
        TRY(pieces_load(taken, delta, &file));
        bool rejected = false;
        VEC_EACH (piece, &file)
            rejected |= rejections_has(&rejections, &file, piece);
        if (rejected)
            gate_hold(gate, delta->path, "it has a change that you rejected in a review");
    }
    return 0;
}
