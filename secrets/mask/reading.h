/* A file read under the rules: what masking and merging back both start from. */
#pragma once

#include "secrets/rules/table.h"

struct reading {
    struct document doc;
    struct decision decision;  /* with the format that was chosen */
    enum secret_action action; /* PASS, HIDE or MASK */
    struct buf masked;         /* with MASK: the text with placeholders, still decoded */
    struct document view;      /* with MASK: that text, scanned in its turn */
};

void reading_open(struct reading *reading, struct decision decision, const struct secret_key *key,
                  const char *path, const char *data, size_t len);
void reading_drop(struct reading *reading);
