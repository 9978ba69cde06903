/* A volume is one tree of files, with notes and links beside it. A scratch volume lives in memory;
 * volume_keep makes it part of the store, and its changes are journalled from then on.
 *
 * Every function is safe from any thread and atomic unless it says otherwise. Paths are relative,
 * "" is the root, and symbolic links in them are never followed. Errors are those of the system
 * call of the same purpose. */
#pragma once

#include "overlay/store/store.h"
#include "overlay/volume/attr.h"

/* All that overlay/ and fs/ know of git: the directory that is its own, and no part of the work.
 * Comparisons pass over it; at the top, any writer may change it and no changelog tells of that. */
#define GIT_DIR_NAME ".git"

/* Life cycle. Each of these gives the caller a reference. */

struct volume *volume_empty(struct store *store);
/* A scratch copy of this instant, in constant time. */
struct volume *volume_copy(struct volume *source);
/* The kept volume with this id, or NULL. */
struct volume *volume_find(struct store *store, uint64_t id);
struct volume *volume_ref(struct volume *volume);
void volume_unref(struct volume *volume);
DEFINE_DROP(volume, volume_unref)

/* Journals how the volume differs from the one it was copied from; nobody may change it meanwhile.
 * It lasts while a chain of links from the catalog, or a reference, reaches it. Keeping a kept
 * volume does nothing. */
int volume_keep(struct volume *volume);
/* 0 for a scratch volume. */
uint64_t volume_id(struct volume *volume);
/* Whether neither has changed since one was copied from the other. */
bool volume_identical(struct volume *a, struct volume *b);

/* Who makes a change. NULL stands for wsfs itself, outside any step. */
struct step;
struct actor {
    struct step *step; /* see history.h */
    uint32_t pid, uid, gid;
    struct receipt *receipt; /* NULL, or filled in by a change to files */
};

/* Reading. */

int volume_stat(struct volume *volume, uint64_t inode, struct attr *out);
int volume_lookup(struct volume *volume, uint64_t dir, const char *name, struct attr *out);
int volume_resolve(struct volume *volume, const char *path, struct attr *out);
/* Appends one of the inode's paths. */
int volume_path(struct volume *volume, uint64_t inode, struct buf *out);
/* Appends all of them. */
int volume_paths(struct volume *volume, uint64_t inode, struct strings *out);
/* The directory that holds a directory; the root holds itself. */
int volume_parent(struct volume *volume, uint64_t dir, struct attr *out);

/* Runs under the volume's lock, so it must not call the volume. Returns false to stop. */
typedef bool entry_fn(void *context, const char *name, const struct attr *attr, uint64_t position);
/* Lists the entries behind position `after`, in no useful order. Positions are stable and above 2.
 */
int volume_list(struct volume *volume, uint64_t dir, uint64_t after, entry_fn *visit,
                void *context);

struct entry {
    char *name;
    struct attr attr;
};

struct entries {
    struct entry *items;
    size_t count, room;
};

/* The whole directory, sorted by name. */
int volume_entries(struct volume *volume, uint64_t dir, struct entries *out);
void entries_drop(struct entries *list);

/* A file's bytes, or a symbolic link's target. Returns the count, which is short only at the end.
 * Damage gives -EIO. A borrowed file that has changed, or an old version that gc took, -ESTALE. */
ssize_t volume_read(struct volume *volume, uint64_t inode, uint64_t offset, void *data, size_t len);
/* Appends the whole file; -EFBIG past `limit`. */
int volume_read_file(struct volume *volume, const char *path, size_t limit, struct buf *out);
/* lseek with SEEK_DATA or SEEK_HOLE. */
int64_t volume_seek(struct volume *volume, uint64_t inode, uint64_t offset, int whence);

/* Changing, as system calls do: times move, and owners come from the actor. */

struct new_file {
    uint32_t mode, rdev;
    const char *target; /* of a symbolic link */
};

int volume_make(struct volume *volume, const struct actor *actor, uint64_t dir, const char *name,
                const struct new_file *file, struct attr *out);
int volume_hardlink(struct volume *volume, const struct actor *actor, uint64_t inode, uint64_t dir,
                    const char *name, struct attr *out);
int volume_remove(struct volume *volume, const struct actor *actor, uint64_t dir, const char *name,
                  bool is_dir);
/* Flags: RENAME_NOREPLACE or RENAME_EXCHANGE. */
int volume_rename(struct volume *volume, const struct actor *actor, uint64_t from_dir,
                  const char *from, uint64_t to_dir, const char *to, unsigned flags);

enum {
    SET_MODE = 1 << 0,
    SET_UID = 1 << 1,
    SET_GID = 1 << 2,
    SET_SIZE = 1 << 3,
    SET_ATIME = 1 << 4, /* tv_nsec may be UTIME_NOW */
    SET_MTIME = 1 << 5,
};

/* Takes the fields named by `which` from *attr, and leaves the result there. */
int volume_setattr(struct volume *volume, const struct actor *actor, uint64_t inode, unsigned which,
                   struct attr *attr);
int volume_write(struct volume *volume, const struct actor *actor, uint64_t inode, uint64_t offset,
                 const void *data, size_t len);
/* fallocate, with FALLOC_FL_KEEP_SIZE, FALLOC_FL_PUNCH_HOLE and FALLOC_FL_ZERO_RANGE. */
int volume_allocate(struct volume *volume, const struct actor *actor, uint64_t inode, int mode,
                    uint64_t offset, uint64_t len);

/* Serving a mount. */

struct volume_watcher {
    void *context;
    /* Hears of each changed path, or NULL where many may have changed. Of a run of writes to one
     * file it hears the first, and the first after volume_seal. Runs under the volume's lock. */
    void (*changed)(void *context, const char *path);
};

/* While a watcher is attached, a file that loses its last name stays usable by its inode until
 * volume_forget. NULL detaches, and forgets them all. */
void volume_attach(struct volume *volume, const struct volume_watcher *watcher);
void volume_forget(struct volume *volume, uint64_t inode);
/* Makes the next change start a new row. */
void volume_seal(struct volume *volume);
/* Refuses with -EDQUOT to grow more than `quota` bytes beyond `origin`. 0 is no bound. */
void volume_limit(struct volume *volume, struct volume *origin, uint64_t quota);
/* The store's figures, within the quota. */
int volume_statfs(struct volume *volume, struct statvfs *out);

/* Building a tree from outside: attributes are taken as given, and no time moves by itself. */

/* Adds an entry with *attr's mode, owner, times, number, size, rdev and marks, or gives the entry
 * of that name those attributes. A directory that stays one keeps its entries, and a file that
 * stays one keeps its inode and other names; a number of 0 picks a new one. Sets attr->inode.
 *
 * `origin` is a link's target. For a regular file it is any description of up to 8 KiB that
 * store_hooks.read_origin understands, or NULL for a file of holes that volume_fill then fills. A
 * directory with an origin is lazy: the first lookup or listing calls store_hooks.expand. */
int volume_import(struct volume *volume, uint64_t dir, const char *name, struct attr *attr,
                  const struct buf *origin);
/* Replaces the permissions, owner, times, number and marks but MARK_LAZY, and leaves the rest. */
int volume_restamp(struct volume *volume, const struct attr *attr);
/* Stores bytes of an imported file. If `source` is not -1 they are what that file holds at the same
 * offset, and its blocks are shared where the filesystem can. */
int volume_fill(struct volume *volume, uint64_t inode, uint64_t offset, const void *data,
                size_t len, int source);

struct file_piece {
    uint64_t offset;
    const void *data;
    size_t len; /* from 1 to CHUNK_MAX */
};

/* Replaces bytes within a file, all at once. -ESTALE if its ctime is no longer that of *file. */
int volume_patch(struct volume *volume, const struct attr *file, const struct file_piece *pieces,
                 size_t count);
/* Gives an imported file one more name. */
int volume_import_link(struct volume *volume, uint64_t inode, uint64_t dir, const char *name);
/* Appends the inode's origin; -ENODATA if it has none. */
int volume_origin(struct volume *volume, uint64_t inode, struct buf *out);
/* Removes an entry and all under it, one file at a time. A missing one is no error. */
int volume_prune(struct volume *volume, uint64_t dir, const char *name);

/* The same by path, not atomic. Missing directories are made, files in their way are replaced, and
 * what is made belongs to the root's owner and is dated now. */

int volume_put_dir(struct volume *volume, const char *path, struct attr *out);
/* A regular file or a symbolic link, by `mode`. */
int volume_put_file(struct volume *volume, const char *path, uint32_t mode, const void *data,
                    size_t len);
int volume_prune_path(struct volume *volume, const char *path);
/* Copies a file, or a directory with all under it, without copying contents. A directory merges
 * into one that is there; anything else is replaced. */
int volume_graft(struct volume *volume, const char *path, struct volume *source,
                 const char *source_path);

/* Notes (named bytes, of any size) and links (named volumes). They are part of the tree, so copies
 * inherit them and history covers them, but no mount shows them. */

/* Appends the note; -ENOENT if there is none. */
int volume_note(struct volume *volume, const char *name, struct buf *out);
/* NULL removes it. */
int volume_set_note(struct volume *volume, const struct actor *actor, const char *name,
                    const struct buf *value);
int volume_link(struct volume *volume, const char *name, struct volume **out);
/* Keeps `target` first. NULL removes the link. */
int volume_set_link(struct volume *volume, const struct actor *actor, const char *name,
                    struct volume *target);
/* Appends, sorted, the names of the notes and links that start with `prefix`. */
void volume_names(struct volume *volume, const char *prefix, struct strings *out);

/* Comparing two volumes that nobody is changing. */

enum {
    CHANGES_GIT = 1 << 0, /* also what is named GIT_DIR_NAME, and what lies under it */
};

/* `before` or `after` has inode 0 where the path is absent. */
struct change {
    char *path;
    struct attr before, after;
    /* Files of equal size and mode whose contents are stored differently. They may be equal:
     * volume_same_contents tells. */
    bool unsure;
};

struct changes {
    struct change *items;
    size_t count, room;
};

/* Every path whose type, permissions or contents differ, sorted by bytes: directories, and each
 * file under one that came or went, too. Times and owners do not count. Costs what changed. */
int volume_changes(struct volume *before, struct volume *after, unsigned flags,
                   struct changes *out);
void changes_drop(struct changes *list);
/* 1 or 0. */
int volume_same_contents(struct volume *a, uint64_t a_inode, struct volume *b, uint64_t b_inode);
/* Roughly the bytes that `after` holds beyond `before`; negative if it holds fewer. */
int64_t volume_growth(struct volume *before, struct volume *after);

/* Appends a path of each file that has, in this old tree, contents which gc has taken. It costs the
 * size of the tree. */
int volume_lost_files(struct volume *volume, struct strings *out);
/* Checks the tree's invariants and reads all stored contents. */
int volume_check(struct volume *volume, fault_fn *report, void *context);
