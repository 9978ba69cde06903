/* Gathering the rules from settings, and encoding them. */
#include "secrets/rules/rules.h"

#include <xxhash.h>

#include "secrets/rules/rule_set.h"
#include "util/error.h"
#include "util/text.h"

static const struct {
    const char *name;
    enum secret_origin origin;
} kinds[SETTING_KINDS] = {
    [USER_HIDE] = { "wsfs.hide", SECRET_FROM_USER },
    [USER_MASK] = { "wsfs.mask", SECRET_FROM_USER },
    [USER_REVEAL] = { "wsfs.reveal", SECRET_FROM_USER },
    [REPOSITORY_HIDE] = { "wsfs.hide", SECRET_FROM_REPOSITORY },
    [REPOSITORY_MASK] = { "wsfs.mask", SECRET_FROM_REPOSITORY },
};

/* What a record of an encoding begins with, if not the digit of one of those kinds. */
enum {
    TABLE_MARK = '+', /* which the first record of release 0.1 lacks */
    MASK_KEY = 'm',
    REPOSITORY_MASK_KEY = 'c',
    REVEAL_KEY = 'r',
    STAND_IN = 't',
    SEARCHED = 's',
};

struct secret_rules *secret_rules_new(void)
{
    struct secret_rules *rules = xcalloc(1, sizeof *rules);
    table_index_build(&rules->index);
    return rules;
}

void secret_rules_free(struct secret_rules *rules)
{
    if (!rules)
        return;
    for (int kind = 0; kind < SETTING_KINDS; kind++) {
        ignore_drop(&rules->patterns[kind]);
        VEC_EACH (setting, &rules->settings[kind])
            free(setting->label);
        free(rules->settings[kind].items);
    }
    buf_drop(&rules->encoded);
    key_rules_drop(&rules->keys);
    idmap_drop(&rules->stand_ins);
    buf_drop(&rules->stand_ins_encoded);
    map_drop(&rules->searched);
    free(rules);
}

static int add_setting(struct secret_rules *rules, enum setting_kind kind, const char *pattern)
{
    const char *name = kinds[kind].name;
    const char *where = kinds[kind].origin == SECRET_FROM_USER ? "" : " in .wsfsconfig";
    if (!pattern)
        return fail(EINVAL, "%s%s has no value; give it a pattern or remove it", name, where);
    int r = ignore_add(&rules->patterns[kind], "", pattern);
    if (r < 0)
        return fail(r, "%s%s is invalid: %s", name, where, error_text(r));
    VEC_PUSH(&rules->settings[kind],
             (struct setting){ xformat("%s %s%s", name, pattern, where), rules->encoded.len });
    buf_printf(&rules->encoded, "%d%s%c", kind, pattern, '\0');
    return 0;
}

static int add_key_setting(struct secret_rules *rules, char kind, const char *value)
{
    const char *name = kind == REVEAL_KEY ? "wsfs.revealKey" : "wsfs.maskKey";
    const char *where = kind == REPOSITORY_MASK_KEY ? " in .wsfsconfig" : "";
    if (!value)
        return fail(EINVAL, "%s%s has no value; give it a key or remove it", name, where);
    int r = key_rules_add(&rules->keys, value, kind == REVEAL_KEY,
                          xformat("%s %s%s", name, value, where));
    if (r < 0)
        return fail(r, "%s%s is invalid: %s", name, where, error_text(r));
    buf_printf(&rules->encoded, "%c%s%c", kind, value, '\0');
    return 0;
}

int secret_rules_configure(struct secret_rules *rules, enum secret_origin origin, const char *name,
                           const char *value)
{
    for (int kind = 0; kind < SETTING_KINDS; kind++)
        if (kinds[kind].origin == origin && text_equal(name, kinds[kind].name))
            return add_setting(rules, kind, value);
    if (text_equal(name, "wsfs.maskkey"))
        return add_key_setting(rules, origin == SECRET_FROM_USER ? MASK_KEY : REPOSITORY_MASK_KEY,
                               value);
    if (text_equal(name, "wsfs.revealkey") && origin == SECRET_FROM_USER)
        return add_key_setting(rules, REVEAL_KEY, value);
    /* A slip of the pen would leave visible what the user believes hidden. */
    if (!text_starts(name, "wsfs.hid") && !text_starts(name, "wsfs.mask"))
        return 0;
    AUTO(mem) char *shown = text_safe(name);
    return fail(EINVAL, "%s is not a setting; write wsfs.hide or wsfs.mask, or wsfs.maskKey",
                shown);
}

void secret_rules_encode(const struct secret_rules *rules, struct buf *out)
{
    AUTO(buf) struct buf table = { 0 };
    table_encode(&table);
    buf_printf(out, "%c%016llx%c", TABLE_MARK,
               (unsigned long long)XXH3_64bits(table.data, table.len), '\0');
    buf_add(out, rules->encoded.data, rules->encoded.len);
    buf_add(out, rules->stand_ins_encoded.data, rules->stand_ins_encoded.len);
}

static size_t settings_length(const struct buf *encoded)
{
    const char *first = memmem(buf_text(encoded), encoded->len, (char[]){ '\0', STAND_IN }, 2);
    return first ? (size_t)(first + 1 - encoded->data) : encoded->len;
}

bool secret_rules_same(const struct buf *one, const struct buf *other)
{
    return settings_length(one) == settings_length(other) &&
           memcmp(buf_text(one), buf_text(other), settings_length(one)) == 0;
}

uint64_t rules_stand_in_digest(const char *value, size_t len)
{
    return XXH3_64bits(value, len) | 1;
}

bool rules_have_stand_in(const struct secret_rules *rules, const char *value, size_t len)
{
    return rules->stand_ins.count &&
           idmap_find(&rules->stand_ins, rules_stand_in_digest(value, len));
}

void secret_rules_add_stand_in(struct secret_rules *rules, uint64_t digest)
{
    if (!digest || idmap_find(&rules->stand_ins, digest))
        return;
    idmap_insert(&rules->stand_ins, digest);
    buf_printf(&rules->stand_ins_encoded, "%c%llx%c", STAND_IN, (unsigned long long)digest, '\0');
}

void secret_rules_take_stand_ins(struct secret_rules *rules, const struct buf *encoded)
{
    for (size_t at = 0; at < encoded->len; at += strlen(encoded->data + at) + 1)
        if (encoded->data[at] == STAND_IN)
            secret_rules_add_stand_in(rules, strtoull(encoded->data + at + 1, NULL, 16));
}

void secret_rules_encode_searched(struct buf *encoded, const char *path, unsigned facts)
{
    buf_printf(encoded, "%c%d%s%c", SEARCHED, !!(facts & SECRET_TRACKED), path, '\0');
}

unsigned secret_rules_searched(const struct secret_rules *rules, const char *path)
{
    const struct map_slot *slot =
        rules->searched.count ? map_find(&rules->searched, path, strlen(path)) : NULL;
    return slot ? SECRET_SEARCH | (slot->value ? SECRET_TRACKED : 0) : 0;
}

static int decode_record(struct secret_rules *rules, const char *record)
{
    int kind = *record - '0';
    if (kind >= 0 && kind < SETTING_KINDS)
        return add_setting(rules, kind, record + 1);
    if (*record == MASK_KEY || *record == REPOSITORY_MASK_KEY || *record == REVEAL_KEY)
        return add_key_setting(rules, *record, record + 1);
    if (*record == STAND_IN)
        secret_rules_add_stand_in(rules, strtoull(record + 1, NULL, 16));
    else if (*record == SEARCHED && record[1])
        map_put(&rules->searched, record + 2, record[1] == '1' ? rules : NULL);
    else
        return fail(EBADMSG, "the stored secret rules are damaged; run 'wsfs fsck'");
    return 0;
}

int secret_rules_decode(const void *data, size_t len, struct secret_rules **out)
{
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new();
    AUTO(strings) struct strings parts = { 0 };
    if (len)
        strings_split(&parts, data, len, '\0');
    rules->released = parts.count && **parts.items != TABLE_MARK;
    for (size_t i = 1; i < parts.count; i++)
        TRY(decode_record(rules, parts.items[i]));
    *out = TAKE(rules);
    return 0;
}

bool rules_have_keys(const struct secret_rules *rules)
{
    return rules->keys.count;
}

const char *rules_find_key(const struct secret_rules *rules, const char *path, const char *name,
                           bool *reveals)
{
    const struct key_rule *rule = key_rules_find(&rules->keys, path, name);
    *reveals = rule && rule->reveals;
    return rule ? rule->label : NULL;
}
