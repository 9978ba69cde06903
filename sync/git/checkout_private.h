/* What the files behind checkout.h share. */
#pragma once

#include "sync/git/checkout.h"
#include "sync/git/objects.h"
#include "util/ignore.h"
#include "util/map.h"

/* The top repository, a submodule or a nested repository. */
struct checkout_owner {
    const struct repo *repo;
    struct repo nested; /* what `repo` points to, except at the top */
    char *top;          /* its directory in the checkout; "" for the top */
    struct config config;
    struct ignore excludes; /* core.excludesFile and info/exclude */
    bool has_config, has_excludes;
    struct object_reader staged;
};

/* A directory that some path lies in, whether or not the host has it. */
struct checkout_folder {
    const char *path;
    struct checkout_folder *parent;
    struct checkout_owner *owner;
    bool on_host;
    /* Set once an ignore rule is asked for. */
    bool judged, ignored;
    struct ignore rules; /* of its .gitignore */
};

struct checkout {
    VEC(struct checkout_owner *) owners; /* the top one first */
    int root;                            /* the working tree, or -1 */
    struct map folders;
    struct map attributes; /* path to struct strings: name, value, name, value */
    checkout_revise_fn *revise;
    void *reviser;
    void *attachment;
    void (*release)(void *);
};

/* The directory that holds `path`. */
int checkout_folder(struct checkout *checkout, const char *path, struct checkout_folder **out);
int owner_config(struct checkout_owner *owner, const struct config **out);
