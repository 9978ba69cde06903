/* A set: the git objects that the workspaces of one scan can see. */
#pragma once

#include "sync/model/standins.h"
#include "util/map.h"

/* What a set must hold. Ids are in hex. */
struct pack_set_spec {
    size_t id_len;
    bool partial;                 /* the repository is a partial clone */
    uint64_t history;             /* wsfs.history, or 0 */
    uint64_t lfs;                 /* changes with the host's LFS objects; 0 if it has none */
    struct strings tips, shallow; /* the first tip is HEAD, if there is one */
    struct strings trees, blobs;  /* of the index, each as "ID PATH" */

    struct buf rules;       /* from secret_rules_encode */
    char *prefix;           /* what the rules see in front of each path */
    struct strings aliases; /* paths that are secret as other names of a secret file */
};

struct pack_set {
    struct pack_set_spec spec;
    /* The rest is known once the set is built. */
    bool built;
    struct strings packs;   /* "pack-HASH" */
    struct strings rescued; /* packs that are not served: see pack.c */
    struct strings lfs;
    struct strings abandoned; /* commits in the packs that no tip reaches */
    struct standins standins;
    struct map texts; /* struct buf by id: what each stand-in says */
};

void pack_set_spec_encode(const struct pack_set_spec *spec, struct buf *out);
void pack_set_spec_drop(struct pack_set_spec *spec);
/* Whether both withhold the same blobs of any one commit. */
bool pack_set_spec_same_rules(const struct pack_set_spec *a, const struct pack_set_spec *b);

void pack_set_encode(const struct pack_set *set, struct buf *out);
/* Takes what either encoder gave. */
int pack_set_decode(const struct buf *bytes, struct pack_set *out);
void pack_set_drop(struct pack_set *set);
/* The first text for an id stays, unless `replace`. */
void pack_set_put_text(struct pack_set *set, const char *id, const char *text, size_t len,
                       bool replace);
