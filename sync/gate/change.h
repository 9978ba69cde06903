/* One changed path, of a merge or of a commit, and the rules that both pass. */
#pragma once

#include "sync/gate/gate.h"
#include "util/follow.h"

struct gate_change {
    const char *path;        /* from the top of the working tree */
    uint32_t old_mode, mode; /* 0 where there is no file */
    bool committed;          /* it becomes history, not a file */
    bool is_users;           /* it only repeats what the user had done */

    /* The tree after the change, and the file's contents on either side. */
    int (*look_up)(void *context, const char *path, struct buf *target); /* see util/follow.h */
    int (*list)(void *context, const char *dir, struct entries *out);
    int (*stream)(void *context, bool after, piece_fn *take, void *taker);
    void *context;
    struct map *judged; /* directories of that tree; not NULL for a bare repository */
    /* NULL, or what stands for `stream` in a search of the later side; see view_skim. */
    int (*skim)(void *context, uint64_t head, uint64_t hole_max, piece_fn *take, void *taker);
    bool is_restored; /* its real values are the parent commit's, and the rest has been judged */
};

/* Runs every rule below. */
int gate_judge(struct gate *gate, const struct gate_change *change);
/* Appends a side, which is empty unless it is a file or a link; -EFBIG past `limit`. */
int gate_change_read(const struct gate_change *change, bool after, size_t limit, struct buf *out);

/* Real values and placeholders in it, and a new file where secrets are kept. */
int gate_judge_secrets(struct gate *gate, const struct gate_change *change);
/* Whatever could make the host run the workspace's code unasked. */
int gate_judge_executable(struct gate *gate, const struct gate_change *change);
void gate_executables_free(struct gate_executables *executables);
