/* The gate for commits that came from a workspace or from a remote. */
#include <limits.h>

#include "secrets/known/search.h"
#include "sync/gate/change.h"
#include "util/text.h"

/* One path that one commit changes. */
struct committed {
    struct gate *gate;
    struct repo_pair *pair;
    const struct dircache *inherited;
    const struct tree_edit *edit;
    const char *path; /* from the top of the working tree */
};

static int take_start(void *start, const char *data, size_t len)
{
    buf_add(start, data, ((struct buf *)start)->len ? 0 : len);
    return 0;
}

/* A workspace has no key, so what its git commits at a path that git-crypt covers is plain text. */
static int judge_encrypted(struct gate *gate, struct repo_pair *pair, const struct tree_edit *edit,
                           const char *path)
{
    static const char magic[] = "\0GITCRYPT";
    const char *filter;
    TRY(checkout_attribute(gate->checkout, path, "filter", &filter));
    if (!filter || !text_starts(filter, "git-crypt") || map_has(&gate->filtered, edit->id.hex) ||
        oid_equal(&edit->id, &edit->old_id))
        return 0;
    AUTO(buf) struct buf start = { 0 };
    TRY(quarantine_stream(&pair->q, &edit->id, take_start, &start));
    if (start.len && (start.len < sizeof magic || memcmp(start.data, magic, sizeof magic) != 0))
        findings_add(gate->findings, FINDING_REFUSED, path,
                     "commit %.12s has plain text at a path that git-crypt covers; leave the file "
                     "uncommitted, or use a plain 'wsfs merge'",
                     edit->commit.hex);
    return 0;
}

static char *restored_key(const char *path, const struct oid *id)
{
    return xformat("%s %s", id->hex, path);
}

void gate_note_restored(struct gate *gate, const char *path, const struct oid *id,
                        const struct buf *masked)
{
    AUTO(mem) char *key = restored_key(path, id);
    map_put(&gate->restored, key, NULL);
    if (secret_known_found(gate->secrets.known, buf_text(masked), masked->len))
        gate_hold(gate, path, GATE_REAL_VALUE);
}

static int load_edits(struct gate *gate, struct repo_pair *pair, const struct refs *commits,
                      struct tree_edits *edits)
{
    TRY(commits_edits(&pair->q, commits, edits));
    TRY(repo_pair_expect(pair, gate->checkout, edits));
    VEC_EACH (edit, edits) {
        AUTO(mem) char *path = repo_pair_path(pair, edit->path);
        if (!edit->mode)
            continue;
        if (!tree_path_valid(edit->path))
            findings_add(gate->findings, FINDING_REFUSED, path,
                         "commit %.12s has a path that leads out of the tree or into .git",
                         edit->commit.hex);
        else if (gate_withholds(gate, pair, &edit->id) &&
                 (!S_ISREG(edit->mode) ||
                  !standins_stood_at(&gate->standins, edit->id.hex, edit->path)))
            findings_add(gate->findings, FINDING_REFUSED, path,
                         "commit %.12s would put the real contents of the secret file %s here",
                         edit->commit.hex, standins_find(&gate->standins, edit->id.hex)->path);
        else if (S_ISREG(edit->mode))
            TRY(judge_encrypted(gate, pair, edit, path));
    }
    return 0;
}

int gate_commits_crossing(struct gate *gate, struct repo_pair *pair, const struct refs *commits)
{
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    return load_edits(gate, pair, commits, &edits);
}

/* A path outside the commit's checkout is as the workspace has it. */
static int look_up(void *context, const char *path, struct buf *target)
{
    struct committed *c = context;
    const char *inner = path_under(path, c->pair->checkout->prefix);
    if (!inner)
        return view_look_up(c->pair->now, path, target);
    struct oid id;
    int mode = tree_lookup(&c->pair->q, &c->edit->commit, inner, &id);
    if (mode > 0 && S_ISLNK(mode))
        TRY(quarantine_read(&c->pair->q, &id, PATH_MAX, target));
    return mode;
}

static int list(void *context, const char *dir, struct entries *out)
{
    struct committed *c = context;
    const char *inner = path_under(dir, c->pair->checkout->prefix);
    AUTO(tree_edits) struct tree_edits entries = { 0 };
    struct oid id;
    int mode = inner ? tree_lookup(&c->pair->q, &c->edit->commit, inner, &id) : 0;
    TRY(mode > 0 && S_ISDIR(mode) ? tree_list(&c->pair->q, &id, NULL, &entries) : mode);
    VEC_EACH (entry, &entries)
        VEC_PUSH(out, (struct entry){ TAKE(entry->path), { .mode = entry->mode } });
    return 0;
}

static int stream(void *context, bool after, piece_fn *take, void *taker)
{
    struct committed *c = context;
    return quarantine_stream(&c->pair->q, after ? &c->edit->id : &c->edit->old_id, take, taker);
}

/* No commit can have the real values of a secret file that the host has. */
static int judge_host_secret(const struct committed *c)
{
    const struct scan_finding *hosts = gate_host_secret(c->gate, c->path);
    bool replaces = gate_withholds(c->gate, c->pair, &c->edit->old_id);
    /* Checking the branch out would overwrite an ignored file without a word. */
    int ignored = hosts ? checkout_ignores(c->gate->checkout, c->path, false) : 0;
    TRY(ignored);
    if (!c->edit->mode && replaces)
        gate_hold(c->gate, c->path, "a commit deletes this secret file");
    else if (map_has(&c->gate->in_git, c->path))
        return 0; /* it has got its values back, or is judged for their lack */
    else if (c->edit->mode && (replaces || ignored || (hosts && hosts->facts & SECRET_TRACKED)))
        findings_add(c->gate->findings, FINDING_REFUSED, c->path,
                     "commit %.12s writes over this secret file, whose real values it lacks; take "
                     "the file out of that commit, or use a plain 'wsfs merge'",
                     c->edit->commit.hex);
    else if (c->edit->mode && hosts)
        gate_hold(c->gate, c->path, "a commit adds this secret file without its real values");
    return 0;
}

/* The file as the workspace was given it. Its mode is 0 if there was none. */
static int find_given(const struct committed *c, struct tree_edit *out)
{
    struct view *scan = c->pair->inherited.view;
    struct attr attr;
    TRY(view_probe_blob(scan, c->path, &attr));
    const struct dircache_entry *entry = dircache_find(c->inherited, c->edit->path);
    if (entry && (attr.inode ? !(attr.marks & MARK_DIRTY)
                             : entry->flags & DIRCACHE_SKIP_WORKTREE ||
                                   dircache_mode(entry) == GITLINK_MODE)) {
        *out = (struct tree_edit){ .mode = dircache_mode(entry),
                                   .id = dircache_oid(c->inherited, entry) };
    } else if (attr.inode && attr.size <= QUARANTINE_BLOB_MAX && !(attr.marks & MARK_BORROWED)) {
        AUTO(buf) struct buf bytes = { 0 };
        TRY(view_read(scan, c->path, QUARANTINE_BLOB_MAX, &bytes));
        TRY(S_ISREG(attr.mode) ? checkout_to_git(c->gate->checkout, c->path, &bytes) : 0);
        *out = (struct tree_edit){ .mode = delta_git_mode(&attr),
                                   .id = oid_of(c->pair->q.id_len, "blob", &bytes) };
    }
    return 0;
}

/* 1 if the edit only commits what the user had already done. */
static int note_inherited(const struct committed *c)
{
    struct tree_edit given = { 0 };
    struct oid committed;
    TRY(find_given(c, &given));
    int mode = tree_lookup(&c->pair->q, &c->pair->start, c->edit->path, &committed);
    TRY(mode);
    if (S_ISDIR(mode) ? !given.mode : oid_equal(&given.id, &committed))
        return 0;
    if (!c->gate->is_cleaned)
        findings_add(c->gate->findings, FINDING_INHERITED, c->path, "%s; --clean leaves that out",
                     !given.mode ? "you had deleted it, and not committed that"
                     : mode      ? "you had uncommitted changes to it"
                                 : "it was a file of yours that no commit had");
    return oid_equal(&given.id, &c->edit->id) && given.mode == c->edit->mode;
}

int gate_commits(struct gate *gate, struct repo_pair *pair, const struct refs *commits)
{
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    AUTO(dircache) struct dircache inherited = { 0 };
    AUTO(map) struct map judged = { 0 };
    TRY(load_edits(gate, pair, commits, &edits));
    TRY(gitdir_index(&pair->inherited, pair->q.id_len, &inherited));
    VEC_EACH (edit, &edits) {
        AUTO(mem) char *path = repo_pair_path(pair, edit->path);
        struct committed c = { gate, pair, &inherited, edit, path };
        if (edit > edits.items && !oid_equal(&edit->commit, &edit[-1].commit))
            map_drop(&judged);
        if (!tree_path_valid(edit->path) || gate_withholds(gate, pair, &edit->id))
            continue; /* load_edits has judged it */
        AUTO(mem) char *key = restored_key(path, &edit->id);
        bool is_restored = map_has(&gate->restored, key);
        TRY(is_restored ? 0 : judge_host_secret(&c));
        int is_users = is_restored ? 0 : note_inherited(&c);
        TRY(is_users);
        TRY(gate_judge(gate, &(struct gate_change){ path, edit->old_mode, edit->mode, true,
                                                    is_users, look_up, list, stream, &c, &judged,
                                                    NULL, is_restored }));
    }
    VEC_EACH (commit, commits) {
        AUTO(secret_search) struct secret_search search = { gate->secrets.known };
        AUTO(mem) char *name = xformat("%.12s", commit->id.hex);
        TRY(quarantine_stream(&pair->q, &commit->id, secret_search_feed, &search));
        secret_search_end(&search);
        if (search.real)
            gate_hold(
                gate, name,
                "this commit's message holds the real value of a secret, which you should rotate");
    }
    return 0;
}
