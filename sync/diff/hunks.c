#include "sync/diff/hunks.h"

#include <git2.h>

#include "sync/diff/lines.h"
#include "sync/git/libgit.h"

enum {
    BINARY_PROBE = 8000, /* as in git */
};

/* The header is "@@ -1,2 +3,4 @@ heading\n". */
static char *heading_of(const git_diff_hunk *hunk)
{
    const char *end = hunk->header + hunk->header_len;
    const char *marker = memmem(hunk->header, hunk->header_len, " @@ ", 4);
    if (!marker)
        return xstrdup("");
    const char *start = marker + 4;
    return xmemdup(start, end - start - (end > start && end[-1] == '\n'));
}

static int take_hunk(UNUSED const git_diff_delta *delta, const git_diff_hunk *hunk, void *context)
{
    struct hunks *hunks = context;
    VEC_PUSH(hunks, (struct hunk){ .old_start = hunk->old_start,
                                   .old_count = hunk->old_lines,
                                   .new_start = hunk->new_start,
                                   .new_count = hunk->new_lines,
                                   .heading = heading_of(hunk) });
    return 0;
}

/* libgit2 hands over lines of the caller's own texts. */
static int take_line(UNUSED const git_diff_delta *delta, UNUSED const git_diff_hunk *header,
                     const git_diff_line *line, void *context)
{
    struct hunks *hunks = context;
    if (!strchr(" -+", line->origin))
        return 0; /* a remark on a missing line end */
    hunks->added += line->origin == '+';
    hunks->removed += line->origin == '-';
    VEC_PUSH(&hunks->items[hunks->count - 1].lines,
             (struct hunk_line){ line->origin, line->content, line->content_len });
    return 0;
}

/* A file that came or went needs no comparison. */
static void whole_file(const struct buf *text, char sign, struct hunks *out)
{
    struct hunk hunk = { .heading = xstrdup("") };
    AUTO(vec) struct lines lines = { 0 };
    lines_split(text, &lines);
    VEC_EACH (line, &lines)
        VEC_PUSH(&hunk.lines, (struct hunk_line){ sign, line->text, line->len });
    if (sign == '+') {
        hunk.new_start = 1;
        hunk.new_count = out->added = hunk.lines.count;
    } else {
        hunk.old_start = 1;
        hunk.old_count = out->removed = hunk.lines.count;
    }
    VEC_PUSH(out, hunk);
}

static int compare(const struct buf *before, const struct buf *after, unsigned context,
                   uint32_t flags, struct hunks *out)
{
    *out = (struct hunks){ 0 };
    if (buf_equal(before, after))
        return 0;
    if (!before->len || !after->len) {
        whole_file(after->len ? after : before, after->len ? '+' : '-', out);
        return 0;
    }
    TRY(libgit_init());
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC | flags;
    options.context_lines = context;
    int result = git_diff_buffers(before->data, before->len, NULL, after->data, after->len, NULL,
                                  &options, NULL, NULL, take_hunk, take_line, out);
    return libgit_check(result, "compare", "two texts");
}

int hunks_make(const struct buf *before, const struct buf *after, unsigned context,
               struct hunks *out)
{
    return compare(before, after, context, 0, out);
}

int hunks_make_ignoring_space(const struct buf *before, const struct buf *after, unsigned context,
                              struct hunks *out)
{
    return compare(before, after, context, GIT_DIFF_IGNORE_WHITESPACE, out);
}

DEFINE_LIST_DROP(hunks, hunk, free(hunk->heading), free(hunk->lines.items))

bool hunks_is_binary(const struct buf *bytes)
{
    return bytes->len && memchr(bytes->data, '\0', MIN(bytes->len, BINARY_PROBE));
}
