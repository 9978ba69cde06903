/* A pack repository holds the history that workspaces see of one repository on the host. It is a
 * bare repository, STORE/shelves/ID, so git runs there with none of the user's configuration:
 *
 *   objects/pack/            the packs of all its sets
 *   objects/info/alternates  the host's objects
 *   lfs/OID                  LFS objects
 *   lfs-storage              the host's setting lfs.storage, if it has one
 *   sets/SET.todo            a set that a scan asked for (pack_set_spec_encode)
 *   sets/SET                 the same once built (pack_set_encode), after its packs are durable
 *   pins/SET/                until then, hard links to the host's objects, against a prune there
 */
#pragma once

#include "sync/git/config.h"
#include "sync/history/origin.h"
#include "sync/history/pack_set.h"
#include "util/text.h"

#define PACK_REPOS "shelves"
#define PACK_REPO_PACKS "objects/pack"
#define SET_TODO ".todo"

struct pack_repo {
    int dir;
    struct repo
        repo; /* to run git in it; `worktree` is the pack repository and `store` the store */
};

#define PACK_REPO_CLOSED ((struct pack_repo){ .dir = -1 })

struct short_text pack_repo_name(uint32_t pack_repo);
struct short_text pack_set_name(uint64_t set);

int pack_repo_open(int store, uint32_t id, struct pack_repo *out);
/* Makes it where it is missing, and points it at the objects in `common_dir`. */
int pack_repo_prepare(int store, uint32_t id, const char *common_dir, const struct config *config,
                      struct pack_repo *out);
void pack_repo_drop(struct pack_repo *pack_repo);
/* Appends the path of the host's object directory, and gives the caller that of its LFS objects. */
int pack_repo_source(const struct pack_repo *pack_repo, struct buf *out, char **lfs);
/* `name` is that of a file in sets/. */
int pack_repo_read_set(const struct pack_repo *pack_repo, const char *name, struct pack_set *out);
bool pack_repo_has_set(const struct pack_repo *pack_repo, uint64_t set);
