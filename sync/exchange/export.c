#include "sync/exchange/export.h"

#include "sync/apply/whole_step.h"
#include "sync/exchange/exported.h"
#include "sync/exchange/unsaved.h"
#include "util/error.h"
#include "util/text.h"

static int keep_to_selection(struct export *export, const char *path)
{
    const struct selection *selection = export->selection;
    struct view *chosen = selection->brought ?: selection->accepted;
    struct attr attr;
    int same = view_same_at(chosen, export->now, path);
    if (same)
        return MIN(same, 0);
    map_put(&export->left, path, NULL);
    TRY(view_probe_blob(chosen, path, &attr));
    if (attr.inode)
        return view_graft(export->base.files, path, chosen, path);
    TRY(view_probe_blob(export->base.files, path, &attr));
    return attr.inode ? view_remove(export->base.files, path) : 0;
}

int export_begin(struct export *export, struct client *client)
{
    const struct selection *selection = export->selection;
    TRY(selection ? view_copy(selection->work, &export->now)
                  : view_open(client, export->workspace->name, &export->now));
    TRY(whole_step_check(client, export->workspace));
    TRY(base_open(&(struct base_request){ export->gate.checkout, export->now,
                                          .reach = BASE_FOLLOWED, .every_checkout = true },
                  &export->base));
    for (size_t i = 0; selection && i < selection->set.count; i++) {
        const struct delta *delta = &selection->set.items[i];
        TRY(keep_to_selection(export, delta->path));
        TRY(delta->from ? keep_to_selection(export, delta->from) : 0);
    }
    TRY(gate_open_for_commits(&export->gate, export->base.inherited.scan));
    export->rules = work_rules_new(export->gate.checkout, export->base.inherited.scan, export->now);
    struct changeset_request request = { .checkout = export->gate.checkout,
                                         .before = export->base.inherited.scan,
                                         .after = export->base.files };
    return changeset_make(&request, &export->changes);
}

void export_drop(struct export *export)
{
    map_drop(&export->left);
    secret_rules_free(export->given_rules);
    changeset_drop(&export->changes);
    work_rules_drop(&export->rules);
    base_drop(&export->base);
    gate_drop(&export->gate);

    view_drop(&export->now);
}

void export_leave(struct export *export, const char *path, const char *reason)
{
    if (!changeset_find(&export->changes, path))
        return;
    map_put(&export->left, path, NULL);
    if (reason)
        findings_add(export->gate.findings, FINDING_LEFT_OUT, path, "%s", reason);
}

int export_finish(struct export *export, const struct oid *commit)
{
    AUTO(view) struct view *files = NULL;
    AUTO(view) struct view *earlier = NULL;
    TRY(view_copy(export->now, &files));
    int r = export->left.count
                ? exported_files(checkout_repo(export->gate.checkout), export->now, &earlier)
                : 0;
    if (r != -ENOENT)
        TRY(r);
    struct view *source = earlier ?: export->base.inherited.scan;
    MAP_EACH (slot, &export->left) {
        struct attr attr;
        TRY(view_probe_blob(source, slot->key, &attr));
        TRY(attr.inode ? view_graft(files, slot->key, source, slot->key)
                       : view_remove(files, slot->key));
    }
    TRY(view_set_link(files, LINK_BASE, export->base.view));
    return exported_record(files, export->workspace, commit);
}

int export_note_git_work(struct export *export)
{
    AUTO(strings) struct strings work = { 0 };
    TRY(unsaved_git_work(&export->base, export->workspace, &work));
    changeset_note_ignored(&export->changes, export->gate.findings);
    VEC_EACH (phrase, &work)
        findings_add(export->gate.findings, FINDING_NOTE, "", "not on the current branch: %s",
                     *phrase);
    return 0;
}

void export_note_busy(struct export *export, const struct repo_pair *pair)
{
    const char *busy = pair->dir.path ? gitdir_busy(&pair->dir) : NULL;
    if (busy && (export->leaves_machine || !oid_set(&pair->dir.merging)))
        findings_add(export->gate.findings, FINDING_NOTE, pair->checkout->prefix,
                     "a %s is under way in the workspace; its files are taken as they are", busy);
}

/* Whether every checkout on the way down to this one is a submodule. */
static bool is_linked(const struct scan_layout *layout, const struct scan_layout_checkout *checkout)
{
    while (checkout->submodule && *checkout->prefix)
        checkout = layout_owner(layout, checkout->prefix);
    return !*checkout->prefix;
}

bool export_takes_checkout(struct export *export, const struct scan_layout_checkout *checkout)
{
    if (is_linked(&export->base.inherited.layout, checkout))
        return true;
    VEC_EACH (delta, &export->changes)
        if (layout_owner(&export->base.inherited.layout, delta->path) == checkout)
            export_leave(export, delta->path, "it is in a nested repository");
    return false;
}

static bool belongs(const struct export *export, const struct repo_pair *pair, const char *path)
{
    return layout_owner(&export->base.inherited.layout, path) == pair->checkout;
}

int export_changed_paths(struct export *export, struct repo_pair *pair, struct strings *out)
{
    VEC_EACH (delta, &export->changes)
        if (belongs(export, pair, delta->path))
            strings_add(out, path_under(delta->path, pair->checkout->prefix));
    AUTO(tree_edits) struct tree_edits committed = { 0 };
    TRY(commits_tree_diff(&pair->q, &pair->start, &pair->head, &committed));
    VEC_EACH (edit, &committed)
        strings_add(out, edit->path);
    strings_sort(out);
    return 0;
}

/* Takes the clean files out of `committed`, and appends the other files. */
static int walk_scan(struct export *export, struct repo_pair *pair, const struct dircache *index,
                     struct map *committed, struct strings *out)
{
    AUTO(strings) struct strings folders = { 0 };
    strings_add(&folders, pair->checkout->prefix);
    for (size_t i = 0; i < folders.count; i++) {
        AUTO(entries) struct entries entries = { 0 };
        TRY(view_list(export->base.inherited.scan, folders.items[i], &entries));
        VEC_EACH (entry, &entries) {
            AUTO(mem) char *path = path_join(folders.items[i], entry->name);
            const char *inner = path_under(path, pair->checkout->prefix);
            uint32_t marks = entry->attr.marks;
            if (marks & MARK_IGNORED || text_equal(entry->name, ".git") ||
                layout_find(&export->base.inherited.layout, path))
                continue;
            if (S_ISDIR(entry->attr.mode)) {
                strings_add(&folders, path);
                continue;
            }
            const struct tree_edit *edit = map_remove(committed, inner, strlen(inner));
            const struct dircache_entry *staged = dircache_find(index, inner);
            struct oid id = dircache_find_oid(index, inner);
            if (marks & MARK_DIRTY || !edit || !staged || !oid_equal(&edit->id, &id) ||
                edit->mode != dircache_mode(staged))
                strings_add(out, inner);
        }
    }
    return 0;
}

int export_inherited_paths(struct export *export, struct repo_pair *pair, struct strings *out)
{
    AUTO(dircache) struct dircache index = { 0 };
    AUTO(tree_edits) struct tree_edits files = { 0 };
    AUTO(map) struct map committed = { 0 };
    TRY(gitdir_index(&pair->inherited, pair->q.id_len, &index));
    TRY(commits_tree_diff(&pair->q, &(struct oid){ 0 }, &pair->start, &files));
    VEC_EACH (file, &files)
        map_put(&committed, file->path, file);
    TRY(walk_scan(export, pair, &index, &committed, out));
    MAP_EACH (slot, &committed)
        if (!dircache_skips(&index, slot->key))
            strings_add(out, slot->key);
    strings_sort(out);
    return 0;
}
