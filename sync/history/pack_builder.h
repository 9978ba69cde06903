/* All the pack repositories of a store, and the thread that builds their sets. Safe from any
 * thread. */
#pragma once

#include "overlay/volume/volume.h"
#include "sync/history/pack_repo.h"

struct pack_builder;

/* Borrows the store's directory. */
struct pack_builder *pack_builder_new(int store);
/* Builds what is still queued. */
void pack_builder_free(struct pack_builder *builder);
bool pack_builder_busy(struct pack_builder *builder);

/* Records durably that a set is wanted, and fills in id->set. */
int pack_builder_request(struct pack_builder *builder, const char *common_dir,
                         const struct config *config, const struct pack_set_spec *spec,
                         struct pack_set_id *id);
/* Queues the sets that an earlier daemon left unbuilt. */
void pack_builder_resume(struct pack_builder *builder);
/* Sets the thread to work on the queue. */
void pack_builder_start(struct pack_builder *builder);
/* Returns once the set is built. */
int pack_builder_wait(struct pack_builder *builder, struct pack_set_id id);

/* As the hooks of the same names in scanner.h. */
void pack_builder_gc_begin(struct pack_builder *builder);
void pack_builder_gc_keep(struct pack_builder *builder, struct pack_set_id id);
uint64_t pack_builder_gc_end(struct pack_builder *builder, bool complete);

/* The entries of an ORIGIN_OBJECTS or ORIGIN_LFS directory, for a set that is built. */
int pack_builder_expand(int store, const struct origin *origin, struct volume *into);
