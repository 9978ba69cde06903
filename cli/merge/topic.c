#include "cli/merge/topic.h"

#include <ctype.h>
#include <inttypes.h>

#include "cli/merge/dialogue.h"
#include "util/text.h"

enum {
    LABELS_MAX = 4,
    HEADING_MAX = 80,
};

bool topic_is_new(const struct review_file *file, const struct topic *topic)
{
    for (size_t i = topic->first; i <= topic->last; i++)
        if (!file->states[i].seen)
            return true;
    return false;
}

static void add_lines(struct hunk *hunk, char sign, const struct lines *lines, size_t first,
                      size_t end)
{
    for (size_t i = first; i < end; i++)
        VEC_PUSH(&hunk->lines,
                 (struct hunk_line){ sign, lines->items[i].text, lines->items[i].len });
    hunk->old_count += sign == '+' ? 0 : end - first;
    hunk->new_count += sign == '-' ? 0 : end - first;
}

void hunk_drop(struct hunk *hunk)
{
    free(hunk->lines.items);
    free(hunk->heading);
}

/* As git finds it by default: the nearest line that begins like a name. */
static char *heading_above(const struct lines *lines, size_t index)
{
    while (index-- > 0) {
        const struct line *line = &lines->items[index];
        if (!isalpha((unsigned char)*line->text) && *line->text != '_' && *line->text != '$')
            continue;
        size_t len = MIN(line->len, HEADING_MAX);
        while (isspace((unsigned char)line->text[len - 1]))
            len--;
        return xmemdup(line->text, len);
    }
    return NULL;
}

size_t topic_hunk(const struct pieces *file, const struct topic *topic, bool own, struct hunk *out)
{
    const struct piece *first = &file->items[topic->first], *last = &file->items[topic->last];
    size_t above = first->old_first, below = file->before.count - last->old_end;
    if (topic->first && first[-1].kind == PIECE_LINES)
        above = (first->old_first - first[-1].old_end) / (own ? 2 : 1);
    if (topic->last + 1 < file->count)
        below = (last[1].old_first - last->old_end) / (own ? 2 : 1);
    above = MIN(above, HUNK_CONTEXT);
    size_t start = first->old_first - above, next = start;
    for (const struct piece *piece = first; piece <= last; piece++) {
        add_lines(out, ' ', &file->before, next, piece->old_first);
        add_lines(out, '-', &file->before, piece->old_first, piece->old_end);
        add_lines(out, '+', &file->after, piece->new_first, piece->new_end);
        next = piece->old_end;
    }
    add_lines(out, ' ', &file->before, next, next + MIN(below, HUNK_CONTEXT));
    out->old_start = start + (out->old_count > 0);
    out->new_start = first->new_first - above + (out->new_count > 0);
    out->heading = heading_above(&file->before, start);
    return start;
}

int topic_print(const struct topic_stage *stage, const struct topic *topic)
{
    const struct pieces *file = &stage->file->pieces;
    const struct changeset *set = &stage->review->selection.set;
    const struct delta *delta = file->delta;
    struct printer *printer = stage->printer;
    enum piece_kind kind = file->items[topic->first].kind;
    if (file->too_large)
        return dialogue_quote(printer, set->checkout, COLOUR_BOLD, "%s %s: %s, too large to show",
                              delta->after.inode ? "write" : "delete", delta->path,
                              text_size(MAX(delta->before.size, delta->after.size)).text);
    if (kind == PIECE_WHOLE) {
        AUTO(file_patch) struct file_patch patch = { 0 };
        TRY(file_patch_load(set, delta, HUNK_CONTEXT, &patch));
        return patch_print_file(set, &patch, printer);
    }
    if (kind == PIECE_RENAME)
        return dialogue_quote(printer, set->checkout, COLOUR_CYAN, "rename %s to %s", delta->from,
                              delta->path);
    if (kind == PIECE_MODE)
        return dialogue_quote(printer, set->checkout, COLOUR_CYAN, "change the mode from %o to %o",
                              delta_git_mode(&delta->before), delta_git_mode(&delta->after));
    AUTO(hunk) struct hunk hunk = { 0 };
    topic_hunk(file, topic, false, &hunk);
    return patch_print_hunk(set, &file->patch, &hunk, printer);
}

static int print_authors(const struct topic_stage *stage, const struct topic *topic)
{
    const struct review *review = stage->review;
    size_t named = 0;
    for (size_t i = stage->blame->steps.count; i-- > 0;) {
        const struct history_step *step = &stage->blame->steps.items[i];
        bool wrote = false;
        for (size_t piece = topic->first; piece <= topic->last; piece++)
            wrote |= blame_names(stage->blame, &stage->file->pieces.items[piece], step->number);
        if (wrote && named++ < LABELS_MAX)
            TRY(dialogue_quote(stage->printer, review->selection.set.checkout, COLOUR_YELLOW,
                               "step %" PRIu64 ": %s", step->number, step_title(step)));
    }
    if (named > LABELS_MAX)
        printer_line(stage->printer, COLOUR_YELLOW, "and %zu earlier", named - LABELS_MAX);
    if (!named)
        printer_line(stage->printer, COLOUR_YELLOW, "from no step in this workspace's log");
    return 0;
}

static int print_findings(const struct topic_stage *stage)
{
    VEC_EACH (finding, &stage->review->forecast.findings)
        if (review_finding_concerns(finding, stage->file->pieces.delta))
            TRY(dialogue_quote(stage->printer, stage->review->of.checkout, COLOUR_RED, "%s: %s",
                               finding_kind_name(finding->kind), finding->reason));
    return 0;
}

static int print_comments(const struct topic_stage *stage, const struct topic *topic)
{
    struct checkout *checkout = stage->review->of.checkout;
    struct place here = review_place(stage->file, topic->first, topic->last);
    VEC_EACH (comment, &stage->review->comments) {
        const struct place *place = &comment->place;
        bool apart =
            here.first && place->first && (place->last < here.first || place->first > here.last);
        if (apart || !text_equal(place->path, here.path))
            continue;
        TRY(dialogue_quote(stage->printer, checkout, COLOUR_CYAN, "comment %s: %s", comment->id,
                           comment->text));
        if (!comment->replies.count)
            continue;
        const struct comment_reply *reply = &comment->replies.items[comment->replies.count - 1];
        TRY(dialogue_quote(stage->printer, checkout, COLOUR_CYAN, "  the %s's reply: %s",
                           comment_author_names[reply->author], reply->text));
    }
    return 0;
}

/* A new file is one piece, however little of it is new. Returns 1 if it printed that part. */
static int print_news(const struct topic_stage *stage, const struct topic *topic)
{
    const struct changeset *news = &stage->review->news;
    const struct pieces *file = &stage->file->pieces;
    const struct delta *delta = changeset_find(news, file->delta->path);
    if (file->items[topic->first].kind != PIECE_WHOLE || file->delta->before.inode || !delta ||
        !delta->before.inode)
        return 0;
    int too_large = file_patch_too_large(news, delta);
    if (too_large)
        return MIN(too_large, 0);
    AUTO(file_patch) struct file_patch patch = { 0 };
    TRY(file_patch_load(news, delta, HUNK_CONTEXT, &patch));
    TRY(patch_print_file(news, &patch, stage->printer));
    printer_line(stage->printer, COLOUR_BOLD,
                 "that is what changed since your last review; p shows the whole file");
    return 1;
}

int topic_show(const struct topic_stage *stage, const struct topic *topic, bool only_news)
{
    int in_part = only_news ? print_news(stage, topic) : 0;
    TRY(in_part ?: topic_print(stage, topic));
    review_note_shown(stage->review, stage->file, topic->first, topic->last);
    TRY(print_authors(stage, topic));
    if (!in_part && stage->review->seen && topic_is_new(stage->file, topic))
        printer_line(stage->printer, COLOUR_BOLD, "new since your last review");
    if (topic->verdict != UNDECIDED)
        printer_line(stage->printer, COLOUR_BOLD, "you have %s this",
                     topic->verdict == REJECTED                       ? "rejected"
                     : stage->file->pieces.items[topic->first].edited ? "edited"
                                                                      : "accepted");
    TRY(print_comments(stage, topic));
    return print_findings(stage);
}
