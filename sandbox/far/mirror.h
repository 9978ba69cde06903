/* The far side of sandbox/link/files.h. */
#pragma once

#include "sandbox/far/survey.h"

struct mirror {
    struct file_stream stream;
    struct far_ledger ledger;
    struct far_tree trees[TREES];
    /* The changes that ASK_LIST has found, for the question that follows it. */
    struct crossings found;
    bool has_found;
};

/* Answers until the stream ends. */
int mirror_serve(struct mirror *mirror);

/* receive.c */
/* Writes the file whose head has arrived, unless it has changed here: -EBUSY. */
int mirror_receive(struct mirror *mirror, enum file_tree tree, const struct file_head *head);
