/* Reading many small blobs. */
#include "sync/git/stream.h"
#include "util/error.h"
#include "util/text.h"

struct wanted {
    size_t index, size;
};

int git_each_blob(const struct repo *repo, size_t id_len, const struct buf *ids, size_t limit,
                  blob_fn *visit, void *context)
{
    if (!ids->len)
        return 0;
    size_t line = 2 * id_len + 1;
    AUTO(git_stream) struct git_stream sizes = { 0 };
    AUTO(vec) VEC(struct wanted) wanted = { 0 };
    AUTO(buf) struct buf small = { 0 };
    TRY(git_stream_start(
        &sizes, repo,
        &(struct git_call){ .args = ARGV("cat-file", "--buffer", "--batch-check"), .input = ids }));
    for (size_t i = 0; i < ids->len / line && git_stream_next(&sizes, '\n'); i++) {
        const char *kind = sizes.record + MIN(line, sizes.len), *space = strchr(kind, ' ');
        int64_t size = space ? strtoll(space, NULL, 10) : -1;
        if (text_starts(kind, "blob ") && (uint64_t)size <= limit) {
            buf_add(&small, ids->data + i * line, line);
            VEC_PUSH(&wanted, (struct wanted){ i, size });
        } else {
            TRY(visit(context, i, size, NULL));
        }
    }
    TRY(git_stream_finish(&sizes));
    if (!wanted.count)
        return 0;

    AUTO(git_stream) struct git_stream blobs = { 0 };
    AUTO(buf) struct buf data = { 0 };
    TRY(git_stream_start(
        &blobs, repo,
        &(struct git_call){ .args = ARGV("cat-file", "--buffer", "--batch"), .input = &small }));
    VEC_EACH (blob, &wanted) {
        char *at = buf_reserve(&data, blob->size + 1);
        if (!git_stream_next(&blobs, '\n') || !strstr(blobs.record, " blob ") ||
            fread(at, 1, blob->size + 1, blobs.out) != blob->size + 1)
            return fail(EIO, "git cannot read a blob of the repository; run 'git fsck' there");
        at[blob->size] = '\0';
        TRY(visit(context, blob->index, blob->size, at));
    }
    return git_stream_finish(&blobs);
}
