/* A change set file by file, without the patches: as lists, as git's stat, and as JSON. */
#include <inttypes.h>
#include <stdio.h>

#include "sync/diff/patch.h"
#include "util/text.h"

enum {
    STAT_COLUMNS = 80,
    STAT_FRAME = 6, /* the spaces and the bar on a line */
    STAT_NAME_LEAST = 10,
    STAT_GRAPH_LEAST = 6,
};

struct tally {
    bool binary;
    uint64_t added, removed; /* lines; of a binary file, its bytes after and before */
    char *name;              /* as it is printed */
};

struct tallies {
    struct tally *items;
    size_t count, room;
};

static void tallies_drop(struct tallies *tallies)
{
    VEC_FREE(tallies, tally, free(tally->name));
}

/* A file that is too large to read counts as binary. */
static int count_file(const struct changeset *set, const struct delta *delta, struct tally *out)
{
    AUTO(file_patch) struct file_patch patch = { 0 };
    int r = file_patch_load(set, delta, HUNK_CONTEXT, &patch);
    if (r == -EFBIG)
        *out = (struct tally){ true, delta->after.size, delta->before.size };
    else if (!patch.binary)
        *out = (struct tally){ false, patch.hunks.added, patch.hunks.removed };
    else if (buf_equal(&patch.before, &patch.after))
        *out = (struct tally){ true };
    else
        *out = (struct tally){ true, patch.after.len, patch.before.len };
    return r == -EFBIG ? 0 : r;
}

static void add_to_totals(const struct tally *tally, struct patch_totals *totals)
{
    totals->files++;
    totals->added += tally->binary ? 0 : tally->added;
    totals->removed += tally->binary ? 0 : tally->removed;
}

int patch_count(const struct changeset *set, struct patch_totals *out)
{
    *out = (struct patch_totals){ 0 };
    TRY(file_patch_expect(set));
    VEC_EACH (delta, set) {
        struct tally tally;
        TRY(count_file(set, delta, &tally));
        add_to_totals(&tally, out);
    }
    return 0;
}

/* "src/{old => new}/name.c": the directories that both paths begin and end with stand once. */
static char *name_rename(const struct buf *from, const struct buf *to)
{
    const char *a = buf_text(from), *b = buf_text(to);
    if (*a == '"' || *b == '"')
        return xformat("%s => %s", a, b);
    size_t head = 0, tail = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        if (a[i] == '/')
            head = i + 1;
    /* The two may share the slash between them. */
    size_t room = MIN(from->len, to->len) - head + (head > 0);
    for (size_t i = 1; i <= room && a[from->len - i] == b[to->len - i]; i++)
        if (a[from->len - i] == '/')
            tail = i;
    if (!head && !tail)
        return xformat("%s => %s", a, b);
    int old_len = MAX((int)from->len - (int)(head + tail), 0);
    int new_len = MAX((int)to->len - (int)(head + tail), 0);
    return xformat("%.*s{%.*s => %.*s}%s", (int)head, a, old_len, a + head, new_len, b + head,
                   a + from->len - tail);
}

static int count_files(const struct changeset *set, struct printer *printer, struct tallies *out)
{
    TRY(file_patch_expect(set));
    VEC_EACH (delta, set) {
        struct tally tally;
        AUTO(buf) struct buf from = { 0 };
        AUTO(buf) struct buf to = { 0 };
        TRY(count_file(set, delta, &tally));
        if (delta->from)
            TRY(printer_quote_path(printer, set->checkout, "", delta->from, &from));
        TRY(printer_quote_path(printer, set->checkout, "", delta->path, &to));
        tally.name = delta->from ? name_rename(&from, &to) : buf_take(&to);
        VEC_PUSH(out, tally);
    }
    return 0;
}

struct layout {
    int name, number, graph; /* columns */
    uint64_t most;           /* lines changed in one file */
};

static int digits(uint64_t number)
{
    return snprintf(NULL, 0, "%" PRIu64, number);
}

/* Where both do not fit, the graph gets three eighths of the line, as in git. */
static struct layout lay_out(const struct tallies *tallies, int columns)
{
    struct layout layout = { 0 };
    VEC_EACH (tally, tallies) {
        layout.name = MAX(layout.name, printer_width(tally->name));
        if (tally->binary) {
            int sizes = digits(tally->added) + digits(tally->removed) + (int)strlen(" ->  bytes");
            layout.number = MAX(layout.number, (int)strlen("Bin"));
            layout.graph = MAX(layout.graph, sizes);
        } else {
            layout.most = MAX(layout.most, tally->added + tally->removed);
        }
    }
    layout.number = MAX(layout.number, digits(layout.most));
    layout.graph = MAX(layout.graph, (int)layout.most);
    int fixed = layout.number + STAT_FRAME;
    columns = MAX(columns, fixed + STAT_NAME_LEAST + STAT_GRAPH_LEAST);
    if (layout.name + layout.graph + fixed <= columns)
        return layout;
    if (layout.graph > columns * 3 / 8 - fixed)
        layout.graph = MAX(columns * 3 / 8 - fixed, STAT_GRAPH_LEAST);
    layout.name = MIN(layout.name, columns - fixed - layout.graph);
    layout.graph = columns - fixed - layout.name;
    return layout;
}

/* One that is too long loses its start, up to a slash if it can. */
static void print_stat_name(struct printer *printer, const char *name, int width)
{
    const char *dots = printer_width(name) > width ? "..." : "";
    if (*dots) {
        for (int over = printer_width(name) - (width - 3); over > 0 && *name;)
            over -= printer_next_width(&name);
        name = strchr(name, '/') ?: name;
    }
    printer_format(printer, NULL, " %s%s%*s | ", dots, name,
                   width - printer_width(dots) - printer_width(name), "");
}

static uint64_t scale(const struct layout *layout, uint64_t lines)
{
    return lines ? 1 + lines * (layout->graph - 1) / layout->most : 0;
}

static void print_bar(struct printer *printer, const char *colour, char sign, size_t len)
{
    AUTO(mem) char *bar = memset(xmalloc(len + 1), sign, len);
    printer_add(printer, colour, bar, len);
}

static void print_graph(struct printer *printer, const struct layout *layout,
                        const struct tally *tally)
{
    uint64_t plus = tally->added, minus = tally->removed;
    printer_format(printer, NULL, "%*" PRIu64 "%s", layout->number, plus + minus,
                   plus + minus ? " " : "");
    if (layout->most && (uint64_t)layout->graph <= layout->most) {
        uint64_t both = MAX(scale(layout, plus + minus), plus && minus ? 2U : 0U);
        uint64_t *fewer = plus < minus ? &plus : &minus, *more = plus < minus ? &minus : &plus;
        *fewer = scale(layout, *fewer);
        *more = both - *fewer;
    }
    print_bar(printer, COLOUR_GREEN, '+', plus);
    print_bar(printer, COLOUR_RED, '-', minus);
}

static void print_totals(struct printer *printer, const struct patch_totals *totals)
{
    printer_format(printer, NULL, " %zu file%s changed", totals->files, plural(totals->files));
    if (totals->added || !totals->removed)
        printer_format(printer, NULL, ", %zu insertion%s(+)", totals->added, plural(totals->added));
    if (totals->removed || !totals->added)
        printer_format(printer, NULL, ", %zu deletion%s(-)", totals->removed,
                       plural(totals->removed));
    buf_putc(&printer->text, '\n');
}

int patch_print_stat(const struct changeset *set, struct printer *printer)
{
    AUTO(tallies) struct tallies tallies = { 0 };
    TRY(count_files(set, printer, &tallies));
    struct layout layout = lay_out(&tallies, printer->columns ?: STAT_COLUMNS);
    struct patch_totals totals = { 0 };
    VEC_EACH (tally, &tallies) {
        add_to_totals(tally, &totals);
        print_stat_name(printer, tally->name, layout.name);
        if (tally->binary)
            printer_format(printer, NULL, "%*s", layout.number, "Bin");
        else
            print_graph(printer, &layout, tally);
        if (tally->binary && (tally->added || tally->removed))
            printer_format(printer, NULL, " %" PRIu64 " -> %" PRIu64 " bytes", tally->removed,
                           tally->added);
        buf_putc(&printer->text, '\n');
    }
    if (totals.files)
        print_totals(printer, &totals);
    return printer_flush(printer);
}

int patch_print_shortstat(const struct changeset *set, struct printer *printer)
{
    struct patch_totals totals;
    TRY(patch_count(set, &totals));
    if (totals.files)
        print_totals(printer, &totals);
    return printer_flush(printer);
}

int patch_print_numstat(const struct changeset *set, struct printer *printer)
{
    AUTO(tallies) struct tallies tallies = { 0 };
    TRY(count_files(set, printer, &tallies));
    VEC_EACH (tally, &tallies) {
        if (tally->binary)
            printer_line(printer, NULL, "-\t-\t%s", tally->name);
        else
            printer_line(printer, NULL, "%" PRIu64 "\t%" PRIu64 "\t%s", tally->added,
                         tally->removed, tally->name);
    }
    return printer_flush(printer);
}

static int add_name(const struct changeset *set, const char *path, char end,
                    struct printer *printer, struct buf *line)
{
    TRY(printer->nul_names ? printer_redact_path(printer, set->checkout, path, line)
                           : printer_quote_path(printer, set->checkout, "", path, line));
    buf_putc(line, printer->nul_names ? '\0' : end);
    return 0;
}

static int print_list(const struct changeset *set, bool with_status, struct printer *printer)
{
    char tab = printer->nul_names ? '\0' : '\t';
    VEC_EACH (delta, set) {
        AUTO(buf) struct buf line = { 0 };
        if (with_status && delta->from) {
            buf_printf(&line, "R%03u%c", delta->similarity, tab);
            TRY(add_name(set, delta->from, '\t', printer, &line));
        } else if (with_status) {
            buf_printf(&line, "%c%c", delta->status, tab);
        }
        TRY(add_name(set, delta->path, '\n', printer, &line));
        printer_add(printer, NULL, line.data, line.len);
        TRY(printer_drain(printer));
    }
    return printer_flush(printer);
}

int patch_print_name_status(const struct changeset *set, struct printer *printer)
{
    return print_list(set, true, printer);
}

int patch_print_names(const struct changeset *set, struct printer *printer)
{
    return print_list(set, false, printer);
}

static json_t *json_mode(const struct attr *side)
{
    return side->inode ? json_sprintf("%06o", delta_git_mode(side)) : json_null();
}

static int add_names(const struct changeset *set, const struct delta *delta,
                     struct printer *printer, json_t *files)
{
    AUTO(buf) struct buf path = { 0 };
    AUTO(buf) struct buf from = { 0 };
    TRY(printer_redact_path(printer, set->checkout, delta->path, &path));
    if (delta->from)
        TRY(printer_redact_path(printer, set->checkout, delta->from, &from));
    json_array_append_new(
        files, json_pack("{s:o, s:s#, s:o, s:o, s:o, s:o, s:b, s:b}", "path",
                         json_text(buf_text(&path)), "status", &delta->status, 1, "from",
                         json_text(delta->from ? buf_text(&from) : NULL), "similarity",
                         delta->from ? json_integer(delta->similarity) : json_null(), "old_mode",
                         json_mode(&delta->before), "new_mode", json_mode(&delta->after), "ignored",
                         delta->ignored, "masked", delta->masked));
    return 0;
}

static int add_lines(const struct changeset *set, const struct delta *delta, json_t *file)
{
    struct tally tally;
    TRY(count_file(set, delta, &tally));
    json_object_set_new(file, "binary", json_boolean(tally.binary));
    json_object_set_new(file, "added", json_integer(tally.binary ? 0 : tally.added));
    json_object_set_new(file, "removed", json_integer(tally.binary ? 0 : tally.removed));
    return 0;
}

/* It is null for a file that is too large. */
static int add_text(const struct changeset *set, const struct delta *delta, struct printer *printer,
                    json_t *file)
{
    AUTO(file_patch) struct file_patch patch = { 0 };
    AUTO(printer)
    struct printer plain = { .has_context = true,
                             .context_lines = printer_context(printer),
                             .full_index = printer->full_index };
    int r = file_patch_load(set, delta, plain.context_lines, &patch);
    if (r == 0)
        r = patch_print_file(set, &patch, &plain);
    if (r < 0 && r != -EFBIG)
        return r;
    json_object_set_new(file, "patch",
                        r ? json_null() : json_text_bytes(buf_text(&plain.text), plain.text.len));
    return plain.redacted.count ? printer_note_secret(printer, set->checkout, delta->path) : 0;
}

int patch_json(const struct changeset *set, enum patch_detail detail, struct printer *printer,
               json_t **out)
{
    AUTO(json) json_t *files = json_array();
    if (detail >= PATCH_LINES)
        TRY(file_patch_expect(set));
    VEC_EACH (delta, set) {
        TRY(add_names(set, delta, printer, files));
        json_t *file = json_array_get(files, json_array_size(files) - 1);
        if (detail >= PATCH_LINES)
            TRY(add_lines(set, delta, file));
        if (detail >= PATCH_TEXT)
            TRY(add_text(set, delta, printer, file));
    }
    *out = TAKE(files);
    return 0;
}
