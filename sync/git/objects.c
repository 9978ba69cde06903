#define ZLIB_CONST
#include "sync/git/objects.h"

#include <zlib.h>

#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

#define FORMAT "%(objectsize) %(objecttype) %(objectname)"

enum {
    PIECE = 1 << 16
};

void object_reader_drop(struct object_reader *reader)
{
    git_stream_drop(&reader->git);
}

/* git has stopped answering. In a partial clone it does so for an object that it may not fetch. */
static int explain_end(struct git_stream *git)
{
    AUTO(buf) struct buf words = { 0 };
    int r = git_stream_finish(git, &words);
    git_stream_drop(git);
    if (strstr(buf_text(&words), " from promisor remote"))
        return fail_bare(ENOENT);
    return r < 0 ? r : fail(EIO, "git cat-file ended early; run 'git fsck'");
}

/* An answer is FORMAT, or its first field alone. */
static int read_info(struct git_stream *git, struct object_info *out)
{
    *out = (struct object_info){ 0 };
    if (!git_stream_next(git, '\n'))
        return explain_end(git);
    if (text_ends(git->record, " missing"))
        return fail_bare(ENOENT);
    char *rest = git->record;
    if (text_parse_number(strsep(&rest, " "), &out->size) < 0)
        return fail(EIO, "cannot understand the answer of git cat-file: %.100s", git->record);
    snprintf(out->type, sizeof out->type, "%s", strsep(&rest, " ") ?: "");
    oid_parse(rest ?: "", &out->id);
    return 0;
}

static int read_contents(struct git_stream *git, uint64_t size, piece_fn *take, void *context)
{
    char piece[PIECE];
    for (size_t len; size && (len = fread(piece, 1, MIN(size, sizeof piece), git->out));
         size -= len) {
        int r = take(context, piece, len);
        if (r < 0) {
            git_stream_drop(git);
            return r;
        }
    }
    return !size && getc(git->out) == '\n' ? 0 : explain_end(git);
}

static int ask(struct object_reader *reader, const char *command, const char *name,
               struct object_info *out)
{
    *out = (struct object_info){ 0 };
    if (strpbrk(name, "\n\r"))
        return fail_bare(ENOENT);
    struct git_call call = { ARGV("cat-file", ("--batch-command=" FORMAT)), .in = PROCESS_PIPE };
    if (!reader->git.out)
        TRY(git_stream_start(&reader->git, reader->repo, &call));
    AUTO(mem) char *question = xformat("%s %s\n", command, name);
    if (io_write(reader->git.child.in, question, strlen(question)) < 0)
        return explain_end(&reader->git);
    return read_info(&reader->git, out);
}

int object_stat(struct object_reader *reader, const char *name, struct object_info *out)
{
    return ask(reader, "info", name, out);
}

int object_stream(struct object_reader *reader, const char *name, struct object_info *info,
                  piece_fn *take, void *context)
{
    TRY(ask(reader, "contents", name, info));
    return read_contents(&reader->git, info->size, take, context);
}

int object_read(struct object_reader *reader, const char *name, size_t limit, struct buf *out)
{
    struct object_info info;
    int r = object_stream(reader, name, &info, buf_collect, &(struct buf_collector){ out, limit });
    return r == -EFBIG ? fail(r, "the object %s is larger than %s", name, text_size(limit).text)
                       : r;
}

/* The sizes come first, so that git unpacks only what is wanted. Types cost it a walk of deltas. */
int objects_each(const struct repo *repo, const struct buf *ids, size_t limit, object_fn *visit,
                 void *context)
{
    if (!ids->len)
        return 0;
    AUTO(git_stream) struct git_stream sizes = { 0 };
    AUTO(git_stream) struct git_stream blobs = { 0 };
    AUTO(vec) VEC(size_t) wanted = { 0 };
    AUTO(buf) struct buf small = { 0 };
    struct object_info info;
    const char *form = limit ? "--batch-check=" FORMAT : "--batch-check=%(objectsize)";
    TRY(git_stream_start(&sizes, repo,
                         &(struct git_call){ ARGV("cat-file", "--buffer", form), .input = ids }));
    for (size_t i = 0, count = ids->len / (strcspn(ids->data, "\n") + 1); i < count; i++) {
        int r = read_info(&sizes, &info);
        if (r < 0 && (r != -ENOENT || !sizes.out))
            return r;
        if (text_equal(info.type, "blob") && info.size <= limit) {
            buf_printf(&small, "%s\n", info.id.hex);
            VEC_PUSH(&wanted, i);
        } else {
            TRY(visit(context, i, r < 0 ? -1 : (int64_t)info.size, NULL));
        }
    }
    struct git_call call = { ARGV("cat-file", "--buffer", ("--batch=" FORMAT)), .input = &small };
    TRY(wanted.count ? git_stream_start(&blobs, repo, &call) : 0);
    VEC_EACH (index, &wanted) {
        AUTO(buf) struct buf data = { 0 };
        TRY(read_info(&blobs, &info));
        TRY(read_contents(&blobs, info.size, buf_collect, &(struct buf_collector){ &data, limit }));
        TRY(visit(context, *index, (int64_t)info.size, buf_text(&data)));
    }
    return 0;
}

int object_deflate(const char *type, const struct buf *bytes, struct buf *out)
{
    AUTO(mem) char *header = xformat("%s %zu", type, bytes->len);
    z_stream stream = { .next_in = (const Bytef *)header, .avail_in = strlen(header) + 1 };
    if (deflateInit(&stream, Z_BEST_SPEED) != Z_OK)
        return fail(ENOMEM, "there is too little memory to compress an object");
    stream.avail_out = deflateBound(&stream, stream.avail_in + bytes->len);
    stream.next_out = (Bytef *)buf_reserve(out, stream.avail_out);
    deflate(&stream, Z_NO_FLUSH);
    stream.next_in = (const Bytef *)buf_text(bytes);
    stream.avail_in = bytes->len;
    int state = deflate(&stream, Z_FINISH);
    buf_resize(out, out->len + stream.total_out);
    deflateEnd(&stream);
    return state == Z_STREAM_END ? 0 : fail(EIO, "cannot compress an object");
}
