/* The sandbox's file tree. It starts empty, and everything from the host keeps its own path.
 *
 * bubblewrap makes no mount point in a directory that an agent can change: it would follow a link
 * that was planted there while it still sees the host. So it builds the home in memory, and then
 * furnish.h puts the private home over that, and grafts on it what lay there. */
#pragma once

#include <sys/types.h>

#include "util/buf.h"

/* Of two at one path, the later kind is on top. */
enum place_kind {
    PLACE_SCRATCH,
    PLACE_LINK,
    PLACE_SHARED,
    PLACE_HIDDEN_FILE,
    PLACE_DATA,
    PLACE_SOCKET,
    PLACE_CACHE,
    PLACE_HIDDEN_DIR,
    PLACE_HOME,
    PLACE_WORKSPACE,
};

struct sandbox_place {
    enum place_kind kind;
    char *path;   /* absolute; resolved, apart from a link's */
    char *source; /* a link's target; or what on the host a socket, cache or workspace is */
    int data;     /* the contents of a PLACE_DATA */
    mode_t mode;
    bool is_on_home; /* from layout_arguments: directly on the private home */
};

/* With an image, the tree starts as that, under an overlay which goes with the run. */
struct sandbox_image {
    char *root; /* on the host; NULL without one */
    char *user, *shell;
    uint32_t uid, gid;
};

/* Zero is empty. */
struct sandbox_layout {
    struct sandbox_image image;
    bool home_stands_apart; /* at SANDBOX_HOME, and not at the user's own path */
    VEC(struct sandbox_place) places;
    struct strings forbidden; /* nothing in these may be shared */
    struct strings agents;    /* what agents control: no share is followed through these */
    /* Whether the rules for secrets name this absolute path. The static program has none. */
    bool (*is_secret)(const char *path, bool is_dir);
    char *host_home;  /* resolved, or NULL */
    char *home_name;  /* the same as the user spells it */
    char *home;       /* the private home, on the host; NULL for a throw-away one */
    char *empty_file; /* stands over hidden files; NULL for /dev/null */
    /* From layout_arguments: the caches, and what is on the private home. */
    VEC(const struct sandbox_place *) grafts;
};

void sandbox_layout_drop(struct sandbox_layout *layout);

/* Programs, libraries and settings, less the files that hold the machine's secrets. With an image,
 * only /sys and the temporary directories. */
void layout_add_system(struct sandbox_layout *layout);
/* Where a path of the host's system, or of the image, leads in the sandbox; NULL if to nothing,
 * unless the caller `may_add` the file to an image. The caller owns it. */
char *layout_find_system_file(const struct sandbox_layout *layout, const char *path, bool may_add);
/* Appends that file. */
int layout_read_system_file(const struct sandbox_layout *layout, const char *path, struct buf *out);
/* Hides the user's home directory. Call it before sharing anything in there. */
void layout_set_host_home(struct sandbox_layout *layout, const char *home);
void layout_add_workspace(struct sandbox_layout *layout, const char *mount, const char *worktree);
/* Makes an absolute path lead to `real`, as a symbolic link does on the host. */
void layout_add_link(struct sandbox_layout *layout, const char *path, const char *real);
/* Hides a directory, and refuses later shares inside it. */
void layout_forbid(struct sandbox_layout *layout, const char *path);
/* The same for the store and every workspace, without touching a mount, which may hang. */
int layout_forbid_agents(struct sandbox_layout *layout, const char *store);
/* Fills an empty `out` with where a path to share leads. It fails as layout_share does. */
int layout_resolve(const struct sandbox_layout *layout, const char *path, struct buf *out);
/* Shows an absolute path read-only. -ENOENT if it is missing, -EPERM if it may not be shown. */
int layout_share(struct sandbox_layout *layout, const char *path);
/* Fills an empty `out` with the absolute path for one that the user gave, which may begin with
 * "~/". */
int layout_expand(const struct sandbox_layout *layout, const char *given, struct buf *out);
/* Shows a directory copy-on-write at `path`, and fails as layout_share does. What is hidden in it
 * is absent. */
int layout_add_cache(struct sandbox_layout *layout, const char *source, const char *path);
/* The name of a cache's folders, under SANDBOX_MOUNTS and in the store. The caller owns it. */
char *layout_cache_name(const struct sandbox_place *cache);
/* An empty, writable directory, if nothing else is there. */
void layout_add_scratch(struct sandbox_layout *layout, const char *path);
/* Fails unless the sandbox may be given a way to the host's socket at this path. */
int layout_check_socket(const struct sandbox_layout *layout, const char *path, struct buf *real);
/* Puts the socket `source` at a path that has passed that check, or at SANDBOX_SOCKET. */
int layout_add_socket(struct sandbox_layout *layout, const char *source, const char *path);
/* A read-only file with these contents, at a resolved path. */
int layout_add_data(struct sandbox_layout *layout, const char *path, const void *data, size_t len,
                    mode_t mode);
/* Makes a path look empty if a share would show it. A missing one is no error. */
void layout_hide(struct sandbox_layout *layout, const char *path);
/* The same for all that the user can read of what matches `pattern` in `dir`. */
void layout_hide_matches(struct sandbox_layout *layout, const char *dir, const char *pattern);
/* Hides the sockets that are bound now: a read-only mount does not stop a connection. */
int layout_hide_sockets(struct sandbox_layout *layout);
/* Appends the resolved paths that match `pattern` in `dir`, and that the user can read. */
void layout_find_matches(const char *dir, const char *pattern, struct strings *out);
/* Where the private home stands in the sandbox, as $HOME names it. */
const char *layout_home(const struct sandbox_layout *layout);
/* Whether a share or a cache holds this path. */
bool layout_shares(const struct sandbox_layout *layout, const char *path);

/* Appends bubblewrap's arguments, and to `fds` what it is to find under the next numbers. After
 * this the layout is final. */
int layout_arguments(struct sandbox_layout *layout, struct strings *out, int *fds,
                     size_t *fd_count);
