#include "cli/inspect/step_text.h"

#include <inttypes.h>

#include "sync/log/noise.h"
#include "sync/log/step_summary.h"
#include "util/text.h"
#include "util/thread.h"

static const struct {
    const char *word, *colour;
} outcomes[] = {
    [STEP_CREATED] = { "created", COLOUR_GREEN }, [STEP_WRITTEN] = { "wrote", NULL },
    [STEP_TOUCHED] = { "changed", NULL },         [STEP_DELETED] = { "deleted", COLOUR_RED },
    [STEP_RENAMED] = { "renamed", COLOUR_CYAN },  [STEP_MOVED] = { "moved", NULL },
    [STEP_TEMPORARY] = { "temporary", NULL },
};

/* An agent's text, redacted and on one line, so that it cannot pose as another step. */
static int add_untrusted(struct checkout *checkout, const char *text, struct buf *out)
{
    AUTO(buf) struct buf shown = { 0 };
    TRY(known_values_redact(checkout, text, &shown));
    text_escape(out, buf_text(&shown), shown.len, "");
    return 0;
}

static void shorten(struct buf *line)
{
    enum {
        COLUMNS = 240
    };
    const char *at = buf_text(line);
    for (int width = 0; *at && width < COLUMNS;)
        width += printer_next_width(&at) ?: 1;
    if (!*at)
        return;
    buf_resize(line, at - line->data);
    buf_puts(line, "...");
}

static int print_title(const struct step_text *how, const char *label, int64_t time,
                       const char *line, struct printer *printer)
{
    AUTO(buf) struct buf command = { 0 };
    TRY(add_untrusted(how->checkout, *line ? line : "(unknown)", &command));
    if (!how->all)
        shorten(&command);
    time_t seconds = time / SECOND;
    struct tm local;
    char when[40];
    if (!localtime_r(&seconds, &local) || !strftime(when, sizeof when, "%F %T", &local))
        *when = '\0';
    printer_format(printer, COLOUR_YELLOW, "%s", label);
    printer_format(printer, NULL, "  %s  ", when);
    printer_line(printer, COLOUR_BOLD, "%s", buf_text(&command));
    return 0;
}

static int print_entry(struct printer *printer, const char *colour, const char *word,
                       const struct buf *text)
{
    printer_format(printer, colour, "    %-8s", word);
    printer_line(printer, NULL, " %s", buf_text(text));
    return printer_drain(printer);
}

static int print_path(const struct step_text *how, const struct step_summary_path *item,
                      struct printer *printer)
{
    AUTO(buf) struct buf text = { 0 };
    if (item->from) {
        TRY(printer_quote_path(printer, how->checkout, "", item->from, &text));
        buf_puts(&text, " => ");
    }
    TRY(printer_quote_path(printer, how->checkout, "", item->path, &text));
    buf_puts(&text, item->directory ? "/" : "");
    return print_entry(printer, outcomes[item->outcome].colour, outcomes[item->outcome].word,
                       &text);
}

/* The length of the outermost ignored directory that the item is, or lies in; else 0. `clear` has
 * the directories that are known to lie in none. */
static int ignored_length(struct checkout *checkout, const struct step_summary_path *item,
                          struct map *clear)
{
    const char *path = item->path;
    for (const char *end = map_nearest_parent(clear, path) ?: path; *end;) {
        end = strchrnul(end + 1, '/');
        if (!*end && !item->directory)
            break;
        AUTO(mem) char *dir = xmemdup(path, end - path);
        int ignored = checkout_ignores(checkout, dir, true);
        if (ignored)
            return ignored < 0 ? ignored : (int)(end - path);
        map_put(clear, dir, NULL);
    }
    return 0;
}

struct fold {
    size_t count;
    bool printed;
};

struct folds {
    struct map dirs;         /* to struct fold */
    VEC(size_t) dir_lengths; /* for each item of the digest */
};

static void folds_drop(struct folds *folds)
{
    MAP_EACH (slot, &folds->dirs)
        free(slot->value);
    map_drop(&folds->dirs);
    free(folds->dir_lengths.items);
}

static bool is_listed(const struct step_text *how, const struct step_summary_path *item)
{
    if (item->outcome == STEP_TEMPORARY)
        return how->all || how->pathspec;
    return item->outcome != STEP_MOVED;
}

static int find_folds(const struct step_text *how, const struct step_summary *summary,
                      struct folds *out)
{
    bool fold = !how->all && !how->pathspec && summary->count > FOLD_ABOVE;
    AUTO(map) struct map clear = { 0 };
    VEC_EACH (item, summary) {
        /* Where something came from is always worth a line. */
        int len = fold && is_listed(how, item) && !item->from
                      ? ignored_length(how->checkout, item, &clear)
                      : 0;
        TRY(len);
        VEC_PUSH(&out->dir_lengths, len);
        if (!len)
            continue;
        struct map_slot *slot = map_insert(&out->dirs, item->path, len);
        slot->value = slot->value ?: xcalloc(1, sizeof(struct fold));
        ((struct fold *)slot->value)->count++;
    }
    return 0;
}

static int print_paths(const struct step_text *how, const struct step_summary *summary,
                       struct printer *printer)
{
    AUTO(folds) struct folds folds = { 0 };
    TRY(find_folds(how, summary, &folds));
    for (size_t i = 0; i < folds.dir_lengths.count; i++) {
        const struct step_summary_path *item = &summary->items[i];
        struct map_slot *dir = map_find(&folds.dirs, item->path, folds.dir_lengths.items[i]);
        struct fold *fold = dir ? dir->value : NULL;
        if (!fold || fold->count <= FOLD_ABOVE) {
            TRY(is_listed(how, item) ? print_path(how, item, printer) : 0);
        } else if (!fold->printed) {
            AUTO(buf) struct buf text = { 0 };
            TRY(printer_quote_path(printer, how->checkout, "", dir->key, &text));
            buf_printf(&text, "/ (%zu paths, ignored)", fold->count);
            TRY(print_entry(printer, NULL, "changed", &text));
            fold->printed = true;
        }
    }
    return 0;
}

static char *event_key(const struct step_text *how, const struct history_op *op)
{
    if (!how->all && noise_is_model_request(op))
        return xstrdup("request to a model");
    return text_equal(op->op, "refused") || text_equal(op->op, "request")
               ? xformat("%s %s", op->op, op->path)
               : NULL;
}

/* Equal ones take one line. */
static int print_events(const struct step_text *how, const struct history_step *step,
                        struct printer *printer)
{
    AUTO(folds) struct folds counts = { 0 };
    AUTO(strings) struct strings order = { 0 };
    VEC_EACH (op, &step->ops) {
        AUTO(mem) char *key = event_key(how, op);
        struct map_slot *slot = key ? map_insert(&counts.dirs, key, strlen(key)) : NULL;
        if (slot && !slot->value) {
            slot->value = xcalloc(1, sizeof(struct fold));
            strings_add(&order, key);
        }
        if (slot)
            ((struct fold *)slot->value)->count++;
    }
    VEC_EACH (key, &order) {
        bool refused = text_starts(*key, "refused");
        size_t count = ((struct fold *)map_get(&counts.dirs, *key))->count;
        AUTO(buf) struct buf text = { 0 };
        TRY(add_untrusted(how->checkout, strchr(*key, ' ') + 1, &text));
        if (count > 1)
            buf_printf(&text, " (%zu times)", count);
        TRY(print_entry(printer, refused ? COLOUR_RED : COLOUR_BLUE,
                        refused ? "refused" : "request", &text));
    }
    return 0;
}

static int print_commands(const struct step_text *how, const struct history_step *step,
                          struct printer *printer)
{
    AUTO(strings) struct strings lines = { 0 };
    step_commands(step, &lines);
    VEC_EACH (line, &lines) {
        AUTO(buf) struct buf text = { 0 };
        TRY(add_untrusted(how->checkout, *line, &text));
        TRY(text_equal(*line, step_title(step)) ? 0 : print_entry(printer, NULL, "ran", &text));
    }
    return 0;
}

int step_text_paths(const struct step_text *how, const struct history_step *step,
                    struct printer *printer)
{
    AUTO(step_summary) struct step_summary summary = { 0 };
    step_summary_make(step, how->pathspec, &summary);
    TRY(print_paths(how, &summary, printer));
    if (summary.git && (!how->pathspec || !summary.count))
        printer_line(printer, NULL, "    changed  .git/");
    return 0;
}

int step_text_turn(const struct step_text *how, const struct turn *turn, struct printer *printer)
{
    AUTO(mem) char *label = xformat("turn %" PRIu64, turn->number);
    return print_title(how, label, turn->time, turn->prompt ?: "(its prompt is no longer kept)",
                       printer);
}

int step_text_turn_steps(const struct turn *turn, struct printer *printer)
{
    AUTO(buf) struct buf text = { 0 };
    for (size_t first = 0, last; first < turn->steps.count; first = last + 1) {
        const struct history_step *steps = turn->steps.items;
        for (last = first;
             last + 1 < turn->steps.count && steps[last + 1].number == steps[last].number + 1;)
            last++;
        buf_printf(&text, "%s%" PRIu64, first ? ", " : "", steps[first].number);
        if (last > first)
            buf_printf(&text, "-%" PRIu64, steps[last].number);
    }
    return text.len ? print_entry(printer, NULL, turn->steps.count == 1 ? "step" : "steps", &text)
                    : 0;
}

int step_text_print(const struct step_text *how, const struct history_step *step,
                    struct printer *printer)
{
    AUTO(mem) char *label = xformat("step %" PRIu64, step->number);
    TRY(print_title(how, label, step->ops.items[0].time, step_title(step), printer));
    TRY(how->all ? print_commands(how, step, printer) : 0);
    TRY(step_text_paths(how, step, printer));
    return how->pathspec ? 0 : print_events(how, step, printer);
}

void step_text_snapshots(const struct step_log *log, const struct history_step *step,
                         struct printer *printer)
{
    AUTO(strings) struct strings labels = { 0 };
    step_summary_snapshots(log, step, &labels);
    VEC_EACH (label, &labels)
        printer_line(printer, COLOUR_CYAN, "snapshot %s", *label);
}

int step_text_elsewhere(const struct step_text *how, const json_t *step, struct printer *printer)
{
    AUTO(buf) struct buf text = { 0 };
    TRY(print_title(how, "elsewhere", json_integer_value(json_object_get(step, "nanoseconds")),
                    json_string_value(json_object_get(step, "command")), printer));
    const json_t *paths = json_object_get(step, "paths");
    for (size_t i = 0; i < json_array_size(paths); i++) {
        buf_resize(&text, 0);
        TRY(printer_quote_path(printer, how->checkout, "",
                               json_string_value(json_array_get(paths, i)), &text));
        TRY(print_entry(printer, NULL, "changed", &text));
    }
    return printer_drain(printer);
}
