#include "sync/apply/to_host.h"

#include <inttypes.h>
#include <limits.h>

#include "client/view_ops.h"
#include "sync/apply/renames.h"
#include "util/error.h"
#include "util/io.h"
#include "util/signal_block.h"

enum {
    KEPT_SIZE_MAX = 1 << 30,
};

struct real_file *real_files_add(struct real_files *files, const char *path)
{
    struct map_slot *slot = map_insert(&files->paths, path, strlen(path));
    if (!slot->value)
        slot->value = xcalloc(1, sizeof(struct real_file));
    return slot->value;
}

void real_files_drop(struct real_files *files)
{
    MAP_EACH (slot, &files->paths) {
        struct real_file *file = slot->value;
        buf_drop(&file->text);
        buf_drop(&file->old);
        free(file);
    }
    map_drop(&files->paths);
}

static int store_kept(const struct merge_lock *lock, uint64_t id, const struct real_files *files)
{
    AUTO(buf) struct buf out = { 0 };
    MAP_EACH (slot, &files->paths) {
        const struct real_file *file = slot->value;
        if (!file->keep)
            continue;
        wire_put_text(&out, slot->key);
        wire_put_bytes(&out, buf_text(&file->old), file->old.len);
    }
    AUTO(mem) char *name = merge_lock_kept_name(id);
    int r = out.len ? io_replace_file(lock->fd, name, out.data, out.len, 0600) : 0;
    return r < 0 ? fail_cause(r, "cannot write %s/" MERGE_DIR "/%s", lock->repo->git_dir, name) : 0;
}

int real_files_load_kept(const struct merge_lock *lock, uint64_t id, struct real_files *out)
{
    AUTO(mem) char *name = merge_lock_kept_name(id);
    AUTO(buf) struct buf bytes = { 0 };
    int r = io_read_file(lock->fd, name, KEPT_SIZE_MAX, &bytes);
    struct wire in = wire_from(bytes.data, bytes.len);
    while (r == 0 && in.left) {
        struct real_file *file = real_files_add(out, wire_get_text(&in));
        size_t len;
        const void *old = wire_get_bytes(&in, &len);
        buf_add(&file->old, old, len);
        r = in.bad ? fail_bare(EBADMSG) : 0;
    }
    if (r < 0 && r != -ENOENT)
        return fail_cause(r, "cannot read %s/" MERGE_DIR "/%s", lock->repo->git_dir, name);
    return 0;
}

/* What a rename cannot cross. A btrfs subvolume has a device of its own within one mount. */
struct realm {
    uint64_t mount, major, minor;
};

static int realm_of(int dir, const char *path, struct realm *out)
{
    AUTO(fd) int fd = io_open(dir, path, O_PATH | O_DIRECTORY, 0);
    TRY(fd);
    struct statx st = { 0 };
    if (statx(fd, "", AT_EMPTY_PATH, STATX_MNT_ID, &st) < 0)
        return fail_bare(errno);
    *out = (struct realm){ st.stx_mnt_id, st.stx_dev_major, st.stx_dev_minor };
    return 0;
}

struct builder {
    struct apply_log *log;
    VEC(struct realm) realms; /* by stage */
};

static void builder_drop(struct builder *builder)
{
    free(builder->realms.items);
}

static int choose_stage(struct builder *builder, const char *path, size_t *stage)
{
    struct apply_log *log = builder->log;
    AUTO(mem) char *dir = xstrdup(path);
    struct realm realm = { 0 };
    int r = fail_bare(ENOENT);
    while (r < 0 && path_climb(dir))
        r = realm_of(log->top, dir, &realm);
    if (r < 0)
        return fail_cause(r, "cannot open %s", log->repo->worktree);
    for (*stage = 0; *stage < builder->realms.count; ++*stage)
        if (memcmp(&builder->realms.items[*stage], &realm, sizeof realm) == 0)
            return 0;
    VEC_PUSH(&builder->realms, realm);
    /* At the top of that realm, where it keeps no directory from going. */
    AUTO(mem) char *above = xstrdup(dir);
    struct realm outer;
    while (path_climb(above) && realm_of(log->top, above, &outer) == 0 &&
           memcmp(&outer, &realm, sizeof realm) == 0)
        path_climb(dir);
    AUTO(mem) char *name = xformat("." MERGE_DIR "-%016" PRIx64, log->id);
    strings_adopt(&log->stages, path_join(dir, name));
    return 0;
}

static bool same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

/* Sets *seen, if the file is still what the scan found. The scan may have renumbered its inode. */
static int check_unchanged(int top, const struct delta *delta, const struct real_file *real,
                           struct file_version *seen)
{
    const struct attr *scanned = &delta->before;
    struct stat st;
    int r = io_stat(top, delta->path, &st, 0, NULL);
    if (r < 0)
        return r == -ENOENT ? apply_overtaken(delta->path)
                            : fail_cause(r, "cannot look at %s", delta->path);
    *seen = file_version_of(&st);
    bool same = real ? file_version_equal(seen, &real->seen)
                     : (uint64_t)st.st_size == scanned->size &&
                           same_time(st.st_mtim, scanned->mtime) &&
                           same_time(st.st_ctim, scanned->ctime);
    return same ? 0 : apply_overtaken(delta->path);
}

static int add_file(struct builder *builder, const struct host_change *change,
                    const struct delta *delta)
{
    struct apply_rename move = { .kind = delta->after.inode ? APPLY_PUT : APPLY_REMOVE };
    if (delta->before.inode)
        TRY(check_unchanged(builder->log->top, delta, map_get(&change->real->paths, delta->path),
                            &move.seen));
    TRY(choose_stage(builder, delta->path, &move.stage));
    move.path = xstrdup(delta->path);
    VEC_PUSH(&builder->log->moves, move);
    return 0;
}

static int add_dirs(struct apply_log *log, const struct changeset *set)
{
    for (size_t i = set->dirs_gone.count; i-- > 0;) {
        const char *path = set->dirs_gone.items[i];
        /* As in git, the directory that the user stands in stays. */
        if (!log->repo->mount && path_within(log->repo->prefix, path) && !changeset_find(set, path))
            continue;
        struct attr attr;
        TRY(view_stat(set->before, path, &attr));
        VEC_PUSH(&log->moves, (struct apply_rename){ APPLY_REMOVE_DIR, xstrdup(path), attr.mode });
    }
    VEC_EACH (path, &set->dirs_made)
        VEC_PUSH(&log->moves, (struct apply_rename){ APPLY_MAKE_DIR, xstrdup(*path) });
    return 0;
}

static int list_moves(struct apply_log *log, const struct host_change *change)
{
    AUTO(builder) struct builder builder = { .log = log };
    struct realm own;
    TRY(realm_of(log->dir, "", &own));
    VEC_PUSH(&builder.realms, own);
    strings_add(&log->stages, "");
    VEC_EACH (delta, change->set)
        if (!delta->after.inode)
            TRY(add_file(&builder, change, delta));
    TRY(add_dirs(log, change->set));
    VEC_EACH (delta, change->set)
        if (delta->after.inode)
            TRY(add_file(&builder, change, delta));
    return 0;
}

/* A file keeps its owner, and a new one takes its directory's, as far as this user may do that:
 * root merging in someone's repository must not leave files that they cannot change. The
 * host is asked, since a scan of such a repository has this user for every owner. */
static int adopt(int stage, const char *name, int top, const struct delta *delta)
{
    struct stat owner;
    AUTO(mem) char *path = xstrdup(delta->path);
    bool replaces = delta->before.inode && io_stat(top, path, &owner, 0, NULL) == 0;
    for (bool found = replaces; !found;) {
        path_climb(path);
        if (!*path && fstat(top, &owner) < 0)
            return fail_bare(errno);
        found = !*path || io_stat(top, path, &owner, 0, NULL) == 0;
    }
    bool inherits = replaces || owner.st_mode & S_ISGID || geteuid() == 0;
    if (inherits && (owner.st_uid != geteuid() || owner.st_gid != getegid()) &&
        fchownat(stage, name, geteuid() ? (uid_t)-1 : owner.st_uid, owner.st_gid,
                 AT_SYMLINK_NOFOLLOW) < 0 &&
        errno != EPERM && errno != EINVAL)
        return fail_bare(errno);
    return 0;
}

static int stage_file(const struct apply_log *log, const struct host_change *change,
                      struct apply_rename *move)
{
    const struct delta *delta = changeset_find(change->set, move->path);
    const struct real_file *real = map_get(&change->real->paths, move->path);
    struct short_text name = apply_rename_name(log, move);
    AUTO(fd) int stage = apply_log_open_stage(log, move->stage);
    TRY(stage);
    if (S_ISLNK(delta->after.mode)) {
        AUTO(buf) struct buf target = { 0 };
        TRY(view_read(change->set->after, move->path, PATH_MAX, &target));
        if (symlinkat(buf_text(&target), stage, name.text) < 0)
            return fail_bare(errno);
    } else {
        AUTO(fd) int fd = io_open(stage, name.text, O_WRONLY | O_CREAT | O_EXCL, 0600);
        TRY(fd);
        TRY(real ? io_write(fd, real->text.data, real->text.len)
                 : view_export(change->set->after, &delta->after, fd));
        if (fchmod(fd, delta->after.mode & ACCESSPERMS) < 0 ||
            (log->moves.count <= RENAMES_SYNC_EACH && fsync(fd) < 0) || close(fd_take(&fd)) < 0)
            return fail_bare(errno);
    }
    TRY(adopt(stage, name.text, log->top, delta));
    struct stat st;
    if (fstatat(stage, name.text, &st, AT_SYMLINK_NOFOLLOW) < 0)
        return fail_bare(errno);
    move->staged = file_version_of(&st);
    return 0;
}

static int stage_files(const struct merge_lock *lock, struct apply_log *log,
                       const struct host_change *change)
{
    VEC_EACH (move, &log->moves) {
        int r = move->kind == APPLY_PUT ? stage_file(log, change, move) : 0;
        if (r < 0)
            return fail(r, "cannot write %s: %s", move->path, error_text(r));
    }
    for (size_t i = 0; i < log->stages.count; i++) {
        AUTO(fd) int stage = apply_log_open_stage(log, i);
        if (stage < 0 || (log->moves.count > RENAMES_SYNC_EACH ? syncfs(stage) : fsync(stage)) < 0)
            return fail_cause(stage < 0 ? stage : errno, "cannot sync %s", lock->repo->worktree);
    }
    return store_kept(lock, log->id, change->real);
}

/* On a failure the log has moves only if some of them may have been made. */
static int carry_out(const struct merge_lock *lock, struct apply_log *log,
                     const struct host_change *change, struct signal_block *signal_block)
{
    struct apply_log opening = *log;
    opening.moves.count = 0;
    int r = apply_log_write(&opening);
    if (r == 0)
        r = stage_files(lock, log, change);
    if (r == 0)
        r = apply_log_write(log);
    if (r < 0) {
        while (log->moves.count)
            free(log->moves.items[--log->moves.count].path);
        return r;
    }
    signal_block_begin(signal_block);
    TRY(apply_renames_make(log));
    return apply_log_commit(log);
}

static int unchanged_after(int code, const char *cause, const char *saved)
{
    return fail(code, "%s; the working tree is as it was%s; %s", cause, saved,
                code == -ENOSPC || code == -EDQUOT ? "make room, and try again"
                : code == -EAGAIN                  ? "try again"
                                                   : "put that right, and try again");
}

static int conclude(const struct merge_lock *lock, const struct apply_log *log, int result)
{
    AUTO(mem) char *cause = xstrdup(result < 0 ? error_text(result) : "");
    AUTO(buf) struct buf saved = { 0 };
    int r = merge_lock_settle(lock, log, &saved);
    if (r < 0 && result < 0)
        return fail(result, "%s; then %s; the next wsfs command rolls the %s back", cause,
                    error_text(r), log->what);
    if (r < 0)
        return fail(r, "the files are written, but then: %s; the next wsfs command finishes the %s",
                    error_text(r), log->what);
    return result < 0 ? unchanged_after(result, cause, buf_text(&saved)) : 0;
}

int apply_to_host(const struct merge_lock *lock, const struct host_change *change)
{
    AUTO(apply_log)
    struct apply_log log = {
        .repo = lock->repo, .dir = lock->fd, .top = lock->top, .what = xstrdup(change->what)
    };
    TRY(io_random(&log.id, sizeof log.id));
    change->record->id = log.id;
    int r = last_merge_prepare(lock->repo, lock->client, change->record);
    if (r == 0)
        r = list_moves(&log, change);
    if (r < 0)
        return unchanged_after(r, error_text(r), "");

    AUTO(signal_block) struct signal_block signal_block = { 0 };
    return conclude(lock, &log, carry_out(lock, &log, change, &signal_block));
}
