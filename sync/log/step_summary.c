#include "sync/log/step_summary.h"

#include "util/text.h"

/* One path, as the operations so far have left it. */
struct trail {
    struct step_summary_path result;
    bool is_new;       /* the step found nothing here */
    uint64_t last_row; /* of the latest operation on it */
    uint64_t left_row; /* of the latest rename that took it, and all under it, away */
};

static struct trail *trail_at(struct map *trails, const char *path, bool is_new, uint64_t row)
{
    struct map_slot *slot = map_insert(trails, path, strlen(path));
    if (!slot->value) {
        struct trail fresh = { { .path = path, .outcome = STEP_TOUCHED }, is_new };
        slot->value = xmemdup(&fresh, sizeof fresh);
    }
    struct trail *trail = slot->value;
    trail->last_row = row;
    return trail;
}

static void settle(struct trail *trail, enum step_effect outcome, const char *from)
{
    trail->result.outcome = outcome;
    trail->result.from = from;
}

static void follow_rename(struct map *trails, const struct history_op *op)
{
    struct trail *source = trail_at(trails, op->from, false, op->row);
    struct trail *target = trail_at(trails, op->path, false, op->row);
    const char *origin = source->result.from ?: op->from;
    bool had_new = source->result.outcome == STEP_CREATED || text_equal(origin, op->path);
    bool passed_through = source->is_new || source->result.from;
    target->result.directory = source->result.directory;
    settle(target, had_new ? STEP_WRITTEN : STEP_RENAMED, had_new ? NULL : origin);
    settle(source, passed_through ? STEP_TEMPORARY : STEP_MOVED, NULL);
    source->left_row = op->row;
}

static void follow_removal(struct map *trails, struct trail *trail)
{
    struct trail *origin = trail->result.from ? map_get(trails, trail->result.from) : NULL;
    if (origin && origin->result.outcome == STEP_MOVED)
        settle(origin, STEP_DELETED, NULL);
    settle(trail, trail->is_new || origin ? STEP_TEMPORARY : STEP_DELETED, NULL);
}

static bool makes_file(const char *op)
{
    static const char *const makers[] = { "create", "mkdir", "symlink", "mknod", "link" };
    for (size_t i = 0; i < COUNT(makers); i++)
        if (text_equal(op, makers[i]))
            return true;
    return false;
}

static void follow(struct map *trails, const struct history_op *op)
{
    if (text_equal(op->op, "rename")) {
        follow_rename(trails, op);
        return;
    }
    if (text_equal(op->op, "exchange"))
        settle(trail_at(trails, op->from, false, op->row), STEP_WRITTEN, NULL);
    bool makes = makes_file(op->op);
    struct trail *trail = trail_at(trails, op->path, makes, op->row);
    if (makes) {
        settle(trail, trail->is_new ? STEP_CREATED : STEP_WRITTEN, NULL);
        trail->result.directory = text_equal(op->op, "mkdir");
    } else if (text_equal(op->op, "unlink") || text_equal(op->op, "rmdir")) {
        follow_removal(trails, trail);
        trail->result.directory = text_equal(op->op, "rmdir");
    } else if (trail->result.outcome == STEP_TOUCHED && !text_equal(op->op, "attr")) {
        settle(trail, STEP_WRITTEN, NULL);
    }
}

/* Whether it lay in a directory that the step made and later renamed. */
static bool was_carried_off(const struct map *trails, const struct trail *trail)
{
    const char *path = trail->result.path;
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        const struct map_slot *slot = map_find(trails, path, slash - path);
        const struct trail *dir = slot ? slot->value : NULL;
        if (dir && dir->is_new && dir->left_row > trail->last_row)
            return true;
    }
    return false;
}

static bool is_wanted(const struct step_summary_path *result, struct pathspec *pathspec)
{
    return pathspec_matches(pathspec, result->path) ||
           (result->from && (pathspec_matches(pathspec, result->from) ||
                             pathspec_looks_under(pathspec, result->from) ||
                             pathspec_looks_under(pathspec, result->path)));
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct step_summary_path *)a)->path,
                  ((const struct step_summary_path *)b)->path);
}

void step_summary_make(const struct history_step *step, struct pathspec *pathspec,
                       struct step_summary *out)
{
    *out = (struct step_summary){ 0 };
    AUTO(map) struct map trails = { 0 };
    VEC_EACH (op, &step->ops)
        if (step_op_writes(op))
            follow(&trails, op);
    MAP_EACH (slot, &trails) {
        struct trail *trail = slot->value;
        if (was_carried_off(&trails, trail))
            settle(trail, STEP_TEMPORARY, NULL);
        const char *inside = path_inside_git(trail->result.path);
        out->git |= inside != NULL;
        out->git_changed |= inside && trail->result.outcome != STEP_TEMPORARY;
        if (!inside && is_wanted(&trail->result, pathspec))
            VEC_PUSH(out, trail->result);
    }
    MAP_EACH (slot, &trails)
        free(slot->value);
    VEC_SORT(out, compare_paths);
}

void step_summary_drop(struct step_summary *summary)
{
    free(summary->items);
    *summary = (struct step_summary){ 0 };
}

bool step_summary_changes_file(const struct step_summary_path *item)
{
    return item->outcome != STEP_TEMPORARY && (!item->directory || item->from);
}

/* The step's last row at or before the moment, or 0. */
static uint64_t last_row_by(const struct history_step *step, uint64_t moment)
{
    if (step->ops.items[0].row > moment)
        return 0;
    const struct history_op *op = &step->ops.items[step->ops.count - 1];
    while (op->row > moment)
        op--;
    return op->row;
}

static bool is_latest(const struct step_log *log, const struct history_step *step, uint64_t moment)
{
    uint64_t row = step ? last_row_by(step, moment) : 0;
    if (step && !row)
        return false;
    /* The next step is the likeliest to say no. */
    size_t start = step ? step - log->history.items : 0, count = log->history.count;
    for (size_t i = 0; i < count; i++)
        if (last_row_by(&log->history.items[(start + i) % count], moment) > row)
            return false;
    return true;
}

void step_summary_snapshots(const struct step_log *log, const struct history_step *step,
                            struct strings *out)
{
    VEC_EACH (snapshot, &log->snapshots)
        if (is_latest(log, step, snapshot->moment))
            strings_add(out, snapshot->label);
}

/* The daemon redacted what it knew when the row was written; more may be known now. */
static json_t *json_redacted(const struct secret_known *secrets, const char *text)
{
    AUTO(buf) struct buf shown = { 0 };
    buf_puts(&shown, text);
    secret_known_redact(secrets, &shown);
    return json_text(buf_text(&shown));
}

static json_t *json_events(const struct history_step *step, const char *kind,
                           const struct secret_known *secrets)
{
    json_t *texts = json_array();
    VEC_EACH (op, &step->ops)
        if (text_equal(op->op, kind))
            json_array_append_new(texts, json_redacted(secrets, op->path));
    return texts;
}

int step_summary_json(const struct step_log *log, const struct history_step *step,
                      struct checkout *checkout, struct printer *printer, json_t **out)
{
    const struct secret_known *secrets;
    AUTO(step_summary) struct step_summary summary = { 0 };
    AUTO(strings) struct strings lasting = { 0 };
    AUTO(strings) struct strings temporary = { 0 };
    AUTO(strings) struct strings snapshots = { 0 };
    TRY(known_values_get(checkout, &secrets));
    step_summary_make(step, NULL, &summary);
    step_summary_snapshots(log, step, &snapshots);
    VEC_EACH (item, &summary) {
        AUTO(buf) struct buf path = { 0 };
        TRY(printer_redact_path(printer, checkout, item->path, &path));
        strings_add(item->outcome == STEP_TEMPORARY ? &temporary : &lasting, buf_text(&path));
    }
    *out =
        json_pack("{s:I, s:o, s:o, s:I, s:o, s:o, s:o, s:o, s:b, s:o, s:o, s:o}", "step",
                  (json_int_t)step->number, "kind", json_text(*step->kind ? step->kind : "command"),
                  "command", json_redacted(secrets, step->command), "pid", (json_int_t)step->pid,
                  "time", json_time(step->ops.items[0].time), "end",
                  json_time(step->ops.items[step->ops.count - 1].time), "paths",
                  json_texts(&lasting), "temporary", json_texts(&temporary), "git", summary.git,
                  "refused", json_events(step, "refused", secrets), "requests",
                  json_events(step, "request", secrets), "snapshots", json_texts(&snapshots));
    AUTO(strings) struct strings lines = { 0 };
    json_t *commands = json_array();
    step_commands(step, &lines);
    VEC_EACH (line, &lines)
        json_array_append_new(commands, json_redacted(secrets, *line));
    json_object_set_new(*out, "title", json_redacted(secrets, step_title(step)));
    json_object_set_new(*out, "commands", commands);
    json_object_set_new(*out, "turn",
                        step_turn(step) ? json_integer((json_int_t)step_turn(step)) : json_null());
    return 0;
}

int step_log_json(const struct step_log *log, struct checkout *checkout, struct pathspec *pathspec,
                  json_t **out)
{
    AUTO(json) json_t *steps = json_array();
    AUTO(printer) struct printer printer = { 0 };
    TRY(known_values_learn(checkout, log->present));
    VEC_EACH (step, &log->history) {
        json_t *one = NULL;
        if (!step_matches(step, pathspec))
            continue;
        TRY(step_summary_json(log, step, checkout, &printer, &one));
        json_array_append_new(steps, one);
    }
    *out = TAKE(steps);
    return 0;
}
