#include "sync/diff/git_file.h"

#include "client/view_ops.h"
#include "sync/diff/changeset.h"
#include "sync/git/commits.h"
#include "util/error.h"

#include <limits.h>
#include <sys/stat.h>

void git_file_drop(struct git_file *file)
{
    buf_drop(&file->text);
    file->mode = 0;
}

static int read_within(struct checkout *checkout, struct view *view, const char *path, size_t limit,
                       struct git_file *out)
{
    struct attr attr;
    TRY(view_probe_blob(view, path, &attr));
    out->mode = delta_git_mode(&attr);
    TRY(view_read_probed(view, path, &attr, limit, &out->text));
    return S_ISREG(attr.mode) ? checkout_to_git(checkout, path, &out->text) : 0;
}

int git_file_read(struct checkout *checkout, struct view *view, const char *path,
                  struct git_file *out)
{
    return read_within(checkout, view, path, CONTENT_MERGE_MAX, out);
}

int git_file_load(struct quarantine *q, const struct oid *root, const char *path,
                  struct git_file *out)
{
    struct oid id;
    int mode = tree_lookup(q, root, path, &id);
    TRY(mode);
    out->mode = S_ISREG(mode) || S_ISLNK(mode) ? mode : 0;
    return out->mode ? quarantine_read(q, &id, CONTENT_MERGE_MAX, &out->text) : 0;
}

int git_file_write(struct checkout *checkout, struct git_file *file, struct view *view,
                   const char *path)
{
    bool is_link = S_ISLNK(file->mode);
    if (is_link && (!file->text.len || file->text.len >= PATH_MAX ||
                    strlen(file->text.data) != file->text.len))
        return fail(EBADMSG, "the link %s has no target that a filesystem can hold", path);
    TRY(S_ISREG(file->mode) ? checkout_from_git(checkout, path, &file->text) : 0);
    TRY(view_remove(view, path));
    return file->mode ? view_put(view, path, is_link ? S_IFLNK | 0777 : file->mode,
                                 buf_text(&file->text), file->text.len)
                      : 0;
}

int git_file_store(struct checkout *checkout, struct view *view, const char *path,
                   struct quarantine *q, struct tree_edit *out)
{
    AUTO(git_file) struct git_file file = { 0 };
    TRY(read_within(checkout, view, path, QUARANTINE_BLOB_MAX, &file));
    *out = (struct tree_edit){ .mode = file.mode };
    return file.mode ? quarantine_put(q, "blob", &file.text, &out->id) : 0;
}

static int hash_piece(void *hash, const char *data, size_t len)
{
    oid_hash_add(hash, data, len);
    return 0;
}

int git_file_identify(struct checkout *checkout, struct view *view, const char *path, size_t id_len,
                      struct tree_edit *out)
{
    struct attr attr;
    TRY(view_probe_blob(view, path, &attr));
    *out = (struct tree_edit){ .mode = delta_git_mode(&attr) };
    if (attr.size > CONTENT_MERGE_MAX) {
        struct oid_hash hash = oid_hash_start(id_len, "blob", attr.size);
        TRY(view_stream(view, &attr, hash_piece, &hash));
        out->id = oid_hash_end(&hash);
    } else if (attr.inode) {
        AUTO(git_file) struct git_file file = { 0 };
        TRY(git_file_read(checkout, view, path, &file));
        out->id = oid_of(id_len, "blob", &file.text);
    }
    return 0;
}

bool git_file_equal(const struct git_file *a, const struct git_file *b)
{
    return a->mode == b->mode && buf_equal(&a->text, &b->text);
}

static int take(uint32_t mode, const struct buf *text, struct git_file *out)
{
    out->mode = mode;
    buf_add(&out->text, buf_text(text), text->len);
    return 1;
}

int git_file_merge(const struct git_file *base, const struct git_file *ours,
                   const struct git_file *theirs, struct git_file *out)
{
    if (git_file_equal(base, ours))
        return take(theirs->mode, &theirs->text, out);
    if (git_file_equal(base, theirs) || git_file_equal(ours, theirs))
        return take(ours->mode, &ours->text, out);
    if (!S_ISREG(base->mode) || !S_ISREG(ours->mode) || !S_ISREG(theirs->mode))
        return 0;

    uint32_t mode = ours->mode == base->mode ? theirs->mode : ours->mode;
    const struct git_file *sides[SIDES] = { base, ours, theirs };
    AUTO(content) struct content content = { .path = "a file", .labels = ARGV("", "", "") };
    for (int side = 0; side < SIDES; side++)
        buf_add(&content.sides[side], buf_text(&sides[side]->text), sides[side]->text.len);
    int result = content_merge_plain(&content, false);
    return result == CONTENT_CLEAN ? take(mode, &content.merged, out) : MIN(result, 0);
}

int git_file_keeps(const struct git_file *before, const struct git_file *after,
                   const struct git_file *later)
{
    AUTO(git_file) struct git_file merged = { 0 };
    int clean = git_file_merge(before, later, after, &merged);
    return clean <= 0 ? clean : git_file_equal(&merged, later);
}
