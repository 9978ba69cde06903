/* Strings, paths and numbers as people write and read them. */
#pragma once

#include "util/buf.h"

static inline bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix);

/* The ending of an English plural. */
static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* "a, b, c and 4 more", escaped. The caller owns the result. */
char *text_name_some(const struct strings *names, size_t most);

/* The length of the valid UTF-8 character at `text`, or 0. */
size_t text_utf8_length(const char *text, size_t len);
/* Appends text that is safe on a terminal: control characters, direction overrides and bytes that
 * are not UTF-8 become escapes. The ASCII characters in `keep` (say "\n\t") pass. */
void text_escape(struct buf *out, const char *text, size_t len, const char *keep);
/* The same for one line. The caller owns the result. */
char *text_safe(const char *text);
/* Appends one word as a shell would need it quoted. */
void text_shell_quote(struct buf *out, const char *word);
/* The same for all the words of a command line. */
void text_shell_line(struct buf *out, const struct strings *words);
/* Turns each line feed that stands alone into CRLF. */
void text_end_lines_with_crlf(struct buf *text);
void text_hex(struct buf *out, const void *data, size_t len);

/* All three give -EINVAL for anything but the whole form. */
int text_parse_number(const char *text, uint64_t *out);
/* With an optional k, m, g or t, in powers of 1024. */
int text_parse_size(const char *text, uint64_t *out);
/* Seconds, with an optional s, m, h, d or w, or the unit spelt out ("7 days"). */
int text_parse_duration(const char *text, uint64_t *out);

struct short_text {
    char text[32];
};

struct short_text text_size(uint64_t bytes);       /* "1.5 MiB" */
struct short_text text_duration(uint64_t seconds); /* "3h" */

/* "a" and "b" give "a/b"; "" and "b" give "b". The caller owns the result. */
char *path_join(const char *dir, const char *name);
const char *path_name(const char *path);
/* Whether `path` is `dir` or lies under it. "" holds every path. */
bool path_within(const char *path, const char *dir);
/* The rest of such a path: "" for `dir` itself, and NULL for one that lies elsewhere. */
const char *path_under(const char *path, const char *dir);
/* Cuts the last part off a path, in place. False if it was "", the top, already. */
bool path_climb(char *path);
/* The same as a copy, which the caller owns. */
char *path_parent(const char *path);
/* What follows the first part that is exactly ".git": "" or "refs/heads". NULL if it has none. */
const char *path_inside_git(const char *path);
/* Makes a path absolute and resolves the part of it that exists. The caller owns the result. NULL,
 * with errno, if there is no current directory or a ".." follows a missing part. */
char *path_resolve(const char *path);
