/* The far side of sandbox/link/files.h. */
#pragma once

#include "sandbox/far/ledger.h"
#include "sandbox/link/tree_walk.h"

struct mirror_tree {
    int root;
    struct strings roots;
    /* From a path to the stamp with which home would not take it, as a uint64_t. */
    struct map declined;
    /* The changes that ASK_LIST has found, for the question that follows it. */
    struct crossings found;
    bool has_found;
};

struct mirror {
    struct file_stream stream;
    struct far_ledger ledger;
    struct mirror_tree trees[TREES];
    uint64_t walks;
};

/* Answers until the stream ends. */
int mirror_serve(struct mirror *mirror);

/* receive.c */
/* Writes the file whose head has arrived, unless it has changed here: -EBUSY. */
int mirror_receive(struct mirror *mirror, enum file_tree tree, const struct file_head *head);
