#include "sync/gate/commits.h"

#include <limits.h>
#include <strings.h>

#include "sync/gate/executable.h"
#include "util/error.h"
#include "util/text.h"

enum {
    MANIFEST_MAX = 64 << 20
};

struct vetting {
    struct export *export;
    struct repo_pair *pair;
    const struct strings *allowed;
    struct hazards hazards;
    struct index inherited;
    const struct tree_edit *edit; /* the one being judged */
    const char *path;             /* its path from the top of the working tree */
};

static void vetting_drop(struct vetting *v)
{
    hazards_drop(&v->hazards);
    index_drop(&v->inherited);
}

void vet_hold(struct findings *findings, const struct strings *allowed, const char *path,
              const char *reason)
{
    VEC_EACH (approved, allowed)
        if (path_within(path, *approved))
            return;
    findings_add(findings, FINDING_HELD, path, "%s", reason);
}

static void hold(struct vetting *v, const char *reason)
{
    if (reason)
        vet_hold(v->export->findings, v->allowed, v->path, reason);
}

static void vet_placement(const struct guard *guard, struct repo_pair *pair,
                          const struct tree_edits *edits, struct findings *findings)
{
    VEC_EACH (edit, edits) {
        AUTO(mem) char *path = repo_pair_path(pair, edit->path);
        if (!edit->mode)
            continue;
        if (!tree_path_valid(edit->path))
            findings_add(findings, FINDING_REFUSED, path,
                         "commit %.12s has a path that leads out of the tree or into .git",
                         edit->commit.hex);
        else if (guard_withholds(guard, pair, &edit->id) &&
                 (!S_ISREG(edit->mode) ||
                  !standins_stood_at(&guard->standins, edit->id.hex, edit->path)))
            findings_add(findings, FINDING_REFUSED, path,
                         "commit %.12s would put the real contents of the secret file %s here",
                         edit->commit.hex, standins_find(&guard->standins, edit->id.hex)->path);
    }
}

int vet_placement_of(const struct guard *guard, struct repo_pair *pair, const struct refs *commits,
                     struct findings *findings)
{
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    TRY(commits_edits(&pair->q, commits, &edits));
    vet_placement(guard, pair, &edits, findings);
    return 0;
}

static int check_secret_path(struct vetting *v)
{
    const struct guard *guard = &v->export->guard;
    const struct tree_edit *edit = v->edit;
    const struct scan_finding *hosts = guard_host_secret(guard, v->path);
    bool replaces = guard_withholds(guard, v->pair, &edit->old_id);
    if (!edit->mode) {
        hold(v, replaces ? "a commit deletes this secret file" : NULL);
        return 0;
    }
    /* Checking the branch out would overwrite an ignored file without a word. */
    int ignored = hosts ? checkout_ignores(v->export->checkout, v->path, false) : 0;
    TRY(ignored);
    if (replaces || ignored || (hosts && hosts->facts & SECRET_TRACKED))
        findings_add(v->export->findings, FINDING_REFUSED, v->path,
                     "commit %.12s writes over this secret file, whose real values it lacks; take "
                     "the file out of that commit, or use a plain 'wsfs merge'",
                     edit->commit.hex);
    else if (hosts)
        hold(v, "a commit adds this secret file without its real values");
    else if (secret_rules_match(guard->secrets.rules, v->path, SECRET_TRACKED).action ==
             SECRET_HIDE)
        hold(v, "it is a new file at a path that is hidden as a secret");
    return 0;
}

static bool is_blob(uint32_t mode)
{
    return S_ISREG(mode) || S_ISLNK(mode);
}

static int check_values(struct vetting *v)
{
    const struct tree_edit *edit = v->edit;
    AUTO(secret_search) struct secret_search after = { v->export->guard.secrets.known };
    AUTO(secret_search) struct secret_search before = { v->export->guard.secrets.known };
    TRY(sniffer_read(&after, &v->pair->q, &edit->id));
    if (after.placeholder && is_blob(edit->old_mode))
        TRY(sniffer_read(&before, &v->pair->q, &edit->old_id));
    if (after.real && !oid_equal(&edit->id, &edit->old_id))
        hold(v, HOLDS_REAL_VALUE);
    const struct scan_finding *hosts = scan_report_find(&v->export->guard.report, v->path);
    if (after.placeholder && hosts && hosts->treatment == TREATED_SCRUBBED)
        hold(v, "it has a placeholder where your own file has the real value");
    else if (after.placeholder && !before.placeholder)
        findings_add(v->export->findings, FINDING_NOTE, v->path,
                     "it holds a placeholder, which stays a placeholder");
    if (S_ISREG(edit->mode) && !edit->old_mode &&
        secret_rules_match(v->export->guard.secrets.rules, v->path, SECRET_TRACKED).action ==
            SECRET_INSPECT &&
        guard_covers(&v->export->guard, v->path, &after.window))
        hold(v, "it is a new file that a secret rule covers");
    return 0;
}

/* git takes any directory with these three for a repository, and obeys its configuration. */
static int check_bare_repository(struct vetting *v)
{
    static const char *const parts[] = { "HEAD", "objects", "refs" };
    const char *path = v->edit->path;
    for (const char *at = path; at; at = strchr(at, '/') ? strchr(at, '/') + 1 : NULL) {
        size_t len = strcspn(at, "/");
        bool involved = false;
        for (size_t i = 0; i < COUNT(parts); i++)
            involved |= len == strlen(parts[i]) && strncasecmp(at, parts[i], len) == 0;
        involved |= strcasecmp(at, "config") == 0 || strcasecmp(at, "commondir") == 0;
        int found[COUNT(parts) + 1] = { 0 };
        for (size_t i = 0; involved && i < COUNT(found); i++) {
            struct oid id;
            AUTO(mem)
            char *part = xformat("%.*s%s", (int)(at - path), path,
                                 i < COUNT(parts) ? parts[i] : "commondir");
            TRY(found[i] = tree_lookup(&v->pair->q, &v->edit->commit, part, &id));
        }
        if (found[0] && ((found[1] && found[2]) || found[3])) {
            AUTO(mem) char *inner = xmemdup(path, at == path ? 0 : at - path - 1);
            AUTO(mem) char *dir = repo_pair_path(v->pair, *inner ? inner : ".");
            findings_add(v->export->findings, FINDING_REFUSED, dir,
                         "commit %.12s makes this a bare repository, whose settings git would obey",
                         v->edit->commit.hex);
        }
    }
    return 0;
}

static int look_up(void *context, const char *path, struct buf *target)
{
    struct vetting *v = context;
    const char *prefix = v->pair->checkout->prefix;
    if (!path_within(path, prefix) || text_equal(path, prefix)) {
        struct attr attr;
        TRY(export_stat(v->export->now, path, &attr));
        if (S_ISLNK(attr.mode))
            TRY(view_read(v->export->now, path, PATH_MAX, target));
        return (int)attr.mode;
    }
    struct oid id;
    int mode = tree_lookup(&v->pair->q, &v->edit->commit, repo_pair_inner(v->pair, path), &id);
    if (mode > 0 && S_ISLNK(mode))
        TRY(quarantine_read(&v->pair->q, &id, PATH_MAX, target));
    return mode;
}

static int check_hazards(struct vetting *v)
{
    const struct tree_edit *edit = v->edit;
    const char *reason = hazard_of_path(&v->hazards, v->path, edit->mode);
    if (!reason && S_ISLNK(edit->mode))
        TRY(hazard_of_link(v->export->repo, look_up, v, v->path, &reason));
    if (!reason && S_ISREG(edit->mode) && hazard_in_contents(v->path)) {
        AUTO(buf) struct buf before = { 0 };
        AUTO(buf) struct buf after = { 0 };
        if (S_ISREG(edit->old_mode))
            TRY(quarantine_read(&v->pair->q, &edit->old_id, MANIFEST_MAX, &before));
        TRY(quarantine_read(&v->pair->q, &edit->id, MANIFEST_MAX, &after));
        reason = hazard_of_contents(&before, &after);
    }
    hold(v, reason);
    return 0;
}

/* The file as the workspace was given it. Its mode is 0 if there was none. */
static int find_given(struct vetting *v, struct tree_edit *out)
{
    struct view *scan = v->export->inherited.scan;
    struct attr attr;
    TRY(export_stat(scan, v->path, &attr));
    const struct index_entry *entry = index_find(&v->inherited, v->edit->path);
    if (entry && (attr.inode ? !(attr.marks & MARK_DIRTY)
                             : entry->skip_worktree || entry->stat[INDEX_MODE] == GITLINK_MODE)) {
        *out = (struct tree_edit){ .mode = entry->stat[INDEX_MODE], .id = entry->id };
    } else if (attr.inode && attr.size <= QUARANTINE_BLOB_MAX && !(attr.marks & MARK_BORROWED)) {
        AUTO(buf) struct buf bytes = { 0 };
        TRY(export_blob(v->export, scan, v->path, &attr, &bytes));
        out->mode = delta_git_mode(&attr);
        out->id = oid_of_blob(v->pair->q.id_len, &bytes);
    }
    return 0;
}

/* 1 if the edit only commits what the user had already done. */
static int check_inherited(struct vetting *v)
{
    struct tree_edit given = { 0 };
    struct oid committed;
    TRY(find_given(v, &given));
    int mode = tree_lookup(&v->pair->q, &v->pair->start, v->edit->path, &committed);
    TRY(mode);
    if (S_ISDIR(mode) ? !given.mode : oid_equal(&given.id, &committed))
        return 0;
    bool alone = oid_equal(&given.id, &v->edit->id) && given.mode == v->edit->mode;
    findings_add(v->export->findings, FINDING_INHERITED, v->path, "%s",
                 !given.mode ? "you had deleted it, and not committed that"
                 : mode      ? "you had uncommitted changes to it"
                             : "it was a file of yours that no commit had");
    return alone;
}

static int check_edit(struct vetting *v)
{
    const struct tree_edit *edit = v->edit;
    if (!tree_path_valid(edit->path) || guard_withholds(&v->export->guard, v->pair, &edit->id))
        return 0; /* vet_placement has judged it */
    TRY(check_secret_path(v));
    if (edit->mode)
        TRY(check_bare_repository(v));
    if (is_blob(edit->mode))
        TRY(check_values(v));
    int own = check_inherited(v);
    return own ? MIN(own, 0) : check_hazards(v);
}

int vet_commits(struct export *export, struct repo_pair *pair, const struct refs *commits,
                const struct strings *allowed)
{
    AUTO(vetting) struct vetting v = { .export = export, .pair = pair, .allowed = allowed };
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    TRY(commits_edits(&pair->q, commits, &edits));
    TRY(hazards_load(export->checkout, &v.hazards));
    TRY(index_read(&pair->inherited, pair->q.id_len, &v.inherited));
    vet_placement(&export->guard, pair, &edits, export->findings);
    VEC_EACH (edit, &edits) {
        AUTO(mem) char *path = repo_pair_path(pair, edit->path);
        v.edit = edit;
        v.path = path;
        TRY(check_edit(&v));
    }
    VEC_EACH (commit, commits) {
        AUTO(secret_search) struct secret_search sniffer = { export->guard.secrets.known };
        AUTO(mem) char *name = xformat("%.12s", commit->id.hex);
        TRY(sniffer_read(&sniffer, &pair->q, &commit->id));
        if (sniffer.real)
            vet_hold(export->findings, allowed, name,
                     "this commit's message holds the real value of a secret, which you should "
                     "rotate");
    }
    return 0;
}
