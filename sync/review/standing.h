/* A review that stands open for long, beside others, and that nobody may ever end. Each decision
 * takes its full effect at once, and is durable on return. Its end notes as reviewed only
 * the files that were viewed or decided. */
#pragma once

#include "sync/review/review.h"

/* In the place of review_open. It resumes. */
int standing_open(struct review *review);
/* Takes up the answers, rejections and marks that are kept now, in the place of its own. Returns 1
 * if they differ, else 0. */
int standing_refresh(struct review *review);

/* The pieces of one of the selection's files, from `first` up to `last` or the file's end. */
int standing_decide(struct review *review, const struct delta *delta, size_t first, size_t last,
                    enum review_verdict verdict);
/* Every piece that is undecided; or with UNDECIDED, every piece. */
int standing_decide_rest(struct review *review, enum review_verdict verdict);
/* A viewed file counts as shown. */
int standing_set_viewed(struct review *review, const struct delta *delta, bool viewed);

/* What was rejected in an earlier review is REJECTED too. */
enum review_verdict standing_verdict(const struct piece_state *state);
