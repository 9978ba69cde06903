/* An agent's `git stash`, `reset --hard` or `clean` throws away the work that the user had not
 * committed, and that loss would merge cleanly. Each file that a merge changes is therefore
 * compared as it was committed, as the workspace inherited it, and as the workspace has it now. */
#include "client/view_ops.h"
#include "sync/diff/lines.h"
#include "sync/gate/approval.h"
#include "sync/gitdir/update_gitdir.h"
#include "sync/merge/content.h"
#include "sync/model/layout.h"
#include "util/error.h"
#include "util/text.h"

enum {
    PATHS_PER_CALL = 200, /* with more, git is asked about the whole tree */
    BYTES_PER_CALL = 16 << 20,
    RAW_ID_AT = sizeof ":100644 100644 " - 1,
};

struct inquiry {
    const struct holds *holds;
    const struct selection *selection;
    const char *name;
    struct view *inherited;
    struct scan_layout layout;
    struct changeset set; /* what is accepted, with renames */
    struct map suspects;  /* from a tracked file's old path to its delta */
    struct history history;
    bool has_history;
};

static void inquiry_drop(struct inquiry *inquiry)
{
    view_drop(&inquiry->inherited);
    scan_layout_drop(&inquiry->layout);
    changeset_drop(&inquiry->set);
    map_drop(&inquiry->suspects);
    history_drop(&inquiry->history);
}

/* The scan that the workspace last took its files from. */
static int find_inherited(struct view *work, struct view **out)
{
    TRY(view_probe_link(work, LINK_INHERITED, out));
    if (*out)
        return 0;
    const char *const links[] = { LINK_FORKED_FROM, LINK_BASE };
    for (size_t i = 0; i < COUNT(links);) {
        struct view *earlier;
        TRY(view_probe_link(*out ? *out : work, links[i], &earlier));
        if (earlier)
            view_replace(out, earlier);
        else
            i++;
    }
    return *out ? 0 : view_copy(work, out);
}

static bool run_by_git(const struct history_step *step)
{
    AUTO(mem) char *program = xmemdup(step->command, strcspn(step->command, " "));
    return text_equal(path_name(program), "git");
}

/* 1 if git itself has written the file in the workspace. */
static int written_by_git(struct inquiry *inquiry, const char *path)
{
    if (!inquiry->has_history)
        TRY(workspace_history(view_client(inquiry->selection->work), inquiry->name, 0, INT64_MAX,
                              &inquiry->history));
    inquiry->has_history = true;
    VEC_EACH (step, &inquiry->history)
        if (run_by_git(step))
            VEC_EACH (op, &step->ops)
                if (text_equal(op->path, path) && !text_equal(op->op, "rename"))
                    return 1;
    return 0;
}

/* One state of a file, in git's form. */
struct state {
    uint32_t mode; /* git's; 0 if absent */
    struct buf text;
};

static void state_drop(struct state *state)
{
    buf_drop(&state->text);
}

static bool same_text(const struct state *a, const struct state *b)
{
    return !a->mode == !b->mode && buf_equal(&a->text, &b->text);
}

static int read_state(struct checkout *checkout, struct view *view, const char *path,
                      struct state *out)
{
    struct attr attr;
    TRY(view_probe_file(view, path, &attr));
    out->mode = delta_git_mode(&attr);
    TRY(view_read_probed(view, path, &attr, CONTENT_MERGE_MAX, &out->text));
    return S_ISREG(attr.mode) ? checkout_to_git(checkout, path, &out->text) : 0;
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

static int count_losses(const struct state *committed, const struct state *inherited,
                        const struct state *later, struct losses *out)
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

/* 1 if the delta loses more of the user's work than the base, which earlier merges moved, had. */
static int discards(struct inquiry *inquiry, const struct delta *delta,
                    const struct state *committed)
{
    const char *path = delta_old_path(delta);
    struct checkout *checkout = inquiry->set.checkout;
    AUTO(state) struct state inherited = { 0 };
    AUTO(state) struct state base = { 0 };
    AUTO(state) struct state now = { 0 };
    TRY(read_state(checkout, inquiry->inherited, path, &inherited));
    if (inherited.mode == committed->mode && same_text(&inherited, committed))
        return 0;
    TRY(read_state(checkout, inquiry->set.before, path, &base));
    TRY(read_state(checkout, inquiry->set.after, delta->path, &now));
    struct losses before, after;
    TRY(count_losses(committed, &inherited, &base, &before));
    TRY(count_losses(committed, &inherited, &now, &after));
    if (after.reverted > before.reverted)
        return 1;
    /* An agent may well rework the user's lines. If git wrote the file, it never saw them again. */
    bool more = after.reverted + after.rewritten > before.reverted + before.rewritten;
    return more ? written_by_git(inquiry, path) : 0;
}

static int git_in(const struct inquiry *inquiry, const struct scan_layout_checkout *checkout,
                  const char *const *args, const struct strings *paths, const struct buf *input,
                  struct buf *out)
{
    AUTO(strings) struct strings words = { 0 };
    strings_add(&words, "--literal-pathspecs");
    strings_add(&words, "-C");
    strings_add(&words, checkout->prefix);
    for (; *args; args++)
        strings_add(&words, *args);
    for (size_t i = 0; paths && paths->count <= PATHS_PER_CALL && i < paths->count; i++)
        strings_add(&words, paths->items[i]);
    struct git_call call = {
        .args = (const char *const *)words.items,
        .env = *checkout->prefix ? ARGV("GIT_DIR=.git", "GIT_WORK_TREE") : NULL,
        .input = input,
        .out = out,
    };
    int status = repo_git_status(checkout_repo(inquiry->set.checkout), &call);
    return status > 0 ? -ENODATA : status;
}

static void hold(const struct inquiry *inquiry, const struct delta *delta)
{
    holds_raise(inquiry->holds, delta_old_path(delta),
                !delta->before.inode ? "it brings back a file that you had deleted"
                : delta->after.inode ? "it takes back an edit that you had not committed"
                                     : "it deletes work that you had not committed");
}

/* Where the contents cannot be compared, the marks and the journal must do. */
static int judge_unread(struct inquiry *inquiry, const struct delta *delta)
{
    struct attr attr;
    TRY(view_probe_file(inquiry->inherited, delta_old_path(delta), &attr));
    if (!(attr.marks & MARK_DIRTY))
        return 0;
    return delta->after.inode ? written_by_git(inquiry, delta_old_path(delta)) : 1;
}

/* A file that differs from the inherited commit, and what that commit has. */
struct row {
    const struct delta *delta;
    uint32_t mode;
    const char *id; /* up to a space */
};

struct rows {
    struct row *items;
    size_t count, room;
};

static uint64_t row_size(const struct row *row)
{
    return MAX(row->delta->before.size, row->delta->after.size);
}

/* Takes one answer of `git cat-file --batch` off the front. -ENODATA if it has no blob. */
static int take_blob(const struct buf *answers, size_t *at, struct buf *out)
{
    const char *head = buf_text(answers) + *at, *end = memchr(head, '\n', answers->len - *at);
    if (!end)
        return -ENODATA;
    *at += end + 1 - head;
    const char *size = memmem(head, end - head, " blob ", strlen(" blob "));
    uint64_t len = size ? strtoull(size + strlen(" blob "), NULL, 10) : 0;
    if (!size || len >= answers->len - *at)
        return -ENODATA;
    buf_add(out, end + 1, len);
    *at += len + 1;
    return 0;
}

static int judge_rows(struct inquiry *inquiry, const struct scan_layout_checkout *checkout,
                      const struct row *first, const struct row *end)
{
    AUTO(buf) struct buf ids = { 0 };
    AUTO(buf) struct buf answers = { 0 };
    for (const struct row *row = first; row < end; row++)
        if (row->mode && row_size(row) <= CONTENT_MERGE_MAX)
            buf_printf(&ids, "%.*s\n", (int)strcspn(row->id, " "), row->id);
    int r =
        ids.len ? git_in(inquiry, checkout, ARGV("cat-file", "--batch"), NULL, &ids, &answers) : 0;
    if (r < 0 && r != -ENODATA)
        return r;
    size_t at = 0;
    for (const struct row *row = first; row < end; row++) {
        AUTO(state) struct state committed = { .mode = row->mode };
        r = row_size(row) > CONTENT_MERGE_MAX ? -EFBIG : 0;
        if (r == 0 && row->mode)
            r = take_blob(&answers, &at, &committed.text);
        if (r == 0)
            r = discards(inquiry, row->delta, &committed);
        if (r == -EFBIG || r == -ENODATA)
            r = judge_unread(inquiry, row->delta);
        TRY(r);
        if (r)
            hold(inquiry, row->delta);
    }
    return 0;
}

/* `listing` is that of `git diff-index -z`: ":OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS", and a path.
 */
static int judge_listing(struct inquiry *inquiry, const struct scan_layout_checkout *checkout,
                         const struct strings *listing)
{
    AUTO(vec) struct rows rows = { 0 };
    AUTO(strings) struct strings paths = { 0 };
    for (size_t i = 0; i + 1 < listing->count; i += 2) {
        const char *fields = listing->items[i];
        AUTO(mem) char *path = path_join(checkout->prefix, listing->items[i + 1]);
        const struct delta *delta = map_get(&inquiry->suspects, path);
        if (strlen(fields) <= RAW_ID_AT)
            return fail(EBADMSG, "git diff-index printed something unexpected about %s", path);
        if (!delta)
            continue;
        VEC_PUSH(&rows, (struct row){ delta, strtoul(fields + 1, NULL, 8), fields + RAW_ID_AT });
        strings_add(&paths, path);
        if (delta->from)
            strings_add(&paths, delta->path);
    }
    if (rows.count)
        TRY(checkout_expect(inquiry->set.checkout, &paths));
    for (size_t first = 0, end = 0; first < rows.count; first = end) {
        for (uint64_t bytes = 0; end < rows.count && bytes < BYTES_PER_CALL; end++)
            bytes += row_size(&rows.items[end]);
        TRY(judge_rows(inquiry, checkout, rows.items + first, rows.items + end));
    }
    return 0;
}

static const struct scan_layout_checkout *checkout_of(const struct scan_layout *layout,
                                                      const char *path)
{
    for (size_t i = layout->count; i-- > 0;)
        if (path_within(path, layout->items[i].prefix))
            return &layout->items[i];
    return NULL;
}

static int judge_without_commit(struct inquiry *inquiry,
                                const struct scan_layout_checkout *checkout)
{
    MAP_EACH (slot, &inquiry->suspects) {
        if (checkout_of(&inquiry->layout, slot->key) != checkout)
            continue;
        int r = *checkout->head ? judge_unread(inquiry, slot->value)
                                : discards(inquiry, slot->value, &(struct state){ 0 });
        if (r < 0 && r != -EFBIG)
            return r;
        if (r)
            hold(inquiry, slot->value);
    }
    return 0;
}

/* Only where the working tree differs from the inherited commit is there anything left to lose. */
static int judge_checkout(struct inquiry *inquiry, const struct scan_layout_checkout *checkout)
{
    size_t skip = *checkout->prefix ? strlen(checkout->prefix) + 1 : 0;
    AUTO(strings) struct strings paths = { 0 };
    MAP_EACH (slot, &inquiry->suspects)
        if (checkout_of(&inquiry->layout, slot->key) == checkout && slot->len > skip)
            strings_add(&paths, slot->key + skip);
    if (!paths.count)
        return 0;
    AUTO(buf) struct buf out = { 0 };
    int r = !*checkout->head ? -ENODATA
                             : git_in(inquiry, checkout,
                                      ARGV("diff-index", "-z", "--no-renames",
                                           "--ignore-submodules", checkout->head, "--"),
                                      &paths, NULL, &out);
    if (r < 0)
        return r == -ENODATA ? judge_without_commit(inquiry, checkout) : r;
    AUTO(strings) struct strings listing = { 0 };
    strings_split(&listing, out.data, out.len, '\0');
    return judge_listing(inquiry, checkout, &listing);
}

static int sort_out(struct inquiry *inquiry, struct delta *delta)
{
    const char *path = delta_old_path(delta);
    bool is_edit = delta->before.inode && delta->after.inode;
    /* An edit reaches the working tree also under a name that the user has since given the file. */
    if (delta->masked || (!is_edit && !changeset_find(inquiry->holds->set, path)))
        return 0;
    struct attr attr;
    TRY(view_probe_file(inquiry->inherited, path, &attr));
    if (attr.inode ? attr.marks & MARK_TRACKED : !delta->before.inode)
        map_put(&inquiry->suspects, path, delta);
    else if (attr.inode && !delta->after.inode)
        holds_raise(inquiry->holds, path, "it deletes a file of yours that git does not track");
    return 0;
}

int holds_find_discards(const struct holds *holds, const struct selection *selection,
                        const char *name)
{
    AUTO(inquiry) struct inquiry inquiry = { holds, selection, name };
    TRY(find_inherited(selection->work, &inquiry.inherited));
    TRY(changeset_make(&(struct changeset_request){ .checkout = holds->set->checkout,
                                                    .before = selection->base,
                                                    .after = selection->accepted,
                                                    .only = &selection->paths,
                                                    .flags = CHANGESET_RENAMES },
                       &inquiry.set));
    VEC_EACH (delta, &inquiry.set)
        TRY(sort_out(&inquiry, delta));
    AUTO(buf) struct buf note = { 0 };
    int r = view_note(inquiry.inherited, NOTE_CHECKOUTS, &note);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    TRY(layout_decode(&note, &inquiry.layout));
    VEC_EACH (checkout, &inquiry.layout)
        TRY(judge_checkout(&inquiry, checkout));
    return 0;
}
