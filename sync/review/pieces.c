#include "sync/review/pieces.h"

#include "sync/git/oid.h"

static void add(struct pieces *file, struct piece piece, const struct buf *identity)
{
    oid_to_bytes(oid_of(OID_SHA256, NULL, identity).hex, sizeof piece.digest, piece.digest);
    VEC_PUSH(file, piece);
}

static void add_whole(struct pieces *file)
{
    const struct attr *after = &file->delta->after;
    AUTO(buf) struct buf identity = { 0 };
    wire_put(&identity, PIECE_WHOLE);
    wire_put(&identity, delta_git_mode(after));
    wire_put(&identity, after->size);
    if (file->too_large) {
        wire_put_signed(&identity, after->mtime.tv_sec);
        wire_put_signed(&identity, after->mtime.tv_nsec);
    }
    buf_add(&identity, buf_text(&file->patch.after), file->patch.after.len);
    add(file, (struct piece){ PIECE_WHOLE, 0, file->before.count, 0, file->after.count },
        &identity);
}

static void add_named(struct pieces *file, enum piece_kind kind, const char *name)
{
    AUTO(buf) struct buf identity = { 0 };
    wire_put(&identity, kind);
    wire_put_text(&identity, name);
    add(file, (struct piece){ kind }, &identity);
}

static void add_lines(struct pieces *file, const struct hunk *hunk)
{
    struct piece piece = { PIECE_LINES };
    piece.old_first = lines_index(hunk->old_start, hunk->old_count);
    piece.old_end = piece.old_first + hunk->old_count;
    piece.new_first = lines_index(hunk->new_start, hunk->new_count);
    piece.new_end = piece.new_first + hunk->new_count;
    AUTO(buf) struct buf identity = { 0 };
    wire_put(&identity, PIECE_LINES);
    wire_put(&identity, hunk->old_count);
    lines_copy(&file->before, piece.old_first, piece.old_end, &identity);
    lines_copy(&file->after, piece.new_first, piece.new_end, &identity);
    add(file, piece, &identity);
}

int pieces_load(const struct changeset *set, const struct delta *delta, struct pieces *out)
{
    *out = (struct pieces){ .delta = delta, .patch.delta = delta };
    int too_large = file_patch_too_large(set, delta);
    TRY(too_large);
    out->too_large = too_large;
    if (!too_large)
        TRY(file_patch_load(set, delta, 0, &out->patch));
    if (too_large || out->patch.binary) {
        add_whole(out);
        return 0;
    }
    lines_split(&out->patch.before, &out->before);
    lines_split(&out->patch.after, &out->after);
    if (!S_ISREG(delta->before.mode) || !S_ISREG(delta->after.mode)) {
        add_whole(out);
        return 0;
    }
    if (delta->from)
        add_named(out, PIECE_RENAME, delta->path);
    if (delta_git_mode(&delta->before) != delta_git_mode(&delta->after))
        add_named(out, PIECE_MODE, delta->after.mode & S_IXUSR ? "+x" : "-x");
    VEC_EACH (hunk, &out->patch.hunks)
        add_lines(out, hunk);
    if (!out->count)
        add_whole(out);
    return 0;
}

void pieces_drop(struct pieces *file)
{
    VEC_FREE(file, piece, buf_drop(&piece->edit));
    free(file->before.items);
    free(file->after.items);
    file_patch_drop(&file->patch);
}

static void assemble(const struct pieces *file, bool with_edits, struct buf *out)
{
    size_t next = 0;
    const struct piece *edited = NULL;
    VEC_EACH (piece, file) {
        bool has_lines = piece->kind == PIECE_LINES || piece->kind == PIECE_WHOLE;
        if (!has_lines || !piece->taken || (edited && piece->old_end <= edited->edit_end))
            continue;
        if (with_edits && piece->edited) {
            edited = piece;
            lines_copy(&file->before, next, piece->edit_first, out);
            buf_add(out, buf_text(&piece->edit), piece->edit.len);
            next = piece->edit_end;
        } else {
            lines_copy(&file->before, next, piece->old_first, out);
            lines_copy(&file->after, piece->new_first, piece->new_end, out);
            next = piece->old_end;
        }
    }
    lines_copy(&file->before, next, file->before.count, out);
}

int pieces_accept(const struct pieces *file, struct selection *selection)
{
    const struct delta *delta = file->delta;
    struct part part = { delta->path, delta_git_mode(&delta->after) };
    size_t taken = 0;
    bool edited = false;
    VEC_EACH (piece, file) {
        taken += piece->taken;
        edited |= piece->taken && piece->edited;
        if (!piece->taken && piece->kind == PIECE_RENAME)
            part.path = delta->from;
        if (!piece->taken && piece->kind == PIECE_MODE)
            part.mode = delta_git_mode(&delta->before);
    }
    if (!taken)
        return 0;
    if (taken == file->count && !edited)
        return selection_accept(selection, delta);
    AUTO(buf) struct buf text = { 0 };
    AUTO(buf) struct buf with_edits = { 0 };
    assemble(file, false, &text);
    if (edited)
        assemble(file, true, &with_edits);
    part.text = &text;
    part.edited = edited ? &with_edits : NULL;
    return selection_accept_part(selection, &file->patch, &part);
}
