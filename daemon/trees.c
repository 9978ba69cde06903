/* Requests that read or change a tree that a command holds. */
#include "daemon/session.h"
#include "util/text.h"

int serve_stat(struct held *view, const char *path, struct attr *out)
{
    int r = volume_resolve(view->state.volume, path, out);
    return r == -ENOTDIR ? fail_bare(ENOENT) : r;
}

int serve_entries(struct held *view, const char *path, struct entries *out)
{
    struct attr dir;
    TRY(serve_stat(view, path, &dir));
    return volume_entries(view->state.volume, dir.inode, out);
}

int serve_read(struct held *view, uint64_t inode, uint64_t offset, uint64_t len, struct buf *out)
{
    len = MIN(len, READ_MAX);
    ssize_t n = volume_read(view->state.volume, inode, offset, buf_reserve(out, len), len);
    buf_resize(out, out->len + MAX(n, 0));
    return n < 0 ? (int)n : 0;
}

int serve_read_path(struct held *view, const char *path, uint64_t limit, struct buf *out)
{
    struct attr attr;
    TRY(serve_stat(view, path, &attr));
    if (attr.size > limit && !S_ISDIR(attr.mode))
        return fail_bare(EFBIG);
    attr_put(out, &attr);
    return serve_read(view, attr.inode, 0, attr.size, out);
}

int serve_seek(struct held *view, uint64_t inode, uint64_t offset, uint64_t *start, uint64_t *end)
{
    struct attr attr;
    TRY(volume_stat(view->state.volume, inode, &attr));
    int64_t data = volume_seek(view->state.volume, inode, offset, SEEK_DATA);
    int64_t hole = data < 0 ? data : volume_seek(view->state.volume, inode, data, SEEK_HOLE);
    *start = hole < 0 ? attr.size : (uint64_t)data;
    *end = hole < 0 ? attr.size : (uint64_t)hole;
    return hole < 0 && hole != -ENXIO ? (int)hole : 0;
}

int serve_changes(struct held *view, struct held *after, unsigned flags, struct changes *out)
{
    AUTO(volume) struct volume *old = volume_copy(view->state.volume);
    AUTO(volume) struct volume *new = volume_copy(after->state.volume);
    return volume_changes(old, new, flags, out);
}

int serve_same(struct held *view, uint64_t inode, struct held *other, uint64_t other_inode,
               uint64_t *same)
{
    int r = volume_same_contents(view->state.volume, inode, other->state.volume, other_inode);
    *same = r > 0;
    return r;
}

int serve_note(struct held *view, const char *name, struct buf *out)
{
    return volume_note(view->state.volume, name, out);
}

int serve_lost(struct held *view, struct strings *out)
{
    return volume_lost_files(view->state.volume, out);
}

int serve_names(struct held *view, const char *prefix, struct strings *out)
{
    volume_names(view->state.volume, prefix, out);
    return 0;
}

static int check_private(const struct held *view)
{
    return view->live ? fail(EPERM, "a workspace changes only through its mount") : 0;
}

int serve_put(struct held *view, const char *path, uint32_t mode, uint64_t offset,
              const struct buf *piece)
{
    struct attr file;
    struct volume *volume = view->state.volume;
    TRY(check_private(view));
    if (!offset)
        return volume_put_file(volume, path, mode & (S_IFMT | ALLPERMS), piece->data, piece->len);
    TRY(serve_stat(view, path, &file));
    return volume_fill(volume, file.inode, offset, piece->data, piece->len, -1);
}

int serve_put_dir(struct held *view, const char *path)
{
    TRY(check_private(view));
    return volume_put_dir(view->state.volume, path, &(struct attr){ 0 });
}

int serve_prune(struct held *view, const char *path)
{
    TRY(check_private(view));
    return volume_prune_path(view->state.volume, path);
}

static int graft_live(struct held *view, const char *path, struct volume *source,
                      const char *source_path)
{
    struct attr dir, from;
    AUTO(entries) struct entries entries = { 0 };
    TRY(serve_stat(view, path, &dir));
    TRY(volume_resolve(source, source_path, &from));
    TRY(volume_entries(view->state.volume, dir.inode, &entries));
    if (entries.count || !S_ISDIR(from.mode))
        return fail(ENOTEMPTY, "another program is writing in %s", path);
    int r = volume_graft(view->state.volume, path, source, source_path);
    ws_refresh(view->ws, dir.inode);
    return r;
}

int serve_graft(struct held *view, const char *path, struct held *source, const char *source_path)
{
    if (view->live && view->ws)
        return graft_live(view, path, source->state.volume, source_path);
    TRY(check_private(view));
    return volume_graft(view->state.volume, path, source->state.volume, source_path);
}

int serve_set_marks(struct held *view, const char *path, uint32_t marks)
{
    struct attr attr;
    TRY(check_private(view));
    TRY(serve_stat(view, path, &attr));
    attr.marks = marks;
    return volume_restamp(view->state.volume, &attr);
}

int serve_set_mode(struct held *view, const char *path, uint32_t permissions)
{
    struct attr attr;
    TRY(check_private(view));
    TRY(serve_stat(view, path, &attr));
    attr.mode = permissions & ALLPERMS;
    return volume_restamp(view->state.volume, &attr);
}

static int check_settable(const struct held *view, const char *name)
{
    static const char *const taken[] = { "ws/", "snapshot/", "host/" };
    for (size_t i = 0; i < COUNT(taken); i++)
        if (view->live && !view->ws && text_starts(name, taken[i]))
            return fail(EPERM, "names under %s are the daemon's", taken[i]);
    return 0;
}

static struct actor actor_in(const struct held *view)
{
    bool in_step = view->live && view->ws == view->session->stepping;
    return (struct actor){ in_step ? view->session->step : NULL, view->session->peer };
}

int serve_set_note(struct held *view, const char *name, bool present, const struct buf *value)
{
    TRY(check_settable(view, name));
    struct actor actor = actor_in(view);
    return volume_set_note(view->state.volume, &actor, name, present ? value : NULL);
}

int serve_set_link(struct held *view, const char *name, struct held *target)
{
    TRY(check_settable(view, name));
    struct actor actor = actor_in(view);
    AUTO(volume) struct volume *frozen = target ? held_freeze(target) : NULL;
    return volume_set_link(view->state.volume, &actor, name, frozen);
}
