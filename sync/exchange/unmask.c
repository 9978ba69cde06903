#include "sync/exchange/unmask.h"

#include "secrets/mask/mask.h"
#include "secrets/mask/restore.h"
#include "sync/git/commit_text.h"
#include "sync/model/scan_notes.h"
#include "util/error.h"
#include "util/text.h"

#define FACTS (SECRET_TRACKED | SECRET_SEARCH)

/* The workspace's placeholders were made under the rules of its own scan. */
static int load_rules(struct export *export)
{
    AUTO(scan_report) struct scan_report report = { 0 };
    if (export->given_rules)
        return 0;
    TRY(scan_report_load(export->base.inherited.scan, &report));
    return secret_rules_decode(report.rules.data, report.rules.len, &export->given_rules);
}

static int restore_from(struct export *export, struct repo_pair *pair, const char *path,
                        const struct oid *parent, const struct buf *text,
                        struct secret_restored *out)
{
    const struct secret_context *secrets = &export->gate.secrets;
    AUTO(buf) struct buf real = { 0 };
    int r = quarantine_read(&pair->q, parent, SECRET_TEXT_LIMIT, &real);
    TRY(r == -EFBIG ? 0 : r);
    struct secret_edit edit = { path, FACTS, &real, .merged = text };
    if (secret_restore(export->given_rules, &secrets->key, &edit, out) < 0) {
        findings_add(export->gate.findings, FINDING_REFUSED, path, "%s", error_text(EINVAL));
        buf_add(&out->text, buf_text(text), text->len);
    } else if (!out->warnings.count && !out->held.count &&
               secret_known_placeholder_found(secrets->known, buf_text(&out->text),
                                              out->text.len) &&
               !secret_known_placeholder_found(secrets->known, buf_text(&real), real.len)) {
        strings_add(&out->held, GATE_PLACEHOLDER);
    }
    return 0;
}

static size_t remarks(const struct secret_restored *restored)
{
    return restored->held.count + restored->warnings.count;
}

int unmask_blob(struct export *export, struct repo_pair *pair, const char *path,
                const struct oids *parents, const struct buf *text, struct oid *out)
{
    AUTO(secret_restored) struct secret_restored best = { 0 };
    TRY(load_rules(export));
    VEC_EACH (parent, parents) {
        AUTO(secret_restored) struct secret_restored restored = { 0 };
        TRY(restore_from(export, pair, path, parent, text, &restored));
        if (parent == parents->items || remarks(&restored) < remarks(&best)) {
            secret_restored_drop(&best);
            best = restored;
            restored = (struct secret_restored){ 0 };
        }
    }
    VEC_EACH (reason, &best.held)
        gate_hold(&export->gate, path, *reason);
    VEC_EACH (warning, &best.warnings)
        findings_add(export->gate.findings, FINDING_NOTE, path, "%s", *warning);
    TRY(quarantine_put(&pair->q, "blob", &best.text, out));
    if (!buf_equal(&best.text, text))
        gate_note_restored(&export->gate, path, out, text);
    return 0;
}

struct unmasking {
    struct export *export;
    struct repo_pair *pair;
    struct strings paths; /* that some commit changes */
    struct map copies;    /* struct oid by the id of a commit */
};

static void unmasking_drop(struct unmasking *job)
{
    strings_drop(&job->paths);
    MAP_EACH (slot, &job->copies)
        free(slot->value);
    map_drop(&job->copies);
}

static const struct oid *copy_of(const struct unmasking *job, const struct oid *commit)
{
    return map_get(&job->copies, commit->hex) ?: commit;
}

/* Replaces *id, the commit's blob at this path. */
static int unmask_file(struct unmasking *job, const struct commit_text *commit, const char *inner,
                       struct oid *id)
{
    struct quarantine *q = &job->pair->q;
    AUTO(vec) struct oids reals = { 0 };
    VEC_EACH (parent, &commit->parents) {
        struct oid before, real;
        TRY(tree_lookup(q, parent, inner, &before));
        int mode = tree_lookup(q, copy_of(job, parent), inner, &real);
        TRY(mode);
        if (oid_equal(&before, id)) {
            *id = real;
            return 0;
        }
        if (S_ISREG(mode))
            oids_add(&reals, &real);
    }
    if (!reals.count || standins_find(&job->export->gate.standins, id->hex))
        return 0;
    AUTO(mem) char *path = repo_pair_path(job->pair, inner);
    AUTO(buf) struct buf text = { 0 };
    TRY(quarantine_read(q, id, QUARANTINE_BLOB_MAX, &text));
    return unmask_blob(job->export, job->pair, path, &reals, &text, id);
}

static int unmask_commit(struct unmasking *job, const struct oid *id)
{
    struct quarantine *q = &job->pair->q;
    AUTO(commit_text) struct commit_text commit = { 0 };
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    AUTO(vec) struct oids parents = { 0 };
    bool moved = false;
    TRY(commit_text_read(q, id, &commit));
    VEC_EACH (parent, &commit.parents) {
        oids_add(&parents, copy_of(job, parent));
        moved |= copy_of(job, parent) != parent;
    }
    VEC_EACH (inner, &job->paths) {
        struct oid masked;
        int mode = tree_lookup(q, &commit.tree, *inner, &masked);
        struct oid real = masked;
        TRY(S_ISREG(mode) && mode > 0 ? unmask_file(job, &commit, *inner, &real) : mode);
        if (!oid_equal(&real, &masked))
            tree_edits_add(&edits, *inner, mode, &real);
    }
    if (!moved && !edits.count)
        return 0;
    struct oid tree, copy;
    TRY(tree_edit(q, &commit.tree, &edits, &tree));
    TRY(commit_text_copy(q, &commit, &tree, &parents, &copy));
    map_put(&job->copies, id->hex, xmemdup(&copy, sizeof copy));
    return 0;
}

int unmask_commits(struct export *export, struct repo_pair *pair, struct oid *tips, size_t count)
{
    AUTO(unmasking) struct unmasking job = { export, pair };
    AUTO(buf) struct buf revs = { 0 };
    AUTO(refs) struct refs commits = { 0 };
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    if (!export->gate.in_git.count)
        return 0;
    revs_add_all(&revs, &(struct oids){ tips, count }, false);
    TRY(repo_pair_exclude_inherited(pair, &revs));
    TRY(commits_list(&pair->q, &revs, EXCEPT_HOST, &commits));
    TRY(commits_edits(&pair->q, &commits, &edits));
    VEC_EACH (edit, &edits) {
        AUTO(mem) char *path = repo_pair_path(pair, edit->path);
        if (map_has(&export->gate.in_git, path))
            strings_add(&job.paths, edit->path);
    }
    strings_sort(&job.paths);
    for (size_t i = 0; job.paths.count && i < commits.count; i++)
        TRY(unmask_commit(&job, &commits.items[i].id));
    for (size_t i = 0; i < count; i++)
        tips[i] = *copy_of(&job, &tips[i]);
    return 0;
}
