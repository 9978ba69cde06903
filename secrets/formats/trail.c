#include "secrets/formats/trail.h"

void trail_drop(struct trail *trail)
{
    buf_drop(&trail->name);
}

static void rewind_name(struct trail *trail)
{
    const struct trail_level *level = &trail->levels[trail->depth];
    buf_resize(&trail->name, level->name_len);
    trail->key_start = level->key_start;
}

void trail_key(struct trail *trail, struct range key, bool dotted)
{
    struct document *doc = trail->doc;
    if (!dotted)
        rewind_name(trail);
    if (trail->name.len)
        buf_putc(&trail->name, '.');
    trail->key_start = trail->name.len;
    trail->least = EXPOSE_TEXT;
    if (doc->escapes)
        encoding_unescape(doc->text + key.start, range_len(key), &trail->name);
    else
        buf_add(&trail->name, doc->text + key.start, range_len(key));
    if (trail->name.len > DOCUMENT_NAME_MAX)
        document_fail(doc, key.start, "a key is longer than 512 bytes");
    sweep_label(doc, key);
}

void trail_open(struct trail *trail, size_t at, bool list)
{
    struct trail_level *outer = &trail->levels[trail->depth];
    if (trail->depth == DOCUMENT_DEPTH_MAX) {
        document_fail(trail->doc, at, "it is nested more than 64 deep");
        return;
    }
    if (outer->list)
        buf_printf(&trail->name, "[%zu]", outer->items++);
    trail->levels[++trail->depth] =
        (struct trail_level){ trail->name.len, trail->key_start, .list = list,
                              .least = MAX(outer->least, trail->least) };
    trail->least = EXPOSE_TEXT;
}

void trail_close(struct trail *trail)
{
    trail->depth -= trail->depth > 0;
    trail->least = EXPOSE_TEXT;
    rewind_name(trail);
}

static const char *current_key(const struct trail *trail)
{
    return buf_text(&trail->name) + trail->key_start;
}

enum exposure trail_exposure(const struct trail *trail, bool beneath)
{
    AUTO(mem) char *inner = beneath ? xformat("%s.", buf_text(&trail->name)) : NULL;
    struct secret_place place = { inner ? inner : buf_text(&trail->name), current_key(trail) };
    enum exposure exposure = format_exposure(trail->format, trail->doc, &place);
    return MAX(exposure, MAX(trail->least, trail->levels[trail->depth].least));
}

static struct field *add_field(struct trail *trail, struct range whole, struct range inner)
{
    struct field *field =
        document_field(trail->doc, trail_in_list(trail) ? FIELD_ITEM : FIELD_KEYED,
                       buf_text(&trail->name), whole, inner);
    if (field)
        field->is_argument = trail->least == EXPOSE_NOTHING;
    return field;
}

void trail_string(struct trail *trail, struct range whole, struct range inner)
{
    struct document *doc = trail->doc;
    if (add_field(trail, whole, inner))
        value_mask_lines(doc, current_key(trail), inner, trail_exposure(trail, false));
    /* In a list of arguments, "--token" makes a secret of the next. */
    bool option = sweep_is_secret_option(doc->text + inner.start, range_len(inner));
    trail->least = option && trail_in_list(trail) ? EXPOSE_NOTHING : EXPOSE_TEXT;
}

static bool is_decimal(const struct document *doc, struct range value)
{
    size_t at = value.start + is_among(doc->text[value.start], "+-");
    if (!is_digit(doc->text[at]))
        return false;
    at = document_span(doc, at, DIGITS "_");
    if (doc->text[at] == '.')
        at = document_span(doc, at + 1, DIGITS "_");
    if (at < value.end && is_among(doc->text[at], "eE")) {
        /* An exponent stays visible, so a long one makes this no number. */
        size_t digits = at + 1 + is_among(doc->text[at + 1], "+-");
        at = MIN(document_skip(doc, digits, is_digit), digits + 3);
    }
    return at == value.end;
}

bool trail_literal(struct trail *trail, struct range value)
{
    struct document *doc = trail->doc;
    bool number = is_decimal(doc, value);
    if (!number && !document_is(doc, value, "true false null ~"))
        return false;
    doc->escapes = false;
    struct field *field = add_field(trail, value, value);
    if (field)
        field->is_literal = true;
    if (field && number)
        value_mask_number(doc, current_key(trail), value, trail_exposure(trail, false));
    trail->least = EXPOSE_TEXT;
    return true;
}
