/* A shelf holds the history that workspaces see of one repository on the host. It is a bare
 * repository, STORE/shelves/SHELF, so git runs there with none of the user's configuration:
 *
 *   objects/pack/            the packs of all its sets
 *   objects/info/alternates  the host's objects
 *   lfs/OID                  LFS objects
 *   sets/SET.todo            a set that a scan asked for (set_spec_encode)
 *   sets/SET                 the same once built (set_encode); its packs are durable before it is
 *   pins/SET/                until then, hard links to the host's objects, against a prune there
 */
#pragma once

#include "sync/git/repo.h"
#include "sync/history/origin.h"
#include "sync/history/pack_set.h"
#include "util/text.h"

#define SHELVES "shelves"
#define SHELF_PACKS "objects/pack"
#define SET_TODO ".todo"

struct shelf {
    int dir;
    struct repo repo; /* to run git in it; `worktree` is the shelf and `store` the store */
};

#define SHELF_CLOSED ((struct shelf){ .dir = -1 })

/* The present path of an open directory, which may have moved. The caller owns it. */
int shelf_locate(int dir, char **out);

struct short_text shelf_name(uint32_t shelf);
struct short_text set_name(uint64_t set);

int shelf_open(int store, uint32_t id, struct shelf *out);
/* Makes it where it is missing, and points it at the objects in `common_dir`. */
int shelf_prepare(int store, uint32_t id, const char *common_dir, size_t id_len, struct shelf *out);
void shelf_drop(struct shelf *shelf);
/* Appends the absolute path of the host's object directory. */
int shelf_source(const struct shelf *shelf, struct buf *out);
/* `name` is that of a file in sets/. */
int shelf_read_set(const struct shelf *shelf, const char *name, struct set *out);
bool shelf_has_set(const struct shelf *shelf, uint64_t set);
