#include "sync/review/place.h"

#include <ctype.h>

#include "client/workspace.h"
#include "sync/diff/hunks.h"
#include "sync/diff/lines.h"
#include "util/error.h"
#include "util/text.h"

const char *const place_state_names[PLACE_STATES] = { "current", "changed", "gone", "file gone" };

void place_drop(struct place *place)
{
    free(place->path);
}

static int parse_lines(char *text, struct place *out)
{
    char *dash = strchr(text, '-');
    uint64_t first, last;
    if (dash)
        *dash = '\0';
    if (text_parse_number(text, &first) < 0 ||
        text_parse_number(dash ? dash + 1 : text, &last) < 0 || last > INT32_MAX)
        return fail(EINVAL, "write lines as LINE or LINE-LINE");
    if (!first || last < first)
        return fail(EINVAL, first ? "its last line is before its first" : "lines count from 1");
    out->first = first;
    out->last = last;
    return 0;
}

static int parse_path(const char *text, const char *prefix, struct place *out)
{
    AUTO(mem) char *whole = xformat("%s%s", prefix, text);
    AUTO(mem) char *path = xstrdup("");
    if (*text == '/')
        return fail(EINVAL, "give a relative path");
    for (char *rest = whole, *name; (name = strsep(&rest, "/"));) {
        if (text_equal(name, "..")) {
            if (!path_climb(path))
                return fail(EINVAL, "it lies outside the workspace");
        } else if (*name && !text_equal(name, ".")) {
            AUTO(mem) char *parent = path;
            path = path_join(parent, name);
        }
    }
    if (!*path)
        return fail(EINVAL, "it names no file");
    out->path = TAKE(path);
    return 0;
}

int place_parse(const char *text, const char *prefix, struct place *out)
{
    AUTO(mem) char *path = xstrdup(text);
    AUTO(mem) char *shown = text_safe(text);
    char *colon = strrchr(path, ':');
    int r = 0;
    *out = (struct place){ 0 };
    if (colon && (isdigit((unsigned char)colon[1]) || colon[1] == '-')) {
        *colon = '\0';
        r = parse_lines(colon + 1, out);
    }
    if (r == 0)
        r = parse_path(path, prefix, out);
    return r < 0 ? fail(r, "'%s' is no PATH:LINE[-LINE]: %s", shown, error_text(r)) : 0;
}

struct file_text {
    struct buf bytes;
    struct lines lines;
};

static void file_text_drop(struct file_text *text)
{
    buf_drop(&text->bytes);
    free(text->lines.items);
}

/* 1, or 0 for what has no lines to show. A change of line ends alone moves nothing. */
static int read_text(struct view *view, const char *path, struct file_text *out)
{
    struct attr attr;
    TRY(view_probe_blob(view, path, &attr));
    if (!attr.inode || attr.size > PLACE_FILE_MAX)
        return 0;
    int r = view_read(view, path, PLACE_FILE_MAX, &out->bytes);
    if (r < 0 || hunks_is_binary(&out->bytes))
        return r == -ESTALE ? 0 : r;
    if (out->bytes.len && out->bytes.data[out->bytes.len - 1] != '\n')
        buf_putc(&out->bytes, '\n');
    text_end_lines_with_crlf(&out->bytes);
    lines_split(&out->bytes, &out->lines);
    return 1;
}

int place_check(struct view *work, const struct place *place)
{
    if (!*place->path)
        return 0;
    AUTO(mem) char *shown = text_safe(place->path);
    struct attr attr;
    if (path_inside_git(place->path))
        return fail(EINVAL, "%s is git's own, and no part of the work", shown);
    TRY(view_probe(work, place->path, &attr));
    if (!attr.inode && !place->first) {
        AUTO(view) struct view *base = NULL;
        TRY(view_link(work, LINK_BASE, &base));
        TRY(view_probe(base, place->path, &attr));
    }
    if (!attr.inode)
        return fail(ENOENT, "the workspace has no file %s", shown);
    if (!S_ISREG(attr.mode) && !S_ISLNK(attr.mode))
        return fail(EINVAL, "%s is %s", shown, S_ISDIR(attr.mode) ? "a directory" : "no file");
    if (!place->first)
        return 0;
    AUTO(file_text) struct file_text text = { 0 };
    int has_lines = read_text(work, place->path, &text);
    TRY(has_lines);
    if (!has_lines)
        return fail(EINVAL, "%s is binary, larger than %s or no longer kept; leave the lines out",
                    shown, text_size(PLACE_FILE_MAX).text);
    if (place->last > text.lines.count)
        return fail(ERANGE, "%s has %zu line%s, so there is no line %zu", shown, text.lines.count,
                    plural(text.lines.count), place->last);
    return 0;
}

void place_finder_drop(struct place_finder *finder)
{
    MAP_EACH (slot, &finder->renames)
        free(slot->value);
    map_drop(&finder->renames);
    finder->renames = (struct map){ 0 };
}

/* A file that was moved keeps its inode, however little of its text is left. */
static int find_renames(struct place_finder *finder, struct view *then)
{
    AUTO(changeset) struct changeset set = { 0 };
    AUTO(map) struct map deleted = { 0 };
    place_finder_drop(finder);
    TRY(changeset_make(&(struct changeset_request){ finder->checkout, then, finder->now,
                                                    .flags = CHANGESET_RENAMES },
                       &set));
    VEC_EACH (delta, &set)
        if (delta->status == 'D')
            map_insert(&deleted, &delta->before.inode, sizeof(uint64_t))->value = delta->path;
    VEC_EACH (delta, &set) {
        const char *from = delta->status == 'A'
                               ? map_remove(&deleted, &delta->after.inode, sizeof(uint64_t))
                               : delta->from;
        if (from && !map_has(&finder->renames, from))
            map_put(&finder->renames, from, xstrdup(delta->path));
    }
    return 0;
}

static int follow_file(struct place_finder *finder, struct view *then, uint64_t moment,
                       struct place *place)
{
    struct attr attr;
    TRY(view_probe_blob(finder->now, place->path, &attr));
    if (attr.inode)
        return 0;
    if (!moment || moment != finder->moment)
        TRY(find_renames(finder, then));
    finder->moment = moment;
    const char *renamed = map_get(&finder->renames, place->path);
    if (renamed) {
        free(place->path);
        place->path = xstrdup(renamed);
    } else {
        place->state = PLACE_FILE_GONE;
    }
    return 0;
}

/* Where the line at this index begins in the new text, or with `end` where it ends. */
static size_t map_line(const struct hunks *edits, size_t line, bool end)
{
    size_t mapped = line + end;
    VEC_EACH (edit, edits) {
        size_t old = lines_index(edit->old_start, edit->old_count);
        size_t new = lines_index(edit->new_start, edit->new_count);
        if (line < old)
            break;
        if (line >= old + edit->old_count)
            mapped = mapped + edit->new_count - edit->old_count;
        else if (edit->old_count != edit->new_count)
            return end ? new + edit->new_count : new;
    }
    return mapped;
}

static bool is_touched(const struct hunks *edits, size_t first, size_t end)
{
    VEC_EACH (edit, edits) {
        size_t old = lines_index(edit->old_start, edit->old_count);
        if (old < end && old + edit->old_count > first)
            return true;
    }
    return false;
}

/* The number of the only line at which the block begins, or 0. */
static size_t find_once(const struct file_text *text, const struct buf *block)
{
    const char *end = text->bytes.data + text->bytes.len;
    size_t found = 0, budget = 4 * (size_t)PLACE_FILE_MAX;
    for (size_t i = 0; i < text->lines.count; i++) {
        const struct line *line = &text->lines.items[i];
        if ((size_t)(end - line->text) < block->len || line->len > block->len ||
            memcmp(line->text, block->data, line->len) != 0)
            continue;
        if (__builtin_sub_overflow(budget, block->len, &budget))
            return 0;
        if (memcmp(line->text, block->data, block->len) != 0)
            continue;
        if (found)
            return 0;
        found = i + 1;
    }
    return found;
}

static int follow_lines(const struct file_text *then, const struct file_text *now,
                        struct place *place)
{
    AUTO(hunks) struct hunks edits = { 0 };
    AUTO(buf) struct buf block = { 0 };
    if (buf_equal(&then->bytes, &now->bytes))
        return 0;
    TRY(hunks_make(&then->bytes, &now->bytes, 0, &edits));
    size_t first = map_line(&edits, place->first - 1, false);
    size_t end = map_line(&edits, place->last - 1, true);
    if (is_touched(&edits, place->first - 1, place->last)) {
        /* To a diff, lines that were cut and pasted are deleted. */
        lines_copy(&then->lines, place->first - 1, place->last, &block);
        size_t moved = find_once(then, &block) ? find_once(now, &block) : 0;
        if (moved) {
            first = moved - 1;
            end = moved + place->last - place->first;
        } else {
            place->state = first < end ? PLACE_CHANGED : PLACE_GONE;
        }
    }
    if (first < end) {
        place->first = first + 1;
        place->last = end;
    }
    return 0;
}

/* A secret may span lines, so the whole file is redacted. */
static int quote_lines(struct checkout *checkout, struct view *then, const struct place *place,
                       struct buf *out)
{
    const struct secret_known *secrets;
    AUTO(file_text) struct file_text text = { 0 };
    TRY(known_values_get(checkout, &secrets));
    TRY(view_read(then, place->path, PLACE_FILE_MAX, &text.bytes));
    secret_known_redact(secrets, &text.bytes);
    lines_split(&text.bytes, &text.lines);
    if (place->last <= text.lines.count)
        lines_copy(&text.lines, place->first - 1, place->last, out);
    return 0;
}

int place_follow(struct place_finder *finder, struct view *then, uint64_t moment,
                 struct place *place, struct buf *quote)
{
    if (!*place->path || place->state >= PLACE_GONE)
        return 0;
    AUTO(file_text) struct file_text old = { 0 }, new = { 0 };
    int had_lines = place->first ? read_text(then, place->path, &old) : 0;
    TRY(had_lines);
    had_lines = had_lines && place->last <= old.lines.count;
    if (had_lines && place->state == PLACE_CURRENT)
        TRY(quote_lines(finder->checkout, then, place, quote));
    TRY(follow_file(finder, then, moment, place));
    if (!place->first || place->state == PLACE_FILE_GONE)
        return 0;
    int has_lines = had_lines ? read_text(finder->now, place->path, &new) : 0;
    if (has_lines)
        return has_lines < 0 ? has_lines : follow_lines(&old, &new, place);
    place->state = PLACE_GONE;
    return 0;
}
