/* The daemon's side of the working trees on the host. Safe from any thread. */
#pragma once

#include "overlay/volume/volume.h"
#include "sync/git/repo.h"

struct scanner;

/* Cheap: nothing is read before the first call that needs it. */
struct scanner *scanner_new(const char *store_path);
/* Fills in the hooks to open the store with. */
void scanner_hooks(struct scanner *scanner, struct store_hooks *out);
/* Borrows the open store, and takes up background work that an earlier daemon left unfinished. */
int scanner_attach(struct scanner *scanner, struct store *store);
/* Whether background work is under way; the daemon does not exit for idleness meanwhile. */
bool scanner_busy(struct scanner *scanner);
/* Finishes what a workspace's survival depends on, and releases every volume. Call it before the
 * store closes. */
void scanner_free(struct scanner *scanner);

struct scan_request {
    const struct repo *repo; /* with the command's environment */
    const char *rev;         /* NULL, or the commit that tracked files come from */
    bool for_fork;           /* say what a person should know of a new workspace */
    void *context;
    /* For the calling thread only. The daemon limits how often progress is shown. */
    void (*progress)(void *context, const char *text);
    void (*notice)(void *context, const char *text);
};

/* The working tree as it is now, as a kept volume that nobody may change: the same one as last time
 * if nothing has changed. The catalog's links under "host/" hold the latest scans. */
int scanner_scan(struct scanner *scanner, const struct scan_request *request, struct volume **out);
/* Puts HEAD of a new workspace's .git on the branch wsfs/NAME. `volume` is a scratch copy of a scan
 * or of another workspace, whose .git may hold anything. */
int scanner_name_branch(struct volume *volume, const char *name);

/* Replaces secrets in a command line that is about to be stored. It works after a restart too, when
 * there has been no scan. */
void scanner_redact(struct scanner *scanner, const char *worktree, struct buf *text);

/* For gc: which of the paths the working tree's rules ignore. */
int scanner_ignored(const struct repo *repo, const struct strings *paths, bool *ignored);
/* For gc: lets go of the latest scans of linked working trees that git has removed. */
void scanner_forget_removed(struct scanner *scanner, const struct repo *repo);
/* For gc, in this order: begin; each origin that a tree or a kept step still uses; end, which if
 * `complete` deletes the packs and stand-ins that none of them needs and returns their bytes. */
void scanner_gc_begin(struct scanner *scanner);
void scanner_gc_origin(struct scanner *scanner, const struct buf *origin);
uint64_t scanner_gc_end(struct scanner *scanner, bool complete);
