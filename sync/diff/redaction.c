#include "sync/diff/redaction.h"

#include "sync/diff/lines.h"

/* Redacting keeps line breaks, so a line has the same number in both texts. */
struct side {
    struct buf shown;
    struct lines real_lines, shown_lines;
};

struct redaction {
    const struct secret_known *secrets;
    struct side before, after;
};

static void redact(const struct secret_known *secrets, const struct buf *real, bool binary,
                   struct side *side)
{
    buf_add(&side->shown, buf_text(real), real->len);
    secret_known_redact(secrets, &side->shown);
    if (binary)
        return;
    lines_split(real, &side->real_lines);
    lines_split(&side->shown, &side->shown_lines);
}

struct redaction *redaction_new(const struct secret_known *secrets, const struct file_patch *patch)
{
    if (!secret_known_found(secrets, buf_text(&patch->before), patch->before.len) &&
        !secret_known_found(secrets, buf_text(&patch->after), patch->after.len))
        return NULL;
    struct redaction *redaction = xcalloc(1, sizeof *redaction);
    redaction->secrets = secrets;
    redact(secrets, &patch->before, patch->binary, &redaction->before);
    redact(secrets, &patch->after, patch->binary, &redaction->after);
    return redaction;
}

static void side_drop(struct side *side)
{
    buf_drop(&side->shown);
    free(side->real_lines.items);
    free(side->shown_lines.items);
}

void redaction_free(struct redaction *redaction)
{
    if (!redaction)
        return;
    side_drop(&redaction->before);
    side_drop(&redaction->after);
    free(redaction);
}

const struct buf *redaction_side(const struct file_patch *patch, const struct buf *side)
{
    if (!patch->redaction)
        return side;
    return side == &patch->before ? &patch->redaction->before.shown
                                  : &patch->redaction->after.shown;
}

static int compare_start(const void *text, const void *line)
{
    uintptr_t one = (uintptr_t)text, other = (uintptr_t)((const struct line *)line)->text;
    return (one > other) - (one < other);
}

static bool add_line_of(const struct side *side, const struct hunk_line *line, struct buf *out)
{
    const struct lines *real = &side->real_lines;
    const struct line *found =
        real->count ? bsearch(line->text, real->items, real->count, sizeof *found, compare_start)
                    : NULL;
    if (found)
        lines_copy(&side->shown_lines, found - real->items, found - real->items + 1, out);
    return found;
}

void redaction_line(const struct file_patch *patch, const struct hunk_line *line, struct buf *out)
{
    const struct redaction *redaction = patch->redaction;
    if (add_line_of(&redaction->before, line, out) || add_line_of(&redaction->after, line, out))
        return;
    /* A line from elsewhere, such as a hunk that a person has edited. */
    buf_add(out, line->text, line->len);
    secret_known_redact(redaction->secrets, out);
}
