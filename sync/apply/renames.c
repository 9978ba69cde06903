#include "sync/apply/renames.h"

#include <inttypes.h>
#include <stdio.h>

#include "client/view_ops.h"
#include "util/error.h"
#include "util/io.h"
#include "util/map.h"

/* Both ends of one move. */
struct ends {
    int dir, stage;
    const char *name;
    struct short_text staged, aside;
};

static void ends_drop(struct ends *ends)
{
    fd_drop(&ends->dir);
    fd_drop(&ends->stage);
}

struct short_text move_name(const struct intent *intent, const struct move *move)
{
    struct short_text name;
    snprintf(name.text, sizeof name.text, "%zu", (size_t)(move - intent->moves.items));
    return name;
}

int move_overtaken(const char *path)
{
    return fail(EAGAIN, "%s changed during the merge", path);
}

/* A parent that cannot be opened is left as an error in `dir`. */
static int ends_open(const struct intent *intent, const struct move *move, struct ends *ends)
{
    ends->staged = move_name(intent, move);
    snprintf(ends->aside.text, sizeof ends->aside.text, "%.20s.old", ends->staged.text);
    ends->dir = io_open_parent(intent->top, move->path, &ends->name);
    ends->stage = intent_open_stage(intent, move->stage);
    return MIN(ends->stage, 0);
}

static bool is_missing(int code)
{
    return code == -ENOENT || code == -ENOTDIR || code == -ELOOP;
}

static int file_version_at(int dir, const char *name, struct file_version *out)
{
    struct stat st;
    int r = dir < 0 ? dir : fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) < 0 ? -errno : 0;
    *out = r == 0 ? file_version_of(&st) : (struct file_version){ 0 };
    return is_missing(r) ? 0 : r;
}

/* Never over another file. Some network filesystems cannot promise that in one step. */
static int rename_new(int from_dir, const char *from, int to_dir, const char *to)
{
    if (renameat2(from_dir, from, to_dir, to, RENAME_NOREPLACE) == 0)
        return 0;
    if (errno != EINVAL)
        return -errno;
    struct file_version there;
    TRY(file_version_at(to_dir, to, &there));
    if (there.number)
        return -EEXIST;
    return renameat(from_dir, from, to_dir, to) < 0 ? -errno : 0;
}

static int put(const struct move *move, const struct ends *ends)
{
    if (move->seen.number) {
        if (renameat2(ends->stage, ends->staged.text, ends->dir, ends->name, RENAME_EXCHANGE) == 0)
            return 0;
        if (errno != EINVAL)
            return -errno;
        TRY(rename_new(ends->dir, ends->name, ends->stage, ends->aside.text));
    }
    return rename_new(ends->stage, ends->staged.text, ends->dir, ends->name);
}

/* As in git, a directory that is in use, or is not this user's to remove, stops nothing. */
static bool may_stay(int code)
{
    return code == ENOTEMPTY || code == EEXIST || code == ENOENT || code == EBUSY ||
           code == EACCES || code == EPERM;
}

static int make(const struct intent *intent, const struct move *move)
{
    AUTO(ends) struct ends ends = { 0 };
    TRY(ends_open(intent, move, &ends));
    TRY(ends.dir);
    switch (move->kind) {
    case MOVE_REMOVE:
        return rename_new(ends.dir, ends.name, ends.stage, ends.aside.text);
    case MOVE_REMOVE_DIR:
        /* It stays if it holds what no scan shows. Should a file need its place, that move fails.
         */
        return unlinkat(ends.dir, ends.name, AT_REMOVEDIR) == 0 || may_stay(errno) ? 0 : -errno;
    case MOVE_MAKE_DIR:
        return mkdirat(ends.dir, ends.name, ACCESSPERMS) < 0 && errno != EEXIST ? -errno : 0;
    case MOVE_PUT:
        return put(move, &ends);
    }
    return -EINVAL;
}

/* Where the file that the move displaced is now. *name is NULL if it displaced none. */
static int find_displaced(const struct move *move, const struct ends *ends, const char **name,
                          struct file_version *version)
{
    *name = ends->aside.text;
    TRY(file_version_at(ends->stage, *name, version));
    if (version->number)
        return 0;
    TRY(file_version_at(ends->stage, ends->staged.text, version));
    *name = version->number && version->number != move->staged.number ? ends->staged.text : NULL;
    return 0;
}

static int check_displaced(const struct intent *intent, const struct move *move)
{
    AUTO(ends) struct ends ends = { 0 };
    TRY(ends_open(intent, move, &ends));
    const char *name;
    struct file_version version;
    TRY(find_displaced(move, &ends, &name, &version));
    return name && file_version_equal(&version, &move->seen) ? 0 : -EAGAIN;
}

static int sync_moves(const struct intent *intent)
{
    bool whole = intent->moves.count > MOVES_SYNC_EACH;
    for (size_t i = 0; i < intent->stages.count; i++) {
        AUTO(fd) int stage = intent_open_stage(intent, i);
        TRY(stage);
        if ((whole ? syncfs(stage) : fsync(stage)) < 0)
            return -errno;
    }
    AUTO(map) struct map done = { 0 };
    for (size_t i = 0; i < intent->moves.count && !whole; i++) {
        AUTO(mem) char *parent = xstrdup(intent->moves.items[i].path);
        tree_climb(parent);
        if (map_has(&done, parent))
            continue;
        map_put(&done, parent, NULL);
        AUTO(fd) int dir = io_open(intent->top, parent, O_RDONLY | O_DIRECTORY, 0);
        if (dir < 0 ? !is_missing(dir) : fsync(dir) < 0)
            return dir < 0 ? dir : -errno;
    }
    return 0;
}

static int explain(int code, const char *path)
{
    if (code == -EAGAIN || code == -EEXIST || is_missing(code))
        return move_overtaken(path);
    return code < 0 ? fail_cause(code, "cannot write %s", path) : 0;
}

int moves_make(const struct intent *intent)
{
    VEC_EACH (move, &intent->moves)
        TRY(explain(make(intent, move), move->path));
    int r = sync_moves(intent);
    if (r < 0)
        return fail_cause(r, "cannot sync %s", intent->repo->worktree);
    /* Last of all: a program that had a file open can still write to it where it is now. */
    VEC_EACH (move, &intent->moves)
        if (move->seen.number)
            TRY(explain(check_displaced(intent, move), move->path));
    return 0;
}

/* Moves a displaced file out of the staging directory, to one beside it that stays. */
static int save(const struct intent *intent, const struct move *move, const struct ends *ends,
                const char *name, struct buf *saved)
{
    const char *place = intent->stages.items[move->stage];
    int from = *place ? intent->top : intent->desk;
    AUTO(mem)
    char *path = *place ? xformat("%s-saved/.git/%s", place, move->path)
                        : xformat("saved-%016" PRIx64 "/%s", intent->id, move->path);
    AUTO(mem) char *parent = xstrdup(path);
    tree_climb(parent);
    TRY(io_make_dirs(from, parent, 0700));
    TRY(rename_new(ends->stage, name, from, path));
    buf_printf(saved, "; %s was edited meanwhile and stays, and its old version is %s/%s%s",
               move->path, *place ? intent->repo->worktree : intent->repo->git_dir,
               *place ? "" : DESK "/", path);
    return 0;
}

static int take_back_file(const struct intent *intent, const struct move *move,
                          const struct ends *ends, struct buf *saved)
{
    const char *displaced;
    struct file_version old, now;
    TRY(find_displaced(move, ends, &displaced, &old));
    TRY(file_version_at(ends->dir, ends->name, &now));
    if (now.number && file_version_equal(&now, &move->staged)) {
        if (displaced && renameat(ends->stage, displaced, ends->dir, ends->name) == 0)
            return 0;
        if (unlinkat(ends->dir, ends->name, 0) < 0)
            return -errno;
    }
    if (!displaced)
        return 0;
    int r = ends->dir < 0 ? ends->dir : rename_new(ends->stage, displaced, ends->dir, ends->name);
    return r == -EEXIST || is_missing(r) ? save(intent, move, ends, displaced, saved) : r;
}

static int take_back(const struct intent *intent, const struct move *move, struct buf *saved)
{
    AUTO(ends) struct ends ends = { 0 };
    TRY(ends_open(intent, move, &ends));
    if (move->kind == MOVE_REMOVE || move->kind == MOVE_PUT)
        return take_back_file(intent, move, &ends, saved);
    if (ends.dir < 0)
        return is_missing(ends.dir) ? 0 : ends.dir;
    if (move->kind == MOVE_MAKE_DIR) {
        unlinkat(ends.dir, ends.name, AT_REMOVEDIR); /* it stays if someone has used it */
        return 0;
    }
    if (mkdirat(ends.dir, ends.name, move->mode & ALLPERMS) < 0)
        return errno == EEXIST ? 0 : -errno;
    return io_chmod(ends.dir, ends.name, move->mode & ALLPERMS);
}

int moves_take_back(const struct intent *intent, struct buf *saved)
{
    for (size_t i = intent->moves.count; i-- > 0;) {
        int r = take_back(intent, &intent->moves.items[i], saved);
        if (r < 0)
            return fail_cause(r, "cannot put %s back", intent->moves.items[i].path);
    }
    int r = intent->moves.count ? sync_moves(intent) : 0;
    return r < 0 ? fail_cause(r, "cannot sync %s", intent->repo->worktree) : 0;
}
