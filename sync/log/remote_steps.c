#include "sync/log/remote_steps.h"

#include "sync/log/step_reader.h"
#include "sync/log/step_summary.h"
#include "util/error.h"
#include "util/idmap.h"
#include "util/text.h"

static const char *field(const json_t *step, const char *name)
{
    return json_string_value(json_object_get(step, name));
}

static json_int_t began(const json_t *step)
{
    return json_integer_value(json_object_get(step, "nanoseconds"));
}

static json_t *new_step(json_int_t time, const json_t *from, json_t *paths)
{
    return json_pack("{sIsssO}", "nanoseconds", time, "command", field(from, "command"), "paths",
                     paths);
}

static int add_text(const char *data, size_t len, void *out)
{
    buf_add(out, data, len);
    return 0;
}

static int dump(json_t *steps, struct buf *out)
{
    size_t start = out->len;
    for (;;) {
        if (json_dump_callback(steps, add_text, out, JSON_COMPACT) < 0)
            return fail(ENOMEM, "cannot write the list of steps");
        if (out->len - start <= REMOTE_STEPS_MAX)
            return 0;
        buf_resize(out, start);
        for (size_t drop = (json_array_size(steps) + 1) / 2; drop; drop--)
            json_array_remove(steps, 0);
    }
}

static int parse(const struct buf *text, json_t **out)
{
    AUTO(json) json_t *given = json_loadb(buf_text(text), text->len, 0, NULL);
    AUTO(json) json_t *steps = json_array();
    bool whole = json_is_array(given);
    for (size_t i = 0; whole && i < json_array_size(given); i++) {
        const json_t *step = json_array_get(given, i);
        json_t *paths = json_object_get(step, "paths");
        whole = began(step) > 0 && field(step, "command") && json_is_array(paths);
        for (size_t k = 0; whole && k < json_array_size(paths); k++)
            whole = json_is_string(json_array_get(paths, k));
        if (whole)
            json_array_append_new(steps, new_step(began(step), step, paths));
    }
    if (!whole)
        return fail(EBADMSG, "its list of steps is damaged");
    *out = TAKE(steps);
    return 0;
}

int remote_steps_import(const struct buf *text, struct buf *out)
{
    AUTO(json) json_t *steps = NULL;
    TRY(parse(text, &steps));
    return dump(steps, out);
}

/* A workspace that comes back brings its own steps along. Their times tell them apart. */
static int read_foreign(const struct step_log *log, json_t **out)
{
    AUTO(buf) struct buf note = { 0 };
    AUTO(json) json_t *steps = NULL;
    AUTO(idmap) struct idmap own = { 0 };
    AUTO(step_reader) struct step_reader reader = { log->present };
    int r = view_note(log->present, NOTE_REMOTE_STEPS, &note);
    if (r != -ENOENT) {
        TRY(r < 0 ? r : parse(&note, &steps));
        STEP_EACH (step, &reader)
            idmap_insert(&own, MAX(step->ops.items[0].time, 1));
    }
    *out = json_array();
    for (size_t i = 0; i < json_array_size(steps); i++)
        if (!idmap_find(&own, began(json_array_get(steps, i))))
            json_array_append(*out, json_array_get(steps, i));
    return 0;
}

static int add_own(struct checkout *checkout, int64_t time, const json_t *step, json_t *steps)
{
    const json_t *paths = json_object_get(step, "paths");
    AUTO(json) json_t *kept = json_array();
    for (size_t i = 0; i < json_array_size(paths); i++) {
        json_t *path = json_array_get(paths, i);
        int ignored = checkout_ignores(checkout, json_string_value(path), true);
        TRY(ignored);
        if (!ignored)
            json_array_append(kept, path);
    }
    if (json_array_size(paths) || json_is_true(json_object_get(step, "git")))
        json_array_append_new(steps, new_step(time, step, kept));
    return 0;
}

static int compare_times(const void *a, const void *b)
{
    json_int_t one = began(*(json_t *const *)a), other = began(*(json_t *const *)b);
    return (one > other) - (one < other);
}

int remote_steps_export(struct client *client, const char *name, struct checkout *checkout,
                        struct buf *out)
{
    AUTO(step_log) struct step_log log = { 0 };
    AUTO(json) json_t *steps = NULL;
    AUTO(printer) struct printer printer = { 0 };
    TRY(step_log_open(client, name, &log));
    TRY(read_foreign(&log, &steps));
    TRY(known_values_learn(checkout, log.present));
    AUTO(step_reader) struct step_reader reader = { log.present };
    STEP_EACH (step, &reader) {
        AUTO(json) json_t *own = NULL;
        if (!step_matches(step, NULL))
            continue;
        TRY(step_summary_json(&log, step, checkout, &printer, &own));
        TRY(add_own(checkout, step->ops.items[0].time, own, steps));
    }
    AUTO(vec) VEC(json_t *) order = { 0 };
    AUTO(json) json_t *sorted = json_array();
    for (size_t i = 0; i < json_array_size(steps); i++)
        VEC_PUSH(&order, json_array_get(steps, i));
    VEC_SORT(&order, compare_times);
    VEC_EACH (step, &order)
        json_array_append(sorted, *step);
    return dump(sorted, out);
}

static bool matches(const json_t *step, struct pathspec *pathspec)
{
    const json_t *paths = json_object_get(step, "paths");
    for (size_t i = 0; pathspec && i < json_array_size(paths); i++)
        if (pathspec_matches(pathspec, json_string_value(json_array_get(paths, i))))
            return true;
    return !pathspec;
}

int remote_steps_read(const struct step_log *log, struct pathspec *pathspec, uint64_t most,
                      json_t **out)
{
    AUTO(json) json_t *steps = NULL;
    TRY(most ? read_foreign(log, &steps) : 0);
    *out = json_array();
    for (size_t i = json_array_size(steps); i-- > 0 && json_array_size(*out) < most;) {
        json_t *step = json_array_get(steps, i);
        if (!matches(step, pathspec))
            continue;
        json_object_set_new(step, "step", json_null());
        json_object_set_new(step, "kind", json_string("elsewhere"));
        json_object_set_new(step, "time", json_time(began(step)));
        json_array_insert(*out, 0, step);
    }
    return 0;
}
