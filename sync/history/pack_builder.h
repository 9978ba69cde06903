/* All the shelves of a store, and the thread that builds their sets. Safe from any thread. */
#pragma once

#include "overlay/volume/volume.h"
#include "sync/history/pack_repo.h"

struct shelves;

/* Borrows the store's directory. */
struct shelves *shelves_new(int store);
/* Builds what is still queued. */
void shelves_free(struct shelves *shelves);
bool shelves_busy(struct shelves *shelves);

/* Records durably that a set is wanted, and fills in id->set. */
int shelves_request(struct shelves *shelves, const char *common_dir, const struct set_spec *spec,
                    struct set_id *id);
/* Queues the sets that an earlier daemon left unbuilt. */
void shelves_resume(struct shelves *shelves);
/* Sets the thread to work on the queue. */
void shelves_start(struct shelves *shelves);
/* Returns once the set is built. */
int shelves_wait(struct shelves *shelves, struct set_id id);

/* As the hooks of the same names in hosts.h. */
void shelves_gc_begin(struct shelves *shelves);
void shelves_gc_keep(struct shelves *shelves, struct set_id id);
uint64_t shelves_gc_end(struct shelves *shelves, bool complete);

/* The entries of an ORIGIN_OBJECTS or ORIGIN_LFS directory, for a set that is built. */
int shelves_expand(int store, const struct origin *origin, struct volume *into);
