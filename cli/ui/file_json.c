#include "cli/ui/file_json.h"

#include "cli/findings.h"
#include "sync/diff/redaction.h"
#include "sync/log/turns.h"
#include "sync/review/blame.h"
#include "sync/review/standing.h"
#include "util/encode.h"
#include "util/text.h"

enum {
    WHOLE_MAX = 2 << 20, /* a side that comes whole */
    SHOWN_MAX = 8 << 20, /* what comes of a larger one */
    SHOWN_LINES_MAX = 200000,
    NEAR_LINES = 25,
    IMAGE_MAX = 8 << 20,
};

const char *const verdict_names[] = { "undecided", "accepted", "rejected" };

static const char *const piece_kinds[] = { "whole", "rename", "mode", "lines" };

static const char *image_type(const char *path)
{
    static const char *const types[][2] = {
        { ".png", "png" }, { ".jpg", "jpeg" },   { ".jpeg", "jpeg" },
        { ".gif", "gif" }, { ".webp", "webp" },  { ".avif", "avif" },
        { ".bmp", "bmp" }, { ".ico", "x-icon" }, { ".svg", "svg+xml" },
    };
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < COUNT(types); i++)
        if (strcasecmp(ending, types[i][0]) == 0)
            return types[i][1];
    return NULL;
}

/* From the view, since git's form of it may be a pointer. */
static int add_image(const struct changeset *set, const struct delta *delta, bool after,
                     json_t *side)
{
    const struct attr *attr = after ? &delta->after : &delta->before;
    const char *path = after ? delta->path : delta_old_path(delta), *type = image_type(path);
    if (!type || !S_ISREG(attr->mode) || attr->size > IMAGE_MAX)
        return 0;
    const struct secret_known *secrets;
    AUTO(buf) struct buf bytes = { 0 }, address = { 0 };
    TRY(view_read(after ? set->after : set->before, path, IMAGE_MAX, &bytes));
    TRY(known_values_get(set->checkout, &secrets));
    secret_known_redact(secrets, &bytes);
    buf_printf(&address, "data:image/%s;base64,", type);
    encode_base64(buf_text(&bytes), bytes.len, &address);
    json_object_set_new(side, "image", json_stringn(address.data, address.len));
    return 0;
}

struct excerpt {
    struct lines lines;
    json_t *spans;
    size_t next; /* the line after the last span */
    size_t bytes, count;
};

static bool is_full(const struct excerpt *excerpt)
{
    return excerpt->bytes > SHOWN_MAX || excerpt->count > SHOWN_LINES_MAX;
}

static void add_span(struct excerpt *excerpt, size_t first, size_t end)
{
    json_t *texts = json_array();
    first = MAX(first, excerpt->next);
    json_array_append_new(excerpt->spans,
                          json_pack("{sI so}", "first", (json_int_t)first, "texts", texts));
    for (size_t i = first; i < MIN(end, excerpt->lines.count); i++) {
        const struct line *line = &excerpt->lines.items[i];
        excerpt->bytes += line->len;
        excerpt->count++;
        if (is_full(excerpt))
            return;
        size_t len = line->len - (line->text[line->len - 1] == '\n');
        json_array_append_new(texts, json_text_bytes(line->text, len));
    }
    excerpt->next = MAX(end, excerpt->next);
}

/* Returns whether its changes fit. */
static bool add_lines(const struct pieces *file, bool after, json_t *side)
{
    const struct file_patch *patch = &file->patch;
    const struct buf *text = redaction_side(patch, after ? &patch->after : &patch->before);
    struct excerpt excerpt = { .spans = json_object_get(side, "spans") };
    lines_split(text, &excerpt.lines);
    if (text->len <= WHOLE_MAX && excerpt.lines.count <= SHOWN_LINES_MAX)
        add_span(&excerpt, 0, excerpt.lines.count);
    VEC_EACH (piece, file) {
        size_t first = after ? piece->new_first : piece->old_first;
        if (excerpt.next < excerpt.lines.count && !is_full(&excerpt))
            add_span(&excerpt, first - MIN(first, NEAR_LINES),
                     (after ? piece->new_end : piece->old_end) + NEAR_LINES);
    }
    json_object_set_new(side, "lines",
                        json_integer((json_int_t)(after ? file->after : file->before).count));
    json_object_set_new(side, "ends",
                        json_boolean(!text->len || text->data[text->len - 1] == '\n'));
    free(excerpt.lines.items);
    return !is_full(&excerpt);
}

int file_json(const struct changeset *set, const struct pieces *file, json_t **out)
{
    const struct delta *delta = file->delta;
    bool fits = !file->too_large;
    json_t *sides[2], *pieces = json_array();
    *out = json_pack("{so sb sb}", "pieces", pieces, "binary", file->patch.binary, "redacted",
                     file->patch.redaction != NULL);
    for (int after = 0; after < 2; after++) {
        const struct attr *attr = after ? &delta->after : &delta->before;
        sides[after] = attr->inode ? json_pack("{sI si sb sn s[]}", "size", (json_int_t)attr->size,
                                               "lines", 0, "ends", true, "image", "spans")
                                   : json_null();
        json_object_set_new(*out, after ? "after" : "before", sides[after]);
        TRY(attr->inode ? add_image(set, delta, after, sides[after]) : 0);
        if (attr->inode && fits && !file->patch.binary)
            fits = add_lines(file, after, sides[after]);
    }
    json_object_set_new(*out, "too_large", json_boolean(!fits));
    for (int after = 0; after < 2 && !fits; after++)
        json_array_clear(json_object_get(sides[after], "spans"));
    for (size_t i = 0; fits && i < file->count; i++) {
        const struct piece *piece = &file->items[i];
        json_array_append_new(
            pieces, json_pack("{ss sI sI sI sI}", "kind", piece_kinds[piece->kind], "old_first",
                              (json_int_t)piece->old_first, "old_end", (json_int_t)piece->old_end,
                              "new_first", (json_int_t)piece->new_first, "new_end",
                              (json_int_t)piece->new_end));
    }
    return 0;
}

static int add_step(const struct review *review, const struct history_step *step, json_t *steps)
{
    AUTO(turn) struct turn turn = { 0 };
    uint64_t number = step_turn(step);
    json_t *object = json_pack("{sI so sn}", "step", (json_int_t)step->number, "turn",
                               number ? json_integer((json_int_t)number) : json_null(), "prompt");
    json_array_append_new(steps, object);
    int r = number ? turn_read(review->log.present, number, false, &turn) : 0;
    TRY(r == -ENOENT ? 0 : r);
    TRY(turn.prompt ? cli_json_set_redacted(object, "prompt", review->of.checkout, turn.prompt)
                    : 0);
    return cli_json_set_redacted(object, "title", review->of.checkout, step_title(step));
}

int file_json_add_review(struct review *review, const struct review_file *file, json_t *object)
{
    json_t *pieces = json_object_get(object, "pieces"), *steps = json_array();
    json_object_set_new(object, "steps", steps);
    for (size_t i = 0; i < json_array_size(pieces); i++) {
        const struct piece *piece = &file->pieces.items[i];
        json_t *item = json_array_get(pieces, i);
        json_object_update_new(item, json_pack("{ss sb sn s[]}", "verdict",
                                               verdict_names[standing_verdict(&file->states[i])],
                                               "seen", file->states[i].seen, "edit", "steps"));
        if (piece->edited)
            TRY(cli_json_set_redacted(item, "edit", review->of.checkout, buf_text(&piece->edit)));
    }
    AUTO(blame) struct blame blame = { 0 };
    if (json_array_size(pieces))
        TRY(blame_file(&review->walk, review->of.checkout, &file->pieces, &blame));
    VEC_EACH (step, &blame.steps) {
        bool is_named = false;
        for (size_t i = 0; i < json_array_size(pieces); i++) {
            if (!blame_names(&blame, &file->pieces.items[i], step->number))
                continue;
            json_array_append_new(json_object_get(json_array_get(pieces, i), "steps"),
                                  json_integer((json_int_t)step->number));
            is_named = true;
        }
        TRY(is_named ? add_step(review, step, steps) : 0);
    }
    return 0;
}
