/* One file's change, for the page to draw. Known secrets are redacted in all of it. */
#pragma once

#include "sync/review/review.h"

/* An object with:
 *   before, after  null where there is no file, or else size, lines (their count), ends (whether
 *                  the last has a line feed), image (a data: address, or null) and spans, each with
 *                  a first (from 0) and its texts. Of a large file only what is near a change
 * comes. pieces         each with kind, old_first, old_end, new_first and new_end; none if
 * too_large binary, too_large, redacted */
int file_json(const struct changeset *set, const struct pieces *file, json_t **out);
/* Adds verdict, seen, edit and steps to each of its pieces; and steps, each with step, title, turn
 * and prompt, to the object. */
int file_json_add_review(struct review *review, const struct review_file *file, json_t *object);

/* By enum review_verdict. */
extern const char *const verdict_names[REJECTED + 1];
