/* Where a run is on its target: a workspace's folder, or a pod. STORE/far has a record of each,
 * which is written before the place exists and locked while a run uses it. So `gc` finds what is
 * left. */
#pragma once

#include "sandbox/remote/target.h"

struct far_place {
    char *name; /* the folder's path, or the pod's name; NULL until it is claimed */
    char *record;
    int lock;
};

/* Takes a folder that the workspace had there before and no run has, first one with work that has
 * not come home; or names a new folder, or a pod. */
int far_place_claim(const char *store, uint64_t id, const struct remote_target *target,
                    struct far_place *out);
void far_place_note_rest(const struct far_place *place, bool has_rest);
/* Deletes the folder or the pod, and then the record. `env` is for a transport to a folder. */
int far_place_remove(const struct remote_target *target, const struct far_place *place,
                     char *const *env);
void far_place_drop(struct far_place *place);

/* The name of a target on which a run may have work of this workspace that has not come home, or
 * NULL. The caller owns it. */
char *far_places_find_rest(const char *store, uint64_t id);

/* Removes each pod that no run uses, and the folders of workspaces that are not among `ids`.
 * Returns how many, and appends a warning for each that stays. */
int far_places_collect(const char *store, const struct numbers *ids, char *const *env,
                       struct strings *warnings);
