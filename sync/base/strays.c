#include "sync/base/strays.h"

#include "client/view_ops.h"
#include "sync/diff/git_file.h"
#include "sync/git/commits.h"
#include "util/text.h"

static const char unsure[] = "HEAD has moved, and no kept step says whether this change is the "
                             "agent's or only came with that";

/* One file in which the workspace differs from the base. */
struct stray {
    struct shift *shift;
    const char *path, *inner;
    struct view *stored_view;
    bool unfirm; /* the files have changes of the anchor that HEAD has not, as after a soft reset */
    struct git_file committed; /* in the old anchor */
    struct git_file stored, work;

    /* While the base's uncommitted change is out of the workspace: */
    const struct move *taker;
    struct git_file taken; /* the file just before that */
};

static void stray_drop(struct stray *stray)
{
    git_file_drop(&stray->committed);
    git_file_drop(&stray->stored);
    git_file_drop(&stray->work);
    git_file_drop(&stray->taken);
}

/* The reflog names commits alone. Of a reset it does not tell the files, so there the worst is
 * assumed: that it made the whole difference. */
static int read_sides(const struct stray *stray, const struct move *move, struct git_file *before,
                      struct git_file *after)
{
    struct ground *ground = stray->shift->ground;
    if (move->before || move->kind == MOVE_RESET) {
        TRY(git_file_read(ground->checkout, move->before ?: stray->stored_view, stray->path,
                          before));
        return git_file_read(ground->checkout, move->after ?: ground->pair.now, stray->path, after);
    }
    TRY(git_file_load(&ground->pair.q, &move->from, stray->inner, before));
    return git_file_load(&ground->pair.q, &move->to, stray->inner, after);
}

static int is_as_committed(const struct stray *stray, const struct oid *commit,
                           const struct git_file *file)
{
    AUTO(git_file) struct git_file committed = { 0 };
    TRY(git_file_load(&stray->shift->ground->pair.q, commit, stray->inner, &committed));
    return git_file_equal(&committed, file);
}

/* 1 if what the move did to the file is no edit of the agent's, else 0. */
static int is_no_edit(const struct stray *stray, const struct move *move,
                      const struct git_file *before, const struct git_file *after)
{
    struct repo_pair *pair = &stray->shift->ground->pair;
    if (move->kind == MOVE_CARRYING && move->keeps_line) {
        /* A revert or a pick is a commit of its own, and changes only files that are clean. */
        int clean = is_as_committed(stray, &move->from, before);
        return clean < 0 ? clean : !clean;
    }
    if (move->kind == MOVE_CARRYING || move->kind == MOVE_UNSURE)
        return 1;
    bool is_git_rm = move->kind == MOVE_FILES && move->wrote_index && !after->mode;
    if (move->kind < MOVE_STASH || move->kind > MOVE_FILES || is_git_rm)
        return 0;
    /* The gate speaks for the work that the user had not committed. */
    int inherited = stray->shift->ground->forgets_discarded || stray->unfirm
                        ? 0
                        : view_same_at(pair->inherited.view, stray->stored_view, stray->path);
    if (inherited)
        return MIN(inherited, 0);
    return move->kind == MOVE_STASH ? 1 : is_as_committed(stray, &move->to, after);
}

static int follow_move(struct stray *stray, const struct move *move)
{
    AUTO(git_file) struct git_file before = { 0 };
    AUTO(git_file) struct git_file after = { 0 };
    TRY(read_sides(stray, move, &before, &after));
    if (!stray->taker) {
        int kept = git_file_keeps(&stray->committed, &before, &after);
        int taken = kept ? MIN(kept, 0) : is_no_edit(stray, move, &before, &after);
        if (taken <= 0)
            return taken;
        stray->taker = move;
        git_file_drop(&stray->taken);
        stray->taken = before;
        before = (struct git_file){ 0 };
    }
    int back = git_file_keeps(&stray->committed, &stray->taken, &after);
    if (!back)
        back = git_file_keeps(&stray->committed, &stray->stored, &after);
    stray->taker = back ? NULL : stray->taker;
    return back;
}

static bool may_rewrite(const struct move *move, const char *path)
{
    return move->before ? map_has(&move->paths, path) : move->kind > MOVE_IN_PLACE;
}

static int take_out(const struct stray *stray, const struct oid *anchor)
{
    struct shift *shift = stray->shift;
    AUTO(view) struct view *with = NULL;
    TRY(view_copy(shift->base, &with));
    TRY(shift_take(shift, anchor, stray->inner));
    int same = view_same_at(with, shift->base, stray->path);
    return same ?: parked_add(shift->parked, stray->path, with, shift->base);
}

static int settle_uncommitted(struct stray *stray, const struct oid *old_anchor,
                              const struct oid *anchor)
{
    struct ground *ground = stray->shift->ground;
    TRY(git_file_load(&ground->pair.q, old_anchor, stray->inner, &stray->committed));
    TRY(git_file_read(ground->checkout, stray->stored_view, stray->path, &stray->stored));
    if (git_file_equal(&stray->committed, &stray->stored))
        return 0;
    VEC_EACH (move, &ground->moves)
        TRY(may_rewrite(move, stray->path) ? follow_move(stray, move) : 0);
    if (!stray->taker)
        return 0;
    TRY(git_file_read(ground->checkout, ground->pair.now, stray->path, &stray->work));
    int present = git_file_keeps(&stray->committed, &stray->stored, &stray->work);
    if (present)
        return present;
    enum move_kind kind = stray->taker->kind;
    if (kind == MOVE_CARRYING || kind == MOVE_STASH ||
        (kind != MOVE_UNSURE && ground->forgets_discarded))
        return take_out(stray, anchor);
    map_put(stray->shift->doubts, stray->path,
            kind == MOVE_UNSURE ? (char *)unsure
            : stray->unfirm
                ? "git discarded a change to it that the repository has, and HEAD has not"
                : "git discarded a change to it that you had merged already");
    return 0;
}

/* 1 if the file is still as a switch to an older commit of the repository's left it, although HEAD
 * has gone on without it; else 0. */
static int is_left_from_switch(const struct stray *stray)
{
    struct ground *ground = stray->shift->ground;
    VEC_EACH (move, &ground->moves) {
        if (move->kind != MOVE_CARRYING || move->keeps_line ||
            !map_has(&move->paths, stray->path) || oids_has(&ground->anchor, &move->to))
            continue;
        int left = view_same_at(move->after, ground->pair.now, stray->path);
        if (left > 0)
            left = commits_contain(&ground->pair.q, &ground->pair.start, &move->to);
        if (left)
            return left;
    }
    return 0;
}

/* The base has moved at a path where the files may not have. */
static int settle_unfollowed(const struct stray *stray, struct view *files)
{
    struct shift *shift = stray->shift;
    struct checkout *checkout = shift->ground->checkout;
    AUTO(git_file) struct git_file stored = { 0 };
    AUTO(git_file) struct git_file moved = { 0 };
    AUTO(git_file) struct git_file work = { 0 };
    TRY(git_file_read(checkout, stray->stored_view, stray->path, &stored));
    TRY(git_file_read(checkout, shift->base, stray->path, &moved));
    TRY(git_file_read(checkout, shift->ground->pair.now, stray->path, &work));
    int left = is_left_from_switch(stray);
    int followed = left ? MIN(left, 0) : git_file_keeps(&stored, &moved, &work);
    if (followed)
        return followed;
    int stayed = left ? 0 : git_file_keeps(&moved, &stored, &work);
    AUTO(git_file) struct git_file both = { 0 };
    int clean = stayed > 0 ? git_file_merge(&stored, &moved, &work, &both) : stayed;
    TRY(clean);
    if (!clean) {
        map_put(shift->doubts, stray->path,
                "HEAD has moved, and this file may not have followed it");
        return 0;
    }
    TRY(git_file_write(checkout, &both, files, stray->path));
    return view_mirror(shift->base, stray->path, stray->stored_view);
}

static int add_edits(struct ground *ground, const struct oids *from, const struct oids *to,
                     void *value, struct map *out)
{
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    TRY(shift_edits(&ground->pair.q, from, to, &edits));
    VEC_EACH (edit, &edits) {
        AUTO(mem) char *path = repo_pair_path(&ground->pair, edit->path);
        map_put(out, path, value);
    }
    return 0;
}

/* Sorts the paths of the moves: those that git wrote, and those that may have been left behind. */
static int survey(struct shift *shift, struct map *rewritten, struct map *unfollowed)
{
    struct ground *ground = shift->ground;
    VEC_EACH (move, &ground->moves) {
        struct oids *ends = &(struct oids){ (struct oid[]){ move->from, move->to }, 2 };
        bool in_place = move->kind == MOVE_IN_PLACE || move->kind == MOVE_UNSURE;
        if (in_place || (!move->before && move->kind == MOVE_CARRYING)) {
            TRY(commits_keep_present(&ground->pair.q, ends));
            if (ends->count == 2 && in_place)
                TRY(add_edits(ground, OIDS_OF(&move->from), OIDS_OF(&move->to), NULL, unfollowed));
            if (ends->count == 2 && !move->before)
                TRY(add_edits(ground, OIDS_OF(&move->from), OIDS_OF(&move->to), NULL, rewritten));
        }
        MAP_EACH (slot, &move->paths) {
            map_put(rewritten, slot->key, NULL);
            if (move->kind == MOVE_UNDO || move->kind == MOVE_RESTORE)
                map_put(unfollowed, slot->key, NULL);
            else if (move->kind == MOVE_CARRYING)
                map_remove(unfollowed, slot->key, slot->len);
            else if (move->kind == MOVE_UNFINISHED &&
                     move + 1 == ground->moves.items + ground->moves.count)
                map_put(shift->doubts, slot->key,
                        "git was still writing it; try again when git has finished");
        }
    }
    return 0;
}

static bool has_logged_reset(const struct moves *moves)
{
    VEC_EACH (move, moves)
        if (!move->before && move->kind == MOVE_RESET)
            return true;
    return false;
}

/* 1 if the anchor has stayed only because the files carry it. What it has beyond *out is then as
 * good as uncommitted, and git can discard it. */
static int find_firm(struct ground *ground, struct oids *out)
{
    if (!oids_equal(&ground->anchor, &ground->footing->anchor) || !ground->pair.dir.path ||
        oid_set(&ground->pinned))
        return 0;
    oids_assign(out, &ground->replaced);
    oids_add(out, &ground->pair.dir.head);
    oids_add(out, &ground->pair.dir.merging);
    TRY(commits_bases(&ground->pair.q, out, &ground->anchor, out));
    return out->count && !oids_equal(out, &ground->anchor);
}

int strays_settle(struct shift *shift, struct view *stored, struct view *files)
{
    struct ground *ground = shift->ground;
    struct repo_pair *pair = &ground->pair;
    AUTO(map) struct map rewritten = { 0 };
    AUTO(map) struct map unfollowed = { 0 };
    AUTO(changes) struct changes changes = { 0 };
    struct oid old_anchor, anchor;
    TRY(add_edits(ground, &ground->anchor, &ground->doubted, (char *)unsure, shift->doubts));
    TRY(survey(shift, &rewritten, &unfollowed));
    AUTO(vec) struct oids firm = { 0 };
    int unfirm = find_firm(ground, &firm);
    TRY(unfirm);
    TRY(commits_virtual(&pair->q, unfirm ? &firm : &ground->footing->anchor, &old_anchor));
    TRY(commits_virtual(&pair->q, unfirm ? &firm : &ground->anchor, &anchor));
    TRY(view_changes(shift->base, pair->now, 0, &changes));

    bool any_may_be = has_logged_reset(&ground->moves);
    AUTO(strings) struct strings paths = { 0 };
    VEC_EACH (change, &changes) {
        bool named = map_has(&rewritten, change->path) || map_has(&unfollowed, change->path);
        if (layout_owner(ground->layout, change->path) != pair->checkout ||
            change->before.marks & (MARK_MASKED | MARK_BORROWED))
            continue;
        int passed = named        ? view_change_is_none(shift->base, pair->now, change)
                     : any_may_be ? view_same_at(pair->inherited.view, stored, change->path)
                                  : 1;
        TRY(passed);
        if (!passed)
            strings_add(&paths, change->path);
    }
    TRY(checkout_expect(ground->checkout, &paths));
    VEC_EACH (path, &paths) {
        AUTO(stray)
        struct stray stray = { shift, *path, path_under(*path, pair->checkout->prefix), stored,
                               unfirm };
        int r = map_has(&unfollowed, *path) ? settle_unfollowed(&stray, files) : 0;
        if (r >= 0)
            r = settle_uncommitted(&stray, &old_anchor, &anchor);
        TRY(shift_excuse(shift, *path, r));
    }
    return 0;
}
