/* A seeded life of a store, and what the promise allows to be left of it. */
#pragma once

#include "overlay/volume/history.h"

extern const struct store_hooks no_hooks;

/* The state after one operation. */
struct stage {
    uint64_t digest;
    size_t acknowledged_at; /* by disk_events, if a sync returned here; else 0 */
};

struct life {
    struct stage *items; /* the first is the empty store */
    size_t count, room;
    size_t failures;
};

/* Makes a store in `dir`, changes, forks, syncs, checkpoints and collects it, and closes it. It
 * goes on after errors, and checks that an operation that fails has changed nothing. */
void life_run(const char *dir, uint64_t seed, size_t operations, struct life *out);
/* The last stage that was acknowledged within that many events. */
size_t life_acknowledged(const struct life *life, size_t events);
/* The last stage with this digest, or -1. */
ssize_t life_find(const struct life *life, uint64_t digest);

/* Of every name, mode and byte of the volume, or of all those in the catalog. */
int digest_volume(struct volume *volume, uint64_t *digest);
int digest_store(struct store *store, uint64_t *digest);
/* What fsck finds. */
size_t count_faults(struct store *store);

/* An empty directory, for AUTO(scratch). */
char *scratch_new(void);
void scratch_drop(char **dir);
