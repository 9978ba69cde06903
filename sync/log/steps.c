#include "sync/log/steps.h"

#include <inttypes.h>

#include "util/error.h"
#include "util/text.h"

int step_log_open(struct client *client, const char *spec, struct step_log *out)
{
    *out = (struct step_log){ 0 };
    AUTO(mem) char *name = xmemdup(spec, strcspn(spec, "@"));
    bool has_point = spec[strlen(name)];
    if (text_equal(spec + strlen(name), "@base"))
        return fail(EINVAL, "a base has no log; name a step or a snapshot after the '@'");
    TRY(view_open(client, spec, &out->present));
    TRY(workspace_snapshots(client, name, &out->snapshots));
    uint64_t moment = view_moment(out->present);
    while (has_point && out->snapshots.count &&
           out->snapshots.items[out->snapshots.count - 1].moment > moment)
        free(out->snapshots.items[--out->snapshots.count].label);
    return 0;
}

void step_log_drop(struct step_log *log)
{
    snapshots_drop(&log->snapshots);
    if (log->present)
        view_free(TAKE(log->present));
}

int step_read(struct view *view, uint64_t number, struct history *out)
{
    size_t count = out->count;
    TRY(number ? view_steps(view, number, number, 0, out) : 0);
    return out->count > count ? 0 : fail(ENOENT, "step %" PRIu64 " is not kept", number);
}

const char *step_op_remark(const struct history_op *op, const char *kind)
{
    return text_equal(op->op, "remark") && text_starts(op->path, kind) ? op->path + strlen(kind)
                                                                       : NULL;
}

static const char *first_remark(const struct history_step *step, const char *kind)
{
    VEC_EACH (op, &step->ops)
        if (step_op_remark(op, kind))
            return step_op_remark(op, kind);
    return NULL;
}

const char *step_title(const struct history_step *step)
{
    return first_remark(step, REMARK_INSIDE) ?: step->command;
}

uint64_t step_turn(const struct history_step *step)
{
    const char *text = step_op_remark(step->ops.items, REMARK_TURN);
    uint64_t number;
    return text && text_parse_number(text, &number) == 0 ? number : 0;
}

void step_commands(const struct history_step *step, struct strings *out)
{
    AUTO(map) struct map seen = { 0 };
    VEC_EACH (op, &step->ops) {
        const char *line = step_op_remark(op, REMARK_RAN);
        if (line && !map_has(&seen, line)) {
            map_put(&seen, line, NULL);
            strings_add(out, line);
        }
    }
    if (!seen.count)
        strings_add(out, step->command);
}

const char *step_op_command(const struct history_op *op, const char *so_far)
{
    return step_op_remark(op, REMARK_RAN) ?: so_far;
}

bool step_command_is_git(const char *command)
{
    AUTO(mem) char *program = xmemdup(command, strcspn(command, " "));
    return text_equal(path_name(program), "git");
}

struct history_step step_join(const struct history_step *steps, size_t count)
{
    struct history_step whole = { count ? steps[0].number : 0, "", "" };
    for (size_t i = 0; i < count; i++)
        VEC_EACH (op, &steps[i].ops)
            VEC_PUSH(&whole.ops, *op);
    VEC_SORT(&whole.ops, history_op_order);
    return whole;
}

bool step_op_is_event(const struct history_op *op)
{
    return text_equal(op->op, "note") || text_equal(op->op, "refused") ||
           text_equal(op->op, "request") || text_equal(op->op, "remark");
}

bool step_op_writes(const struct history_op *op)
{
    return !step_op_is_event(op) && *op->path;
}

bool step_op_moves(const struct history_op *op)
{
    return text_equal(op->op, "rename") || text_equal(op->op, "exchange");
}

char *step_moved_path(const char *path, const char *from, const char *to)
{
    const char *rest = path_under(path, from);
    return !rest ? NULL : *rest ? path_join(to, rest) : xstrdup(to);
}

void step_paths(const struct history_step *step, bool with_git, struct strings *out)
{
    VEC_EACH (op, &step->ops) {
        if (step_op_writes(op) && (with_git || !path_inside_git(op->path)))
            strings_add(out, op->path);
        if (step_op_moves(op) && (with_git || !path_inside_git(op->from)))
            strings_add(out, op->from);
    }
    strings_sort(out);
}

static bool moved_path_matches(struct pathspec *pathspec, const char *path)
{
    return pathspec_matches(pathspec, path) || pathspec_looks_under(pathspec, path);
}

bool step_matches(const struct history_step *step, struct pathspec *pathspec)
{
    if (!pathspec)
        return !text_equal(step->kind, STEP_TURN);
    VEC_EACH (op, &step->ops) {
        if (step_op_moves(op)
                ? moved_path_matches(pathspec, op->path) || moved_path_matches(pathspec, op->from)
                : step_op_writes(op) && pathspec_matches(pathspec, op->path))
            return true;
    }
    return false;
}
