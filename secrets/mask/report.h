/* What `wsfs secrets` says of one file. None of it quotes a value. Safe from any thread. */
#pragma once

#include "secrets/mask/mask.h"

struct secret_key_note {
    char *name; /* NULL where a secret has no key */
    size_t line;
    bool masked;
    char *why;
};

struct secret_key_notes {
    struct secret_key_note *items;
    size_t count, room;
};

/* Appends a note for each key of a masked file, and for each of its secrets that has none. */
void secret_explain(const struct secret_rules *rules, const struct secret_key *key,
                    const struct secret_known *known, const char *path, unsigned facts,
                    const struct buf *real, struct secret_key_notes *out);
void secret_key_notes_drop(struct secret_key_notes *list);

struct secret_sign {
    size_t start, end; /* in the text */
    const char *kind;  /* static */
    bool is_token_like;
    char key[64]; /* the last part of its name, if that is a plain word; else empty */
};

struct secret_signs {
    struct secret_sign *items;
    size_t count, room;
};

/* Appends the likely secrets of a file's text that are no vendor's token, in order: all that the
 * rules would mask or doubt, and in a program the passwords of URLs and token-like values. */
void secret_find_signs(const struct secret_rules *rules, const char *path, unsigned facts,
                       const char *text, size_t len, struct secret_signs *out);
