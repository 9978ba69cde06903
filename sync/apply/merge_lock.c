#include "sync/apply/merge_lock.h"

#include <inttypes.h>
#include <sys/file.h>

#include "sync/apply/last_merge.h"
#include "sync/apply/renames.h"
#include "sync/apply/whole_step.h"
#include "util/error.h"
#include "util/io.h"

#define KEPT_PREFIX "kept-"

char *merge_lock_kept_name(uint64_t id)
{
    return xformat(KEPT_PREFIX "%016" PRIx64, id);
}

/* Only the merge that can be reverted needs its kept files. */
static int tidy(const struct merge_lock *lock, const struct apply_log *log)
{
    AUTO(mem) char *own = merge_lock_kept_name(log->id);
    AUTO(strings) struct strings names = { 0 };
    TRY(io_list(lock->fd, ".", &names));
    VEC_EACH (name, &names) {
        bool stale = text_starts(*name, KEPT_PREFIX) ? text_equal(*name, own) != log->committed
                                                     : text_starts(*name, ".draft-");
        if (stale && unlinkat(lock->fd, *name, 0) < 0)
            return fail_cause(errno, "cannot remove %s/" MERGE_DIR "/%s", lock->repo->git_dir,
                              *name);
    }
    return 0;
}

int merge_lock_settle(const struct merge_lock *lock, const struct apply_log *log, struct buf *saved)
{
    TRY(log->committed ? last_merge_finish(lock->repo, lock->client)
                       : apply_renames_take_back(log, saved));
    TRY(tidy(lock, log));
    return apply_log_remove(log);
}

static int settle_leftover(const struct merge_lock *lock, struct buf *notice)
{
    AUTO(apply_log)
    struct apply_log log = { .repo = lock->repo, .dir = lock->fd, .top = lock->top };
    int r = apply_log_read(&log);

    if (r < 0)
        return r == -ENOENT ? 0 : r;
    AUTO(buf) struct buf saved = { 0 };
    const char *settled = log.committed ? "finished" : "rolled back";
    r = merge_lock_settle(lock, &log, &saved);
    if (r < 0)
        return fail(log.committed ? EINPROGRESS : r,
                    "the %s was interrupted and cannot be %s: %s; put that right, and run any "
                    "wsfs command",
                    log.what, settled, error_text(r));
    buf_printf(notice, "the %s was interrupted, and has now been %s%s", log.what, settled,
               buf_text(&saved));
    return 0;
}

int merge_lock_take(const struct repo *repo, struct client *client, bool wait,
                    struct merge_lock *out, struct buf *notice)
{
    AUTO(mem) char *path = path_join(repo->git_dir, MERGE_DIR);
    if (mkdir(path, 0700) < 0 && errno != EEXIST)
        return fail_cause(errno, "cannot make %s", path);
    AUTO(fd) int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 || TEMP_FAILURE_RETRY(flock(fd, LOCK_EX | (wait ? 0 : LOCK_NB))) < 0)
        return fail_cause(errno, "cannot lock %s", path);
    int top = open(repo->worktree, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (top < 0)
        return fail_cause(errno, "cannot open %s", repo->worktree);
    *out = (struct merge_lock){ repo, client, fd_take(&fd), top };
    TRY(settle_leftover(out, notice));
    return whole_step_recover(repo, client, notice);
}

void merge_lock_drop(struct merge_lock *lock)
{
    if (!TAKE(lock->repo))
        return;
    fd_drop(&lock->fd);
    fd_drop(&lock->top);
}

int merge_recover(const struct repo *repo, struct client *client, struct buf *notice)
{
    AUTO(mem) char *path = path_join(repo->git_dir, MERGE_DIR "/" MERGE_DIR_LOG);
    bool has_log = access(path, F_OK) == 0;
    int has_step = has_log ? 1 : whole_step_any(client);
    if (has_step <= 0)
        return has_step;
    /* An update that still runs is no reason to wait. */
    AUTO(merge_lock) struct merge_lock lock = { 0 };
    int r = merge_lock_take(repo, client, has_log, &lock, notice);
    if (r != -EINPROGRESS)
        return r == -EWOULDBLOCK && !has_log ? 0 : r;
    /* The files are whole, and 'wsfs gc' may be just what it takes to move the base. */
    buf_puts(notice, error_text(r));
    return 0;
}
