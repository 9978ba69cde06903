#include "client/view_ops.h"

#include <limits.h>

#include "util/error.h"
#include "util/text.h"

int view_probe(struct view *view, const char *path, struct attr *out)
{
    int r = view_stat(view, path, out);
    if (r == -ENOENT) {
        *out = (struct attr){ 0 };
        return 0;
    }
    return r;
}

int view_probe_file(struct view *view, const char *path, struct attr *out)
{
    TRY(view_probe(view, path, out));
    if (S_ISDIR(out->mode))
        *out = (struct attr){ 0 };
    return 0;
}

static bool has_contents(const struct attr *attr)
{
    return S_ISREG(attr->mode) || S_ISLNK(attr->mode);
}

int view_probe_blob(struct view *view, const char *path, struct attr *out)
{
    TRY(view_probe(view, path, out));
    if (!has_contents(out))
        *out = (struct attr){ 0 };
    return 0;
}

int view_look_up(struct view *view, const char *path, struct buf *target)
{
    struct attr attr;
    TRY(view_probe(view, path, &attr));
    TRY(S_ISLNK(attr.mode) ? view_read(view, path, PATH_MAX, target) : 0);
    return (int)attr.mode;
}

static int stream_range(struct view *view, const struct attr *attr, uint64_t start, uint64_t end,
                        piece_fn *take, void *context)
{
    size_t room = MIN(end - start, 1U << 20);
    AUTO(mem) char *piece = xmalloc(room);
    for (uint64_t at = start; at < end; at += room) {
        ssize_t len = view_pread(view, attr->inode, at, piece, MIN(room, end - at));
        TRY(len < 0 ? (int)len : take(context, piece, len));
    }
    return 0;
}

int view_stream(struct view *view, const struct attr *attr, piece_fn *take, void *context)
{
    return stream_range(view, attr, 0, attr->size, take, context);
}

int view_skim(struct view *view, const struct attr *attr, uint64_t head, uint64_t hole_max,
              piece_fn *take, void *context)
{
    uint64_t at = MIN(head, attr->size);
    TRY(stream_range(view, attr, 0, at, take, context));
    for (uint64_t start, end; at < attr->size; at = end) {
        TRY(view_seek(view, attr, at, &start, &end));
        TRY(stream_range(view, attr, start - MIN(start - at, hole_max), end, take, context));
    }
    return 0;
}

int view_probe_note(struct view *view, const char *name, struct buf *out)
{
    int r = view_note(view, name, out);
    return r == -ENOENT ? 0 : r;
}

int view_read_probed(struct view *view, const char *path, const struct attr *attr, size_t limit,
                     struct buf *out)
{
    return has_contents(attr) ? view_read(view, path, limit, out) : 0;
}

int view_same_probed(struct view *a, const struct attr *in_a, struct view *b,
                     const struct attr *in_b)
{
    if ((in_a->mode ^ in_b->mode) & S_IFMT)
        return 0;
    if (!has_contents(in_a))
        return 1;
    return in_a->size == in_b->size ? view_same_contents(a, in_a->inode, b, in_b->inode) : 0;
}

int view_change_is_none(struct view *before, struct view *after, const struct change *change)
{
    const struct attr *old = &change->before, *new = &change->after;
    if (!has_contents(old) && !has_contents(new))
        return 1;
    int same = (old->mode ^ new->mode) & S_IXUSR ? 0 : view_same_probed(before, old, after, new);
    return same == -ESTALE ? 0 : same;
}

int view_same_at(struct view *a, struct view *b, const char *path)
{
    struct change change = { 0 };
    TRY(view_probe(a, path, &change.before));
    TRY(view_probe(b, path, &change.after));
    return view_change_is_none(a, b, &change);
}

int view_same_files(struct view *a, struct view *b)
{
    AUTO(changes) struct changes changes = { 0 };
    TRY(view_changes(a, b, 0, &changes));
    return changes.count == 0;
}

int view_holds_files(struct view *view, const char *dir)
{
    AUTO(strings) struct strings dirs = { 0 };
    strings_add(&dirs, dir);
    for (size_t next = 0; next < dirs.count; next++) {
        AUTO(entries) struct entries entries = { 0 };
        TRY(view_list(view, dirs.items[next], &entries));
        VEC_EACH (entry, &entries) {
            if (!S_ISDIR(entry->attr.mode))
                return 1;
            strings_adopt(&dirs, path_join(dirs.items[next], entry->name));
        }
    }
    return 0;
}

ssize_t view_obstacle(struct view *view, const char *path)
{
    AUTO(mem) char *parent = xstrdup(path);
    while (path_climb(parent) && *parent) {
        struct attr attr;
        TRY(view_probe(view, parent, &attr));
        if (attr.inode)
            return S_ISDIR(attr.mode) ? 0 : (ssize_t)strlen(parent);
    }
    return 0;
}

int view_remove_empty(struct view *view, const char *dir)
{
    struct attr attr;
    TRY(view_probe(view, dir, &attr));
    if (!S_ISDIR(attr.mode))
        return 0;
    AUTO(entries) struct entries entries = { 0 };
    TRY(view_list(view, dir, &entries));
    if (entries.count)
        return 0;
    TRY(view_remove(view, dir));
    return 1;
}

int view_remove_parents(struct view *view, const char *path, struct view *keep)
{
    AUTO(mem) char *parent = xstrdup(path);
    while (path_climb(parent) && *parent) {
        struct attr kept = { 0 };
        if (keep)
            TRY(view_probe(keep, parent, &kept));
        int removed = S_ISDIR(kept.mode) ? 0 : view_remove_empty(view, parent);
        if (removed <= 0)
            return removed;
    }
    return 0;
}

int view_mirror(struct view *view, const char *path, struct view *source)
{
    struct attr attr;
    TRY(view_probe(source, path, &attr));
    if (!attr.inode)
        return view_remove(view, path);
    if (!S_ISDIR(attr.mode))
        return view_graft(view, path, source, path);
    TRY(view_put_dir(view, path));
    return view_set_mode(view, path, attr.mode & ALLPERMS);
}

int view_probe_link(struct view *view, const char *name, struct view **out)
{
    *out = NULL;
    int r = view_link(view, name, out);
    return r == -ENOENT ? 0 : r;
}

void view_replace(struct view **view, struct view *next)
{
    view_drop(view);
    *view = next;
}

int view_copy_note(struct view *view, const char *name, struct view *source)
{
    AUTO(view) struct view *target = NULL;
    AUTO(buf) struct buf value = { 0 };
    TRY(view_probe_link(source, name, &target));
    if (target)
        return view_set_link(view, name, target);
    int r = view_note(source, name, &value);
    if (r != -ENOENT)
        return r < 0 ? r : view_set_note(view, name, &value);
    TRY(view_set_link(view, name, NULL));
    return view_set_note(view, name, NULL);
}
