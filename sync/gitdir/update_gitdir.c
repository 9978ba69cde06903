/* The host's objects, refs and settings, brought into a workspace's .git. */
#include "sync/gitdir/update_gitdir.h"

#include "sync/gitdir/alternates.h"
#include "sync/gitdir/update_branch.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

struct gitdir_updating {
    const struct gitdir_writer *writer;
    const struct scan_layout_checkout *scanned; /* in the new scan */
    struct gitdir host;                         /* the same */
    struct repo_pair pair;                      /* only read */
    const struct branch_moves *moves;
};

static char *git_path(const struct gitdir_updating *f, const char *name)
{
    return path_join(f->pair.dir.common, name);
}

/* Adds the lines that the host's file has and the workspace's lacks. */
static int add_lines(struct gitdir_updating *f, const char *name)
{
    AUTO(mem) char *path = git_path(f, name);
    AUTO(buf) struct buf ours = { 0 };
    AUTO(buf) struct buf theirs = { 0 };
    AUTO(strings) struct strings had = { 0 };
    AUTO(strings) struct strings wanted = { 0 };
    TRY(gitdir_file_if_any(f->writer->before, "", path, &ours));
    TRY(gitdir_file_if_any(f->host.view, "", path, &theirs));
    strings_split(&had, buf_text(&ours), ours.len, '\n');
    strings_split(&wanted, buf_text(&theirs), theirs.len, '\n');
    if (ours.len && ours.data[ours.len - 1] != '\n')
        buf_putc(&ours, '\n');
    size_t len = ours.len;
    VEC_EACH (line, &wanted)
        if (!strings_has(&had, *line))
            buf_printf(&ours, "%s\n", *line);
    return ours.len > len ? gitdir_write_file(f->writer, path, &ours) : 0;
}

/* Takes the host's version of a file that the agent left alone. */
static int renew_file(struct gitdir_updating *f, const char *name)
{
    AUTO(mem) char *path = git_path(f, name);
    AUTO(buf) struct buf given = { 0 };
    AUTO(buf) struct buf ours = { 0 };
    AUTO(buf) struct buf theirs = { 0 };
    TRY(gitdir_file_if_any(f->pair.inherited.view, "", path, &given));
    TRY(gitdir_file_if_any(f->writer->before, "", path, &ours));
    TRY(gitdir_file_if_any(f->host.view, "", path, &theirs));
    if (!buf_equal(&given, &ours) || buf_equal(&ours, &theirs))
        return 0;
    return gitdir_write_file(f->writer, path, theirs.len ? &theirs : NULL);
}

static int bring_lfs(struct gitdir_updating *f)
{
    AUTO(strings) struct strings folders = { 0 };
    strings_adopt(&folders, git_path(f, LAYOUT_LFS));
    for (size_t i = 0; i < folders.count; i++) {
        AUTO(entries) struct entries entries = { 0 };
        TRY(gitdir_list(f->host.view, "", folders.items[i], &entries));
        VEC_EACH (entry, &entries) {
            AUTO(mem) char *path = path_join(folders.items[i], entry->name);
            AUTO(buf) struct buf bytes = { 0 };
            struct attr attr;
            bool present = view_stat(f->writer->live, path, &attr) == 0;
            if (S_ISDIR(entry->attr.mode) && present) {
                strings_add(&folders, path);
            } else if (S_ISDIR(entry->attr.mode)) {
                TRY(gitdir_write_graft(f->writer, path, f->host.view));
            } else if (!present && entry->attr.size <= QUARANTINE_BLOB_MAX) {
                TRY(view_read(f->host.view, path, QUARANTINE_BLOB_MAX, &bytes));
                TRY(gitdir_write_file(f->writer, path, &bytes));
            }
        }
    }
    return 0;
}

static int renew_alternates(struct gitdir_updating *f)
{
    AUTO(mem) char *path = git_path(f, LAYOUT_ALTERNATES);
    AUTO(mem) char *packs = layout_packs(client_store(view_client(f->host.view)), f->scanned);
    AUTO(buf) struct buf old = { 0 };
    AUTO(buf) struct buf text = { 0 };
    TRY(gitdir_file_if_any(f->writer->before, "", path, &old));
    buf_add(&text, buf_text(&old), old.len);
    TRY(alternates_renew(&f->pair.dir, f->host.view, f->scanned, packs, &text));
    return buf_equal(&old, &text) ? 0 : gitdir_write_file(f->writer, path, &text);
}

static int bring_objects(struct gitdir_updating *f)
{
    AUTO(mem) char *alternate = layout_alternate(f->scanned);
    int r = gitdir_write_graft(f->writer, alternate, f->host.view);
    if (r != -EEXIST)
        TRY(r);
    TRY(renew_alternates(f));
    return r == -EEXIST ? 0 : bring_lfs(f);
}

static bool same_ref(const struct ref *a, const struct ref *b)
{
    return a && b ? oid_equal(&a->id, &b->id) : a == b;
}

/* Whether the host has moved, made or deleted this ref, and the workspace has left it alone. */
static bool follows(const struct gitdir_updating *f, const char *name)
{
    const struct ref *given = refs_find(&f->pair.inherited.refs, name);
    return !text_equal(name, f->pair.dir.branch ?: "") &&
           same_ref(given, refs_find(&f->pair.dir.refs, name)) &&
           !same_ref(given, refs_find(&f->host.refs, name));
}

/* Every ref is packed afresh. The loose ones that stay still win over their lines. */
static int bring_refs(struct gitdir_updating *f)
{
    const struct gitdir *dir = &f->pair.dir;
    AUTO(buf) struct buf packed = { 0 };
    AUTO(strings) struct strings stale = { 0 };
    bool added = false;
    VEC_EACH (ref, &dir->refs) {
        if (follows(f, ref->name))
            strings_adopt(&stale, git_path(f, ref->name));
        else
            buf_printf(&packed, "%s %s\n", ref->id.hex, ref->name);
    }
    VEC_EACH (ref, &f->host.refs) {
        if (follows(f, ref->name)) {
            buf_printf(&packed, "%s %s\n", ref->id.hex, ref->name);
            added = true;
        }
    }
    if (!added && !stale.count)
        return 0;
    if (dir->stashes.count)
        buf_printf(&packed, "%s refs/stash\n", dir->stashes.items[dir->stashes.count - 1].id.hex);
    AUTO(mem) char *path = git_path(f, "packed-refs");
    TRY(gitdir_write_file(f->writer, path, &packed));
    VEC_EACH (loose, &stale) {
        struct attr attr;
        if (view_stat(dir->view, *loose, &attr) == 0 && S_ISREG(attr.mode))
            TRY(gitdir_write_file(f->writer, *loose, NULL));
    }
    return 0;
}

static void gitdir_updating_drop(struct gitdir_updating *f)
{
    repo_pair_drop(&f->pair);
    gitdir_drop(&f->host);
}

static int follow_checkout(struct gitdir_updating *f, const struct inherited_scan *inherited,
                           struct view *host)
{
    static const char *const settings[] = { "config", "info/sparse-checkout", "info/exclude",
                                            "info/attributes" };
    const char *prefix = f->scanned->prefix;
    AUTO(mem) char *own = path_join(prefix, ".git");
    const struct scan_layout_checkout *given = layout_find(&inherited->layout, prefix);
    struct attr attr;
    if (!given) {
        bool wanted = view_stat(f->writer->live, prefix, &attr) == 0 && S_ISDIR(attr.mode);
        int r = wanted ? gitdir_write_graft(f->writer, own, host) : 0;
        return r == -EEXIST ? 0 : r;
    }
    TRY(repo_pair_read(inherited->scan, given, f->writer->before, &f->pair));
    if (!f->pair.dir.path)
        return 0;
    if (!text_equal(f->pair.dir.common, own))
        return fail(EBADMSG, "%s leads elsewhere", own);
    TRY(gitdir_check_writable(&f->pair.dir));
    TRY(gitdir_read(host, prefix, &f->host));
    TRY(bring_objects(f));
    TRY(add_lines(f, "shallow"));
    for (size_t i = 0; i < COUNT(settings); i++)
        TRY(renew_file(f, settings[i]));
    TRY(bring_refs(f));
    VEC_EACH (move, f->moves)
        if (text_equal(move->pair->checkout->prefix, prefix))
            return branch_move_write(f->writer, move);
    return 0;
}

bool gitdir_is_agents_doing(int code)
{
    return code == -EAGAIN || code == -EBADMSG || code == -ELOOP || code == -ENOTDIR ||
           code == -EISDIR || code == -EACCES || code == -EPERM;
}

void gitdir_note_stay(const char *prefix, int cause, struct findings *findings)
{
    findings_add(findings, FINDING_NOTE, "", "the branch and index%s%s stay as they were: %s",
                 *prefix ? " of " : "", prefix, error_text(cause));
}

int gitdir_update(const struct gitdir_writer *writer, struct view *host,
                  const struct branch_moves *moves, struct findings *findings)
{
    AUTO(inherited_scan) struct inherited_scan inherited = { 0 };
    AUTO(scan_layout) struct scan_layout layout = { 0 };
    TRY(inherited_scan_load(writer->before, &inherited));
    TRY(scan_layout_load(host, &layout));
    VEC_EACH (checkout, &layout) {
        AUTO(gitdir_updating) struct gitdir_updating f = { writer, checkout, .moves = moves };
        int r = follow_checkout(&f, &inherited, host);
        if (gitdir_is_agents_doing(r))
            gitdir_note_stay(checkout->prefix, r, findings);
        else
            TRY(r);
    }
    return view_set_link(writer->live, LINK_INHERITED, host);
}
