#include "sync/git/stream.h"

#include <sys/mman.h>

#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

enum {
    PIPE_SIZE = 1 << 20,
    MESSAGE_MAX = 2048,
};

int memory_file(const void *data, size_t len)
{
    AUTO(fd) int fd = memfd_create("wsfs", MFD_CLOEXEC);
    int r = fd < 0 ? -errno : io_pwrite(fd, data, len, 0);
    return r < 0 ? fail_cause(r, "cannot make a file in memory") : fd_take(&fd);
}

int git_stream_start(struct git_stream *stream, const struct repo *repo,
                     const struct git_call *call)
{
    AUTO(fd)
    int in =
        memory_file(call->input ? call->input->data : NULL, call->input ? call->input->len : 0);
    TRY(in);
    AUTO(fd) int err = memory_file(NULL, 0);
    TRY(err);
    TRY(repo_git_start(repo, call, in, PROCESS_PIPE, err, &stream->child));
    fcntl(stream->child.out, F_SETPIPE_SZ, PIPE_SIZE); /* a smaller pipe is only slower */
    stream->out = fdopen(stream->child.out, "r");
    if (!stream->out) {
        int r = fail_cause(errno, "cannot read from git");
        process_drop(&stream->child);
        return r;
    }
    stream->child.out = -1;
    stream->err = fd_take(&err);
    stream->command = xformat("git %s failed in %s", call->args[0], repo->worktree);
    return 0;
}

bool git_stream_next(struct git_stream *stream, char separator)
{
    ssize_t len = getdelim(&stream->record, &stream->room, separator, stream->out);
    if (len <= 0)
        return false;
    stream->len = len - (stream->record[len - 1] == separator);
    stream->record[stream->len] = '\0';
    return true;
}

int git_stream_finish(struct git_stream *stream)
{
    if (ferror(stream->out))
        return fail(EIO, "%s: its output cannot be read", stream->command);
    int status = process_wait(&stream->child);
    if (status <= 0)
        return status;
    AUTO(buf) struct buf text = { 0 };
    ssize_t len = io_pread(stream->err, buf_reserve(&text, MESSAGE_MAX), MESSAGE_MAX, 0);
    buf_resize(&text, MAX(len, 0));
    buf_chomp(&text);
    return fail(strstr(buf_text(&text), strerror(ENOSPC)) ? ENOSPC : EIO, "%s (status %d): %s",
                stream->command, status, buf_text(&text));
}

void git_stream_drop(struct git_stream *stream)
{
    if (!stream->out)
        return;
    fclose(stream->out);
    close(stream->err);
    process_drop(&stream->child);
    free(stream->command);
    free(stream->record);
    *stream = (struct git_stream){ 0 };
}

int git_sizes_start(struct git_stream *stream, const struct repo *repo, const struct buf *ids)
{
    return git_stream_start(
        stream, repo,
        &(struct git_call){ .args = ARGV("cat-file", "--buffer", "--batch-check=%(objectsize)"),
                            .input = ids });
}

int64_t git_sizes_next(struct git_stream *stream)
{
    uint64_t size;
    return git_stream_next(stream, '\n') && text_parse_number(stream->record, &size) == 0
               ? (int64_t)size
               : -1;
}
