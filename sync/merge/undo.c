/* Restore and undo. Both take back, along with the files, the links that say where those came from:
 * otherwise the next merge would take an update that was undone for the workspace's own change. */
#include <inttypes.h>

#include "sync/apply/whole_step.h"
#include "sync/log/step_reader.h"
#include "sync/log/step_summary.h"
#include "sync/log/step_walk.h"
#include "sync/log/turns.h"
#include "sync/merge/bases.h"
#include "sync/merge/gitstate.h"
#include "sync/merge/lineage.h"
#include "sync/merge/ws_edit.h"
#include "sync/model/links.h"
#include "util/error.h"
#include "util/text.h"

struct undo {
    const struct ws_edit *edit;
    struct outcome *outcome;
    struct pathspec *pathspec;
    struct view *present;
    struct step_walk walk;
    struct view *result;
    struct view *source; /* where most of the new files come from */
    struct map links;    /* the new ones, by name; NULL removes one */
};

static void undo_drop(struct undo *undo)
{
    step_walk_drop(&undo->walk);
    view_drop(&undo->present);
    view_drop(&undo->result);
    view_drop(&undo->source);
    MAP_EACH (slot, &undo->links)
        if (slot->value)
            view_free(slot->value);
    map_drop(&undo->links);
}

static int open_present(struct undo *undo)
{
    TRY(view_open(undo->edit->client, undo->edit->workspace->name, &undo->present));
    undo->walk.present = undo->present;
    return 0;
}

static bool is_kind(const struct history_step *step, const char *const *kinds)
{
    for (; *kinds; kinds++)
        if (text_equal(step->kind, *kinds))
            return true;
    return false;
}

static bool sets_git(const struct history_step *step)
{
    return is_kind(step, ARGV("restore", "update", "undo", "pull"));
}

static bool moves_link(const struct history_step *step, const struct history_op *op)
{
    return (sets_git(step) || text_equal(step->kind, "merge")) && text_equal(op->op, "note") &&
           (text_equal(op->path, LINK_BASE) || text_equal(op->path, LINK_INHERITED) ||
            text_equal(op->path, LINK_SYNCED) || text_starts(op->path, LINK_TOOK));
}

static int link_at(struct undo *undo, uint64_t moment, const char *name, struct view **out)
{
    AUTO(view) struct view *then = NULL;
    TRY(step_walk_to(&undo->walk, moment, &then));
    return view_probe_link(then, name, out);
}

static int take_link_back(struct undo *undo, const struct history_op *op)
{
    bool is_base = text_equal(op->path, LINK_BASE);
    if (!is_base && undo->pathspec)
        return 0;
    AUTO(view) struct view *before = NULL;
    AUTO(view) struct view *after = NULL;
    TRY(is_base ? link_at(undo, op->row, LINK_BASE, &after) : 0);
    TRY(link_at(undo, op->row - 1, op->path, &before));
    AUTO(view) struct view *link = map_remove(&undo->links, op->path, strlen(op->path));
    if (is_base) {
        if (!link)
            TRY(view_link(undo->present, LINK_BASE, &link));
        TRY(base_take_back(undo->edit->checkout, undo->pathspec, before, after, &link));
    }
    map_put(&undo->links, op->path, is_base ? TAKE(link) : TAKE(before));
    return 0;
}

static int take_links_back(struct undo *undo, const struct history_step *step, uint64_t since)
{
    for (size_t i = step->ops.count; i-- > 0;)
        if (step->ops.items[i].row > since && moves_link(step, &step->ops.items[i]))
            TRY(take_link_back(undo, &step->ops.items[i]));
    return 0;
}

static int set_links(void *context, struct view *live)
{
    MAP_EACH (slot, &((struct undo *)context)->links)
        TRY(view_set_link(live, slot->key, slot->value));
    return 0;
}

static int apply(struct undo *undo, const char *kind)
{
    const struct ws_edit *edit = undo->edit;
    AUTO(changeset) struct changeset set = { 0 };
    TRY(outcome_list(undo->outcome, edit->checkout, undo->present, undo->result, &set));
    if (!outcome_decide(undo->outcome, &edit->options))
        return 0;
    struct whole_step step = { checkout_repo(edit->checkout),
                               kind,
                               edit->options.command,
                               { edit->workspace, undo->present, undo->result, undo->source,
                                 edit->checkout },
                               set_links,
                               undo };
    return whole_step_write(&step, &undo->outcome->step);
}

/* The moment of the fork or the update that gave the workspace its base, or 0. */
static int find_last_base(struct view *present, uint64_t *out)
{
    AUTO(step_reader) struct step_reader reader = { present };
    TRY(step_reader_narrow(&reader, CLUE_NOTE, ARGV(LINK_BASE), 0));
    STEP_EACH (step, &reader) {
        *out = text_equal(step->kind, "update") ? step_last_row(step) : 0;
        VEC_EACH (op, &step->ops)
            if (moves_link(step, op) && text_equal(op->path, LINK_BASE))
                return 0;
    }
    AUTO(history) struct history first = { 0 };
    TRY(view_steps(present, 1, 1, 0, &first));
    *out = first.count ? first.items->ops.items->row - 1 : 0;
    return 0;
}

/* A base's own .git is on the host's branch. The one that goes with it is the workspace's as the
 * fork, or the last update, left it; *out is NULL if that is no longer known. */
static int git_of_base(struct undo *undo, struct view **out)
{
    uint64_t moment = 0;
    TRY(find_last_base(undo->present, &moment));
    int r = moment ? step_walk_to(&undo->walk, moment, out) : 0;
    return r == -ESTALE ? 0 : r;
}

/* A path that is as it was is no error, but one that neither side has is a slip. */
static int check_paths_exist(const struct undo *undo, const char *spec)
{
    if (!pathspec_unmatched(undo->pathspec))
        return 0;
    AUTO(view) struct view *empty = NULL;
    AUTO(changes) struct changes all = { 0 };
    TRY(view_empty(undo->edit->client, &empty));
    TRY(view_changes(empty, undo->source, 0, &all));
    VEC_EACH (change, &all)
        pathspec_matches(undo->pathspec, change->path);
    const char *word = pathspec_unmatched(undo->pathspec);
    return word ? fail(ENOENT, "'%s' matches no file, now or at %s", word, spec) : 0;
}

static int take_links_back_to(struct undo *undo, uint64_t moment)
{
    AUTO(step_reader) struct step_reader reader = { undo->present };
    TRY(step_reader_narrow(&reader, CLUE_NOTE,
                           ARGV(LINK_BASE, LINK_INHERITED, LINK_SYNCED, LINK_TOOK), moment));
    STEP_EACH (step, &reader)
        TRY(take_links_back(undo, step, moment));
    return 0;
}

int ws_edit_restore(const struct ws_edit *edit, const char *spec, struct pathspec *pathspec,
                    struct outcome *out)
{
    AUTO(undo) struct undo undo = { edit, out, pathspec };
    TRY(view_open(edit->client, spec, &undo.source));
    TRY(open_present(&undo));
    struct plan plan = { .checkout = edit->checkout,
                         .views = { undo.present, undo.present, undo.source },
                         .labels = { "base", edit->workspace->name, spec },
                         .pathspec = pathspec,
                         .flags = PLAN_EXACT,
                         .findings = &out->findings };
    TRY(plan_make(&plan, &undo.result));
    TRY(check_paths_exist(&undo, spec));

    bool to_base = text_ends(spec, "@base");
    AUTO(view) struct view *git = NULL;
    if (!pathspec)
        TRY(to_base ? git_of_base(&undo, &git) : view_copy(undo.source, &git));
    if (git)
        TRY(gitstate_set(undo.result, git));
    TRY(to_base ? 0 : take_links_back_to(&undo, view_moment(undo.source)));
    return apply(&undo, "restore");
}

static bool can_be_undone(const struct history_step *step)
{
    VEC_EACH (op, &step->ops) {
        if (step_op_is_event(op))
            continue;
        const char *inside = path_inside_git(op->path);
        if (!inside || sets_git(step) || (*op->from && !path_inside_git(op->from)) ||
            (!*inside && text_equal(op->op, "rmdir")))
            return true;
    }
    return false;
}

static int undo_git(struct undo *undo, const struct history_step *step,
                    const struct step_views *views)
{
    TRY(gitstate_undo_whole(undo->result, views->before, views->after));
    int moved_then = sets_git(step) ? gitstate_moved(views->before, views->after) : 0;
    if (moved_then < 0 || !sets_git(step))
        return moved_then;
    AUTO(strings) struct strings files = { 0 };
    AUTO(strings) struct strings all = { 0 };
    step_paths(step, false, &files);
    step_paths(step, true, &all);
    if (files.count == all.count)
        return 0;
    int moved_since = gitstate_moved(views->after, undo->result);
    if (moved_since > 0 && moved_then)
        findings_add(&undo->outcome->findings, FINDING_LEFT_OUT, ".git",
                     "its branches have moved since step %" PRIu64 ", and stay where they are",
                     step->number);
    return moved_since ? MIN(moved_since, 0) : gitstate_set(undo->result, views->before);
}

static void add_other_end(const char *path, const char *from, const char *to, struct strings *paths,
                          struct map *seen)
{
    AUTO(mem) char *other = step_moved_path(path, from, to);
    if (!other || map_has(seen, other))
        return;
    map_put(seen, other, NULL);
    strings_add(paths, other);
}

/* The changed paths that match, and the other end of each rename: a file that went back at only
 * one would be at neither. */
static int choose_paths(const struct undo *undo, const struct history_step *step,
                        const struct step_views *views, struct map *out)
{
    enum {
        LINKED_MAX = 1 << 20
    };
    AUTO(changes) struct changes changes = { 0 };
    AUTO(strings) struct strings paths = { 0 };
    AUTO(vec) VEC(const struct history_op *) moves = { 0 };
    TRY(view_changes(views->before, views->after, 0, &changes));
    VEC_EACH (change, &changes)
        if (pathspec_matches(undo->pathspec, change->path))
            add_other_end(change->path, "", "", &paths, out);
    VEC_EACH (op, &step->ops)
        if (step_op_moves(op))
            VEC_PUSH(&moves, op);
    /* Forwards in time, and then backwards. */
    for (size_t i = 0; i < 2 * moves.count; i++) {
        bool forwards = i < moves.count;
        const struct history_op *op = moves.items[forwards ? i : 2 * moves.count - 1 - i];
        for (size_t k = 0, count = paths.count; k < count; k++)
            add_other_end(paths.items[k], forwards ? op->from : op->path,
                          forwards ? op->path : op->from, &paths, out);
        if (paths.count > changes.count + LINKED_MAX)
            return fail(E2BIG, "step %" PRIu64 " renamed too much to undo a part of it",
                        step->number);
    }
    return 0;
}

static int undo_step(struct undo *undo, const struct history_step *step)
{
    AUTO(step_views) struct step_views views = { 0 };
    TRY(step_walk_views(&undo->walk, step, &views));
    AUTO(map) struct map only = { 0 };
    TRY(undo->pathspec ? choose_paths(undo, step, &views, &only) : 0);
    AUTO(mem) char *label = xformat("the state before step %" PRIu64, step->number);
    struct plan plan = { .checkout = undo->edit->checkout,
                         .views = { views.after, undo->result, views.before },
                         .labels = { "base", undo->edit->workspace->name, label },
                         .only = undo->pathspec ? &only : NULL,
                         .flags = PLAN_EXACT | (undo->edit->options.markers ? PLAN_MARKERS : 0),
                         .findings = &undo->outcome->findings };
    struct view *result;
    TRY(plan_make(&plan, &result));
    view_replace(&undo->result, result);
    TRY(undo->pathspec ? 0 : undo_git(undo, step, &views));
    view_replace(&undo->source, TAKE(views.before));
    return take_links_back(undo, step, 0);
}

static bool can_be_chosen(const struct undo *undo, const struct history_step *step)
{
    return can_be_undone(step) && step_matches(step, undo->pathspec);
}

/* An agent's own sandbox makes and removes directories around each command. */
static bool changes_a_file(const struct undo *undo, const struct history_step *step)
{
    if (!can_be_chosen(undo, step))
        return false;
    AUTO(step_summary) struct step_summary summary = { 0 };
    step_summary_make(step, undo->pathspec, &summary);
    VEC_EACH (item, &summary)
        if (step_summary_changes_file(item))
            return true;
    /* It has removed a repository, or is wsfs's own. */
    VEC_EACH (op, &step->ops)
        if (text_equal(op->op, "unlink") && path_inside_git(op->path) &&
            text_equal(path_inside_git(op->path), "HEAD"))
            return true;
    return sets_git(step);
}

/* Appends the step, if there is one. Directories count only where nothing else does. */
static int find_last(const struct undo *undo, bool in_turn, struct history *out)
{
    AUTO(step_reader) struct step_reader reader = { undo->present };
    TRY(step_reader_narrow_to(&reader, undo->pathspec));
    STEP_EACH (step, &reader) {
        if (in_turn && !step_turn(step))
            continue;
        if (changes_a_file(undo, step)) {
            history_drop(out);
            step_reader_keep(&reader, out);
            break;
        }
        if (!out->count && can_be_chosen(undo, step))
            step_reader_keep(&reader, out);
    }
    return 0;
}

static int choose_turn(const struct undo *undo, struct undo_request *request)
{
    const char *name = undo->edit->workspace->name;
    AUTO(turn) struct turn turn = { 0 };
    int r = turn_read(undo->present, request->turn, true, &turn);
    if (r == -ENOENT)
        return fail(ENOENT, "'%s' has no turn %" PRIu64 "; see 'wsfs log %s --turns'", name,
                    request->turn, name);
    TRY(r);
    if (!turn.prompt)
        findings_add(&undo->outcome->findings, FINDING_NOTE, "",
                     "the first steps of turn %" PRIu64 " may no longer be kept", turn.number);
    VEC_EACH (step, &turn.steps)
        if (can_be_chosen(undo, step))
            VEC_PUSH(&request->steps, step->number);
    return request->steps.count
               ? 0
               : fail(ENOENT, "turn %" PRIu64 " changed no file%s, so there is nothing to undo",
                      turn.number, undo->pathspec ? " there" : "");
}

static int choose_last(const struct undo *undo, struct undo_request *request)
{
    AUTO(history) struct history last = { 0 };
    TRY(find_last(undo, request->by_turn, &last));
    if (!last.count)
        return fail(ENOENT,
                    "no %s in the log of '%s' changed a file%s, so there is nothing to undo",
                    request->by_turn ? "turn" : "step", undo->edit->workspace->name,
                    undo->pathspec ? " there" : "");
    if (request->by_turn)
        request->turn = step_turn(last.items);
    else
        VEC_PUSH(&request->steps, last.items->number);
    return 0;
}

/* Appends them by number. */
static int choose_steps(const struct undo *undo, struct undo_request *request, struct history *out)
{
    const char *name = undo->edit->workspace->name;
    TRY(request->steps.count || request->turn ? 0 : choose_last(undo, request));
    TRY(request->by_turn ? choose_turn(undo, request) : 0);
    numbers_sort(&request->steps);
    VEC_EACH (number, &request->steps) {
        int r = step_read(undo->present, *number, out);
        if (r == -ENOENT)
            return fail(ENOENT, "'%s' has no step %" PRIu64 "; see 'wsfs log %s'", name, *number,
                        name);
        TRY(r);
    }
    bool matched = !undo->pathspec;
    VEC_EACH (step, out)
        matched = matched || step_matches(step, undo->pathspec);
    return matched ? 0 : fail(ENOENT, "no such path was written then; see 'wsfs log %s'", name);
}

/* Commands that ran at once may have taken turns on one file, and go back only together. Returns
 * the index of the first of those that end with the one before `end`. */
static size_t first_at_once(const struct history_step *steps, size_t end)
{
    size_t first = end - 1;
    for (size_t i = first; i-- > 0 && !*steps[i].kind && !*steps[first].kind;)
        if (step_last_row(&steps[i]) > steps[first].ops.items[0].row)
            first = i;
    return first;
}

static int undo_at_once(struct undo *undo, const struct history_step *steps, size_t count)
{
    struct history_step whole = step_join(steps, count);
    AUTO(mem) UNUSED void *ops = whole.ops.items;
    return undo_step(undo, &whole);
}

static int plan_undo(struct undo *undo, struct undo_request *request)
{
    struct outcome *out = undo->outcome;
    AUTO(history) struct history chosen = { 0 };
    TRY(open_present(undo));
    TRY(choose_steps(undo, request, &chosen));
    TRY(view_copy(undo->present, &undo->result));
    for (size_t end = chosen.count, first; end; end = first) {
        first = first_at_once(chosen.items, end);
        const struct history_step *step = &chosen.items[first];
        if (end - first > 1)
            TRY(undo_at_once(undo, step, end - first));
        else if (text_equal(step->kind, STEP_ROLLBACK))
            findings_add(&out->findings, FINDING_NOTE, "",
                         "step %" PRIu64 " only rolled an interrupted one back", step->number);
        else if (can_be_undone(step) || *step->kind)
            TRY(undo_step(undo, step));
        else
            findings_add(&out->findings, FINDING_NOTE, "",
                         "step %" PRIu64 " changed no file outside .git; 'wsfs restore' also puts "
                         "branches back",
                         step->number);
    }
    return 0;
}

int ws_edit_undo(const struct ws_edit *edit, struct undo_request *request, struct outcome *out)
{
    AUTO(undo) struct undo undo = { edit, out, request->pathspec };
    TRY(plan_undo(&undo, request));
    return apply(&undo, "undo");
}

int ws_edit_plan_undo(const struct ws_edit *edit, struct undo_request *request, struct outcome *out,
                      struct view **present, struct view **result)
{
    AUTO(undo) struct undo undo = { edit, out, request->pathspec };
    TRY(plan_undo(&undo, request));
    *present = TAKE(undo.present);
    *result = TAKE(undo.result);
    return 0;
}
