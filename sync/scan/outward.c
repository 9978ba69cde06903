/* Keeping NOTE_OUTWARD up to date. A link is read when it is new, and while it leads out. */
#include "sync/model/outward.h"

#include <limits.h>

#include "sync/scan/scan.h"

int scan_outward(struct scan *scan)
{
    AUTO(buf) struct buf note = { 0 };
    AUTO(strings) struct strings old = { 0 }, paths = { 0 }, pairs = { 0 };
    bool has_last = scan->last && volume_note(scan->last, NOTE_OUTWARD, &note) == 0;
    struct wire in = wire_from(buf_text(&note), note.len);
    wire_get_strings(&in, &old);
    for (size_t i = 0; i < old.count; i += 2)
        strings_add(&paths, old.items[i]);
    VEC_EACH (item, &scan->items)
        if (S_ISLNK((*item)->attr.mode) && !(has_last && (*item)->same))
            strings_add(&paths, (*item)->path);
    strings_sort(&paths);
    VEC_EACH (path, &paths) {
        char target[PATH_MAX];
        struct attr attr;
        if (volume_resolve(scan->tree, *path, &attr) < 0 || !S_ISLNK(attr.mode))
            continue;
        ssize_t len = volume_read(scan->tree, attr.inode, 0, target, sizeof target - 1);
        target[MAX(len, 0)] = '\0';
        if (outward_leaves(scan->top->repo.worktree, *path, target))
            strings_add_all(&pairs, ARGV(*path, target));
    }
    buf_resize(&note, 0);
    wire_put_strings(&note, &pairs);
    return put_note(scan->tree, NOTE_OUTWARD, &note);
}
