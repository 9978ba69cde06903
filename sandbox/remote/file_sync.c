/* What both directions share, and the pull. */
#include "sandbox/remote/file_sync.h"

#include "util/error.h"
#include "util/text.h"

enum {
    FILES_NAMED = 3,
    NAMES_MAX = 256 << 20, /* bytes, in one list from afar */
    NAME_WEIGHT = 64,
};

void named_files_add(struct named_files *files, const char *path, const char *remark)
{
    AUTO(mem) char *shown = text_safe(path), *why = text_safe(remark);
    if (files->count++ < FILES_NAMED)
        strings_adopt(&files->first, xformat("%s (%s)", shown, why));
}

char *named_files_describe(const struct named_files *files)
{
    struct buf out = { 0 };
    VEC_EACH (name, &files->first)
        buf_printf(&out, "%s%s", out.len ? ", " : "", *name);
    if (files->count > files->first.count)
        buf_printf(&out, " and %zu more", files->count - files->first.count);
    return buf_take(&out);
}

static void named_files_drop(struct named_files *files)
{
    strings_drop(&files->first);
    files->count = 0;
}

void synced_tree_note(struct synced_tree *tree, const char *path, uint64_t version)
{
    free(map_remove(&tree->versions, path, strlen(path)));
    if (version)
        map_put(&tree->versions, path, xmemdup(&version, sizeof version));
}

void synced_tree_forget(struct synced_tree *tree)
{
    MAP_EACH (slot, &tree->versions)
        free(slot->value);
    map_drop(&tree->versions);
}

/* The two sides are out of step from here on. */
int file_sync_reject(struct file_sync *sync, int code)
{
    return sync->stream.error = code < 0 ? code : fail(EPROTO, "it sent a message out of turn");
}

int file_sync_count_name(struct file_sync *sync, const char *path, size_t *total)
{
    *total += strlen(path) + NAME_WEIGHT;
    return *total <= NAMES_MAX
               ? 0
               : file_sync_reject(sync, fail(EPROTO, "it sent a list of files without end"));
}

static void note_stay(struct file_sync *sync, const char *path, int code, bool is_local)
{
    bool is_refused = is_local && (code == -EACCES || code == -EROFS);
    named_files_add(is_refused ? &sync->refused : &sync->stuck, path,
                    is_refused        ? "it may not be written"
                    : code == -EBUSY  ? "it is still being written"
                    : code == -EEXIST ? "it has changed here too"
                                      : strerror(-code));
    sync->may_mend |= is_local && !is_refused && code != -EDQUOT && code != -EFBIG &&
                      code != -ENAMETOOLONG && code != -EEXIST;
}

struct receipts {
    struct crossings taken; /* each with its version as its stamp */
    size_t names;
};

static void receipts_drop(struct receipts *receipts)
{
    crossings_drop(&receipts->taken);
}

static int take_one(struct file_sync *sync, enum file_tree id, struct wire *fields,
                    struct receipts *receipts)
{
    AUTO(file_head) struct file_head head = { 0 };
    uint64_t version;
    int r = files_get_head(fields, &head);
    if (r >= 0 && !tree_path_travels(&sync->trees[id].roots, head.path))
        r = fail(EPROTO, "it sent a file that was not asked for");
    if (r < 0)
        return file_sync_reject(sync, r);
    TRY(file_sync_count_name(sync, head.path, &receipts->names));
    r = file_sync_arrive(sync, id, &head, &version);
    TRY(sync->stream.error);
    if (r < 0 && r != -ECANCELED)
        note_stay(sync, head.path, r, true);
    if (r >= 0)
        VEC_PUSH(&receipts->taken, (struct crossing){ TAKE(head.path), version });
    return 0;
}

static int take_trouble(struct file_sync *sync, struct wire *fields, struct receipts *receipts)
{
    const char *path;
    uint64_t code;
    int r = files_get_fact(fields, &path, &code);
    if (r < 0)
        return file_sync_reject(sync, r);
    note_stay(sync, path, -(int)(code % 4096 ?: EIO), false);
    return file_sync_count_name(sync, path, &receipts->names);
}

int file_sync_pull(struct file_sync *sync, enum file_tree id, enum change_scope scope)
{
    bool is_last = scope == CHANGES_LAST;
    AUTO(receipts) struct receipts receipts = { 0 };
    struct buf *question = files_put(&sync->stream, FILES_ASK_CHANGES);
    wire_put(question, id);
    wire_put(question, scope);
    if (id == TREE_WORKSPACE) {
        named_files_drop(&sync->refused);
        named_files_drop(&sync->stuck);
        sync->may_mend = false;
    }
    struct wire fields;
    for (int kind; (kind = files_get(&sync->stream, &fields)) != FILES_DONE;)
        TRY(kind == FILES_FILE      ? take_one(sync, id, &fields, &receipts)
            : kind == FILES_TROUBLE ? take_trouble(sync, &fields, &receipts)
                                    : file_sync_reject(sync, kind));
    /* The far side takes a receipt to mean that its copy is no longer the only one. */
    int r = receipts.taken.count || is_last ? far_steps_settle(sync->steps, !is_last) : 0;
    KEEP_ERROR;
    for (size_t i = 0; r >= 0 && i < receipts.taken.count; i++) {
        const struct crossing *file = &receipts.taken.items[i];
        files_put_fact(&sync->stream, FILES_VERSION, file->path, file->stamp);
        synced_tree_note(&sync->trees[id], file->path, file->stamp);
        sync->receipts++;
    }
    files_put(&sync->stream, FILES_DONE);
    TRY(files_flush(&sync->stream));
    return r;
}

void file_sync_recover(struct file_sync *sync)
{
    view_drop(&(struct view *){ TAKE(sync->compared) });
    far_steps_leave(sync->steps);
}

void file_sync_drop(struct file_sync *sync)
{
    for (struct synced_tree *tree = sync->trees; tree < sync->trees + TREES; tree++) {
        synced_tree_forget(tree);
        strings_drop(&tree->roots);
    }
    struct named_files *lists[] = { &sync->conflicts, &sync->unreadable, &sync->refused,
                                    &sync->stuck };
    for (size_t i = 0; i < COUNT(lists); i++)
        named_files_drop(lists[i]);
    map_drop(&sync->pending);
    free(sync->far_fault);
    view_drop(&sync->compared);
    file_stream_drop(&sync->stream);
}
