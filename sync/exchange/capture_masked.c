/* An edit to a tracked credential file, on its way into a commit. Only values that the parent
 * commit has already go back into it, so a branch never gains a secret. */
#include "client/view_ops.h"
#include "secrets/mask/mask.h"
#include "secrets/mask/restore.h"
#include "sync/diff/git_file.h"
#include "sync/diff/lines.h"
#include "sync/exchange/export.h"
#include "sync/git/commits.h"
#include "util/text.h"

#include <sys/stat.h>

#define PLAIN_MERGE_TAKES "; a plain 'wsfs merge' takes it"

struct masked_edit {
    const struct secret_context *secrets;
    const char *path;
    struct buf real;               /* the parent's blob */
    struct secret_verdict parent;  /* and how that is masked */
    struct git_file given, edited; /* as the workspace got it, and has it */
    struct secret_restored restored;
};

static void masked_edit_drop(struct masked_edit *edit)
{
    buf_drop(&edit->real);
    secret_verdict_drop(&edit->parent);
    git_file_drop(&edit->given);
    git_file_drop(&edit->edited);
    secret_restored_drop(&edit->restored);
}

static void judge(const struct masked_edit *edit, const struct buf *text,
                  struct secret_verdict *out)
{
    secret_judge(edit->secrets->rules, &edit->secrets->key, edit->path, SECRET_TRACKED,
                 buf_text(text), text->len, out);
}

/* Whether the workspace was given a placeholder that the parent's blob does not account for.
 * Masking the given text once more shows the lines that have one. */
static bool has_other_values(const struct masked_edit *edit)
{
    AUTO(secret_verdict) struct secret_verdict again = { 0 };
    AUTO(vec) struct lines given = { 0 };
    AUTO(vec) struct lines twice = { 0 };
    AUTO(vec) struct lines parent = { 0 };
    AUTO(map) struct map known = { 0 };
    judge(edit, &edit->given.text, &again);
    lines_split(&edit->given.text, &given);
    lines_split(&again.masked, &twice);
    lines_split(&edit->parent.masked, &parent);
    VEC_EACH (line, &parent)
        map_insert(&known, line->text, line->len);
    for (size_t i = 0; i < MIN(given.count, twice.count); i++)
        if (!line_equal(&given.items[i], &twice.items[i]) &&
            !map_find(&known, given.items[i].text, given.items[i].len))
            return true;
    return given.count != twice.count;
}

/* Returns why the edit stays behind, or NULL. */
static const char *restore(struct masked_edit *edit, bool clean)
{
    judge(edit, &edit->real, &edit->parent);
    if (edit->parent.action != SECRET_MASK || has_other_values(edit))
        return "it would need a secret that no commit has" PLAIN_MERGE_TAKES;
    if (clean && !buf_equal(&edit->given.text, &edit->parent.masked))
        return "it is a secret file with changes that you have not committed" PLAIN_MERGE_TAKES;
    struct secret_edit sides = { edit->path, SECRET_TRACKED, &edit->real, &edit->parent.masked,
                                 &edit->edited.text };
    if (secret_restore(edit->secrets->rules, &edit->secrets->key, &sides, &edit->restored) < 0)
        return "its secrets cannot be put back into it; 'wsfs merge --dry-run' says why";
    return NULL;
}

/* No filter may see placeholders, and a filtered blob is not the file. 1 if all is read. */
static int read_sides(struct export *export, struct repo_pair *pair, const struct tree_edit *old,
                      struct masked_edit *edit)
{
    struct checkout *checkout = export->gate.checkout;
    const struct delta *delta = changeset_find(&export->changes, edit->path);
    const struct scan_finding *hosts = scan_report_find(&export->gate.report, edit->path);
    if (!delta || !delta->masked || !S_ISREG(old->mode) || !S_ISREG(delta->before.mode) ||
        !S_ISREG(delta->after.mode) ||
        (hosts && (*hosts->alias || hosts->treatment == TREATED_HIDDEN)))
        return 0;
    int filtered = checkout_is_filtered(checkout, edit->path);
    if (filtered)
        return MIN(filtered, 0);
    int r = quarantine_read(&pair->q, &old->id, SECRET_SIZE_LIMIT, &edit->real);
    if (r >= 0)
        r = git_file_read(checkout, export->base.inherited.scan, edit->path, &edit->given);
    if (r >= 0)
        r = git_file_read(checkout, export->base.files, edit->path, &edit->edited);
    return r == -EFBIG || r == -EBADMSG ? 0 : r < 0 ? r : 1;
}

int export_capture_masked(struct export *export, struct repo_pair *pair, struct view *files,
                          const struct tree_edit *old, struct tree_edits *out)
{
    AUTO(mem) char *path = repo_pair_path(pair, old->path);
    AUTO(masked_edit) struct masked_edit edit = { &export->gate.secrets, path };
    int possible = export->leaves_machine || files != export->base.files
                       ? 0
                       : read_sides(export, pair, old, &edit);
    TRY(possible);
    const char *obstacle = possible
                               ? restore(&edit, export->gate.is_cleaned)
                               : "it is a secret file; a plain 'wsfs merge' takes edits to those";
    if (obstacle) {
        export_leave(export, path, obstacle);
        return 0;
    }
    VEC_EACH (reason, &edit.restored.held)
        gate_hold(&export->gate, path, *reason);
    VEC_EACH (warning, &edit.restored.warnings)
        findings_add(export->gate.findings, FINDING_NOTE, path, "%s", *warning);
    struct oid id;
    TRY(quarantine_put(&pair->q, "blob", &edit.restored.text, &id));
    gate_note_restored(&export->gate, path, &id, &edit.edited.text);
    tree_edits_add(out, old->path, edit.edited.mode, &id);
    return 0;
}
