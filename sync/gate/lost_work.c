/* An agent's `git stash`, `reset --hard` or `clean` throws away the work that the user had not
 * committed, and that loss would merge cleanly. Each file that a merge changes is therefore
 * compared as it was committed, as the workspace inherited it, and as the workspace has it now. */
#include "sync/diff/git_file.h"
#include "sync/diff/hunks.h"
#include "sync/diff/lines.h"
#include "sync/gate/gate.h"
#include "sync/log/path_trail.h"
#include "sync/log/step_reader.h"
#include "sync/model/links.h"
#include "util/error.h"
#include "util/text.h"

enum {
    PATHS_PER_CALL = 200, /* with more, git is asked about the whole tree */
    PERHAPS = 2,
};

struct inquiry {
    struct gate *gate;
    const struct changeset *taken;
    struct step_walk walk; /* from the workspace */
    struct inherited_scan inherited;
    struct map by_git;    /* those of the suspects that git has written, once `has_read` */
    struct map from_afar; /* those that came from another machine together with an index */
    bool has_read;
    struct map suspects; /* from a tracked file's old path to its delta */
};

static void inquiry_drop(struct inquiry *inquiry)
{
    inherited_scan_drop(&inquiry->inherited);
    map_drop(&inquiry->suspects);
    map_drop(&inquiry->by_git);
    map_drop(&inquiry->from_afar);
    step_walk_drop(&inquiry->walk);
}

/* Whatever started it, git makes a file anew while it holds the lock on its index. */
static void note_gits_writes(struct inquiry *inquiry, const struct history_step *step)
{
    const char *command = step->command;
    bool locked = false;
    VEC_EACH (op, &step->ops) {
        command = step_op_command(op, command);
        bool renames = text_equal(op->op, "rename");
        if (text_ends(renames ? op->from : op->path, ".git/index.lock"))
            locked = !renames && !text_equal(op->op, "unlink");
        if (map_has(&inquiry->suspects, op->path) && !renames &&
            (step_command_is_git(command) || (locked && text_equal(op->op, "create"))))
            map_put(&inquiry->by_git, op->path, NULL);
    }
}

static void note_far_writes(struct inquiry *inquiry, const struct history_step *step)
{
    bool has_index = false;
    VEC_EACH (op, &step->ops)
        has_index |= text_ends(op->path, ".git/index");
    VEC_EACH (op, &step->ops)
        if (has_index && map_has(&inquiry->suspects, op->path))
            map_put(&inquiry->from_afar, op->path, NULL);
}

static int read_steps(struct inquiry *inquiry)
{
    AUTO(step_reader) struct step_reader reader = { inquiry->walk.present };
    AUTO(strings) struct strings paths = { 0 };
    MAP_EACH (slot, &inquiry->suspects)
        strings_add(&paths, slot->key);
    TRY(step_reader_narrow(&reader, CLUE_PATH, (const char *const *)paths.items, 0));
    STEP_EACH (step, &reader)
        (text_equal(step->kind, STEP_FAR) ? note_far_writes : note_gits_writes)(inquiry, step);
    inquiry->has_read = true;
    return 0;
}

/* 1 if git has written the file in the workspace. PERHAPS if something replaced it in steps that
 * are no longer kept, on another machine, or in those of the workspace that this one was forked
 * from. */
static int written_by_git(struct inquiry *inquiry, const char *path)
{
    TRY(inquiry->has_read ? 0 : read_steps(inquiry));
    if (map_has(&inquiry->by_git, path))
        return 1;
    if (map_has(&inquiry->from_afar, path))
        return PERHAPS;
    AUTO(path_trail) struct path_trail trail = { 0 };
    AUTO(inherited_scan) struct inherited_scan then = { 0 };
    struct attr given, oldest;
    TRY(path_trail_open(&inquiry->walk, ARGV(path, LINK_INHERITED), SIZE_MAX, &trail));
    TRY(path_trail_finish(&trail));
    TRY(inherited_scan_load(trail.view, &then));
    TRY(view_probe(then.scan, path, &given));
    TRY(view_probe(trail.view, path, &oldest));
    return given.inode != oldest.inode ? PERHAPS : 0;
}

static bool same_text(const struct git_file *a, const struct git_file *b)
{
    return !a->mode == !b->mode && buf_equal(&a->text, &b->text);
}

/* How many of the user's edits a later state lacks. */
struct losses {
    size_t reverted;  /* the text there is as it was committed */
    size_t rewritten; /* the user's lines are gone, and something else is there */
};

/* Whether any of the hunks changes the old lines from `first` to `end`; or, with `next_to`, borders
 * on them. */
static bool touches(const struct hunks *hunks, size_t first, size_t end, bool next_to)
{
    VEC_EACH (hunk, hunks) {
        size_t start = lines_index(hunk->old_start, hunk->old_count);
        size_t stop = start + hunk->old_count;
        if (next_to ? start <= end && first <= stop
                    : hunk->old_count && start < end && first < stop)
            return true;
    }
    return false;
}

static int count_losses(const struct git_file *committed, const struct git_file *inherited,
                        const struct git_file *later, struct losses *out)
{
    bool was_edited = !same_text(committed, inherited);
    *out = (struct losses){ 0 };
    if (!later->mode || !inherited->mode) {
        out->reverted = later->mode ? same_text(later, committed) : inherited->mode && was_edited;
        out->rewritten = later->mode && committed->mode;
        return 0;
    }
    out->reverted = committed->mode != inherited->mode && committed->mode == later->mode;
    if (!was_edited || same_text(inherited, later))
        return 0;
    if (hunks_is_binary(&committed->text) || hunks_is_binary(&inherited->text) ||
        hunks_is_binary(&later->text)) {
        ++*(same_text(later, committed) ? &out->reverted : &out->rewritten);
        return 0;
    }
    AUTO(hunks) struct hunks edits = { 0 };
    AUTO(hunks) struct hunks since_commit = { 0 };
    AUTO(hunks) struct hunks since_fork = { 0 };
    TRY(hunks_make(&committed->text, &inherited->text, 0, &edits));
    TRY(hunks_make(&committed->text, &later->text, 0, &since_commit));
    TRY(hunks_make(&inherited->text, &later->text, 0, &since_fork));
    VEC_EACH (edit, &edits) {
        size_t old = lines_index(edit->old_start, edit->old_count);
        size_t new = lines_index(edit->new_start, edit->new_count);
        /* Among lines that repeat, one edit can be placed in several ways: both views must agree.
         */
        if (!touches(&since_fork, new, new + edit->new_count, !edit->new_count))
            continue;
        if (!touches(&since_commit, old, old + edit->old_count, true))
            out->reverted++;
        else if (edit->new_count || !touches(&since_commit, old, old + edit->old_count, false))
            out->rewritten++;
    }
    return 0;
}

/* Above 0 if the delta loses more of the user's work than the base, which merges move, had. */
static int discards(struct inquiry *inquiry, const struct delta *delta,
                    const struct git_file *committed)
{
    const char *path = delta_old_path(delta);
    struct checkout *checkout = inquiry->gate->checkout;
    AUTO(git_file) struct git_file inherited = { 0 };
    AUTO(git_file) struct git_file base = { 0 };
    AUTO(git_file) struct git_file now = { 0 };
    TRY(git_file_read(checkout, inquiry->inherited.scan, path, &inherited));
    if (inherited.mode == committed->mode && same_text(&inherited, committed))
        return 0;
    TRY(git_file_read(checkout, inquiry->taken->before, path, &base));
    TRY(git_file_read(checkout, inquiry->taken->after, delta->path, &now));
    struct losses before, after;
    TRY(count_losses(committed, &inherited, &base, &before));
    TRY(count_losses(committed, &inherited, &now, &after));
    if (after.reverted > before.reverted)
        return 1;
    /* An agent may well rework the user's lines. If git wrote the file, it never saw them again. */
    bool more = after.reverted + after.rewritten > before.reverted + before.rewritten;
    return more ? written_by_git(inquiry, path) : 0;
}

/* `old` has the committed side, or is NULL where the host no longer has that commit. Where the
 * contents cannot be compared, the marks and the journal must do. */
static int judge(struct inquiry *inquiry, struct object_reader *objects, const struct delta *delta,
                 const struct tree_edit *old)
{
    const char *path = delta_old_path(delta);
    AUTO(git_file) struct git_file committed = { old ? old->old_mode : 0 };
    int r = !old ? fail_bare(ENOENT)
            : committed.mode
                ? object_read(objects, old->old_id.hex, CONTENT_MERGE_MAX, &committed.text)
                : 0;
    if (r == 0)
        r = discards(inquiry, delta, &committed);
    if (r == -EFBIG || r == -ENOENT) {
        struct attr attr;
        TRY(view_probe_file(inquiry->inherited.scan, path, &attr));
        r = !(attr.marks & MARK_DIRTY) ? 0 : delta->after.inode ? written_by_git(inquiry, path) : 1;
    }
    if (r > 0)
        gate_hold(inquiry->gate, path,
                  r == PERHAPS ? "it changes lines that you had not committed, and no kept step "
                                 "says whether git replaced them"
                  : !delta->before.inode ? "it brings back a file that you had deleted"
                  : delta->after.inode   ? "it takes back an edit that you had not committed"
                                         : "it deletes work that you had not committed");
    return r;
}

/* Returns 1, and the paths at which the working tree differs from the commit; 0 if that is gone. */
static int compare_with_commit(struct object_reader *objects, const char *commit,
                               const struct strings *paths, struct tree_edits *out)
{
    AUTO(strings) struct strings args = { 0 };
    AUTO(buf) struct buf text = { 0 };
    struct object_info info;
    strings_add_all(&args, ARGV("--literal-pathspecs", "diff-index", "-z", "--no-renames",
                                "--ignore-submodules", commit, "--"));
    strings_add_all(&args,
                    paths->count <= PATHS_PER_CALL ? (const char *const *)paths->items : NULL);
    int r = repo_git(objects->repo, (const char *const *)args.items, NULL, &text);
    if (r < 0)
        return object_stat(objects, commit, &info) == -ENOENT ? 0 : r;
    TRY(tree_edits_parse(&text, out));
    return 1;
}

/* Only where the working tree differs from the inherited commit is there anything left to lose. */
static int judge_checkout(struct inquiry *inquiry, const struct scan_layout_checkout *checkout)
{
    const struct repo *top = checkout_repo(inquiry->gate->checkout);
    AUTO(strings) struct strings paths = { 0 };
    MAP_EACH (slot, &inquiry->suspects)
        if (layout_owner(&inquiry->inherited.layout, slot->key) == checkout)
            strings_add(&paths, path_under(slot->key, checkout->prefix));
    if (!paths.count)
        return 0;

    AUTO(repo) struct repo nested = { 0 };
    AUTO(object_reader) struct object_reader objects = { *checkout->prefix ? &nested : top };
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    int compared = !*checkout->head    ? 0
                   : *checkout->prefix ? repo_find_nested(top, checkout->prefix, &nested)
                                       : 1;
    if (compared > 0)
        compared = compare_with_commit(&objects, checkout->head, &paths, &edits);
    TRY(compared);
    for (size_t i = 0; !compared && i < paths.count; i++)
        tree_edits_add(&edits, paths.items[i], 0, NULL);

    AUTO(strings) struct strings whole = { 0 };
    VEC_EACH (edit, &edits)
        strings_adopt(&whole, path_join(checkout->prefix, edit->path));
    TRY(checkout_expect(inquiry->gate->checkout, &whole));
    for (size_t i = 0; i < whole.count; i++) {
        const struct delta *delta = map_get(&inquiry->suspects, whole.items[i]);
        if (delta)
            TRY(judge(inquiry, &objects, delta,
                      compared || !*checkout->head ? &edits.items[i] : NULL));
    }
    return 0;
}

int gate_lost_work(struct gate *gate, const struct changeset *set, const struct changeset *taken,
                   struct view *work)
{
    AUTO(inquiry) struct inquiry inquiry = { gate, taken, { work } };
    TRY(inherited_scan_load(work, &inquiry.inherited));
    VEC_EACH (delta, taken) {
        const char *path = delta_old_path(delta);
        /* An edit reaches the working tree also under a name that the user has since given it. */
        if (delta->masked ||
            (!(delta->before.inode && delta->after.inode) && !changeset_find(set, path)))
            continue;
        struct attr attr;
        TRY(view_probe_file(inquiry.inherited.scan, path, &attr));
        if (attr.inode ? attr.marks & MARK_TRACKED : !delta->before.inode)
            map_put(&inquiry.suspects, path, delta);
        else if (attr.inode && !delta->after.inode)
            gate_hold(gate, path, "it deletes a file of yours that git does not track");
    }
    VEC_EACH (checkout, &inquiry.inherited.layout)
        TRY(judge_checkout(&inquiry, checkout));
    return 0;
}
