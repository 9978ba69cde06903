/* Sending what the far side lacks. A workspace is read from one instant's view, which costs less
 * than its mount and says what has changed. */
#include <limits.h>

#include "client/view_ops.h"
#include "sandbox/remote/file_sync.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

struct push {
    struct file_sync *sync;
    enum file_tree id;
    struct synced_tree *tree;
    struct view *view; /* NULL for the private home */
    struct crossings files;
    VEC(struct attr) attrs; /* of a workspace's, by their `index` */
    uint64_t sums[VERSION_BUCKETS];
};

static void push_drop(struct push *push)
{
    view_drop(&push->view);
    crossings_drop(&push->files);
    free(push->attrs.items);
}

/* Takes the path over. */
static void add(struct push *push, char *path, const struct attr *attr)
{
    uint64_t stamp = file_stamp(attr->mode, attr->size, attr->mtime, attr->ctime);
    VEC_PUSH(&push->files,
             (struct crossing){ path, stamp, S_ISDIR(attr->mode), .index = push->attrs.count });
    VEC_PUSH(&push->attrs, *attr);
}

static int list_dir(struct push *push, const char *dir)
{
    AUTO(entries) struct entries entries = { 0 };
    TRY(view_list(push->view, dir, &entries));
    VEC_EACH (entry, &entries) {
        AUTO(mem) char *path = path_join(dir, entry->name);
        if (strlen(path) >= PATH_MAX)
            named_files_add(&push->sync->unreadable, dir, "a path in it is too long");
        else if (tree_path_travels(&push->tree->roots, path))
            add(push, TAKE(path), &entry->attr);
    }
    return 0;
}

static int list_tree(struct push *push, const char *dir)
{
    size_t first = push->files.count;
    TRY(list_dir(push, dir));
    for (size_t i = first; i < push->files.count; i++)
        TRY(push->files.items[i].is_dir ? list_dir(push, push->files.items[i].path) : 0);
    return 0;
}

static void note_found(void *context, const char *path, const struct stat *st)
{
    struct push *push = context;
    VEC_PUSH(&push->files,
             (struct crossing){ xstrdup(path), file_stamp_of(st), S_ISDIR(st->st_mode) });
}

static void note_barred(void *context, const char *path, int code)
{
    const struct push *push = context;
    named_files_add(&push->sync->unreadable, path, strerror(-code));
}

static int list_all(struct push *push, bool is_first)
{
    struct far_steps *steps = push->sync->steps;
    if (push->id == TREE_HOME)
        return tree_walk(push->tree->root, &push->tree->roots,
                         &(struct tree_visitor){ note_found, note_barred, push });
    TRY(far_steps_join(steps));
    TRY((is_first ? view_open : view_peek)(steps->client, steps->workspace, &push->view));
    return list_tree(push, "");
}

static void add_missing(struct push *push)
{
    AUTO(map) struct map present = { 0 };
    size_t known = 0;
    VEC_EACH (file, &push->files)
        known += map_has(&push->tree->versions, file->path);
    if (known == push->tree->versions.count)
        return;
    VEC_EACH (file, &push->files)
        map_put(&present, file->path, NULL);
    MAP_EACH (slot, &push->tree->versions)
        if (!map_has(&present, slot->key))
            add(push, xstrdup(slot->key), &(struct attr){ 0 });
}

static int list_changed(struct push *push)
{
    struct file_sync *sync = push->sync;
    AUTO(changes) struct changes changes = { 0 };
    TRY(view_peek(sync->steps->client, sync->steps->workspace, &push->view));
    TRY(view_changes(sync->compared, push->view, CHANGES_GIT, &changes));
    VEC_EACH (change, &changes) {
        map_remove(&sync->pending, change->path, strlen(change->path));
        if (strlen(change->path) >= PATH_MAX ||
            !tree_path_travels(&push->tree->roots, change->path))
            continue;
        /* A comparison does not look into the packs that an update has brought. */
        TRY(change->after.marks & MARK_LAZY ? list_tree(push, change->path) : 0);
        add(push, TAKE(change->path), &change->after);
    }
    MAP_EACH (slot, &sync->pending) {
        struct attr attr;
        TRY(view_probe(push->view, slot->key, &attr));
        add(push, xstrdup(slot->key), &attr);
    }
    return 0;
}

static void keep_lacking(struct push *push)
{
    size_t kept = 0;
    VEC_EACH (file, &push->files) {
        const uint64_t *version = map_get(&push->tree->versions, file->path);
        if ((version ? *version : 0) != file->stamp)
            push->files.items[kept++] = *file;
        else
            free(file->path);
    }
    push->files.count = kept;
}

static int send_contents(struct push *push, const struct attr *attr, char *piece)
{
    for (uint64_t at = 0, end = attr->filled < attr->size ? 0 : attr->size; at < attr->size;) {
        TRY(at < end ? 0 : view_seek(push->view, attr, at, &at, &end));
        ssize_t len = view_pread(push->view, attr->inode, at, piece, MIN(end - at, FILE_PIECE));
        if (len <= 0)
            return (int)len;
        files_put_data(&push->sync->stream, at, piece, len);
        TRY(push->sync->stream.error);
        at += len;
    }
    return 0;
}

static int send_from_view(struct push *push, const struct crossing *file, char *piece)
{
    struct file_stream *stream = &push->sync->stream;
    const struct attr *attr = &push->attrs.items[file->index];
    uint32_t mode = file->stamp ? attr->mode : 0;
    AUTO(buf) struct buf target = { 0 };
    TRY(S_ISLNK(mode) ? view_read(push->view, file->path, PATH_MAX, &target) : 0);
    files_put_head(stream, &(struct file_head){ file->path, mode, attr->mtime, attr->size,
                                                file->stamp, target.data });
    if (!S_ISREG(mode))
        return 1;
    int r = send_contents(push, attr, piece);
    wire_put(files_put(stream, FILES_TAIL), r >= 0);
    return r < 0 ? r : 1;
}

/* Returns the first failure of the far side's, other than for a file that has changed there. */
static int read_refusals(struct push *push)
{
    struct file_sync *sync = push->sync;
    AUTO(mem) char *failure = NULL;
    struct wire fields;
    size_t names = 0;
    for (int kind; (kind = files_get(&sync->stream, &fields)) != FILES_DONE;) {
        const char *path = "";
        uint64_t code = 0;
        int r = kind == FILES_TROUBLE ? files_get_fact(&fields, &path, &code) : kind;
        if (kind != FILES_TROUBLE || r < 0)
            return file_sync_reject(sync, r);
        TRY(file_sync_count_name(sync, path, &names));
        /* Home could not read it. */
        if (code == ECANCELED || !tree_path_travels(&push->tree->roots, path))
            continue;
        synced_tree_note(push->tree, path, STAMP_UNKNOWN);
        if (push->id == TREE_WORKSPACE)
            map_put(&sync->pending, path, NULL);
        if (!failure && code != EBUSY)
            failure = xformat("it cannot write %s: %s", path, strerror((int)(code % 4096)));
    }
    return failure ? fail(EREMOTEIO, "%s", failure) : 0;
}

static int send_lacking(struct push *push)
{
    struct file_sync *sync = push->sync;
    AUTO(mem) char *piece = xmalloc(FILE_PIECE);
    keep_lacking(push);
    if (!push->files.count)
        return 0;
    crossings_sort(&push->files);
    wire_put(files_put(&sync->stream, FILES_ASK_TAKE), push->id);
    int lost = 0;
    for (size_t i = 0; !lost && i < push->files.count; i++) {
        const struct crossing *file = &push->files.items[i];
        int r = push->view ? send_from_view(push, file, piece)
                           : files_put_file(&sync->stream, push->tree->root, file->path,
                                            file->stamp, file->stamp);
        TRY(sync->stream.error);
        synced_tree_note(push->tree, file->path, r > 0 ? file->stamp : STAMP_UNKNOWN);
        if (r < 0 && push->view && client_is_lost(sync->steps->client))
            lost = r;
        else if (r < 0)
            named_files_add(&sync->unreadable, file->path, error_text(r));
    }
    files_put(&sync->stream, FILES_DONE);
    TRY(read_refusals(push));
    /* A step that went on across another's change could not be taken back by itself. */
    return lost ? fail_bare(lost) : far_steps_settle(sync->steps, false);
}

static int finish(struct push *push)
{
    struct file_sync *sync = push->sync;
    if (push->view)
        map_drop(&sync->pending);
    int r = send_lacking(push);
    if (push->view)
        view_replace(&sync->compared, TAKE(push->view));
    return r;
}

int file_sync_push(struct file_sync *sync)
{
    AUTO(push) struct push push = { sync, TREE_WORKSPACE, &sync->trees[TREE_WORKSPACE] };
    TRY(sync->compared ? list_changed(&push) : list_all(&push, false));
    if (!sync->compared)
        add_missing(&push);
    return finish(&push);
}

/* A view fills a lazy directory for itself alone, with new times, so that each run would send it
 * again. A look through the mount fills it for good. Returns whether there was one. */
static bool fill_lazy_dirs(const struct push *push)
{
    bool any = false;
    VEC_EACH (file, &push->files) {
        if (!push->view || !(push->attrs.items[file->index].marks & MARK_LAZY))
            continue;
        AUTO(strings) struct strings names = { 0 };
        AUTO(fd) int dir = io_open(push->tree->root, file->path, O_PATH | O_DIRECTORY, 0);
        any |= dir >= 0 && io_list(dir, ".", &names) == 0;
    }
    return any;
}

static int list_anew(struct push *push)
{
    push_drop(push);
    *push = (struct push){ push->sync, push->id, push->tree };
    return list_all(push, true);
}

/* Until the far side says otherwise, it is taken to have them all. */
int file_sync_list(struct file_sync *sync, enum file_tree id, struct push **out)
{
    AUTO(push) struct push push = { sync, id, &sync->trees[id] };
    TRY(list_all(&push, true));
    TRY(fill_lazy_dirs(&push) ? list_anew(&push) : 0);
    synced_tree_forget(push.tree);
    VEC_EACH (file, &push.files) {
        if (file->stamp)
            version_sums_add(push.sums, file->path, file->stamp);
        synced_tree_note(push.tree, file->path, file->stamp);
    }
    *out = xmemdup(&push, sizeof push);
    push = (struct push){ 0 };
    return 0;
}

bool push_can_read(const struct push *push)
{
    return view_stat(push->view, "", &(struct attr){ 0 }) == 0;
}

void push_free(struct push *push)
{
    if (push)
        push_drop(push);
    free(push);
}

/* Returns whether all buckets agree. */
static bool forget_differing(struct push *push, struct wire *fields)
{
    size_t len;
    const char *agreed = wire_get_bytes(fields, &len);
    if (len == VERSION_BUCKETS && !memchr(agreed, 0, len))
        return true;
    VEC_EACH (file, &push->files)
        if (len != VERSION_BUCKETS || !agreed[version_bucket(file->path)])
            synced_tree_note(push->tree, file->path, 0);
    return false;
}

/* Returns 1 if the far side has just the files that were listed. */
static int read_versions(struct push *push)
{
    struct file_sync *sync = push->sync;
    struct wire fields;
    size_t names = 0;
    bool has_compared = false, has_all = false;
    for (int kind; (kind = files_get(&sync->stream, &fields)) != FILES_DONE;) {
        const char *path = "";
        uint64_t version = 0;
        if (kind == FILES_BUCKETS && !has_compared) {
            has_compared = true;
            has_all = forget_differing(push, &fields);
            continue;
        }
        bool is_fact = has_compared ? kind == FILES_VERSION : kind == FILES_TROUBLE;
        int r = is_fact ? files_get_fact(&fields, &path, &version) : kind;
        if (!is_fact || r < 0)
            return file_sync_reject(sync, r);
        TRY(file_sync_count_name(sync, path, &names));
        if (kind == FILES_VERSION)
            synced_tree_note(push->tree, path, version);
    }
    return has_compared ? has_all : file_sync_reject(sync, 0);
}

int file_sync_announce(struct file_sync *sync, enum file_tree id)
{
    struct buf *question = files_put(&sync->stream, FILES_ASK_LIST);
    wire_put(question, id);
    wire_put_strings(question, &sync->trees[id].roots);
    return files_flush(&sync->stream);
}

int file_sync_begin(struct push *push)
{
    struct file_sync *sync = push->sync;
    struct buf *sums = files_put(&sync->stream, FILES_BUCKETS);
    for (size_t i = 0; i < VERSION_BUCKETS; i++)
        wire_put(sums, push->sums[i]);
    int has_all = read_versions(push);
    TRY(has_all);
    size_t answered = sync->receipts;
    TRY(file_sync_pull(sync, push->id, CHANGES_LAST));
    if (sync->receipts > answered) {
        TRY(list_anew(push));
    } else if (has_all) {
        crossings_drop(&push->files);
        return finish(push);
    }
    add_missing(push);
    return finish(push);
}
