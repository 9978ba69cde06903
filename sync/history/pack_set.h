/* A set: the git objects that the workspaces of one scan can see. */
#pragma once

#include "sync/model/standins.h"
#include "util/map.h"

/* What a set must hold. Ids are in hex. */
struct set_spec {
    size_t id_len;
    bool partial;     /* the repository is a partial clone */
    uint64_t history; /* wsfs.history, or 0 */
    uint64_t lfs;     /* from lfs_stamp */
    struct strings tips, shallow;
    struct strings trees, blobs; /* of the index, each as "ID PATH" */

    struct buf rules;       /* from secret_rules_encode */
    char *prefix;           /* what the rules see in front of each path */
    struct strings aliases; /* paths that are secret as other names of a secret file */
};

struct set {
    struct set_spec spec;
    /* The rest is known once the set is built. */
    bool built;
    struct strings packs;   /* "pack-HASH" */
    struct strings rescued; /* packs that are not served: see pack.c */
    struct strings lfs;
    struct standins standins;
    struct map texts; /* struct buf by id: what each stand-in says */
};

void set_spec_encode(const struct set_spec *spec, struct buf *out);
void set_spec_drop(struct set_spec *spec);
/* Whether both withhold the same blobs of any one commit. */
bool set_spec_same_rules(const struct set_spec *a, const struct set_spec *b);

void set_encode(const struct set *set, struct buf *out);
/* Takes what either encoder gave. */
int set_decode(const struct buf *bytes, struct set *out);
void set_drop(struct set *set);
/* The first text for an id stays, unless `replace`. */
void set_put_text(struct set *set, const char *id, const char *text, size_t len, bool replace);
