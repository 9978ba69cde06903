#include "sync/merge/follow_masked.h"

#include "secrets/mask/mask.h"
#include "sync/model/scan_notes.h"
#include "util/error.h"

void masked_trees_drop(struct masked_trees *trees)
{
    strings_drop(&trees->paths);
    secret_context_drop(&trees->secrets);
}

static bool is_in_git(const struct scan_report *report, const char *path)
{
    const struct scan_finding *finding = scan_report_find(report, path);
    return finding && scan_finding_is_in_git(finding);
}

int masked_trees_open(struct masked_trees *trees, struct view *host, const struct oid *base,
                      const struct oid *head)
{
    struct repo_pair *pair = trees->pair;
    AUTO(scan_report) struct scan_report current = { 0 }, given = { 0 };
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    if (!trees->standins->count)
        return 0;
    TRY(scan_report_load(host, &current));
    TRY(scan_report_load(pair->inherited.view, &given));
    TRY(commits_tree_diff(&pair->q, base, head, &edits));
    VEC_EACH (edit, &edits) {
        AUTO(mem) char *path = repo_pair_path(pair, edit->path);
        if (is_in_git(&current, path) || is_in_git(&given, path))
            strings_add(&trees->paths, edit->path);
    }
    TRY(secret_key_load(pair->repo->store, &trees->secrets.key));
    return secret_rules_decode(current.rules.data, current.rules.len, &trees->secrets.rules);
}

/* One that today's rules do not mask keeps its id, by which the caller knows it for a secret. */
static int mask_blob(struct masked_trees *trees, const char *inner, struct oid *id)
{
    AUTO(mem) char *path = repo_pair_path(trees->pair, inner);
    AUTO(buf) struct buf real = { 0 };
    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    int r = quarantine_read(&trees->pair->q, id, SECRET_TEXT_LIMIT, &real);
    if (r < 0)
        return r == -EFBIG ? 0 : r;
    secret_judge(trees->secrets.rules, &trees->secrets.key, path, SECRET_TRACKED | SECRET_SEARCH,
                 buf_text(&real), real.len, &verdict);
    return verdict.action == SECRET_MASK && verdict.by_contents
               ? quarantine_put(&trees->pair->q, "blob", &verdict.masked, id)
               : 0;
}

int masked_trees_mask(struct masked_trees *trees, const struct oid *commit, struct oid *out)
{
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    VEC_EACH (inner, &trees->paths) {
        struct oid id;
        int mode = tree_lookup(&trees->pair->q, commit, *inner, &id);
        TRY(mode);
        if (!S_ISREG(mode) || !standins_find(trees->standins, id.hex))
            continue;
        TRY(mask_blob(trees, *inner, &id));
        tree_edits_add(&edits, *inner, mode, &id);
    }
    *out = *commit;
    return edits.count ? tree_edit(&trees->pair->q, commit, &edits, out) : 0;
}

int masked_trees_keep_ids(struct masked_trees *trees, const struct oid *commit,
                          const struct oid *masked, struct oid *tree)
{
    AUTO(strings) struct strings same = { 0 };
    VEC_EACH (inner, &trees->paths) {
        struct oid one, other;
        int mode = tree_lookup(&trees->pair->q, masked, *inner, &one);
        int other_mode = tree_lookup(&trees->pair->q, tree, *inner, &other);
        TRY(MIN(mode, other_mode));
        if (mode == other_mode && oid_equal(&one, &other))
            strings_add(&same, *inner);
    }
    return same.count ? tree_take(&trees->pair->q, commit, &same, tree) : 0;
}
