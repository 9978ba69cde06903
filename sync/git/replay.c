#include "sync/git/replay.h"

#include "sync/git/commit_text.h"
#include "sync/git/commits.h"

struct pick {
    struct oid id;
    struct commit_text text;
    struct oid tree; /* after the filter */
    bool sound;      /* it could stay: neither it nor an ancestor needs a change */
    bool has_onto;
    bool stays;
};

struct picks {
    struct pick *items;
    size_t count;
    struct map by_id;
    bool resolved; /* a file has come from the target, so later commits may find their work done */
};

static void picks_drop(struct picks *picks)
{
    VEC_FREE(picks, pick, commit_text_drop(&pick->text));
    map_drop(&picks->by_id);
}

static int study(const struct replay *replay, struct picks *picks, struct pick *pick)
{
    TRY(commit_text_read(replay->q, &pick->id, &pick->text));
    pick->tree = pick->text.tree;
    TRY(replay->filter ? replay->filter(replay->context, &pick->tree) : 0);
    pick->sound = oid_equal(&pick->tree, &pick->text.tree);
    pick->has_onto = !oid_set(&replay->onto);
    VEC_EACH (id, &pick->text.parents) {
        const struct pick *parent = map_get(&picks->by_id, id->hex);
        int sound = parent ? parent->sound : commits_contain(replay->q, &replay->onto, id);
        TRY(sound);
        pick->sound &= sound;
        pick->has_onto |= parent ? parent->has_onto : oid_equal(id, &replay->onto);
    }
    map_put(&picks->by_id, pick->id.hex, pick);
    return 0;
}

/* Marks the newest commit that can stay, with its ancestors, and returns it; or else `onto`. */
static struct oid find_start(const struct replay *replay, struct picks *picks)
{
    const struct pick *start = NULL;
    for (size_t i = picks->count; i-- > 0;) {
        struct pick *pick = &picks->items[i];
        if (!start && pick->sound && pick->has_onto)
            start = pick;
        pick->stays |= pick == start;
        VEC_EACH (id, &pick->text.parents) {
            struct pick *parent = map_get(&picks->by_id, id->hex);
            if (parent)
                parent->stays |= pick->stays;
        }
    }
    return start ? start->id : replay->onto;
}

static int apply(const struct replay *replay, struct picks *picks, const struct pick *pick,
                 struct oid *tip)
{
    struct quarantine *q = replay->q;
    AUTO(strings) struct strings conflicts = { 0 };
    struct oid parent = pick->text.parents.count ? *pick->text.parents.items : (struct oid){ 0 };
    const struct pick *earlier = map_get(&picks->by_id, parent.hex);
    struct oid before, onto, tree;
    TRY(commits_tree(q, &parent, &before));
    TRY(commits_tree(q, tip, &onto));
    TRY(commits_merge_from(q, earlier ? &earlier->tree : &before, &onto, &pick->tree, &tree,
                           &conflicts));
    TRY(tree_take(q, &replay->target, &conflicts, &tree));
    picks->resolved |= conflicts.count > 0;
    VEC_EACH (path, &conflicts)
        strings_add(replay->resolved, *path);
    bool filtered_out = oid_equal(earlier ? &earlier->tree : &before, &pick->tree);
    if (oid_equal(&tree, &onto) && !oid_equal(&before, &pick->text.tree) &&
        (filtered_out || !picks->resolved))
        return 0;
    parent = *tip;
    return commit_text_copy(q, &pick->text, &tree, OIDS_OF(&parent), tip);
}

int replay_commits(const struct replay *replay, struct oid *tip, struct oids *rewritten)
{
    AUTO(picks) struct picks picks = { xcalloc(replay->commits->count + 1, sizeof *picks.items) };
    VEC_EACH (commit, replay->commits) {
        picks.items[picks.count].id = commit->id;
        TRY(study(replay, &picks, &picks.items[picks.count++]));
    }
    *tip = find_start(replay, &picks);
    VEC_EACH (pick, &picks) {
        if (pick->stays)
            continue;
        VEC_PUSH(rewritten, pick->id);
        TRY(pick->text.parents.count > 1 ? 0 : apply(replay, &picks, pick, tip));
    }
    return 0;
}
