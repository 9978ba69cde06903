#include "sync/review/standing.h"

static int reload_rejections(struct review *review)
{
    AUTO(view) struct view *now = NULL;
    TRY(view_peek(review->of.client, review->of.workspace->name, &now));
    rejections_drop(&review->rejections);
    review->rejections = (struct rejections){ 0 };
    return rejections_load(now, &review->rejections);
}

int standing_refresh(struct review *review)
{
    AUTO(answers) struct answers other = { 0 };
    TRY(reload_rejections(review));
    TRY(answers_load(&review->record, &other));
    struct answers own = review->answers;
    review->answers = other;
    other = own;
    review->is_refreshed = true;
    return !answers_equal(&review->answers, &other);
}

enum review_verdict standing_verdict(const struct piece_state *state)
{
    return state->passed_over ? REJECTED : state->verdict;
}

struct ruling {
    size_t first, last;
    enum review_verdict verdict;
    bool spares_decided;
    bool changes_rejections; /* the result */
};

/* A piece that has the verdict already stays as it is, and so does its edit. */
static int rule(struct review *review, const struct delta *delta, struct ruling *ruling)
{
    AUTO(review_file) struct review_file file = { 0 };
    TRY(review_file_open(review, delta, &file));
    bool continues = false;
    for (size_t i = ruling->first; i <= ruling->last && i < file.pieces.count; i++) {
        enum review_verdict was = standing_verdict(&file.states[i]);
        bool changes = was != ruling->verdict && !(ruling->spares_decided && was != UNDECIDED);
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
                      (struct ruling){ 0, SIZE_MAX, verdict, verdict != UNDECIDED });
}

int standing_set_viewed(struct review *review, const struct delta *delta, bool viewed)
{
    AUTO(review_file) struct review_file file = { 0 };
    struct answer answer = { viewed ? TAKEN : UNDECIDED };
    TRY(review_file_open(review, delta, &file));
    map_put(&review->touched, delta->path, NULL);
    answers_put(&review->answers, file.key, &answer);
    TRY(answer_store(&review->record, file.key, &answer));
    return client_sync(review->of.client);
}
