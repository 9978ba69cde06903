/* What wsfs has put into a private home. It is STORE/private/ID/ledger, out of the agent's reach.
 */
#pragma once

#include "util/buf.h"
#include "util/map.h"

struct ledger_entry {
    const char *path;
    uint64_t stamp;   /* of a copy's source */
    uint64_t digest;  /* of what was written; 0 if the file was left out */
    const char *keys; /* what was merged into a JSON file, or "" */
};

struct ledger {
    int file; /* locked */
    struct buf bytes;
    VEC(struct ledger_entry) entries;
    struct map by_path;
};

#define LEDGER_EMPTY ((struct ledger){ .file = -1 })

/* Waits for any other run that has it open. The end of a damaged one is passed over. */
int ledger_open(const char *path, struct ledger *out);
void ledger_put(struct buf *bytes, const struct ledger_entry *entry);
/* Replaces its entries with those that were put in `bytes`. */
int ledger_save(const struct ledger *ledger, const struct buf *bytes);
void ledger_drop(struct ledger *ledger);
