/* One scan of one working tree: what its stages share.
 *
 * It starts from a copy of the last scan. The walk brings the directories up to date and lists the
 * files that need more than a look at their stat. Secrets are judged next, and only then do any
 * contents enter the tree. */
#pragma once

#include <stdatomic.h>

#include "secrets/mask/mask.h"
#include "sync/history/pack_builder.h"
#include "sync/model/secret_context.h"
#include "sync/scan/git_checkout.h"
#include "sync/scan/scanner.h"
#include "sync/scan/watch.h"
#include "util/error.h"
#include "util/fsmonitor.h"
#include "util/idmap.h"
#include "util/io.h"
#include "util/mounts.h"
#include "util/thread.h"

/* What the daemon remembers of a working tree between scans. Zero makes the next scan a full one.
 */
struct scan_cache {
    struct map gits;       /* struct git_checkout by prefix */
    struct watch *watch;   /* or NULL */
    bool unwatchable;      /* the user's inotify watches have run out */
    bool foreign;          /* as in struct stamp_home */
    struct stamps secrets; /* of the files that rules and known values come from */
    struct stamps linked;  /* of the files with several names, which a watch does not cover */
    struct map dir_links;  /* links to directories, through which a rule may come to apply */
    struct idmap aliases;  /* by number: secret files that have another name */
    uint64_t mounts;       /* a digest of those in the working tree */
    size_t entries;        /* seen by the last full walk */
    uint64_t templates;    /* a digest of their ids */
    struct secret_digests stand_ins;
};

void scan_cache_drop(struct scan_cache *cache);

/* What a scan leaves in its tree for the next. The lists are sorted. */
struct scan_state {
    struct strings digests;    /* of the known values */
    struct strings racy;       /* files whose stat does not vouch for the copy */
    struct strings pointers;   /* files that name the working tree's own path */
    struct strings borrowed;   /* ignored trees */
    uint64_t captured;         /* bytes in the other ignored trees, or more */
    struct strings readable;   /* files with a likely secret that is not masked */
    struct strings unsearched; /* where text was not searched: names at the top */
    uint64_t scan_limit;
    struct strings
        once_held; /* tracked files in which this scan or an earlier one found a secret */
};

/* An ignored directory or file whose parent is not ignored. */
struct ignored_tree {
    char *path;
    _Atomic uint64_t bytes; /* after a partial walk, only of what is new */
    bool borrowed;
};

struct scan_folder {
    char *path;
    struct scan_folder *parent;
    struct git_checkout *git;
    uint64_t inode;
    struct ignore rules;               /* its .gitignore */
    struct ignored_tree *ignored_tree; /* NULL unless it is ignored */
    bool ignored;                      /* and nothing under it is tracked */
    bool whole;                        /* everything under it is looked at */
    bool filters, crypt;               /* attributes here or above mention a filter; git-crypt */
};

/* A file or a symbolic link. */
struct scan_item {
    char *path;
    struct scan_folder *folder;
    struct dircache_entry *entry; /* NULL if it is not tracked */
    struct ignored_tree *ignored_tree;
    struct scan_item *log; /* of a database: its write-ahead log or journal, copied with it */
    struct attr attr;      /* with the marks that it should get */
    struct secret_match match;
    bool same; /* the tree has this state of it */
    bool racy; /* see struct scan_state */
    bool filtered, encrypted;
    bool is_log;
    bool has_blob; /* of the file's size */
    bool done;
    /* What scan_search found. */
    enum secret_depth depth;
    bool is_searched, holds_secret, is_cleared, has_doubts;
};

struct scan {
    const struct scan_request *request;
    pthread_t thread; /* the caller's */
    struct scan_cache *cache;
    struct store *store;
    struct pack_builder *builder;
    uint32_t host;
    int root;
    struct stamp_home home;
    struct git_checkout *top;
    struct mount_table mounts;
    struct touched_dirs touched;
    struct strings mapped; /* files that a process can write to through memory */
    struct map racy;
    uint64_t capture_limit, scan_limit;
    bool is_short_of_room; /* the disk has lowered the first */

    struct volume *last; /* or NULL */
    struct scan_report last_report;
    struct scan_state last_state;

    struct secret_context secrets;
    struct strings values; /* the known ones */
    bool full;             /* every directory is listed */
    bool afresh;           /* nothing that was copied is taken on trust */
    bool searches_anew;    /* nor anything that was searched */

    /* Of one attempt. */
    struct volume *tree;
    pthread_mutex_t lock; /* over the rest, and over memory->gits */
    VEC(struct scan_folder *) folders;
    VEC(struct scan_item *) items;
    VEC(struct ignored_tree *) ignored_trees;
    struct strings passed;    /* directories that were not listed, though their parents were */
    struct strings untracked; /* for NOTE_UNTRACKED, in those that were */
    struct strings forbidden; /* what scan_pass_over left out */
    struct strings unsteady;  /* files that changed during every copy */
    size_t entries;
    struct scan_report report;
    struct scan_state state;
};

/* scan.c */

/* Fills in *out as scanner_scan does. The caller has set the fields down to `root`, and `last`. */
int scan_run(struct scan *scan, struct volume **out);
void scan_drop(struct scan *scan);
/* Safe from any thread: on the others it does nothing. */
void scan_progress(const struct scan *scan, const char *format, ...) PRINTF(2);
void scan_notice(const struct scan *scan, const char *format, ...) PRINTF(2);
/* The error for a file or directory of the host. */
int scan_unreadable(const struct scan *scan, const char *path, int code);

/* Leaves out an ignored one that this user may not read: a container's data, say. */
int scan_pass_over(struct scan *scan, const struct scan_folder *parent, const char *path);

/* The stages, in order. */
/* Gives the rules the stand-ins of the tracked templates. */
int scan_templates(struct scan *scan);

int scan_walk(struct scan *scan);
void scan_walk_drop(struct scan *scan);
/* Asks git which items have a filter. */
int scan_filters(struct scan *scan);
/* Decides which ignored trees are borrowed. 1 if that takes a full walk. */
int scan_borrow(struct scan *scan);
/* Finds the items that no rule names, and that hold a secret. */
int scan_search(struct scan *scan);
/* Hides and masks, and finds the known values. 1 if files that the walk passed over are affected:
 * scan->full and scan->afresh then say how to start again. */
int scan_conceal(struct scan *scan);
/* Writes a checkout's .git. With `rev`, HEAD is that commit and `index` is its tree. */
int scan_dotgit(struct scan *scan, struct git_checkout *git, struct dircache *index,
                const char *rev);
/* Finds the tracked items whose blob could be their contents. */
int scan_blobs(struct scan *scan);
/* Brings in the contents of all items. */
int scan_capture(struct scan *scan);
/* Fills in state.pointers. */
void scan_pointers(struct scan *scan);
/* Writes NOTE_OUTWARD. */
int scan_outward(struct scan *scan);
/* Writes NOTE_DIRTY and NOTE_UNTRACKED. */
int scan_dirty(struct scan *scan);
/* Says what a person should know of a new workspace. */
void scan_advise(const struct scan *scan, struct volume *tree, const struct scan_report *report,
                 const struct scan_state *state);
/* Turns scan->tree into the tree of `fork --rev`. */
int scan_rev(struct scan *scan, const char *commit);

/* notes.c */

int scan_state_read(struct volume *volume, struct scan_state *out, struct scan_report *report);
void scan_state_drop(struct scan_state *state);
/* Writes the state, the report and the list of checkouts. */
int scan_write_notes(struct scan *scan);

/* put.c. These leave the tree as it is, sharing its nodes, where it already has the same. */

/* A regular file or a symbolic link with these attributes; see volume_import. */
int put_bytes(struct volume *tree, uint64_t dir, const char *name, struct attr *attr,
              const void *data, size_t len);
/* NULL or empty contents remove the file. */
int put_text(struct volume *tree, const char *dir, const char *name, const struct buf *text);
int put_note(struct volume *tree, const char *name, const struct buf *value);
/* As volume_import, but other names of the file that was there keep their contents. */
int put_file(struct volume *tree, uint64_t dir, const char *name, struct attr *attr,
             const struct buf *origin);

/* hooks.c */

/* Writes a checkout's .git/hooks, empty unless they are `given`, and appends its core.hooksPath if
 * it needs one. */
int scan_hooks(struct scan *scan, struct git_checkout *git, bool given, struct buf *path);

/* settings.c */

struct private_settings {
    bool sparse, fsmonitor, hooks;
    const char *hooks_path; /* or NULL */
};

/* Appends the text of a workspace's .git/config. */
void settings_write(const struct scan *scan, const struct git_checkout *git,
                    const struct private_settings *own, struct buf *out);

static inline unsigned item_facts(const struct scan_item *item)
{
    return (item->entry ? SECRET_TRACKED : 0) | (item->encrypted ? SECRET_GIT_CRYPT : 0) |
           (item->holds_secret ? SECRET_SEARCH : 0);
}

static inline bool item_borrowed(const struct scan_item *item)
{
    return item->ignored_tree && item->ignored_tree->borrowed && S_ISREG(item->attr.mode);
}
