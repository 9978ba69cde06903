#include "cli/mcp/clip.h"

#include <inttypes.h>

#include "util/error.h"

enum {
    UTF8_TRAIL_MAX = 3
};

static bool is_trailing(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

size_t clip_length(const char *text, size_t len, size_t most)
{
    if (len <= most)
        return len;
    for (int i = 0; i < UTF8_TRAIL_MAX && most && is_trailing(text[most]); i++)
        most--;
    return most;
}

ssize_t clip_read(struct clip *clip, int fd)
{
    char block[65536];
    ssize_t len = TEMP_FAILURE_RETRY(read(fd, block, sizeof block));
    if (len <= 0)
        return len < 0 ? fail_bare(errno) : 0;
    size_t first = clip->tail.len ? 0 : clip_length(block, len, clip->head_max - clip->head.len);
    buf_add(&clip->head, block, first);
    buf_add(&clip->tail, block + first, len - first);
    if (clip->tail.len > clip->tail_max)
        buf_consume(&clip->tail,
                    clip_length(clip->tail.data, clip->tail.len, clip->tail.len - clip->tail_max));
    clip->total += len;
    return len;
}

void clip_print(const struct clip *clip, const char *advice, struct buf *out)
{
    uint64_t lost = clip->total - clip->head.len - clip->tail.len;
    buf_add(out, buf_text(&clip->head), clip->head.len);
    if (lost)
        buf_printf(out, "\n[%" PRIu64 " bytes left out; %s]\n", lost, advice);
    buf_add(out, buf_text(&clip->tail), clip->tail.len);
}

void clip_drop(struct clip *clip)
{
    buf_drop(&clip->head);
    buf_drop(&clip->tail);
}
