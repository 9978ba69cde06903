#include "sync/base/moves.h"

#include "client/view_ops.h"
#include "sync/git/commits.h"
#include "sync/gitdir/update_branch.h"
#include "sync/log/step_reader.h"
#include "sync/log/step_walk.h"
#include "sync/model/links.h"
#include "sync/model/scan_notes.h"
#include "util/idmap.h"
#include "util/text.h"

#define REFLOG "logs/HEAD"

static void move_drop(struct move *move)
{
    view_drop(&move->before);
    view_drop(&move->after);
    map_drop(&move->paths);
}

DEFINE_LIST_DROP(moves, move, move_drop(move))

/* What a process wrote in the .git. */
enum {
    WROTE_INDEX = 1 << 0,
    WROTE_REFS = 1 << 1,
    WROTE_ORIG_HEAD = 1 << 2,
    WROTE_COMMIT = 1 << 3,
    WROTE_STASH = 1 << 4,
};

/* The rows of one process, or of several that ran within one another. A step is too coarse: under
 * some harnesses it holds every command that the agent ran. */
struct run {
    uint64_t first, last;
    const struct history_step *step;
    const char *command;
    unsigned wrote;
    struct map paths; /* that it made or removed in this checkout */
};

struct runs {
    struct run *items;
    size_t count, room;
};

static void runs_drop(struct runs *runs)
{
    VEC_FREE(runs, run, map_drop(&run->paths));
}

static unsigned kind_of_write(const char *inside)
{
    static const struct {
        const char *start;
        unsigned wrote;
    } signs[] = {
        { "index", WROTE_INDEX },         { "HEAD", WROTE_REFS },
        { "refs/heads/", WROTE_REFS },    { "refs/stash", WROTE_REFS | WROTE_STASH },
        { "MERGE_HEAD", WROTE_REFS },     { "reftable/", WROTE_REFS },
        { "ORIG_HEAD", WROTE_ORIG_HEAD }, { "COMMIT_EDITMSG", WROTE_COMMIT },
        { "objects/", WROTE_COMMIT },
    };
    for (size_t i = 0; i < COUNT(signs); i++)
        if (text_starts(inside, signs[i].start))
            return signs[i].wrote;
    return 0;
}

static bool is_undoing(const struct history_step *step)
{
    return text_equal(step->kind, "undo") || text_equal(step->kind, "restore") ||
           text_equal(step->kind, STEP_ROLLBACK);
}

/* git clean writes nothing in .git, so it is known only by its command line. */
static bool counts(const struct run *run)
{
    if (run->wrote & WROTE_REFS)
        return true;
    return run->paths.count &&
           (run->wrote & WROTE_INDEX || is_undoing(run->step) || step_command_is_git(run->command));
}

static void add_op(const struct repo_pair *pair, const char *gitdir, const struct history_op *op,
                   struct run *run)
{
    const char *inside = path_under(op->path, gitdir);
    run->last = op->row;
    if (inside)
        run->wrote |= kind_of_write(inside);
    else if (path_within(op->path, pair->checkout->prefix) && !path_inside_git(op->path) &&
             (is_undoing(run->step) || !step_op_moves(op)))
        map_put(&run->paths, op->path, NULL);
}

static void add_runs(const struct repo_pair *pair, const struct history_step *step, uint64_t since,
                     struct runs *out)
{
    AUTO(mem) char *gitdir = repo_pair_path(pair, ".git");
    AUTO(idmap) struct idmap places = { 0 };
    size_t kept = out->count;
    const char *command = step->command;
    VEC_EACH (op, &step->ops) {
        command = step_op_command(op, command);
        if (!step_op_writes(op) || op->row <= since || op->row > view_moment(pair->now))
            continue;
        uint64_t *place = idmap_insert(&places, op->pid + 1ULL);
        if (!out->count || !*place) {
            VEC_PUSH(out, (struct run){ op->row, .step = step, .command = command });
            *place = out->count;
        }
        add_op(pair, gitdir, op, &out->items[*place - 1]);
    }
    uint64_t stashed = UINT64_MAX;
    for (size_t i = kept; i < out->count; i++) {
        /* Or by its place: git stash -u runs it just before its reset. */
        bool follows = out->items[i].first > stashed;
        bool cleans = follows && i + 1 < out->count && out->items[i + 1].wrote & WROTE_ORIG_HEAD;
        stashed = out->items[i].wrote & WROTE_STASH ? out->items[i].last
                  : follows                         ? UINT64_MAX
                                                    : stashed;
        if (counts(&out->items[i]) || cleans)
            out->items[kept++] = out->items[i];
        else
            map_drop(&out->items[i].paths);
    }
    out->count = kept;
}

DEFINE_ORDER(by_first_row, struct run, first)

static void join_overlapping(struct runs *runs)
{
    VEC_SORT(runs, by_first_row);
    size_t kept = 0;
    VEC_EACH (run, runs) {
        struct run *outer = kept ? &runs->items[kept - 1] : NULL;
        if (!outer || run->first > outer->last) {
            runs->items[kept++] = *run;
            continue;
        }
        outer->last = MAX(outer->last, run->last);
        outer->wrote |= run->wrote;
        MAP_EACH (slot, &run->paths)
            map_put(&outer->paths, slot->key, NULL);
        map_drop(&run->paths);
    }
    runs->count = kept;
}

/* A .git that was absent or damaged then had no HEAD. */
static int read_past(struct view *view, const char *prefix, struct gitdir *out)
{
    int r = gitdir_read(view, prefix, out);
    if (r != -ENOENT && r != -EBADMSG)
        return r;
    gitdir_drop(out);
    return 0;
}

static enum move_kind kind_with_head(const struct run *run, const struct move *move,
                                     const struct gitdir *before, const struct gitdir *after)
{
    if (is_undoing(run->step))
        return MOVE_RESTORE;
    if (!after->path && !step_command_is_git(run->command))
        return MOVE_IN_PLACE;
    /* Between two commits of one tree no file shows a switch. */
    bool switched = run->wrote & WROTE_INDEX && oid_set(&move->to) &&
                    !text_equal(before->branch ?: "", after->branch ?: "");
    if (move->paths.count || switched || text_equal(run->step->kind, "update") ||
        (step_command_is_git(run->command) && strstr(run->command, " --hard")))
        return MOVE_CARRYING;
    return run->wrote & WROTE_COMMIT ? MOVE_COMMIT : MOVE_IN_PLACE;
}

static enum move_kind kind_without_head(const struct run *run, const struct gitdir *before,
                                        const struct gitdir *after)
{
    if (is_undoing(run->step))
        return MOVE_UNDO;
    if (after->stashes.count > before->stashes.count)
        return MOVE_STASH;
    if (after->path && gitdir_has(after, "index.lock"))
        return MOVE_UNFINISHED;
    return run->wrote & WROTE_ORIG_HEAD && !oid_set(&after->merging) ? MOVE_RESET : MOVE_FILES;
}

/* `later` is any view of the workspace from the run's end on. */
static int read_move(const struct repo_pair *pair, const struct run *run, struct view *later,
                     struct move *out)
{
    AUTO(gitdir) struct gitdir before = { 0 };
    AUTO(gitdir) struct gitdir after = { 0 };
    AUTO(changes) struct changes changes = { 0 };
    TRY(view_rewind(later, run->last, &out->after));
    TRY(view_rewind(out->after, run->first - 1, &out->before));
    TRY(read_past(out->before, pair->checkout->prefix, &before));
    TRY(read_past(out->after, pair->checkout->prefix, &after));
    TRY(run->paths.count ? view_changes(out->before, out->after, 0, &changes) : 0);
    VEC_EACH (change, &changes) {
        int same = map_has(&run->paths, change->path) || is_undoing(run->step)
                       ? view_change_is_none(out->before, out->after, change)
                       : 1;
        TRY(same);
        if (!same)
            map_put(&out->paths, change->path, NULL);
    }
    out->wrote_index = run->wrote & WROTE_INDEX;
    out->from = before.head;
    out->to = after.head;
    out->merging = before.merging;
    out->kind = oid_equal(&out->from, &out->to) ? kind_without_head(run, &before, &after)
                                                : kind_with_head(run, out, &before, &after);
    return 0;
}

static enum move_kind kind_of_message(const struct move *move, const char *message)
{
    if (oid_equal(&move->from, &move->to))
        return text_starts(message, "reset") ? MOVE_RESET : MOVE_COMMIT;
    if (text_starts(message, "commit"))
        return MOVE_COMMIT;
    for (const char *const *verb =
             ARGV("checkout", "rebase", "pull", "merge", "revert", "cherry-pick", "am");
         *verb; verb++)
        if (text_starts(message, *verb))
            return MOVE_CARRYING;
    return MOVE_UNSURE;
}

/* Appends the moves from the footing to this state of the .git. Where the reflog skips, or is
 * missing, the move is unsure. */
static int read_reflog(const struct gitdir *dir, const struct footing *footing, struct moves *out)
{
    AUTO(buf) struct buf log = { 0 };
    AUTO(strings) struct strings lines = { 0 };
    TRY(dir->path ? gitdir_file_if_any(dir->view, dir->path, REFLOG, &log) : 0);
    if (log.len > footing->log_size)
        strings_split(&lines, log.data + footing->log_size, log.len - footing->log_size, '\n');
    struct oid head = footing->head;
    VEC_EACH (line, &lines) {
        struct move move = { 0 };
        size_t len = oid_parse(*line, &move.from);
        if (!len || (*line)[len] != ' ' || !oid_parse(*line + len + 1, &move.to))
            continue;
        if (!oid_equal(&head, &move.from))
            VEC_PUSH(out, (struct move){ MOVE_UNSURE, head, move.from });
        const char *tab = strchr(*line, '\t');
        move.kind = kind_of_message(&move, tab ? tab + 1 : "");
        move.keeps_line = tab && text_starts(tab + 1, "commit: ");
        move.by_update = tab && text_equal(tab + 1, BRANCH_REFLOG_MESSAGE);
        VEC_PUSH(out, move);
        head = move.to;
    }
    if (!oid_equal(&head, &dir->head))
        VEC_PUSH(out, (struct move){ MOVE_UNSURE, head, dir->head });
    return 0;
}

int moves_add_superseded(struct repo_pair *pair, struct oids *heads)
{
    AUTO(moves) struct moves moves = { 0 };
    TRY(read_reflog(&pair->dir, &(struct footing){ 0 }, &moves));
    for (size_t i = moves.count; i-- > 0;) {
        const struct move *move = &moves.items[i];
        int kept = 0;
        for (size_t k = heads->count; move->by_update && !kept && k-- > 0;)
            kept = commits_contain(&pair->q, &heads->items[k], &move->to);
        TRY(kept);
        if (kept)
            oids_add(heads, &move->from);
    }
    return commits_keep_present(&pair->q, heads);
}

/* 1 if the workspace had the start that it has now after this row, else 0. */
static int had_start(const struct repo_pair *pair, struct step_walk *walk, uint64_t row)
{
    AUTO(view) struct view *then = NULL;
    AUTO(inherited_scan) struct inherited_scan inherited = { 0 };
    int r = step_walk_to(walk, row, &then);
    if (r < 0)
        return r == -ESTALE ? 0 : r;
    TRY(inherited_scan_load(then, &inherited));
    const struct scan_layout_checkout *checkout =
        layout_find(&inherited.layout, pair->checkout->prefix);
    return checkout && text_equal(checkout->head, pair->start.hex);
}

/* An update by an earlier release left no footing, so there the moves begin after its step. */
static int find_start(const struct repo_pair *pair, uint64_t *since)
{
    AUTO(view) struct view *inherited = NULL;
    AUTO(step_reader) struct step_reader reader = { pair->now };
    TRY(*since ? 0 : view_probe_link(pair->now, LINK_INHERITED, &inherited));
    if (!inherited)
        return 0;
    AUTO(step_walk) struct step_walk walk = { pair->now };
    TRY(step_reader_narrow(&reader, CLUE_NOTE, ARGV(LINK_INHERITED), 0));
    STEP_EACH (step, &reader) {
        VEC_EACH (op, &step->ops) {
            int found = text_equal(op->op, "note") && text_equal(op->path, LINK_INHERITED)
                            ? had_start(pair, &walk, op->row)
                            : 0;
            TRY(found);
            *since = found ? op->row : *since;
        }
    }
    return 0;
}

/* Appends the steps that have a run which counts. */
static int read_steps(const struct repo_pair *pair, uint64_t since, struct history *out)
{
    AUTO(mem) char *gitdir = repo_pair_path(pair, ".git");
    AUTO(step_reader) struct step_reader reader = { pair->now };
    TRY(step_reader_narrow(&reader, CLUE_PATH, ARGV(gitdir), since));
    TRY(step_reader_narrow(&reader, CLUE_MENTION, ARGV("git", "undo", "restore", STEP_ROLLBACK),
                           since));
    STEP_EACH (step, &reader) {
        AUTO(runs) struct runs runs = { 0 };
        add_runs(pair, step, since, &runs);
        if (runs.count)
            step_reader_keep(&reader, out);
    }
    return 0;
}

/* git stash notes what it takes, and then has other processes reset the files. */
static void extend_stashes(const struct runs *runs, struct moves *latest_first)
{
    for (size_t i = latest_first->count; i-- > 1;) {
        struct move *move = &latest_first->items[i - 1];
        const struct run *run = &runs->items[runs->count - i];
        if (move[1].kind == MOVE_STASH && run->step == run[-1].step &&
            (move->kind == MOVE_RESET || (move->kind == MOVE_FILES && !run->wrote)))
            move->kind = MOVE_STASH;
    }
}

int moves_read(const struct repo_pair *pair, const struct footing *footing, struct moves *out)
{
    AUTO(history) struct history history = { 0 };
    AUTO(runs) struct runs runs = { 0 };
    uint64_t since = footing->moment;
    TRY(find_start(pair, &since));
    TRY(read_steps(pair, since, &history));
    VEC_EACH (step, &history)
        add_runs(pair, step, since, &runs);
    join_overlapping(&runs);

    AUTO(moves) struct moves journalled = { 0 };
    struct view *oldest = pair->now;
    for (size_t i = runs.count; i-- > 0 && !text_equal(runs.items[i].step->kind, STEP_FAR);) {
        AUTO(move) struct move move = { 0 };
        int r = read_move(pair, &runs.items[i], oldest, &move);
        if (r == -ESTALE)
            break;
        TRY(r);
        oldest = move.before;
        VEC_PUSH(&journalled, move);
        move = (struct move){ 0 };
    }
    extend_stashes(&runs, &journalled);

    AUTO(gitdir) struct gitdir then = { 0 };
    TRY(read_past(oldest, pair->checkout->prefix, &then));
    TRY(since == footing->moment ? read_reflog(&then, footing, out) : 0);
    while (journalled.count)
        VEC_PUSH(out, journalled.items[--journalled.count]);
    return 0;
}

int moves_are_plain(const struct repo_pair *pair, const struct footing *footing, struct oid *first)
{
    const struct gitdir *dir = &pair->dir;
    *first = (struct oid){ 0 };
    if (!dir->path || dir->reftable || gitdir_has(dir, "index.lock") ||
        (!gitdir_has(dir, REFLOG) && gitdir_has(dir, "COMMIT_EDITMSG")))
        return 0;
    AUTO(moves) struct moves logged = { 0 };
    TRY(read_reflog(dir, footing, &logged));
    VEC_EACH (move, &logged)
        if (!move->keeps_line)
            return 0;
    if (logged.count)
        *first = logged.items->to;
    return 1;
}

bool moves_only_commit(const struct moves *moves)
{
    VEC_EACH (move, moves)
        if (move->kind != MOVE_COMMIT)
            return false;
    return true;
}

int moves_mark(const struct gitdir *dir, struct footing *footing)
{
    AUTO(mem) char *path = path_join(dir->path ?: ".git", REFLOG);
    struct attr log = { 0 };
    TRY(dir->path ? view_probe(dir->view, path, &log) : 0);
    footing->head = dir->head;
    footing->log_size = log.size;
    return 0;
}

/* For each commit that was made in place, the commits that it replaced. HEAD can leave it and come
 * back, and they go with it. */
static void successors_drop(struct map *successors)
{
    MAP_EACH (slot, successors) {
        vec_drop(slot->value);
        free(slot->value);
    }
    map_drop(successors);
}

void moves_carried(const struct moves *moves, const struct oids *anchor, bool unsure_carries,
                   struct oids *carried, struct oids *replaced)
{
    AUTO(successors) struct map successors = { 0 };
    AUTO(vec) struct oids left = { 0 };
    bool on_anchor = true;
    replaced->count = 0;
    VEC_EACH (move, moves) {
        enum move_kind kind = move->kind != MOVE_UNSURE ? move->kind
                              : unsure_carries          ? MOVE_CARRYING
                                                        : MOVE_IN_PLACE;
        if (kind == MOVE_COMMIT || kind == MOVE_IN_PLACE) {
            oids_add(&left, &move->from);
        } else if (kind <= MOVE_RESET && !move->keeps_line) {
            oids_assign(&left, map_get(&successors, move->to.hex));
            on_anchor = kind == MOVE_RESTORE && move->keeps_anchor;
        } else if (kind == MOVE_CARRYING && map_has(&successors, move->to.hex)) {
            oids_add_all(&left, map_get(&successors, move->to.hex));
        }
        /* What a merge brought stays in the files when only its state is cleared. */
        if (kind == MOVE_IN_PLACE || (kind == MOVE_RESET && move->keeps_line))
            oids_add(&left, &move->merging);
        if (kind == MOVE_COMMIT && !map_has(&successors, move->to.hex)) {
            struct oids *own = xcalloc(1, sizeof *own);
            oids_assign(own, &left);
            map_put(&successors, move->to.hex, own);
        }
        if (!move->keeps_line || kind != MOVE_CARRYING || map_has(&successors, move->to.hex))
            oids_assign(replaced, map_get(&successors, move->to.hex));
    }
    oids_assign(carried, &left);
    if (on_anchor)
        oids_add_all(carried, anchor);
}
