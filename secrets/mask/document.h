/* A credential file as its scanner reads it: the fields that it has, and the spans of them that are
 * secret. A placeholder is as long as its span, so one offset serves the real and the masked text.
 */
#pragma once

#include "secrets/judge/shapes.h"
#include "secrets/known/encoding.h"
#include "secrets/known/placeholder.h"
#include "secrets/rules/words.h"

enum {
    DOCUMENT_DEPTH_MAX = 64,
    DOCUMENT_NAME_MAX = 512,
    DOCUMENT_FIELDS_MAX = 100000,
};

struct range {
    size_t start, end;
};

enum field_kind {
    FIELD_KEYED,
    FIELD_ITEM,    /* one of a list, which share a name */
    FIELD_COMMENT, /* or other text that is no value; these two have no name */
    FIELD_STRAY,   /* text that the format has no place for */
};

struct field {
    char *name;  /* with its parents', parted by dots */
    char *value; /* without quotes and escapes */
    enum field_kind kind;
    struct range whole, inner; /* with and without its quotes */
    bool has_escapes;
    bool is_literal;     /* a number or a flag, which must stay one */
    bool is_argument;    /* of an option such as --token, or an alias under such a key */
    const char *setting; /* the rule for its key, or NULL */
    const char *spared;  /* why it is visible after all, or NULL */
};

/* What is known of a span, as bits. */
enum {
    SPAN_KNOWN = 1, /* worth looking for in other files */
    SPAN_IN_URL = 2,
    SPAN_UNPADDED = 4,
    SPAN_VENDORS = 8, /* a vendor's token, or a private key */
};

struct span {
    size_t start, end;
    unsigned flags;
    const char *kind; /* static: what it was taken for; or NULL */
    enum look look;   /* of a doubt */
};

struct spans {
    struct span *items;
    size_t count, room;
};

/* What scanners do with a value. */
enum policy {
    POLICY_LISTED,   /* mask it unless it is on a short list: wsfs.mask, and release 0.1 */
    POLICY_EVIDENCE, /* mask it unless its key and its shape are harmless */
    POLICY_FIELDS,   /* nothing: it is judged afterwards */
};

enum references {
    REFERENCES_NONE,
    REFERENCES_BRACED, /* ${NAME} */
    REFERENCES_SHELL,  /* also $NAME, $(command) and `command` */
};

struct document {
    const char *text; /* has no NUL but the one that follows it */
    size_t len;
    struct buf storage;
    enum encoding encoding;
    enum policy policy;
    bool everything; /* mask every value, not only those that the format names */

    /* How the text being scanned is written. Scanners set these as they go. */
    bool escapes;
    enum references references;

    VEC(struct field) fields; /* in order, and apart */
    struct spans spans;       /* likewise, after document_finish */
    struct spans doubts;      /* likely secrets that stay visible */
    struct strings known;
    bool recognised; /* its contents mark it as a credential file */
    char *fault;     /* why it cannot be masked; never quotes the text */
};

/* Starts a document from a file's bytes. It has a fault if they are no text, or too many. */
void document_open(struct document *doc, const char *data, size_t len);
/* The same for a file that is searched, which may be larger. */
void document_open_text(struct document *doc, const char *data, size_t len);
void document_finish(struct document *doc);
void document_drop(struct document *doc);

/* Keeps the first fault, with the number of the line at `at`. Returns the end of the text. */
size_t document_fail(struct document *doc, size_t at, const char *why);
/* Returns the new field, which is good until the next, or NULL past a limit. */
struct field *document_field(struct document *doc, enum field_kind kind, const char *name,
                             struct range whole, struct range inner);
/* The field that has this byte, or NULL. */
struct field *document_field_at(const struct document *doc, size_t at);
/* Whether one span of a finished document covers the range. */
bool document_masks(const struct document *doc, struct range range);
/* Whether any span of a finished document covers a part of it. */
bool document_touches(const struct document *doc, struct range range);
/* Marks bytes as secret. The span grows where it would cut an escape in two. */
void document_hide(struct document *doc, size_t start, size_t end, unsigned flags);
/* Adds a known value, unless it is short or plain. */
void document_know(struct document *doc, const char *value, size_t len);
/* Appends the text with placeholders, still decoded. */
void document_mask(const struct document *doc, const struct secret_key *key, struct buf *out);

/* Moving about. None passes the end of the text. */
size_t document_skip(const struct document *doc, size_t at, bool (*test)(char));
size_t document_span(const struct document *doc, size_t at, const char *set);
size_t document_line_number(const struct document *doc, size_t at);
size_t document_line_end(const struct document *doc, size_t at);
/* The end of the line, or of the last one that backslashes join to it. */
size_t document_joined_end(const struct document *doc, size_t at);
size_t document_next_line(const struct document *doc, size_t at);
struct range document_trim(const struct document *doc, size_t start, size_t end);
/* The quote that closes the one at `open`, before `end`, or else `end`. */
size_t document_closing(const struct document *doc, size_t open, size_t end, bool escapes);
/* Whether an odd number of backslashes come just before. */
bool document_escaped(const struct document *doc, size_t at);
/* Whether the range is one of the words in `list`, as for word_in. */
bool document_is(const struct document *doc, struct range range, const char *list);
/* Finds the line, from `at` on, that has the marker alone, and returns its end. *body is the text
 * before it. */
size_t document_heredoc(struct document *doc, size_t at, struct range marker, struct range *body);
/* The caller owns both texts. The second has a letter in the place of each byte that is not ASCII,
 * for parsers that want UTF-8 or count characters. */
char *document_copy(const struct document *doc, struct range range);
char *document_ascii(const struct document *doc);

static inline size_t range_len(struct range range)
{
    return range.end - range.start;
}
/* The last value with this name, or NULL. */
const char *document_value(const struct document *doc, const char *name);
