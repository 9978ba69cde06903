/* What a merge would write that has to do with secrets, outside the files that are masked. */
#include "secrets/mask/mask.h"
#include "sync/merge/masked.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

enum {
    PIECE_SIZE = 16 << 20,
    PIECE_OVERLAP = 1 << 20, /* no value is longer */
};

struct sighting {
    bool secret, placeholder;
};

static void look(const struct secret_known *known, const struct buf *text, struct sighting *seen)
{
    seen->secret |= secret_known_found(known, buf_text(text), text->len);
    seen->placeholder |= secret_known_placeholder_found(known, buf_text(text), text->len);
}

static int look_in_file(const struct secret_known *known, struct view *view,
                        const struct attr *attr, struct sighting *seen)
{
    AUTO(buf) struct buf piece = { 0 };
    for (uint64_t at = 0; at < attr->size; at += PIECE_SIZE) {
        size_t want = MIN(attr->size - at, PIECE_SIZE + PIECE_OVERLAP);
        buf_resize(&piece, 0);
        ssize_t n = view_pread(view, attr->inode, at, buf_reserve(&piece, want), want);
        if (n < 0)
            return (int)n;
        buf_resize(&piece, n);
        look(known, &piece, seen);
    }
    return 0;
}

/* What the file held before is none of the merge's doing. */
static int look_in_new_lines(const struct secret_known *known, const struct changeset *set,
                             const struct delta *delta, struct sighting *seen)
{
    if (!delta->before.inode || MAX(delta->before.size, delta->after.size) > CONTENT_MERGE_MAX)
        return 0;
    AUTO(buf) struct buf before = { 0 };
    AUTO(buf) struct buf after = { 0 };
    TRY(view_read(set->before, delta->path, CONTENT_MERGE_MAX, &before));
    TRY(view_read(set->after, delta->path, CONTENT_MERGE_MAX, &after));
    struct sighting old = { 0 }, new = { 0 };
    look(known, &before, &old);
    if (hunks_is_binary(&before) || hunks_is_binary(&after))
        return 0;
    AUTO(hunks) struct hunks hunks = { 0 };
    AUTO(buf) struct buf added = { 0 };
    TRY(hunks_make(&before, &after, 0, &hunks));
    VEC_EACH (hunk, &hunks)
        VEC_EACH (line, &hunk->lines)
            if (line->sign == '+')
                buf_add(&added, line->text, line->len);
    look(known, &added, &new);
    seen->secret &= new.secret || !old.secret;
    seen->placeholder &= new.placeholder || !old.placeholder;
    return 0;
}

static int inspect_contents(const struct masking *masking, const struct holds *holds,
                            const struct delta *delta)
{
    const struct secret_known *known = masking->secrets.known;
    struct sighting seen = { 0 };
    TRY(look_in_file(known, holds->set->after, &delta->after, &seen));
    if (seen.secret || seen.placeholder)
        TRY(look_in_new_lines(known, holds->set, delta, &seen));
    if (seen.secret ||
        (!delta->before.inode && secret_known_found(known, delta->path, strlen(delta->path)))) {
        holds_raise(holds, delta->path, "it holds a real secret of this repository");
        strings_add(&holds->outcome->redacted, delta->path);
    }
    if (seen.placeholder && !(delta->before.marks & MARK_MASKED))
        findings_add(&holds->outcome->findings, FINDING_NOTE, delta->path,
                     "it holds the placeholder of a secret, which stays a placeholder");
    return 0;
}

/* Whether the working tree has something at the path that the scan does not show. */
static bool is_unseen(const struct masking *masking, const struct changeset *set, int top,
                      const char *path)
{
    VEC_EACH (finding, &masking->report)
        if (finding->treatment == TREATED_HIDDEN && path_within(finding->path, path))
            return true;
    if (strings_has(&set->dirs_gone, path))
        return false;
    const struct scan_finding *above = scan_report_find(&masking->report, path);
    if (!above || above->treatment != TREATED_HIDDEN)
        return false;
    const char *name;
    AUTO(fd) int dir = io_open_parent(top, path, &name);
    struct stat st;
    return dir < 0 ? dir != -ENOENT : fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) == 0;
}

/* 1 if the next scan would hide the new file. */
static int would_be_hidden(const struct secret_context *secrets, struct view *view,
                           const struct delta *delta)
{
    struct secret_match match = secret_rules_match(secrets->rules, delta->path, 0);
    if (match.action != SECRET_INSPECT)
        return match.action == SECRET_HIDE;
    if (match.sniff)
        return 0;
    if (delta->after.size > SECRET_SIZE_LIMIT || !S_ISREG(delta->after.mode))
        return 1;
    AUTO(buf) struct buf text = { 0 };
    TRY(view_read(view, delta->path, SECRET_SIZE_LIMIT, &text));
    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    secret_judge(secrets->rules, &secrets->key, delta->path, 0, buf_text(&text), text.len,
                 &verdict);
    return verdict.action == SECRET_HIDE;
}

static int inspect_addition(const struct masking *masking, const struct holds *holds, int top,
                            const struct delta *delta)
{
    if (is_unseen(masking, holds->set, top, delta->path)) {
        findings_add(&holds->outcome->findings, FINDING_REFUSED, delta->path,
                     "it would replace a hidden file");
        return 0;
    }
    int hidden = would_be_hidden(&masking->secrets, holds->set->after, delta);
    if (hidden > 0)
        holds_raise(holds, delta->path, "it is a new file where secrets are kept");
    return MIN(hidden, 0);
}

int masking_inspect(const struct masking *masking, const struct holds *holds)
{
    const char *worktree = checkout_repo(holds->set->checkout)->worktree;
    AUTO(fd) int top = open(worktree, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (top < 0)
        return fail_cause(errno, "cannot open %s", worktree);
    VEC_EACH (delta, holds->set) {
        if (!delta->before.inode)
            TRY(inspect_addition(masking, holds, top, delta));
        if (delta->after.inode && masking->secrets.known)
            TRY(inspect_contents(masking, holds, delta));
    }
    return 0;
}
