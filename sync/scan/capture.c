/* How each file's contents enter the tree: by reference to the host and to git, or as a copy. */
#include <limits.h>

#include "sync/scan/copy.h"
#include "util/parallel.h"

enum {
    FILES_PER_THREAD = 16
};

static int largest_first(const void *left, const void *right)
{
    const struct ignored_tree *a = *(struct ignored_tree *const *)left,
                              *b = *(struct ignored_tree *const *)right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes) - (a->bytes > b->bytes)
                                : strcmp(a->path, b->path);
}

int scan_borrow(struct scan *scan)
{
    uint64_t total = scan->full ? 0 : scan->last_state.captured;
    VEC_EACH (ignored_tree, &scan->ignored_trees) {
        (*ignored_tree)->borrowed =
            !scan->full && strings_has(&scan->last_state.borrowed, (*ignored_tree)->path);
        total += (*ignored_tree)->borrowed ? 0 : (*ignored_tree)->bytes;
    }
    if (!scan->full) {
        VEC_EACH (path, &scan->last_state.borrowed) {
            struct attr attr;
            if (volume_resolve(scan->tree, *path, &attr) == 0)
                strings_add(&scan->state.borrowed, *path);
        }
        scan->state.captured = total;
        scan->full = total > scan->capture_limit;
        return scan->full;
    }
    VEC_SORT(&scan->ignored_trees, largest_first);
    VEC_EACH (ignored_tree, &scan->ignored_trees) {
        if (total <= scan->capture_limit)
            break;
        (*ignored_tree)->borrowed = true;
        total -= (*ignored_tree)->bytes;
        strings_add(&scan->state.borrowed, (*ignored_tree)->path);
    }
    scan->state.captured = total;
    /* What is borrowed no longer has yet to be judged and copied. */
    VEC_EACH (item, &scan->items)
        if ((*item)->attr.marks & MARK_BORROWED && !item_borrowed(*item))
            (*item)->same = false;
    return 0;
}

static int refer(struct scan *scan, struct scan_item *item, enum origin_kind kind)
{
    struct origin origin = { kind, .host = scan->host, .stamp = stamp_digest(&item->attr),
                             .path = item->path };
    if (kind == ORIGIN_CLEAN) {
        origin.set = item->folder->git->set;
        origin.id = dircache_id(item->entry);
        origin.id_len = item->folder->git->id_len;
    } else {
        item->attr.marks |= MARK_BORROWED;
        stamp_settle(&item->attr);
    }
    AUTO(buf) struct buf bytes = { 0 };
    origin_encode(&origin, &bytes);
    return put_file(scan->tree, item->folder->inode, path_name(item->path), &item->attr, &bytes);
}

static int capture_link(struct scan *scan, struct scan_item *item)
{
    char target[PATH_MAX];
    ssize_t len = readlinkat(scan->root, item->path, target, sizeof target);
    if (len < 0 && errno != ENOENT && errno != EINVAL && errno != ENOTDIR)
        return scan_unreadable(scan, item->path, errno);
    if (len <= 0)
        return volume_prune(scan->tree, item->folder->inode, path_name(item->path));
    return put_bytes(scan->tree, item->folder->inode, path_name(item->path), &item->attr, target,
                     len);
}

static bool is_clean(const struct scan_item *item)
{
    return item->has_blob && item->entry->verified && !item->filtered &&
           !(item->entry->flags & (DIRCACHE_ASSUME_UNCHANGED | DIRCACHE_SKIP_WORKTREE));
}

struct capture_work {
    struct scan *scan;
    VEC(struct scan_item *) reads;
    VEC(struct scan_item *) twins; /* further names of a file among those */
    struct map firsts;             /* struct item by number and marks */
};

static void capture_work_drop(struct capture_work *work)
{
    free(work->reads.items);
    free(work->twins.items);
    map_drop(&work->firsts);
}

static int read_item(void *context, size_t index)
{
    const struct capture_work *work = context;
    struct scan *scan = work->scan;
    struct scan_item *item = work->reads.items[index];
    scan_progress(scan, "Copying: %zu of %zu files", index, work->reads.count);
    int is_blob = item->has_blob ? copy_is_blob(scan, item) : 0;
    TRY(is_blob);
    if (!is_blob)
        return copy_item(scan, item);
    if (!((dircache_mode(item->entry) ^ item->attr.mode) & S_IXUSR))
        item->attr.marks &= ~MARK_DIRTY;
    return refer(scan, item, ORIGIN_CLEAN);
}

static struct map_slot *first_name(struct capture_work *work, const struct scan_item *item)
{
    const uint64_t key[] = { item->attr.number, item->attr.marks, item_borrowed(item) };
    return map_insert(&work->firsts, key, sizeof key);
}

static int link_twin(struct capture_work *work, struct scan_item *twin)
{
    struct scan *scan = work->scan;
    const struct scan_item *first = first_name(work, twin)->value;
    struct attr attr;
    /* One that was scrubbed is copied, so that each name is in the report. */
    if (volume_resolve(scan->tree, first->path, &attr) < 0 || !stamp_same(&attr, &twin->attr) ||
        attr.marks & MARK_SCRUBBED)
        return copy_item(scan, twin);
    return volume_import_link(scan->tree, attr.inode, twin->folder->inode, path_name(twin->path));
}

static void keep_finding(struct scan *scan, const struct scan_item *item)
{
    const struct scan_finding *finding =
        item->attr.marks & MARK_SCRUBBED ? scan_report_find(&scan->last_report, item->path) : NULL;
    if (finding && finding->treatment == TREATED_SCRUBBED)
        scan_report_add(&scan->report, finding);
}

/* Does at once what takes no reading. */
static int sort_out(struct capture_work *work, struct scan_item *item)
{
    struct scan *scan = work->scan;
    bool linked = S_ISREG(item->attr.mode) && item->attr.links > 1 && !item->log && !item->is_log;
    if (item->same) {
        keep_finding(scan, item);
        return 0;
    }
    item->attr.marks &= ~(MARK_BORROWED | MARK_SCRUBBED);
    if (linked) {
        struct map_slot *first = first_name(work, item);
        if (first->value) {
            VEC_PUSH(&work->twins, item);
            return 0;
        }
        first->value = item;
    }
    if (S_ISLNK(item->attr.mode))
        return capture_link(scan, item);
    if (S_ISFIFO(item->attr.mode))
        return put_file(scan->tree, item->folder->inode, path_name(item->path), &item->attr, NULL);
    if (is_clean(item))
        return refer(scan, item, ORIGIN_CLEAN);
    if (item_borrowed(item))
        return refer(scan, item, ORIGIN_BORROWED);
    if (!item->is_log)
        VEC_PUSH(&work->reads, item);
    return 0;
}

int scan_capture(struct scan *scan)
{
    AUTO(capture_work) struct capture_work work = { scan };
    /* A database comes before its log, and takes it along only if both are to be copied. */
    VEC_EACH (at, &scan->items) {
        struct scan_item *item = *at;
        if (item->log && (item->done || item_borrowed(item) || item_borrowed(item->log)))
            TAKE(item->log)->is_log = false;
        if (!item->done)
            TRY(sort_out(&work, item));
    }
    TRY(parallel_each(work.reads.count, FILES_PER_THREAD, read_item, &work));
    VEC_EACH (twin, &work.twins)
        TRY(link_twin(&work, *twin));
    return 0;
}
