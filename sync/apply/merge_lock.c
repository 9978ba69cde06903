#include "sync/apply/merge_lock.h"

#include <inttypes.h>
#include <sys/file.h>

#include "sync/apply/last_merge.h"
#include "sync/apply/recover.h"
#include "sync/apply/renames.h"
#include "util/error.h"
#include "util/io.h"

#define KEPT_PREFIX "kept-"

char *desk_kept_name(uint64_t id)
{
    return xformat(KEPT_PREFIX "%016" PRIx64, id);
}

/* Only the merge that can be reverted needs its kept files. */
static int tidy(const struct desk *desk, const struct intent *intent)
{
    AUTO(mem) char *own = desk_kept_name(intent->id);
    AUTO(strings) struct strings names = { 0 };
    TRY(io_list(desk->fd, ".", &names));
    VEC_EACH (name, &names) {
        bool stale = text_starts(*name, KEPT_PREFIX) ? text_equal(*name, own) != intent->committed
                                                     : text_starts(*name, ".draft-");
        if (stale && unlinkat(desk->fd, *name, 0) < 0)
            return fail_cause(errno, "cannot remove %s/" DESK "/%s", desk->repo->git_dir, *name);
    }
    return 0;
}

int desk_settle(const struct desk *desk, const struct intent *intent, struct buf *saved)
{
    TRY(intent->committed ? record_finish(desk->repo, desk->client)
                          : moves_take_back(intent, saved));
    TRY(tidy(desk, intent));
    return intent_remove(intent);
}

static int settle_leftover(const struct desk *desk, struct buf *notice)
{
    AUTO(intent) struct intent intent = { .repo = desk->repo, .desk = desk->fd, .top = desk->top };
    int r = intent_read(&intent);
    if (r == -ENOENT)
        error_clear();
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    AUTO(buf) struct buf saved = { 0 };
    const char *settled = intent.committed ? "finished" : "rolled back";
    r = desk_settle(desk, &intent, &saved);
    if (r < 0)
        return fail(intent.committed ? EINPROGRESS : r,
                    "the %s was interrupted and cannot be %s: %s; put that right, and run any "
                    "wsfs command",
                    intent.what, settled, error_text(r));
    buf_printf(notice, "the %s was interrupted, and has now been %s%s", intent.what, settled,
               buf_text(&saved));
    return 0;
}

int desk_open(const struct repo *repo, struct client *client, bool wait, struct desk *out,
              struct buf *notice)
{
    AUTO(mem) char *path = path_join(repo->git_dir, DESK);
    if (mkdir(path, 0700) < 0 && errno != EEXIST)
        return fail_cause(errno, "cannot make %s", path);
    AUTO(fd) int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 || TEMP_FAILURE_RETRY(flock(fd, LOCK_EX | (wait ? 0 : LOCK_NB))) < 0)
        return fail_cause(errno, "cannot lock %s", path);
    int top = open(repo->worktree, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (top < 0)
        return fail_cause(errno, "cannot open %s", repo->worktree);
    *out = (struct desk){ repo, client, fd_take(&fd), top };
    return settle_leftover(out, notice);
}

void desk_drop(struct desk *desk)
{
    if (!TAKE(desk->repo))
        return;
    fd_drop(&desk->fd);
    fd_drop(&desk->top);
}

int merge_recover(const struct repo *repo, struct client *client, struct buf *notice)
{
    AUTO(mem) char *path = path_join(repo->git_dir, DESK "/" DESK_INTENT);
    if (access(path, F_OK) < 0)
        return 0;
    AUTO(desk) struct desk desk = { 0 };
    int r = desk_open(repo, client, true, &desk, notice);
    if (r != -EINPROGRESS)
        return r;
    /* The files are whole, and 'wsfs gc' may be just what it takes to move the base. */
    buf_puts(notice, error_text(r));
    return 0;
}
