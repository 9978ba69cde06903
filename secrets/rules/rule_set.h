/* What the rules consist of, for rules.c and decide.c. */
#pragma once

#include "secrets/rules/keys.h"
#include "secrets/rules/rules.h"
#include "secrets/rules/table.h"
#include "util/idmap.h"
#include "util/ignore.h"
#include "util/map.h"

enum setting_kind {
    USER_HIDE,
    USER_MASK,
    USER_REVEAL,
    REPOSITORY_HIDE,
    REPOSITORY_MASK,
    SETTING_KINDS,
};

struct setting {
    char *label;
    size_t order; /* of two that match, the later wins */
};

struct secret_rules {
    struct table_index index;
    /* Each kind has its own patterns, so that a '!' can take back only its own. */
    struct ignore patterns[SETTING_KINDS];
    VEC(struct setting) settings[SETTING_KINDS];
    struct buf encoded; /* for each setting in order: a digit for its kind, its pattern, a NUL */
    struct key_rules keys;
    struct idmap stand_ins;
    struct buf stand_ins_encoded;
    struct map searched; /* by path; the value is not NULL for a tracked one */
    bool released;
};
