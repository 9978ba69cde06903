/* Credential files for tests. */
#pragma once

#include "secrets/mask/mask.h"
#include "tests/unit/unit.h"

extern const struct secret_key test_key;

/* The default rules, and the user's settings given as "hide=*.db", ending with NULL. A setting that
 * begins with '.' is the repository's. */
struct secret_rules *rules_with(const char *const *settings);
#define RULES(...) rules_with((const char *const[]){ __VA_ARGS__, NULL })

/* The rules of a workspace that release 0.1 made, with wsfs.mask set to "any*". */
struct secret_rules *released_rules(void);

/* Files whose names begin with "any" are named by wsfs.mask. */
void judge(const char *path, const char *data, size_t len, struct secret_verdict *out);

/* A made-up credential, the same on each run. The caller owns it. */
char *made_up(const char *prefix, size_t len);

/* Appends the text with the two values, or their placeholders, for @1 and @2. %1 and %2 are always
 * placeholders. */
void fill_in(const char *text, char *const values[2], bool real, struct buf *out);
