/* Finding what has changed in a far tree. In a large one, a mark waits only for a look at the
 * directories that inotify names. Since that misses writes through a mapping or another link, all
 * is looked at once a minute, and at the end. */
#pragma once

#include "sandbox/far/ledger.h"
#include "sandbox/link/tree_walk.h"
#include "sync/scan/watch.h"

struct far_tree {
    int root;
    struct strings roots;
    /* From a path to the stamp with which home would not take it, as a uint64_t. */
    struct map declined;

    const char *path;
    bool is_local;      /* on a filesystem whose events and directories' times can be trusted */
    size_t watches_max; /* 0 if it is not to be watched */
    bool is_sealed; /* a mount of its own, so that no command can link to its files from outside */
    struct watch *watch;
    struct touched_dirs touched; /* where the last survey found differences */
    bool is_still;               /* sealed, and untouched since before the command began */
    int64_t seen_whole;          /* when */
    uint64_t walks;
};

/* For a tree at this absolute path, which it borrows. */
void far_tree_allow_watch(struct far_tree *tree, const char *path);

struct survey_request {
    struct far_tree *tree;
    struct far_ledger *ledger;
    enum file_tree id; /* of that tree */
    enum change_scope scope;
    bool is_first;              /* no command has run yet */
    struct file_stream *stream; /* gets FILES_TROUBLE for each directory that cannot be read */
};

int survey_changes(const struct survey_request *request, struct crossings *out);
