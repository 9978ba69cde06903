/* wsfs.maskKey and wsfs.revealKey: rules for single values. */
#pragma once

#include "util/ignore.h"

struct key_rule {
    struct ignore files; /* empty for all */
    char *glob, *label;
    bool reveals;
};

/* Of two that match, the later wins. */
struct key_rules {
    struct key_rule *items;
    size_t count, room;
};

/* `value` is [PATTERN:]KEY. The rule takes over `label`. -EINVAL, with the cause, for a bad one. */
int key_rules_add(struct key_rules *rules, const char *value, bool reveals, char *label);
void key_rules_drop(struct key_rules *list);
/* The rule for a value with this dotted name, or NULL. */
const struct key_rule *key_rules_find(const struct key_rules *rules, const char *path,
                                      const char *name);
/* Whether a rule that masks has a pattern for this very file. */
bool key_rules_name_file(const struct key_rules *rules, const char *path);
