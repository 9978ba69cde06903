/* Where a run is on its target: a workspace's folder, or a pod. STORE/far has a record of each, which
 * is written before the place exists and locked while a run uses it. So `gc` finds what is left. */
#pragma once

#include "sandbox/remote/target.h"

struct far_place {
    char *name; /* the folder's path, or the pod's name; NULL until it is claimed */
    char *record;
    int lock;
};

/* Takes the folder that the workspace had there before, unless another run has it; or names a pod. */
int far_place_claim(const char *store, uint64_t id, const struct remote_target *target,
                    struct far_place *out);
/* Deletes the folder or the pod, and then the record. */
int far_place_remove(const struct remote_target *target, const struct far_place *place);
void far_place_drop(struct far_place *place);

/* Removes each pod that no run uses, and the folders of workspaces that are not among `ids`. Returns
 * how many, and appends a warning for each that stays. */
int far_places_collect(const char *store, const struct numbers *ids, struct strings *warnings);
