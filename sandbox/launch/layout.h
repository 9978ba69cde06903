/* The sandbox's file tree. It starts empty, and everything from the host keeps its own path.
 *
 * No mount point lies in a directory that an agent can change: bubblewrap would follow a link that
 * was planted there while it still sees the host. That is why the private home has a path of its
 * own, and holds links to the toolchains. */
#pragma once

#include "util/buf.h"

/* Of two at one path, the later kind is on top. */
enum place_kind {
    PLACE_SCRATCH,
    PLACE_LINK,
    PLACE_SHARED,
    PLACE_ACCOUNTS,
    PLACE_HIDDEN_FILE,
    PLACE_HIDDEN_DIR,
    PLACE_WORKSPACE,
};

struct sandbox_place {
    enum place_kind kind;
    char *path;   /* absolute; resolved, apart from a link's */
    char *source; /* a link's target, or the workspace's mount */
};

/* Zero is empty. */
struct sandbox_layout {
    VEC(struct sandbox_place) places;
    struct strings forbidden;  /* nothing in these may be shared */
    struct strings agents;     /* what agents control: no share is followed through these */
    char *host_home;           /* resolved, or NULL */
    struct strings home_links; /* as in struct init_order */
    char *home;                /* the private home, on the host; NULL for a throw-away one */
    char *empty_file;          /* stands over hidden files; NULL for /dev/null */
};

void sandbox_layout_drop(struct sandbox_layout *layout);

/* Programs, libraries and settings, less the files that hold the machine's secrets. */
void layout_add_system(struct sandbox_layout *layout);
/* Hides the user's home directory. Call it before sharing anything in there. */
void layout_set_host_home(struct sandbox_layout *layout, const char *home);
void layout_add_workspace(struct sandbox_layout *layout, const char *mount, const char *worktree);
/* Hides a directory, and refuses later shares inside it. */
void layout_forbid(struct sandbox_layout *layout, const char *path);
/* The same for the store and every workspace, without touching a mount, which may hang. */
int layout_forbid_agents(struct sandbox_layout *layout, const char *store);
/* Fills an empty `out` with where a path to share leads. It fails as layout_share does. */
int layout_resolve(const struct sandbox_layout *layout, const char *path, struct buf *out);
/* Shows an absolute path read-only. -ENOENT if it is missing, -EPERM if it may not be shown. */
int layout_share(struct sandbox_layout *layout, const char *path);
/* Makes a path look empty if a share would show it. A missing one is no error. */
void layout_hide(struct sandbox_layout *layout, const char *path);
/* The same for all that the user can read of what matches `pattern` in `dir`. */
void layout_hide_matches(struct sandbox_layout *layout, const char *dir, const char *pattern);
/* Hides the sockets that are bound now: a read-only mount does not stop a connection. */
int layout_hide_sockets(struct sandbox_layout *layout);
/* Whether a share holds this path. */
bool layout_shares(const struct sandbox_layout *layout, const char *path);

/* Appends bubblewrap's arguments. It reads the sandbox's /etc/passwd from `accounts_fd`. */
void layout_arguments(struct sandbox_layout *layout, int accounts_fd, struct strings *out);
