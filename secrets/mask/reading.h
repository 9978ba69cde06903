/* A file read under the rules: what masking and merging back both start from. */
#pragma once

#include "secrets/rules/table.h"

struct reading {
    struct document doc;
    struct decision decision;  /* with the format that was chosen */
    enum secret_action action; /* PASS, HIDE or MASK */
    struct buf masked;         /* with MASK: the text with placeholders, still decoded */
    struct document view;      /* with MASK: that text, scanned in its turn */
    bool by_contents;          /* no rule names the file */
};

void reading_open(struct reading *reading, struct decision decision, const struct secret_key *key,
                  const char *path, const char *data, size_t len);
void reading_drop(struct reading *reading);

/* Fills in `masked` and `view`. It leaves a fault in `doc` if the masked text does not parse. */
void reading_make_view(struct reading *reading, const struct secret_key *key);

/* contents.c */

/* Goes on with a reading that the rules pass. */
void contents_read(struct reading *reading, const struct secret_key *key, const char *path,
                   const char *data, size_t len);
/* Gives an open document its fields, and returns whether it is a configuration file. If it does not
 * parse as what it is called, and may be hidden for that, the caller owns *why. */
bool contents_parse(struct reading *reading, char **why);
void contents_read_fields(struct document *doc, enum format_id format);
/* For a credential file that does not parse: whether it plainly holds none. */
bool contents_are_harmless(const struct document *broken);
