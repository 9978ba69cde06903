/* Differences between git's trees, and the paths that a tree may have. */
#pragma once

#include "sync/git/oid.h"

/* A file in two trees. A side on which it is absent has mode 0. */
struct tree_edit {
    char *path;
    struct oid commit; /* from commits_edits */
    uint32_t old_mode, mode;
    struct oid old_id, id;
};

struct tree_edits {
    struct tree_edit *items;
    size_t count, room;
};

void tree_edits_add(struct tree_edits *list, const char *path, uint32_t mode, const struct oid *id);
void tree_edits_drop(struct tree_edits *list);

/* Reads the modes and ids of a record in git's --raw format. The old side is the first parent. */
bool tree_edit_parse(const char *record, struct tree_edit *out);
/* Appends all that --raw -z printed. */
int tree_edits_parse(const struct buf *text, struct tree_edits *out);

/* Whether git could check this path out: no part is empty, ".", "..", or any spelling of .git. */
bool tree_path_valid(const char *path);
