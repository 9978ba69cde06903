#include "sync/exchange/ws_commit.h"

#include "util/error.h"
#include "util/text.h"

#define MAGIC "wsfs workspace "
#define VERSION "1\n"
#define WORK_MESSAGE "The workspace's files"

void manifest_add(struct manifest *manifest, const char *prefix,
                  const struct checkout_commits *state)
{
    VEC_PUSH(manifest, *state);
    manifest->items[manifest->count - 1].prefix = xstrdup(prefix);
}

const struct checkout_commits *manifest_find(const struct manifest *manifest, const char *prefix)
{
    VEC_EACH (state, manifest)
        if (text_equal(state->prefix, prefix))
            return state;
    return NULL;
}

void manifest_encode(const struct manifest *manifest, struct buf *out)
{
    buf_puts(out, MAGIC VERSION);
    VEC_EACH (state, manifest) {
        const struct oid *ids[] = { &state->start, &state->base, &state->head, &state->work };
        for (size_t i = 0; i < COUNT(ids); i++)
            buf_printf(out, "%s ", oid_set(ids[i]) ? ids[i]->hex : "-");
        buf_add(out, state->prefix, strlen(state->prefix) + 1);
    }
}

static bool decode_checkout(const char *text, struct manifest *out)
{
    struct checkout_commits state = { 0 };
    struct oid *ids[] = { &state.start, &state.base, &state.head, &state.work };
    for (size_t i = 0; i < COUNT(ids); i++) {
        size_t len = *text == '-' ? 1 : oid_parse(text, ids[i]);
        if (!len || text[len] != ' ')
            return false;
        text += len + 1;
    }
    bool in_order =
        out->count ? tree_path_valid(text) && strcmp(out->items[out->count - 1].prefix, text) < 0
                   : !*text;
    if (in_order)
        manifest_add(out, text, &state);
    return in_order;
}

int manifest_decode(const struct buf *bytes, struct manifest *out)
{
    const char *text = buf_text(bytes), *end = text + bytes->len;
    bool whole = text_starts(text, MAGIC VERSION) && !end[-1];
    if (text_starts(text, MAGIC) && !text_starts(text, MAGIC VERSION))
        return fail(EBADMSG, "a later version of wsfs wrote it; upgrade this one");
    for (text += whole ? strlen(MAGIC VERSION) : 0; whole && text < end; text += strlen(text) + 1)
        whole = decode_checkout(text, out);
    return whole ? 0 : fail(EBADMSG, "its manifest is damaged");
}

DEFINE_LIST_DROP(manifest, state, free(state->prefix))

static int capture_base(struct export *export, struct repo_pair *pair,
                        const struct strings *inherited, struct tree_edits *out)
{
    struct view *base = export->base.view;
    AUTO(changeset) struct changeset moved = { 0 };
    AUTO(strings) struct strings paths = { 0 };

    struct changeset_request request = { export->gate.checkout, export->base.inherited.scan, base,
                                         .work = export->now };
    TRY(changeset_make(&request, &moved));
    VEC_EACH (delta, &moved)
        if (layout_owner(&export->base.inherited.layout, delta->path) == pair->checkout)
            strings_add(&paths, path_under(delta->path, pair->checkout->prefix));
    VEC_EACH (path, inherited)
        strings_add(&paths, *path);
    strings_sort(&paths);
    return export_capture(export, pair, base, &pair->start, &paths, out);
}

static int commit_edits(struct quarantine *q, const struct oid *parent,
                        const struct tree_edits *edits, const char *message, struct oid *out)
{
    struct oid tree;
    TRY(tree_edit(q, parent, edits, &tree));
    return commits_extend(q, parent, &tree, message, out);
}

int checkout_commits_capture(struct export *export, struct repo_pair *pair,
                             struct checkout_commits *out)
{
    *out = (struct checkout_commits){ .start = pair->start, .head = pair->head };
    AUTO(strings) struct strings paths = { 0 };
    AUTO(tree_edits) struct tree_edits base = { 0 };
    AUTO(tree_edits) struct tree_edits work = { 0 };
    TRY(export_inherited_paths(export, pair, &paths));
    TRY(capture_base(export, pair, &paths, &base));
    TRY(export_changed_paths(export, pair, &paths));
    TRY(export_capture(export, pair, export->base.files, &pair->head, &paths, &work));
    /* A file whose change stays behind must not seem deleted. */
    VEC_EACH (edit, &base) {
        AUTO(mem) char *path = repo_pair_path(pair, edit->path);
        if (edit->mode && map_has(&export->left, path))
            tree_edits_add(&work, edit->path, edit->mode, &edit->id);
    }
    TRY(commit_edits(&pair->q, &pair->start, &base, "The workspace's base", &out->base));
    struct ground *ground = base_ground(&export->base, pair->checkout->prefix);
    AUTO(vec) struct oids parents = { 0 };
    oids_add(&parents, &pair->head);
    TRY(ground ? ground_parents(ground, &parents) : 0);
    TRY(commits_reduce(&pair->q, &parents));
    if (!parents.count || oids_equal(&parents, OIDS_OF(&pair->head)))
        return commit_edits(&pair->q, &pair->head, &work, WORK_MESSAGE, &out->work);
    struct oid tree;
    TRY(tree_edit(&pair->q, &pair->head, &work, &tree));
    return commits_make(&pair->q, &tree, parents.items, parents.count, WORK_MESSAGE, &out->work);
}

bool checkout_commits_are_plain(const struct checkout_commits *state)
{
    return oid_equal(&state->base, &state->start) && oid_equal(&state->work, &state->start);
}

int ws_commit_read(struct quarantine *q, const struct oid *ws_commit, const char *path,
                   size_t limit, struct buf *out)
{
    struct oid id;
    int mode = tree_lookup(q, ws_commit, path, &id);
    TRY(mode);
    return S_ISREG(mode) ? quarantine_read(q, &id, limit, out) : fail_bare(ENOENT);
}
