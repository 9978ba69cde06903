#include "sync/base/ground.h"

#include "client/view_ops.h"
#include "sync/git/commits.h"
#include "sync/git/run.h"
#include "sync/model/links.h"
#include "util/error.h"
#include "util/text.h"

void ground_drop(struct ground *ground)
{
    struct oids *sets[] = { &ground->anchor,   &ground->floor, &ground->doubted, &ground->heads,
                            &ground->replaced, &ground->lent,  &ground->repaid };
    for (size_t i = 0; i < COUNT(sets); i++)
        free(sets[i]->items);
    moves_drop(&ground->moves);
    repo_pair_drop(&ground->pair);
}

const char *ground_followed(const struct ground *ground)
{
    return *ground->footing->branch ? ground->footing->branch : ground->pair.checkout->branch;
}

int ground_host_branch(struct ground *ground, struct buf *out)
{
    const struct repo *repo = ground->pair.repo ?: checkout_repo(ground->checkout);
    return repo_git_ask(repo, ARGV("symbolic-ref", "-q", "HEAD"), out);
}

void ground_starts(const struct ground *ground, struct oids *out)
{
    oids_add(out, &ground->pair.start);
    oids_add_all(out, &ground->footing->former);
}

/* The agent may have pruned commits that a merge took. Without its anchor the base is as one that
 * has no footing: the inherited commit, and the rest as if nobody had committed it. */
static int forget_pruned(struct ground *ground)
{
    struct footing *footing = ground->footing;
    struct quarantine *q = &ground->pair.q;
    size_t anchors = footing->anchor.count;
    struct oids *sets[] = { &footing->anchor, &footing->taken, &footing->former, &footing->loan,
                            &footing->floor };
    for (size_t i = 0; i < COUNT(sets); i++)
        TRY(commits_keep_present(q, sets[i]));
    if (footing->anchor.count < anchors)
        oids_assign(&footing->anchor, OIDS_OF(&ground->pair.start));
    return 0;
}

int ground_open(struct ground *ground)
{
    struct repo_pair *pair = &ground->pair;
    if (pair->q.dir.path)
        return 0;
    TRY(repo_pair_open(pair, checkout_repo(ground->checkout)));
    if (!ground->host_given)
        ground->host = pair->q.head;
    return forget_pruned(ground);
}

int ground_shared(struct ground *ground, const struct oids *heads, const struct oids *more,
                  struct oids *out, struct oids *with_former)
{
    struct repo_pair *pair = &ground->pair;
    AUTO(vec) struct oids seen = { 0 };
    AUTO(vec) struct oids starts = { 0 };
    oids_assign(&seen, more);
    ground_starts(ground, &seen);
    TRY(commits_bases(&pair->q, heads, &seen, out));
    if (with_former)
        oids_assign(with_former, out);
    if (!ground->footing->former.count)
        return 0;
    TRY(commits_bases(&pair->q, heads, OIDS_OF(&pair->start), &starts));
    oids_assign(&seen, more);
    oids_add(&seen, &pair->start);
    return oids_has(&starts, &pair->start) ? commits_bases(&pair->q, heads, &seen, out) : 0;
}

/* Sets *floor from what the host is known to have, and *anchor with the checkout's HEAD too. */
static int meet(struct ground *ground, const struct oids *heads, struct oids *floor,
                struct oids *anchor)
{
    AUTO(vec) struct oids seen = { 0 };
    oids_assign(&seen, &ground->footing->anchor);
    if (ground->backward) {
        TRY(commits_bases(&ground->pair.q, heads, &seen, floor));
    } else {
        oids_add_all(&seen, &ground->footing->taken);
        TRY(ground_shared(ground, heads, &seen, floor, NULL));
    }
    oids_assign(anchor, floor);
    if (ground->hostless || ground->backward || !oid_set(&ground->host) ||
        oid_equal(&ground->host, &ground->pair.start))
        return 0;
    oids_add(&seen, &ground->host);
    return ground_shared(ground, heads, &seen, anchor, NULL);
}

static void add_heads(const struct ground *ground, struct oids *out)
{
    oids_add(out, &ground->pair.dir.head);
    oids_add(out, &ground->pair.dir.merging);
}

static int qualify_moves(struct ground *ground)
{
    VEC_EACH (move, &ground->moves) {
        struct oids *ends = &(struct oids){ (struct oid[]){ move->from, move->to }, 2 };
        bool moved = !oid_equal(&move->from, &move->to);
        int follows = !moved && move->before && !move->paths.count;
        if (moved && (move->kind == MOVE_CARRYING || move->kind == MOVE_RESTORE)) {
            TRY(commits_keep_present(&ground->pair.q, ends));
            const struct oid *earlier =
                move->kind == MOVE_RESTORE ? &ground->pair.start : &move->from;
            follows = ends->count < 2 ? 0 : commits_contain(&ground->pair.q, &move->to, earlier);
        }
        TRY(follows);
        move->keeps_line = follows && move->kind != MOVE_RESTORE;
        move->keeps_anchor = follows && !ground->footing->loan.count;
    }
    return 0;
}

static int find_heads(struct ground *ground, bool unsure_carries, struct oids *out)
{
    moves_carried(&ground->moves, &ground->footing->anchor, unsure_carries, out, &ground->replaced);
    oids_add(out, &ground->pinned);
    TRY(commits_keep_present(&ground->pair.q, out));
    TRY(commits_keep_present(&ground->pair.q, &ground->replaced));
    add_heads(ground, out);
    return 0;
}

static int follow_moves(struct ground *ground)
{
    AUTO(vec) struct oids other = { 0 };
    TRY(ground_open(ground));
    TRY(qualify_moves(ground));
    TRY(find_heads(ground, true, &other));
    TRY(find_heads(ground, false, &ground->heads));
    TRY(meet(ground, &ground->heads, &ground->floor, &ground->anchor));
    oids_assign(&ground->doubted, &ground->anchor);
    AUTO(vec) struct oids unused = { 0 };
    return oids_equal(&other, &ground->heads) ? 0 : meet(ground, &other, &unused, &ground->doubted);
}

static int find_repayment(struct ground *ground)
{
    struct quarantine *q = &ground->pair.q;
    AUTO(vec) struct oids kept = { 0 };
    oids_assign(&kept, &ground->footing->floor);
    if (!ground->hostless && !ground->backward)
        oids_add(&kept, &ground->host);
    if (ground->backward)
        oids_assign(&ground->lent, &ground->footing->loan);
    else
        TRY(commits_bases(q, &ground->footing->loan, &ground->anchor, &ground->lent));
    return commits_bases(q, &ground->lent, &kept, &ground->repaid);
}

/* After nothing but ordinary commits the anchor has moved only if the host has some of them. Asking
 * that takes one git and no quarantine. 1 if it has not. */
static int stays_anchored(const struct ground *ground, const struct oid *first)
{
    const struct repo_pair *pair = &ground->pair;
    const struct footing *footing = ground->footing;
    if (*pair->checkout->prefix || !ground->trusts_reflog || oid_set(&pair->dir.merging))
        return 0;
    AUTO(object_reader) struct object_reader objects = { checkout_repo(ground->checkout) };
    struct object_info info;
    if (oid_set(first) && oids_equal(OIDS_OF(&footing->head), &footing->anchor)) {
        int r = object_stat(&objects, first->hex, &info);
        if (r < 0)
            return r == -ENOENT ? 1 : r;
    }
    int r = object_stat(&objects, "HEAD", &info);
    return r < 0 && r != -ENOENT ? r : oid_equal(&info.id, &pair->start);
}

int ground_find(struct ground *ground, bool wary)
{
    const struct footing *footing = ground->footing;
    struct oid first;
    add_heads(ground, &ground->heads);
    int plain = moves_are_plain(&ground->pair, footing, &first);
    int anchored = oids_equal(&ground->heads, &footing->anchor) ? 1
                   : plain > 0                                  ? stays_anchored(ground, &first)
                                                                : 0;
    TRY(MIN(plain, anchored));
    if (anchored) {
        oids_add_all(&ground->heads, &footing->anchor);
        oids_assign(&ground->floor, &footing->anchor);
        oids_assign(&ground->anchor, &footing->anchor);
    } else {
        TRY(ground_open(ground));
        TRY(meet(ground, &ground->heads, &ground->floor, &ground->anchor));
    }
    oids_assign(&ground->doubted, &ground->anchor);

    bool moved = !oids_equal(&ground->anchor, &footing->anchor);
    TRY(moved || wary || !plain ? moves_read(&ground->pair, footing, &ground->moves) : 0);
    TRY(moved || (plain ? !moves_only_commit(&ground->moves) : ground->moves.count > 0)
            ? follow_moves(ground)
            : 0);
    /* A submodule that git has taken away has no HEAD, and leaves the base. */
    bool is_away = *footing->prefix && !ground->pair.dir.path;
    if (footing->anchor.count && !ground->anchor.count && !is_away)
        return fail(EBADMSG, "the workspace's HEAD has no commit in common with the repository; "
                             "switch it back to a branch that has");
    if (!footing->loan.count)
        return 0;
    TRY(ground_open(ground));
    return find_repayment(ground);
}

int ground_parents(struct ground *ground, struct oids *out)
{
    struct repo_pair *pair = &ground->pair;
    AUTO(vec) struct oids given = { 0 };
    oids_add(out, &pair->dir.merging);
    if (!oids_equal(&ground->anchor, &ground->doubted) || oid_equal(&pair->head, &pair->start) ||
        oid_set(&ground->pinned))
        return 0;
    TRY(ground_open(ground));
    TRY(commits_bases(&pair->q, &ground->heads, OIDS_OF(&pair->start), &given));
    oids_add_all(out, &given);
    return 0;
}

int ground_delivered(const struct ground *ground, struct oid *out)
{
    AUTO(view) struct view *delivered = NULL;
    AUTO(buf) struct buf note = { 0 };
    TRY(*ground->footing->prefix ? 0
                                 : view_probe_link(ground->pair.now, LINK_EXPORTED, &delivered));
    TRY(delivered ? view_probe_note(delivered, NOTE_EXPORTED, &note) : 0);
    oid_parse(buf_text(&note), out);
    return 0;
}
