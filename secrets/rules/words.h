/* What names and words suggest. Nothing here makes a value safe by its shape alone. */
#pragma once

#include "util/buf.h"

/* Sets of bytes, for strspn and word_only. */
#define DIGITS "0123456789"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define ALNUM LOWER UPPER DIGITS

#define NO_BREAK_SPACE "\u00a0"

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static inline bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static inline bool is_letter(char c)
{
    return is_lower(c) || is_upper(c);
}

static inline bool is_alnum(char c)
{
    return is_letter(c) || is_digit(c);
}

static inline bool is_hex(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F');
}

static inline bool is_base64(char c)
{
    return is_alnum(c) || c == '+' || c == '/';
}

static inline bool is_identifier(char c)
{
    return is_alnum(c) || c == '_';
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static inline bool is_break(char c)
{
    return c == '\n' || c == '\r';
}

static inline bool is_space(char c)
{
    return is_blank(c) || is_break(c);
}

static inline bool is_among(char c, const char *set)
{
    return c && strchr(set, c);
}

static inline bool is_quote(char c)
{
    return c == '"' || c == '\'' || c == '`';
}

/* The text with ASCII for what only looks like it: a no-break space, as pasted from a page, and
 * full-width letters, as an input method types them. It is `text` itself, or lies in `copy`. */
const char *word_as_ascii(const char *text, size_t *len, struct buf *copy);
/* Whether every byte passes the test; true of none. */
bool word_all(const char *word, size_t len, bool (*test)(char));
/* The same for a set of bytes. */
bool word_only(const char *word, size_t len, const char *set);
/* Whether `list`, whose words are parted by spaces, has this one in any letter case. */
bool word_in(const char *word, size_t len, const char *list);

/* The length of the vendor's prefix ("ghp_") that the value begins with, or 0. */
size_t word_vendor_prefix(const char *word, size_t len);
bool word_is_vendor_token(const char *word, size_t len);
/* Whether a shell takes it for the name of a variable. */
bool word_is_variable(const char *name);
bool word_is_uuid(const char *word, size_t len);
/* Whether it looks made by a machine. */
bool word_is_token(const char *word, size_t len);
/* Whether it is too ordinary to look for in other files: "postgres", "your-key-here". */
bool word_is_plain(const char *word, size_t len);
/* Whether a value stays visible under a name that is not secret: a flag, a port, a host name. */
bool word_is_listed(const char *name, const char *word, size_t len);

enum secrecy {
    NAME_ORDINARY,
    NAME_SUGGESTIVE, /* AUTH, SIGNATURE: also names flags and modes */
    NAME_SECRET,     /* PASSWORD, TOKEN, KEY */
};

/* Judges a name by its words, which punctuation or a capital letter parts. */
enum secrecy name_secrecy(const char *name, size_t len);
/* Whether its last word is in the list. */
bool name_ends(const char *name, size_t len, const char *list);
/* Whether its last word is a secret one: "apiKey", but not "apiKeyHelper". */
bool name_ends_secret(const char *name);

/* Finds the last word before *end, moves *end to its end, and returns its start. */
size_t name_previous_word(const char *name, size_t *end);
