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

struct short_text apply_rename_name(const struct apply_log *log, const struct apply_rename *move)
{
    struct short_text name;
    snprintf(name.text, sizeof name.text, "%zu", (size_t)(move - log->moves.items));
    return name;
}

int apply_overtaken(const char *path)
{
    return fail(EAGAIN, "%s changed during the merge", path);
}

/* A parent that cannot be opened is left as an error in `dir`. */
static int ends_open(const struct apply_log *log, const struct apply_rename *move,
                     struct ends *ends)
{
    ends->staged = apply_rename_name(log, move);
    snprintf(ends->aside.text, sizeof ends->aside.text, "%.20s.old", ends->staged.text);
    ends->dir = io_open_parent(log->top, move->path, &ends->name);
    ends->stage = apply_log_open_stage(log, move->stage);
    return MIN(ends->stage, 0);
}

static bool is_missing(int code)
{
    return code == -ENOENT || code == -ENOTDIR || code == -ELOOP;
}

static int file_version_at(int dir, const char *name, struct file_version *out)
{
    struct stat st;
    int r = dir < 0 ? dir : fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) < 0 ? fail_bare(errno) : 0;
    *out = r == 0 ? file_version_of(&st) : (struct file_version){ 0 };
    return is_missing(r) ? 0 : r;
}

/* Never over another file. Some network filesystems cannot promise that in one step. */
static int rename_new(int from_dir, const char *from, int to_dir, const char *to)
{
    if (renameat2(from_dir, from, to_dir, to, RENAME_NOREPLACE) == 0)
        return 0;
    if (errno != EINVAL)
        return fail_bare(errno);
    struct file_version there;
    TRY(file_version_at(to_dir, to, &there));
    if (there.number)
        return fail_bare(EEXIST);
    return renameat(from_dir, from, to_dir, to) < 0 ? fail_bare(errno) : 0;
}

static int put(const struct apply_rename *move, const struct ends *ends)
{
    if (move->seen.number) {
        if (renameat2(ends->stage, ends->staged.text, ends->dir, ends->name, RENAME_EXCHANGE) == 0)
            return 0;
        if (errno != EINVAL)
            return fail_bare(errno);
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

/* Returns 1, or 0 if it exists. Root gives it to its parent's owner, who could not otherwise write
 * there. */
static int make_dir(const struct ends *ends, mode_t mode)
{
    struct stat parent;
    if (mkdirat(ends->dir, ends->name, mode) < 0)
        return errno == EEXIST ? 0 : fail_bare(errno);
    if (geteuid() == 0 && fstat(ends->dir, &parent) == 0 &&
        (parent.st_uid != 0 || parent.st_gid != getegid()) &&
        fchownat(ends->dir, ends->name, parent.st_uid, parent.st_gid, AT_SYMLINK_NOFOLLOW) < 0 &&
        errno != EPERM && errno != EINVAL)
        return fail_bare(errno);
    return 1;
}

static int make(const struct apply_log *log, const struct apply_rename *move)
{
    AUTO(ends) struct ends ends = { 0 };
    TRY(ends_open(log, move, &ends));
    TRY(ends.dir);
    switch (move->kind) {
    case APPLY_REMOVE:
        return rename_new(ends.dir, ends.name, ends.stage, ends.aside.text);
    case APPLY_REMOVE_DIR:
        /* It stays if it holds what no scan shows. Should a file need its place, that move fails.
         */
        return unlinkat(ends.dir, ends.name, AT_REMOVEDIR) == 0 || may_stay(errno)
                   ? 0
                   : fail_bare(errno);
    case APPLY_MAKE_DIR:
        TRY(make_dir(&ends, ACCESSPERMS));
        return 0;
    case APPLY_PUT:
        return put(move, &ends);
    }
    return fail_bare(EINVAL);
}

/* Where the file that the move displaced is now. *name is NULL if it displaced none. */
static int find_displaced(const struct apply_rename *move, const struct ends *ends,
                          const char **name, struct file_version *version)
{
    *name = ends->aside.text;
    TRY(file_version_at(ends->stage, *name, version));
    if (version->number)
        return 0;
    TRY(file_version_at(ends->stage, ends->staged.text, version));
    *name = version->number && version->number != move->staged.number ? ends->staged.text : NULL;
    return 0;
}

static int check_displaced(const struct apply_log *log, const struct apply_rename *move)
{
    AUTO(ends) struct ends ends = { 0 };
    TRY(ends_open(log, move, &ends));
    const char *name;
    struct file_version version;
    TRY(find_displaced(move, &ends, &name, &version));
    return name && file_version_equal(&version, &move->seen) ? 0 : fail_bare(EAGAIN);
}

static int sync_moves(const struct apply_log *log)
{
    bool whole = log->moves.count > RENAMES_SYNC_EACH;
    for (size_t i = 0; i < log->stages.count; i++) {
        AUTO(fd) int stage = apply_log_open_stage(log, i);
        TRY(stage);
        if ((whole ? syncfs(stage) : fsync(stage)) < 0)
            return fail_bare(errno);
    }
    AUTO(map) struct map done = { 0 };
    for (size_t i = 0; i < log->moves.count && !whole; i++) {
        AUTO(mem) char *parent = path_parent(log->moves.items[i].path);
        if (map_has(&done, parent))
            continue;
        map_put(&done, parent, NULL);
        AUTO(fd) int dir = io_open(log->top, parent, O_RDONLY | O_DIRECTORY, 0);
        if (dir < 0 ? !is_missing(dir) : fsync(dir) < 0)
            return dir < 0 ? dir : fail_bare(errno);
    }
    return 0;
}

static int explain(int code, const char *path)
{
    if (code == -EAGAIN || code == -EEXIST || is_missing(code))
        return apply_overtaken(path);
    return code < 0 ? fail_cause(code, "cannot write %s", path) : 0;
}

int apply_renames_make(const struct apply_log *log)
{
    VEC_EACH (move, &log->moves)
        TRY(explain(make(log, move), move->path));
    int r = sync_moves(log);
    if (r < 0)
        return fail_cause(r, "cannot sync %s", log->repo->worktree);
    /* Last of all: a program that had a file open can still write to it where it is now. */
    VEC_EACH (move, &log->moves)
        if (move->seen.number)
            TRY(explain(check_displaced(log, move), move->path));
    return 0;
}

/* Moves a displaced file out of the staging directory, to one beside it that stays. */
static int save(const struct apply_log *log, const struct apply_rename *move,
                const struct ends *ends, const char *name, struct buf *saved)
{
    const char *place = log->stages.items[move->stage];
    int from = *place ? log->top : log->dir;
    AUTO(mem)
    char *path = *place ? xformat("%s-saved/.git/%s", place, move->path)
                        : xformat("saved-%016" PRIx64 "/%s", log->id, move->path);
    AUTO(mem) char *parent = path_parent(path);
    TRY(io_make_dirs(from, parent, 0700));
    TRY(rename_new(ends->stage, name, from, path));
    buf_printf(saved, "; %s was edited meanwhile and stays, and its old version is %s/%s%s",
               move->path, *place ? log->repo->worktree : log->repo->git_dir,
               *place ? "" : MERGE_DIR "/", path);
    return 0;
}

static int take_back_file(const struct apply_log *log, const struct apply_rename *move,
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
            return fail_bare(errno);
    }
    if (!displaced)
        return 0;
    int r = ends->dir < 0 ? ends->dir : rename_new(ends->stage, displaced, ends->dir, ends->name);
    return r == -EEXIST || is_missing(r) ? save(log, move, ends, displaced, saved) : r;
}

static int take_back(const struct apply_log *log, const struct apply_rename *move,
                     struct buf *saved)
{
    AUTO(ends) struct ends ends = { 0 };
    TRY(ends_open(log, move, &ends));
    if (move->kind == APPLY_REMOVE || move->kind == APPLY_PUT)
        return take_back_file(log, move, &ends, saved);
    if (ends.dir < 0)
        return is_missing(ends.dir) ? 0 : ends.dir;
    if (move->kind == APPLY_MAKE_DIR) {
        unlinkat(ends.dir, ends.name, AT_REMOVEDIR); /* it stays if someone has used it */
        return 0;
    }
    int made = make_dir(&ends, move->mode & ALLPERMS);
    return made <= 0 ? made : io_chmod(ends.dir, ends.name, move->mode & ALLPERMS);
}

int apply_renames_take_back(const struct apply_log *log, struct buf *saved)
{
    for (size_t i = log->moves.count; i-- > 0;) {
        int r = take_back(log, &log->moves.items[i], saved);
        if (r < 0)
            return fail_cause(r, "cannot put %s back", log->moves.items[i].path);
    }
    int r = log->moves.count ? sync_moves(log) : 0;
    return r < 0 ? fail_cause(r, "cannot sync %s", log->repo->worktree) : 0;
}
