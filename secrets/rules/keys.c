#include "secrets/rules/keys.h"

#include <fnmatch.h>

#include "util/error.h"

DEFINE_LIST_DROP(key_rules, rule, ignore_drop(&rule->files), free(rule->glob), free(rule->label))

int key_rules_add(struct key_rules *rules, const char *value, bool reveals, char *label)
{
    const char *colon = strchr(value, ':');
    VEC_PUSH(rules,
             (struct key_rule){ .glob = xstrdup(colon ? colon + 1 : value), label, reveals });
    struct key_rule *rule = &rules->items[rules->count - 1];
    if (!*rule->glob)
        return fail(EINVAL, "it names no key; write KEY or PATTERN:KEY");
    AUTO(mem) char *pattern = colon ? xmemdup(value, colon - value) : NULL;
    return pattern ? ignore_add(&rule->files, "", pattern) : 0;
}

static bool covers(const struct key_rule *rule, const char *path)
{
    return !rule->files.count || ignore_match(&rule->files, path, false);
}

/* The glob may leave out any of the parents' names. */
static bool names(const struct key_rule *rule, const char *name)
{
    for (const char *part = name; *part; part += *part != '\0') {
        if (fnmatch(rule->glob, part, FNM_CASEFOLD) == 0)
            return true;
        part += strcspn(part, ".:");
    }
    return false;
}

const struct key_rule *key_rules_find(const struct key_rules *rules, const char *path,
                                      const char *name)
{
    for (size_t i = rules->count; i--;)
        if (names(&rules->items[i], name) && covers(&rules->items[i], path))
            return &rules->items[i];
    return NULL;
}

bool key_rules_name_file(const struct key_rules *rules, const char *path)
{
    VEC_EACH (rule, rules)
        if (!rule->reveals && rule->files.count && covers(rule, path))
            return true;
    return false;
}
