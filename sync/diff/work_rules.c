#include "sync/diff/work_rules.h"

#include "client/view_ops.h"
#include "sync/diff/content.h"
#include "sync/gitdir/gitdir.h"
#include "sync/gitdir/worktrees.h"
#include "sync/model/layout.h"
#include "util/text.h"

#include <sys/stat.h>

struct work_rules {
    struct checkout *checkout;
    struct view *base, *work;
    struct checkout *merged; /* with the rules as they would be; made when they first differ */
    struct map revised;      /* directories; not NULL where the workspace changed the .gitignore */
    struct map plain;        /* directories that are not ignored, and have the host's rules */

    bool has_layout;
    struct scan_layout layout;
    struct inner_worktrees worktrees;
    struct map admitted;
    struct map indexes; /* struct dircache by prefix */
};

struct work_rules *work_rules_new(struct checkout *checkout, struct view *base, struct view *work)
{
    return xmemdup(&(struct work_rules){ checkout, base, work }, sizeof(struct work_rules));
}

void work_rules_free(struct work_rules *rules)
{
    MAP_EACH (slot, &rules->indexes) {
        dircache_drop(slot->value);
        free(slot->value);
    }
    map_drop(&rules->indexes);
    map_drop(&rules->admitted);
    inner_worktrees_drop(&rules->worktrees);
    scan_layout_drop(&rules->layout);
    map_drop(&rules->revised);
    map_drop(&rules->plain);
    checkout_free(rules->merged);
    free(rules);
}

static int load_layout(struct work_rules *rules)
{
    if (rules->has_layout)
        return 0;
    rules->has_layout = true;
    AUTO(buf) struct buf note = { 0 };
    AUTO(buf) struct buf admitted = { 0 };
    TRY(view_probe_note(rules->work, NOTE_ADMITTED, &admitted));
    for (size_t at = 0; at < admitted.len; at += strlen(admitted.data + at) + 1)
        map_put(&rules->admitted, admitted.data + at, NULL);
    TRY(view_probe_note(rules->base, NOTE_CHECKOUTS, &note));
    TRY(note.len ? layout_decode(&note, &rules->layout) : 0);
    VEC_EACH (checkout, &rules->layout)
        TRY(inner_worktrees_find(rules->work, checkout->prefix, &rules->worktrees));
    return 0;
}

/* An index that cannot be read tracks nothing. A merge and rm name it. */
static int is_tracked(struct work_rules *rules, const char *path)
{
    const struct scan_layout_checkout *owner = layout_owner(&rules->layout, path);
    if (!owner || map_has(&rules->admitted, path))
        return owner != NULL;
    struct dircache *index = map_get(&rules->indexes, owner->prefix);
    if (!index) {
        AUTO(mem) char *dir = path_join(owner->prefix, ".git");
        map_put(&rules->indexes, owner->prefix, index = xcalloc(1, sizeof *index));
        int r = gitdir_index(&(struct gitdir){ rules->work, dir }, owner->id_len, index);
        if (r != -EBADMSG)
            TRY(r);
    }
    return dircache_find(index, path_under(path, owner->prefix)) != NULL;
}

/* 1 if the workspace's change to the directory's .gitignore counts. It does not where the host
 * ignores that very file, or the whole directory went: what those rules ignored stays ignored. */
static int find_revision(struct work_rules *rules, const char *dir)
{
    AUTO(mem) char *path = path_join(dir, ".gitignore");
    struct attr before, after, folder;
    TRY(view_probe_blob(rules->base, path, &before));
    TRY(view_probe_blob(rules->work, path, &after));
    int same = view_same_probed(rules->base, &before, rules->work, &after);
    if (same && same != -ESTALE)
        return MIN(same, 0);
    int ignored = before.marks & MARK_TRACKED ? 0 : checkout_ignores(rules->checkout, path, false);
    if (ignored)
        return MIN(ignored, 0);
    TRY(view_probe(rules->work, dir, &folder));
    return S_ISDIR(folder.mode);
}

static int is_revised(struct work_rules *rules, const char *dir)
{
    if (!map_has(&rules->revised, dir)) {
        int revised = find_revision(rules, dir);
        TRY(revised);
        map_put(&rules->revised, dir, revised ? rules : NULL);
    }
    return map_get(&rules->revised, dir) != NULL;
}

/* git follows no link to a .gitignore. */
static int read_rules(struct view *view, const char *path, struct buf *out)
{
    int r = gitdir_file(view, "", path, CONTENT_MERGE_MAX, out);
    return r == -ENOENT || r == -EBADMSG ? 0 : r;
}

static int merge_rules(void *context, const char *path, struct buf *text)
{
    struct work_rules *rules = context;
    AUTO(mem) char *dir = path_parent(path);
    int revised = is_revised(rules, dir);
    if (revised <= 0)
        return revised;
    AUTO(content) struct content content = { path, ARGV("", "", "") };
    TRY(read_rules(rules->base, path, &content.sides[SIDE_BASE]));
    TRY(read_rules(rules->work, path, &content.sides[SIDE_THEIRS]));
    const struct buf *merged = &content.sides[SIDE_THEIRS];
    if (!buf_equal(text, &content.sides[SIDE_BASE])) {
        buf_add(&content.sides[SIDE_OURS], buf_text(text), text->len);
        int result = content_merge_plain(&content, true);
        if (result != CONTENT_CLEAN)
            return MIN(result, 0);
        merged = &content.merged;
    }
    buf_resize(text, 0);
    buf_add(text, buf_text(merged), merged->len);
    return 0;
}

/* 1 if the rules for this path are not the host's. Nothing is read below an ignored directory. */
static int has_other_rules(struct work_rules *rules, const char *path)
{
    const char *end = map_nearest_parent(&rules->plain, path);
    for (end = end ? strchr(end + 1, '/') : path; end; end = strchr(end + 1, '/')) {
        AUTO(mem) char *dir = xmemdup(path, end - path);
        int ignored = *dir ? checkout_ignores(rules->checkout, dir, true) : 0;
        int revised = ignored ? 0 : is_revised(rules, dir);
        if (ignored || revised)
            return ignored < 0 ? ignored : revised;
        map_put(&rules->plain, dir, NULL);
    }
    return 0;
}

static int ignores_once_merged(struct work_rules *rules, const char *path, bool is_dir)
{
    int other = has_other_rules(rules, path);
    TRY(other);
    if (other && !rules->merged) {
        rules->merged = checkout_new(checkout_repo(rules->checkout));
        checkout_revise_ignores(rules->merged, merge_rules, rules);
    }
    return checkout_ignores(other ? rules->merged : rules->checkout, path, is_dir);
}

int work_rules_judge(struct work_rules *rules, const char *path, bool is_dir)
{
    TRY(load_layout(rules));
    VEC_EACH (worktree, &rules->worktrees)
        if (path_within(path, worktree->root))
            return WORK_ELSEWHERE;
    int by_host = checkout_ignores(rules->checkout, path, is_dir);
    TRY(by_host);
    int once_merged = ignores_once_merged(rules, path, is_dir);
    if (once_merged <= 0)
        return once_merged < 0 ? once_merged : by_host ? WORK_UNIGNORED : WORK_PLAIN;
    int tracked = is_dir ? 0 : is_tracked(rules, path);
    TRY(tracked);
    if (tracked)
        return by_host ? WORK_TRACKED : WORK_PLAIN;
    return by_host ? WORK_IGNORED : WORK_IGNORED_HERE;
}

/* A directory that ignores all that is in it, as a virtual environment does, counts as ignored. */
int work_rules_name_ignored(struct work_rules *rules, const char *path, struct strings *out)
{
    const char *last = out->count ? out->items[out->count - 1] : "";
    if (text_ends(last, "/") && text_starts(path, last))
        return 0;
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        AUTO(mem) char *probe = xformat("%.*s/.gitignore", (int)(slash - path), path);
        int ignored = ignores_once_merged(rules, probe, false);
        TRY(ignored);
        if (ignored) {
            strings_adopt(out, xmemdup(path, slash - path + 1));
            return 0;
        }
    }
    strings_add(out, path);
    return 0;
}

int work_rules_admit(struct view *work, const struct strings *paths)
{
    AUTO(buf) struct buf note = { 0 };
    TRY(view_probe_note(work, NOTE_ADMITTED, &note));
    VEC_EACH (path, paths)
        buf_add(&note, *path, strlen(*path) + 1);
    return paths->count ? view_set_note(work, NOTE_ADMITTED, &note) : 0;
}
