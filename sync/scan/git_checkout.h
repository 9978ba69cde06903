/* One checkout on the host, as git sees it: the top one, a submodule or a nested repository. */
#pragma once

#include "sync/git/config.h"
#include "sync/git/index.h"
#include "sync/history/origin.h"
#include "sync/scan/stamps.h"
#include "util/ignore.h"
#include "util/map.h"
#include "util/tempdir.h"

struct git_checkout {
    char *prefix;
    struct repo repo;
    struct config config;
    size_t id_len;
    char *lfs; /* the directory of its LFS objects */
    bool sparse;
    /* All that follows holds for as long as these are current. */
    struct stamps stamps;

    struct buf exclude_text, attribute_text; /* the user's own file, then the repository's */
    struct oid users_rules; /* untracked_cache_rules_id of the user's excludes, if there are any */
    struct ignore excludes;
    char *head, *branch; /* as in struct layout_checkout */
    /* For each directory with tracked files, from the top of the tree: a digest of their entries.
     */
    struct map digests;

    /* Loaded only during a scan. */
    struct dircache index;
    bool has_templates; /* the scan's cache has read them from this index */
    bool has_index;

    /* What the scan has found and done. */
    bool submodule, ignored;
    struct pack_set_id set;
    uint64_t written; /* a digest of what its .git in the tree was made from */
};

/* Takes over *config, and loads the index. */
int git_checkout_open(const struct repo *repo, const char *prefix, struct config *config,
                      struct git_checkout **out);
/* *out is NULL if git finds no repository with its top at `prefix`. */
int git_checkout_open_nested(const struct repo *top, const char *prefix, struct git_checkout **out);
void git_checkout_free(struct git_checkout *git);
DEFINE_DROP(git_checkout, git_checkout_free)

int git_checkout_load_index(struct git_checkout *git);
void git_checkout_unload_index(struct git_checkout *git);
/* Reads an index file that is neither split nor sparse. A missing one is empty. */
int git_checkout_read_index(const struct git_checkout *git, const char *path, struct dircache *out);

/* Appends the filter attribute of each path, "" where it has none; see attributes_ask. */
int git_checkout_filters(const struct repo *repo, bool cached, const struct buf *paths,
                         struct strings *out);

uint64_t config_digest(const struct config *config);
