/* The notes of a scanned tree. */
#include "sync/model/layout.h"
#include "sync/scan/scan.h"
#include "util/stand_in_names.h"

#define NOTE_SCAN_STATE "scan/legacy"

int scan_state_read(struct volume *volume, struct scan_state *out, struct scan_report *report)
{
    AUTO(buf) struct buf note = { 0 };
    TRY(volume_note(volume, NOTE_REPORT, &note));
    TRY(scan_report_decode(&note, report));
    buf_resize(&note, 0);
    TRY(volume_note(volume, NOTE_SCAN_STATE, &note));
    struct wire in = wire_from(note.data, note.len);
    wire_get_strings(&in, &out->digests);
    wire_get_strings(&in, &out->racy);
    wire_get_strings(&in, &out->pointers);
    wire_get_strings(&in, &out->borrowed);
    out->captured = wire_get(&in);
    if (in.left) {
        wire_get_strings(&in, &out->readable);
        wire_get_strings(&in, &out->unsearched);
        out->scan_limit = wire_get(&in);
        wire_get_strings(&in, &out->once_held);
    }
    return in.bad ? fail_bare(EIO) : 0;
}

void scan_state_drop(struct scan_state *state)
{
    strings_drop(&state->digests);
    strings_drop(&state->racy);
    strings_drop(&state->pointers);
    strings_drop(&state->borrowed);
    strings_drop(&state->readable);
    strings_drop(&state->once_held);
    strings_drop(&state->unsearched);
    state->captured = 0;
}

static int write_state(struct scan *scan)
{
    AUTO(buf) struct buf note = { 0 };
    struct strings *lists[] = { &scan->state.digests, &scan->state.racy, &scan->state.pointers,
                                &scan->state.borrowed };
    for (size_t i = 0; i < COUNT(lists); i++) {
        strings_sort(lists[i]);
        wire_put_strings(&note, lists[i]);
    }
    wire_put(&note, scan->state.captured);
    strings_sort(&scan->state.readable);
    strings_sort(&scan->state.unsearched);
    wire_put_strings(&note, &scan->state.readable);
    wire_put_strings(&note, &scan->state.unsearched);
    wire_put(&note, scan->state.scan_limit);
    wire_put_strings(&note, &scan->state.once_held);
    return put_note(scan->tree, NOTE_SCAN_STATE, &note);
}

static int write_report(struct scan *scan)
{
    AUTO(buf) struct buf note = { 0 };
    scan_report_sort(&scan->report);
    scan_report_encode(&scan->report, &note);
    TRY(put_note(scan->tree, NOTE_REPORT, &note));
    buf_resize(&note, 0);
    VEC_EACH (path, &scan->state.once_held)
        buf_printf(&note, "%c%s%c", '\0', path_name(*path), '\0');
    VEC_EACH (finding, &scan->report)
        if (scan_finding_is_in_git(finding) && !strings_has(&scan->state.once_held, finding->path))
            buf_printf(&note, "%c%s%c", '\0', path_name(finding->path), '\0');
    return put_note(scan->tree, NOTE_STAND_IN_NAMES, &note);
}

static int write_checkouts(struct scan *scan)
{
    AUTO(strings) struct strings prefixes = { 0 };
    AUTO(scan_layout) struct scan_layout layout = { 0 };
    MAP_EACH (slot, &scan->cache->gits)
        strings_add(&prefixes, slot->key);
    strings_sort(&prefixes);
    VEC_EACH (prefix, &prefixes) {
        const struct git_checkout *git = map_get(&scan->cache->gits, *prefix);
        AUTO(mem) char *path = path_join(*prefix, ".git");
        struct attr attr;
        /* A commit may have had no place for it. */
        if (volume_resolve(scan->tree, path, &attr) < 0)
            continue;
        struct short_text set = pack_set_name(git->set.set),
                          pack_repo = pack_repo_name(git->set.pack_repo);
        layout_add(&layout,
                   &(struct scan_layout_checkout){ git->prefix, git->head, git->branch, set.text,
                                                   pack_repo.text, git->id_len, git->submodule });
    }
    AUTO(buf) struct buf note = { 0 };
    layout_encode(&layout, &note);
    return put_note(scan->tree, NOTE_CHECKOUTS, &note);
}

int scan_write_notes(struct scan *scan)
{
    TRY(write_state(scan));
    TRY(write_report(scan));
    return write_checkouts(scan);
}

/* Nothing has changed under a directory that was passed over, in the index or on disk. */
static void trust_passed(const struct scan *scan)
{
    const struct dircache *index = &scan->top->index;
    AUTO(buf) struct buf old = { 0 };
    if (!scan->passed.count || volume_note(scan->last, NOTE_DIRTY, &old) < 0)
        return;
    AUTO(map) struct map dirty = { 0 };
    for (size_t at = 0; at < old.len; at += strlen(old.data + at) + 1)
        map_put(&dirty, old.data + at, NULL);
    VEC_EACH (dir, &scan->passed)
        for (struct dircache_entry *entry = dircache_find_under(index, *dir);
             entry && entry < index->items + index->count && path_within(entry->path, *dir);
             entry++)
            entry->verified = !dirty.count || !map_has(&dirty, entry->path);
}

static int write_untracked(struct scan *scan)
{
    AUTO(buf) struct buf old = { 0 };
    AUTO(buf) struct buf paths = { 0 };
    AUTO(map) struct map passed = { 0 };
    VEC_EACH (dir, &scan->passed)
        map_put(&passed, *dir, NULL);
    if (passed.count)
        TRY(volume_note(scan->last, NOTE_UNTRACKED, &old));
    for (size_t at = 0; at < old.len; at += strlen(old.data + at) + 1)
        if (map_nearest_parent(&passed, old.data + at))
            strings_add(&scan->untracked, old.data + at);
    strings_sort(&scan->untracked);
    VEC_EACH (path, &scan->untracked)
        buf_add(&paths, *path, strlen(*path) + 1);
    return put_note(scan->tree, NOTE_UNTRACKED, &paths);
}

int scan_dirty(struct scan *scan)
{
    AUTO(buf) struct buf paths = { 0 };
    TRY(write_untracked(scan));
    trust_passed(scan);
    VEC_EACH (entry, &scan->top->index)
        if (!entry->verified && !(entry->flags & DIRCACHE_SKIP_WORKTREE))
            buf_add(&paths, entry->path, strlen(entry->path) + 1);
    return put_note(scan->tree, NOTE_DIRTY, &paths);
}
