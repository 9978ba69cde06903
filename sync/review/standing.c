#include "sync/review/standing.h"
#include "sync/review/viewed.h"

static int reload_rejections(struct review *review)
{
    AUTO(view) struct view *now = NULL;
    TRY(view_peek(review->of.client, review->of.workspace->name, &now));
    rejections_drop(&review->rejections);
    review->rejections = (struct rejections){ 0 };
    return rejections_load(now, &review->rejections);
}

int standing_open(struct review *review)
{
    review->is_standing = true;
    TRY(review_open(review));
    review_resume(review);
    return 0;
}

static int reload_viewed(struct review *review)
{
    AUTO(map) struct map before = review->viewed;
    review->viewed = (struct map){ 0 };
    TRY(viewed_load(&review->record, &review->viewed));
    MAP_EACH (slot, &before)
        if (!map_has(&review->viewed, slot->key))
            return 1;
    return before.count != review->viewed.count;
}

int standing_refresh(struct review *review)
{
    AUTO(answers) struct answers other = { 0 };
    int viewed = reload_viewed(review);
    TRY(viewed);
    TRY(reload_rejections(review));
    TRY(answers_load(&review->record, &other));
    struct answers own = review->answers;
    review->answers = other;
    other = own;
    return viewed || !answers_equal(&review->answers, &other);
}

enum review_verdict standing_verdict(const struct piece_state *state)
{
    return state->passed_over ? REJECTED : state->verdict;
}

struct ruling {
    size_t first, last;
    enum review_verdict verdict;
    bool is_for_all;
    bool changes_rejections; /* the result */
};

/* A piece that has the verdict already stays as it is, and so does its edit. */
static int rule(struct review *review, const struct delta *delta, struct ruling *ruling)
{
    AUTO(review_file) struct review_file file = { 0 };
    int r = review_file_open(review, delta, &file);
    if (r < 0)
        return r == -ESTALE && ruling->is_for_all ? 0 : r;
    /* Equal edits share a rejection, so each gets an answer of its own before that can change. */
    for (size_t i = 0; i < file.pieces.count; i++)
        if (file.states[i].passed_over)
            TRY(review_decide(review, &file, i, i, &(struct review_decision){ REJECTED }));
    bool continues = false;
    bool spares_decided = ruling->is_for_all && ruling->verdict != UNDECIDED;
    for (size_t i = ruling->first; i <= ruling->last && i < file.pieces.count; i++) {
        enum review_verdict was = file.states[i].verdict;
        bool changes = was != ruling->verdict && !(spares_decided && was != UNDECIDED);
        struct review_decision decision = { ruling->verdict, .continues = continues };
        TRY(changes ? review_decide(review, &file, i, i, &decision) : 0);
        if (changes && was == REJECTED) {
            rejections_set(&review->rejections, &file.pieces, &file.pieces.items[i], false);
            ruling->changes_rejections = true;
        }
        continues = changes;
    }
    ruling->changes_rejections |= review_note_rejections(&file, &review->rejections);
    return 0;
}

static int rule_files(struct review *review, const struct delta *deltas, size_t count,
                      struct ruling ruling)
{
    TRY(reload_rejections(review));
    for (size_t i = 0; i < count; i++)
        TRY(rule(review, &deltas[i], &ruling));
    return ruling.changes_rejections
               ? rejections_store(review->of.client, review->of.workspace->name,
                                  &review->rejections)
               : client_sync(review->of.client);
}

int standing_decide(struct review *review, const struct delta *delta, size_t first, size_t last,
                    enum review_verdict verdict)
{
    return rule_files(review, delta, 1, (struct ruling){ first, last, verdict });
}

int standing_decide_rest(struct review *review, enum review_verdict verdict)
{
    const struct changeset *set = &review->selection.set;
    return rule_files(review, set->items, set->count,
                      (struct ruling){ 0, SIZE_MAX, verdict, true });
}

int standing_set_viewed(struct review *review, const struct delta *delta, bool viewed)
{
    AUTO(review_file) struct review_file file = { 0 };
    TRY(review_file_open(review, delta, &file));
    TRY(viewed_store(&review->record, file.key, viewed));
    if (viewed)
        map_put(&review->viewed, file.key, NULL);
    else
        map_remove(&review->viewed, file.key, strlen(file.key));
    return client_sync(review->of.client);
}
