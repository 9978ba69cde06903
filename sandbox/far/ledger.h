/* For each path that has crossed, its stamp here and its version at home (sandbox/link/files.h). It
 * is a log in a file, so that a later run sends only what has changed. A record that is lost makes
 * its file look changed, and home then finds that it is the same. */
#pragma once

#include "sandbox/link/files.h"
#include "util/map.h"

struct far_entry {
    uint64_t stamp, version;
    uint64_t walk; /* the last that saw it */
};

struct far_dir {
    struct map entries; /* by name */
    /* Unless 0, a stamp of the directory with which it holds no other name that travels. */
    uint64_t listed;
    uint64_t seen; /* during a survey: what that is to become */
};

struct far_ledger {
    struct map trees[TREES]; /* from a path to its struct far_dir */
    size_t counts[TREES];    /* of entries */
    _Atomic bool has_strays; /* false only while all that commands did is known to have come home */
    int dir, file;
    _Atomic bool is_cut; /* on a full disk: nothing may follow a record that is cut short */
    struct buf unsaved;
};

/* Takes the directory over. */
int ledger_open(int dir, struct far_ledger *out);
/* The directory that holds a path, and the path's entry. NULL if there is none. */
struct far_dir *ledger_parent(const struct far_ledger *ledger, enum file_tree tree,
                              const char *path);
struct far_entry *ledger_get(const struct far_ledger *ledger, enum file_tree tree,
                             const char *path);

typedef void ledger_entry_fn(void *context, const char *path, const struct far_entry *entry);
/* `dir` is a slot of one of the trees. */
void ledger_each_in(const struct map_slot *dir, ledger_entry_fn *visit, void *context);

/* A stamp of 0 removes the entry. */
void ledger_set(struct far_ledger *ledger, enum file_tree tree, const char *path, uint64_t stamp,
                uint64_t version);
/* For a directory of the workspace that has entries. */
void ledger_set_listed(struct far_ledger *ledger, const char *dir, uint64_t stamp);
/* It saves that at once, durably where it sets it, and is safe from any thread. */
int ledger_note_strays(struct far_ledger *ledger, bool has_strays);
void ledger_save(struct far_ledger *ledger);
