/* Which bytes of a value are secret, whatever the format. All of these add spans to a document. */
#pragma once

#include "secrets/mask/document.h"

/* What stays of a value, from most to least. Empty values and references always do. */
enum exposure {
    EXPOSE_TEXT,   /* all but credentials in URLs, vendors' tokens and secret-named assignments */
    EXPOSE_WORDS,  /* the same, less words that look like tokens */
    EXPOSE_LISTED, /* flags, ports, listed words, hosts and URLs; nothing under a secret name */
    EXPOSE_NOTHING,
};

/* `key` is the last part of the value's name. */
void value_mask(struct document *doc, const char *key, struct range value, enum exposure exposure);
/* The same where indentation is syntax: a value of several lines is masked a line at a time. */
void value_mask_lines(struct document *doc, const char *key, struct range value,
                      enum exposure exposure);
/* The same for a number that has to stay one. */
void value_mask_number(struct document *doc, const char *key, struct range value,
                       enum exposure exposure);
/* Adds a field for a value that may be in quotes, and masks it. */
void value_pair(struct document *doc, const char *key, struct range whole);
/* Adds a field for text that the format has no place for, and hides it. */
void value_stray(struct document *doc, struct range text);
/* What the key says of its value, under the document's policy. */
enum secrecy value_secrecy(const struct document *doc, const char *key);
/* Whether the policy lets the value stay, under a key that names no secret. */
bool value_is_ordinary(const struct document *doc, const char *key, struct range value);
/* "Bearer " stays, so that the token has the placeholder that it has elsewhere. */
struct range value_without_scheme(const struct document *doc, struct range value);
/* Hides all but the references. */
void value_hide(struct document *doc, struct range value, unsigned flags);
/* Masks only what references fall back on: the "a" of ${NAME:-a}. */
void value_mask_defaults(struct document *doc, struct range value);
/* The end of the reference that begins at `at`, or `at` if none does. */
size_t value_reference_end(const struct document *doc, size_t at, size_t end);

/* The length of the "scheme://" at `at`, or 0. */
size_t url_scheme(const struct document *doc, size_t at, size_t end);
/* Masks the credentials if the whole range is a URL, or several, and says whether it is. */
bool url_mask(struct document *doc, struct range url);

/* The password in what follows a "scheme://"; empty if there is none. */
struct range url_password(struct document *doc, struct range rest);

enum sweep {
    SWEEP_TEXT,    /* as EXPOSE_TEXT */
    SWEEP_WORDS,   /* as EXPOSE_WORDS */
    SWEEP_COMMENT, /* also whatever is assigned, to the end of its line */
};

/* Masks what looks secret in text that has no form of its own. */
void sweep(struct document *doc, struct range text, enum sweep how);
/* Adds a field for the comment, whose marks are outside `text`, and sweeps it. */
void sweep_comment(struct document *doc, struct range text);
/* Masks the credentials in a key or a section's name, which may be a URL. */
void sweep_label(struct document *doc, struct range text);
/* Masks the token-like words in the text between two values, and adds a field if there are any. */
void sweep_between(struct document *doc, struct range text);
/* Whether the word is an option whose argument is a secret: "--api-key". */
bool sweep_is_secret_option(const char *word, size_t len);

/* Kinds of comment, as bits. */
enum {
    COMMENT_HASH = 1,
    COMMENT_SLASHES = 2, /* both of C's */
};

/* Both return the end of the comment that begins at `at`, or `at`. The second sweeps it. */
size_t comment_end(struct document *doc, size_t at, unsigned kinds);
size_t comment_scan(struct document *doc, size_t at, unsigned kinds);
/* Sweeps each comment in the punctuation between two values. */
void comments_scan(struct document *doc, struct range gap, unsigned kinds);
