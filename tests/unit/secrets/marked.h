/* Sample files, in which what must be masked stands between « and ». */
#pragma once

#include "tests/unit/secrets/sample.h"

struct sample {
    const char *path, *text; /* "§" stands for a made-up token */
};

/* How a file is saved. */
struct form {
    const char *encoding, *mark, *line_end;
    bool no_last_newline;
};

/* Exactly the marked bytes are masked, and they come back after an edit. */
void check_sample(const struct secret_rules *rules, unsigned facts, const struct sample *sample,
                  const struct form *form);

/* The caller owns both results. */
char *replaced(const char *text, const char *from, const char *to);
char *unmarked(const char *text, const char *token);

#define SAVED_AS(test, name, ...) \
    { \
#test "/" name, test, NULL, NULL, &(struct form) \
        { \
            __VA_ARGS__ \
        } \
    }

/* Entries for a list of tests, whose state is a struct form. */
#define IN_EVERY_FORM(test) \
    SAVED_AS(test, "clean", "UTF-8", "", "\n"), \
        SAVED_AS(test, "no_last_newline", "UTF-8", "", "\n", true), \
        SAVED_AS(test, "crlf", "UTF-8", "", "\r\n"), \
        SAVED_AS(test, "bom", "UTF-8", "\xef\xbb\xbf", "\n"), \
        SAVED_AS(test, "latin_1", "ISO-8859-1", "", "\n"), \
        SAVED_AS(test, "utf_16_le_crlf", "UTF-16LE", "\xff\xfe", "\r\n"), \
        SAVED_AS(test, "utf_16_be", "UTF-16BE", "\xfe\xff", "\n", true)
