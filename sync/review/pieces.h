/* One file's change, cut into the smallest pieces that can be taken or left. */
#pragma once

#include "sync/diff/lines.h"
#include "sync/merge/selection.h"

enum piece_kind {
    PIECE_WHOLE, /* a file that is added, deleted, binary, too large or a link: the only piece */
    PIECE_RENAME,
    PIECE_MODE,
    PIECE_LINES, /* a run of changed lines */
};

enum {
    PIECE_DIGEST_SIZE = 16,
};

struct piece {
    enum piece_kind kind;
    size_t old_first, old_end, new_first, new_end; /* lines, from 0 */
    uint8_t digest[PIECE_DIGEST_SIZE];
    bool taken;
    /* If `edited`, the lines to merge in place of the old ones from `edit_first` to `edit_end`,
     * which span this piece and perhaps its context and later pieces. All of those are taken. */
    bool edited;
    struct buf edit;
    size_t edit_first, edit_end;
};

struct pieces {
    struct piece *items; /* in the file's order; never none */
    size_t count, room;
    const struct delta *delta;
    struct file_patch patch; /* its hunks have no context */
    bool too_large;          /* then `patch` is empty */
    struct lines before, after;
};

int pieces_load(const struct changeset *set, const struct delta *delta, struct pieces *out);
void pieces_drop(struct pieces *file);

/* Accepts the pieces that are taken. */
int pieces_accept(const struct pieces *file, struct selection *selection);
