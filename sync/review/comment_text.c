#include "sync/review/comment_text.h"

#include "sync/diff/lines.h"
#include "util/text.h"

enum {
    QUOTE_LINES_MAX = 8,
    QUOTE_WIDTH_MAX = 200,
    FRAME_MAX = 1024, /* what stands before and after the comments */
};

static char *short_quote(const struct comment *comment)
{
    AUTO(vec) struct lines lines = { 0 };
    AUTO(buf) struct buf out = { 0 };
    lines_split(&comment->quote, &lines);
    for (size_t i = 0; i < MIN(lines.count, QUOTE_LINES_MAX); i++) {
        const char *text = lines.items[i].text;
        size_t len = lines.items[i].len, kept = 0;
        while (len && (text[len - 1] == '\n' || text[len - 1] == '\r'))
            len--;
        while (kept < MIN(len, QUOTE_WIDTH_MAX))
            kept += text_utf8_length(text + kept, len - kept) ?: 1;
        text_escape(&out, text, kept, "\t");
        buf_puts(&out, kept < len ? "...\n" : "\n");
    }
    if (lines.count > QUOTE_LINES_MAX)
        buf_puts(&out, "...\n");
    return buf_take(&out);
}

static json_t *line_json(const struct place *place, size_t line)
{
    return line && place->state < PLACE_GONE ? json_integer((json_int_t)line) : json_null();
}

/* Both leave out the first `skipped` replies. */
static json_t *comment_json(const struct workspace *workspace, const struct comment *comment,
                            size_t skipped)
{
    const struct place *place = &comment->place;
    AUTO(mem) char *quote = short_quote(comment);
    json_t *replies = json_array();
    for (size_t i = skipped; i < comment->replies.count; i++) {
        const struct comment_reply *reply = &comment->replies.items[i];
        json_array_append_new(
            replies, json_pack("{ss so so}", "author", comment_author_names[reply->author], "text",
                               json_text(reply->text), "time", json_time(reply->time)));
    }
    json_t *object =
        json_pack("{ss so so so so ss so so so sb so}", "id", comment->id, "workspace",
                  json_text(workspace->name), "path", json_text(*place->path ? place->path : NULL),
                  "line", line_json(place, place->first), "end_line", line_json(place, place->last),
                  "state", place_state_names[place->state], "quote",
                  json_text(*quote ? quote : NULL), "text", json_text(comment->text), "time",
                  json_time(comment->time), "resolved", comment->resolved, "replies", replies);
    if (skipped)
        json_object_set_new(object, "earlier_replies", json_integer((json_int_t)skipped));
    return object;
}

/* Only wsfs writes at the margin, so no text can pass for another comment or another author. */
static void indent(const char *margin, const char *text, struct buf *out)
{
    while (*text) {
        size_t len = strcspn(text, "\n");
        buf_printf(out, "%s%.*s\n", margin, (int)len, text);
        text += len + (text[len] != '\0');
    }
}

static void print_comment(const struct comment *comment, size_t skipped, struct buf *out)
{
    static const char *const states[PLACE_STATES] = {
        "",
        " (the lines have changed since)",
        " (the lines are gone)",
        " (the file is gone)",
    };
    const struct place *place = &comment->place;
    AUTO(mem) char *path = text_safe(place->path), *quote = short_quote(comment);
    buf_printf(out, "\nComment %s on %s", comment->id, *path ? path : "the whole change");
    if (place->first && place->state < PLACE_GONE)
        buf_printf(out, place->last > place->first ? ":%zu-%zu" : ":%zu", place->first,
                   place->last);
    buf_printf(out, "%s%s\n", states[place->state], comment->resolved ? " (resolved)" : "");
    indent("  > ", quote, out);
    indent("    ", comment->text, out);
    if (skipped)
        buf_printf(out, "  (%zu earlier repl%s left out)\n", skipped, skipped > 1 ? "ies" : "y");
    for (size_t i = skipped; i < comment->replies.count; i++) {
        const struct comment_reply *reply = &comment->replies.items[i];
        buf_printf(out, "  The %s replied:\n", reply->author == BY_AGENT ? "agent" : "reviewer");
        indent("    ", reply->text, out);
    }
}

json_t *comments_json(const struct workspace *workspace, const struct comments *list)
{
    json_t *array = json_array();
    VEC_EACH (comment, list)
        json_array_append_new(array, comment_json(workspace, comment, 0));
    return array;
}

/* Returns how many comments fit. */
static size_t print_some(const struct workspace *workspace, const struct comments *list, bool json,
                         bool brief, size_t most, struct buf *out)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct comment *comment = &list->items[i];
        size_t len = out->len;
        size_t skipped = brief && comment->replies.count ? comment->replies.count - 1 : 0;
        if (json) {
            AUTO(json) json_t *object = comment_json(workspace, comment, skipped);
            AUTO(mem) char *text = json_dumps(object, JSON_ENSURE_ASCII);
            buf_printf(out, "%s%s", i ? ", " : "", text ?: "null");
        } else {
            print_comment(comment, skipped, out);
        }
        if (out->len > most) {
            buf_resize(out, len);
            return i;
        }
    }
    return list->count;
}

void comments_print(const struct workspace *workspace, const struct comments *list,
                    enum comment_form form, size_t most, struct buf *out)
{
    AUTO(buf) struct buf body = { 0 };
    bool json = form == COMMENTS_JSON;
    most -= MIN(most, FRAME_MAX);
    size_t more = list->count - print_some(workspace, list, json, false, most, &body);
    if (more) {
        buf_resize(&body, 0);
        more = list->count - print_some(workspace, list, json, true, most, &body);
    }
    if (json && more && body.len) {
        buf_resize(&body, body.len - strlen("}"));
        buf_printf(&body, ", \"later_comments\": %zu}", more);
    }
    if (json)
        buf_printf(out, "[%s]\n", buf_text(&body));
    if (json || !list->count)
        return;
    buf_printf(out, "A reviewer left %zu comment%s on the work in '%s'.\n%s\n", list->count,
               plural(list->count), workspace->name, buf_text(&body));
    if (more)
        buf_printf(out, "%zu more will be shown once these are resolved.\n", more);
    buf_printf(out, "Deal with each open one, and then say what you did with %s\n",
               form == COMMENTS_PROMPT ? "this command:\n  wsfs comments --reply ID 'TEXT'"
                                       : "the reply tool.");
}

int comments_print_open(const struct commented *of, enum comment_form form, size_t most,
                        struct buf *out)
{
    AUTO(comments) struct comments list = { 0 };
    TRY(comments_read(of, NULL, false, &list));
    comments_print(of->workspace, &list, form, most, out);
    return (int)list.count;
}
