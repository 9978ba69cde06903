#include "sync/exchange/export.h"

#include "sync/exchange/exported.h"
#include "sync/exchange/unsaved.h"
#include "util/error.h"
#include "util/text.h"

int carry_begin(struct carry *carry, struct client *client)
{
    carry->checkout = checkout_new(carry->repo);
    TRY(view_open(client, carry->workspace->name, &carry->now));
    TRY(heritage_load(carry->now, &carry->heritage));
    TRY(guard_load(carry->repo, client, carry->heritage.scan, &carry->guard));
    struct changeset_request request = { .checkout = carry->checkout,
                                         .before = carry->heritage.scan,
                                         .after = carry->now };
    return changeset_make(&request, &carry->changes);
}

void carry_drop(struct carry *carry)
{
    map_drop(&carry->left);
    changeset_drop(&carry->changes);
    guard_drop(&carry->guard);
    heritage_drop(&carry->heritage);
    checkout_drop(&carry->checkout);
    view_drop(&carry->now);
}

void carry_leave(struct carry *carry, const char *path, const char *reason)
{
    if (!changeset_find(&carry->changes, path))
        return;
    map_put(&carry->left, path, NULL);
    if (reason)
        findings_add(carry->findings, FINDING_LEFT_OUT, path, "%s", reason);
}

int carry_stat(struct view *files, const char *path, struct attr *out)
{
    int r = view_stat(files, path, out);
    if (r == -ENOENT || (r == 0 && !S_ISREG(out->mode) && !S_ISLNK(out->mode))) {
        *out = (struct attr){ 0 };
        return 0;
    }
    return r;
}

int carry_finish(struct carry *carry, const struct oid *commit)
{
    AUTO(view) struct view *files = NULL;
    AUTO(view) struct view *earlier = NULL;
    TRY(view_copy(carry->now, &files));
    int r = carry->left.count ? unsaved_delivered(carry->repo, carry->now, &earlier) : 0;
    if (r != -ENOENT)
        TRY(r);
    struct view *source = earlier ?: carry->heritage.scan;
    MAP_EACH (slot, &carry->left) {
        struct attr attr;
        TRY(carry_stat(source, slot->key, &attr));
        TRY(attr.inode ? view_graft(files, slot->key, source, slot->key)
                       : view_remove(files, slot->key));
    }
    return delivery_record(files, carry->workspace, commit);
}

int carry_note_git_work(struct carry *carry)
{
    AUTO(strings) struct strings work = { 0 };
    TRY(unsaved_git_work(carry->repo, carry->now, &work));
    VEC_EACH (phrase, &work)
        findings_add(carry->findings, FINDING_NOTE, "", "not on the current branch: %s", *phrase);
    return 0;
}

void carry_note_busy(struct carry *carry, const struct repo_pair *pair)
{
    const char *busy = pair->dir.path ? gitdir_busy(&pair->dir) : NULL;
    if (busy)
        findings_add(carry->findings, FINDING_NOTE, pair->checkout->prefix,
                     "a %s is under way in the workspace; its files are taken as they are", busy);
}

/* Whether every checkout on the way down to this one is a submodule. */
static bool is_linked(const struct scan_layout *layout, const struct scan_layout_checkout *checkout)
{
    while (checkout->submodule && *checkout->prefix)
        checkout = layout_owner(layout, checkout->prefix);
    return !*checkout->prefix;
}

bool carry_takes_checkout(struct carry *carry, const struct scan_layout_checkout *checkout)
{
    if (is_linked(&carry->heritage.layout, checkout))
        return true;
    VEC_EACH (delta, &carry->changes)
        if (layout_owner(&carry->heritage.layout, delta->path) == checkout)
            carry_leave(carry, delta->path, "it is in a nested repository");
    return false;
}

static bool belongs(const struct carry *carry, const struct repo_pair *pair, const char *path)
{
    return layout_owner(&carry->heritage.layout, path) == pair->checkout;
}

int carry_changed_paths(struct carry *carry, struct repo_pair *pair, struct strings *out)
{
    VEC_EACH (delta, &carry->changes)
        if (belongs(carry, pair, delta->path))
            strings_add(out, repo_pair_inner(pair, delta->path));
    AUTO(tree_edits) struct tree_edits committed = { 0 };
    TRY(commits_tree_diff(&pair->q, &pair->start, &pair->head, &committed));
    VEC_EACH (edit, &committed)
        strings_add(out, edit->path);
    strings_sort(out);
    return 0;
}

/* Takes the clean files out of `committed`, and appends the other files. */
static int walk_scan(struct carry *carry, struct repo_pair *pair, const struct index *index,
                     struct map *committed, struct strings *out)
{
    AUTO(strings) struct strings folders = { 0 };
    strings_add(&folders, pair->checkout->prefix);
    for (size_t i = 0; i < folders.count; i++) {
        AUTO(entries) struct entries entries = { 0 };
        TRY(view_list(carry->heritage.scan, folders.items[i], &entries));
        VEC_EACH (entry, &entries) {
            AUTO(mem) char *path = path_join(folders.items[i], entry->name);
            const char *inner = repo_pair_inner(pair, path);
            uint32_t marks = entry->attr.marks;
            if (marks & MARK_IGNORED || text_equal(entry->name, ".git") ||
                layout_find(&carry->heritage.layout, path))
                continue;
            if (S_ISDIR(entry->attr.mode)) {
                strings_add(&folders, path);
                continue;
            }
            const struct tree_edit *edit = map_remove(committed, inner, strlen(inner));
            const struct index_entry *staged = index_find(index, inner);
            if (marks & MARK_DIRTY || !edit || !staged || !oid_equal(&edit->id, &staged->id) ||
                edit->mode != staged->stat[INDEX_MODE])
                strings_add(out, inner);
        }
    }
    return 0;
}

int carry_inherited_paths(struct carry *carry, struct repo_pair *pair, struct strings *out)
{
    AUTO(index) struct index index = { 0 };
    AUTO(tree_edits) struct tree_edits files = { 0 };
    AUTO(map) struct map committed = { 0 };
    TRY(index_read(&pair->inherited, pair->q.id_len, &index));
    TRY(commits_tree_diff(&pair->q, &(struct oid){ 0 }, &pair->start, &files));
    VEC_EACH (file, &files)
        map_put(&committed, file->path, file);
    TRY(walk_scan(carry, pair, &index, &committed, out));
    MAP_EACH (slot, &committed)
        if (!index_skips(&index, slot->key))
            strings_add(out, slot->key);
    strings_sort(out);
    return 0;
}
