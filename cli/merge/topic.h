/* Showing the part of a file that one question of a review is about. */
#pragma once

#include "sync/review/blame.h"
#include "sync/review/review.h"

/* The pieces from `first` to `last`. */
struct topic {
    size_t first, last;
    enum review_verdict verdict;
};

struct topic_stage {
    struct review *review;
    struct review_file *file;
    const struct blame *blame;
    struct printer *printer;
};

bool topic_is_new(const struct review_file *file, const struct topic *topic);

/* Returns the index of its first old line. With `own`, it shares no context with a neighbour. */
size_t topic_hunk(const struct pieces *file, const struct topic *topic, bool own, struct hunk *out);
void hunk_drop(struct hunk *hunk);

/* Prints the change alone. */
int topic_print(const struct topic_stage *stage, const struct topic *topic);
/* Prints it with its steps, comments and findings, and notes it as shown. With `only_news`, a new
 * file is cut to what has changed since the last review. */
int topic_show(const struct topic_stage *stage, const struct topic *topic, bool only_news);
