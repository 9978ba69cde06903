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

struct far_ledger {
    struct map trees[TREES];
    _Atomic bool has_strays; /* false only while all that commands did is known to have come home */
    int dir, file;
    _Atomic bool is_cut; /* on a full disk: nothing may follow a record that is cut short */
    struct buf unsaved;
};

/* Takes the directory over. */
int ledger_open(int dir, struct far_ledger *out);
/* A stamp of 0 removes the entry. */
void ledger_set(struct far_ledger *ledger, enum file_tree tree, const char *path, uint64_t stamp,
                uint64_t version);
/* It saves that at once, durably where it sets it, and is safe from any thread. */
int ledger_note_strays(struct far_ledger *ledger, bool has_strays);
void ledger_save(struct far_ledger *ledger);
