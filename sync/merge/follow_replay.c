#include "sync/merge/follow_replay.h"

#include "sync/git/commits.h"

/* Files that every commit is to have as the target does. */
struct pins {
    const struct replay *replay;
    struct strings paths;
};

static void pins_drop(struct pins *pins)
{
    strings_drop(&pins->paths);
}

static int pin_files(void *context, struct oid *tree)
{
    const struct pins *pins = context;
    return tree_take(pins->replay->q, &pins->replay->target, &pins->paths, tree);
}

/* What the host's commits among those that kept their ids have changed. */
static int list_kept_edits(const struct replay *replay, const struct buf *revs,
                           const struct oids *rewritten, struct tree_edits *out)
{
    AUTO(refs) struct refs private = { 0 };
    AUTO(map) struct map others = { 0 };
    AUTO(vec) struct refs kept = { 0 };
    TRY(commits_list(replay->q, revs, EXCEPT_HOST, &private));
    VEC_EACH (commit, &private)
        map_put(&others, commit->id.hex, NULL);
    VEC_EACH (id, rewritten)
        map_put(&others, id->hex, NULL);
    VEC_EACH (commit, replay->commits)
        if (!map_has(&others, commit->id.hex))
            VEC_PUSH(&kept, *commit);
    return commits_edits(replay->q, &kept, out);
}

static int find_pins(const struct replay *replay, const struct buf *revs, const struct oid *base,
                     const struct oid *tip, const struct oids *rewritten, struct strings *out)
{
    AUTO(tree_edits) struct tree_edits lacking = { 0 }, kept = { 0 }, dropped = { 0 };
    AUTO(map) struct map by_wsfs = { 0 }, by_both = { 0 };
    TRY(commits_tree_diff(replay->q, tip, &replay->target, &lacking));
    VEC_EACH (edit, &lacking)
        map_put(&by_wsfs, edit->path, NULL);
    VEC_EACH (path, replay->resolved)
        map_put(&by_wsfs, *path, NULL);
    TRY(by_wsfs.count ? list_kept_edits(replay, revs, rewritten, &kept) : 0);
    VEC_EACH (edit, &kept)
        if (map_has(&by_wsfs, edit->path))
            map_put(&by_both, edit->path, NULL);
    TRY(by_both.count ? commits_tree_diff(replay->q, base, &replay->onto, &dropped) : 0);
    VEC_EACH (edit, &dropped)
        if (map_has(&by_both, edit->path))
            strings_add(out, edit->path);
    return 0;
}

int follow_replay(const struct replay *replay, const struct buf *revs, const struct oid *base,
                  struct oid *tip, struct oids *rewritten)
{
    AUTO(pins) struct pins pins = { replay };
    TRY(replay_commits(replay, tip, rewritten));
    TRY(find_pins(replay, revs, base, tip, rewritten, &pins.paths));
    if (!pins.paths.count)
        return 0;
    struct replay pinned = *replay;
    pinned.filter = pin_files;
    pinned.context = &pins;
    rewritten->count = 0;
    return replay_commits(&pinned, tip, rewritten);
}
