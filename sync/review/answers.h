/* A person's answers about pieces, until they are merged. Each is a note of its own in the catalog,
 * so two reviews at once lose none. */
#pragma once

#include "sync/review/pieces.h"
#include "sync/review/record.h"

/* The numbers are stored. */
enum review_verdict {
    UNDECIDED,
    TAKEN,
    REJECTED,
};

struct answer {
    enum review_verdict verdict;
    bool continues;  /* it was given together with that of the piece before */
    bool edited;     /* it holds only with the edit in the first of those pieces */
    bool approves;   /* its file, if that is held; this is never stored */
    struct buf edit; /* see answer_pack_edit */
};

/* From keys to struct answer. */
struct answers {
    struct map by_key;
};

void answers_drop(struct answers *answers);

/* Appends a key for each piece. It stays the same while the piece and its context do. Unlike a
 * rejection it tells equal edits apart, since nothing may be accepted unseen. */
void answer_keys(const struct pieces *file, struct strings *out);

/* Copies the answer. */
void answers_put(struct answers *answers, const char *key, const struct answer *answer);
/* UNDECIDED counts as no answer. */
bool answers_equal(const struct answers *a, const struct answers *b);
int answers_load(const struct record *record, struct answers *out);
/* NULL removes it. It is durable within a moment, or after client_sync. */
int answer_store(const struct record *record, const char *key, const struct answer *answer);

/* Appends the edit of the piece `first`, which spans those up to `last`. */
void answer_pack_edit(const struct pieces *file, size_t first, size_t last, struct buf *out);
/* Gives the piece that edit again, and returns how many pieces it spans: 0 if any of those, or of
 * the lines that it replaces, has changed. */
size_t answer_unpack_edit(struct pieces *file, size_t first, const struct buf *edit);
