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

/* Of the directories above a path that the step made: the latest row that renamed one, or 0. Each
 * directory is worked out once, in `known`. */
static uint64_t last_departure(const struct map *trails, struct map *known, const char *path)
{
    const char *end = map_nearest_parent(known, path);
    const struct trail *latest = end ? map_find(known, path, end - path)->value : NULL;
    for (end = end ?: path; (end = strchr(end + 1, '/'));) {
        size_t len = end - path;
        const struct map_slot *slot = map_find(trails, path, len);
        const struct trail *dir = slot ? slot->value : NULL;
        if (dir && dir->is_new && (!latest || dir->left_row > latest->left_row))
            latest = dir;
        map_insert(known, path, len)->value = (void *)latest;
    }
    return latest ? latest->left_row : 0;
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
    AUTO(map) struct map departures = { 0 };
    VEC_EACH (op, &step->ops)
        if (step_op_writes(op))
            follow(&trails, op);
    MAP_EACH (slot, &trails) {
        struct trail *trail = slot->value;
        if (last_departure(&trails, &departures, trail->result.path) > trail->last_row)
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

void step_summary_snapshots(const struct step_log *log, const struct history_step *step,
                            struct strings *out)
{
    VEC_EACH (snapshot, &log->snapshots)
        if (snapshot->step == (step ? step->number : 0))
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
