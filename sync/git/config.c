#include "sync/git/config.h"

#include "sync/git/oid.h"
#include "util/error.h"
#include "util/text.h"

/* git prints: scope NUL key [newline value] NUL. */
static int load(const struct repo *repo, const char *const *args, struct config *out)
{
    AUTO(strings) struct strings fields = { 0 };
    TRY(repo_git_list(repo, args, NULL, '\0', &fields));
    for (size_t i = 0; i + 1 < fields.count; i += 2) {
        const char *pair = fields.items[i + 1];
        size_t len = strcspn(pair, "\n");
        VEC_PUSH(out, (struct config_entry){ xstrdup(fields.items[i]), xmemdup(pair, len),
                                             pair[len] ? xstrdup(pair + len + 1) : NULL });
    }
    return 0;
}

int config_load(const struct repo *repo, struct config *out)
{
    return load(repo, ARGV("config", "--list", "-z", "--show-scope"), out);
}

int config_load_file(const struct repo *repo, const char *path, struct config *out)
{
    return load(
        repo, ARGV("config", "--list", "-z", "--show-scope", "--no-includes", "--file", path), out);
}

DEFINE_LIST_DROP(config, entry, free(entry->scope), free(entry->key), free(entry->value))

static bool same_key(const char *stored, const char *key)
{
    const char *first = strchr(key, '.'), *last = strrchr(key, '.');
    return strcasecmp(stored, key) == 0 &&
           (first == last || memcmp(stored + (first - key), first, last - first) == 0);
}

static const struct config_entry *find(const struct config *config, const char *key)
{
    for (size_t i = config->count; i-- > 0;)
        if (same_key(config->items[i].key, key))
            return &config->items[i];
    return NULL;
}

const char *config_get(const struct config *config, const char *key)
{
    const struct config_entry *entry = find(config, key);
    return !entry ? NULL : entry->value ? entry->value : "";
}

void config_get_all(const struct config *config, const char *key, struct strings *out)
{
    VEC_EACH (entry, config)
        if (same_key(entry->key, key))
            strings_add(out, entry->value ? entry->value : "");
}

int config_get_bool(const struct config *config, const char *key, bool *value)
{
    static const char *const words[] = { "false", "true", "no", "yes", "off", "on", "" };
    const struct config_entry *entry = find(config, key);
    if (!entry)
        return 0;
    const char *text = entry->value ? entry->value : "true";
    for (size_t i = 0; i < COUNT(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *value = i % 2;
            return 0;
        }
    }
    uint64_t number;
    if (text_parse_number(text, &number) < 0)
        return fail(EINVAL, "the setting %s is '%s'; make it true or false", key, text);
    *value = number != 0;
    return 0;
}

int config_get_size(const struct config *config, const char *key, uint64_t *value)
{
    const char *text = config_get(config, key);
    if (text && text_parse_size(text, value) < 0)
        return fail(EINVAL, "the setting %s is '%s'; make it a size such as 500m or 4g", key, text);
    return 0;
}

int config_get_duration(const struct config *config, const char *key, uint64_t *seconds)
{
    const char *text = config_get(config, key);
    if (text && text_parse_duration(text, seconds) < 0)
        return fail(EINVAL, "the setting %s is '%s'; make it a time such as 90s, 12h or 7d", key,
                    text);
    return 0;
}

const char *config_path(const char *value)
{
    static const char mark[] = ":(optional)";
    return value && text_starts(value, mark) ? value + strlen(mark) : value;
}

size_t config_id_len(const struct config *config)
{
    const char *format = config_get(config, "extensions.objectformat");
    return format && text_equal(format, "sha256") ? OID_SHA256 : OID_SHA1;
}

int config_rule_files(const struct repo *repo, const struct config *config, enum config_rules which,
                      struct strings *out)
{
    static const struct {
        const char *key, *users, *own;
    } files[] = {
        [CONFIG_EXCLUDES] = { "core.excludesfile", "ignore", "info/exclude" },
        [CONFIG_ATTRIBUTES] = { "core.attributesfile", "attributes", "info/attributes" },
    };
    const char *named = config_path(config_get(config, files[which].key));
    const char *home = env_get(&repo->env, "HOME"), *xdg = env_get(&repo->env, "XDG_CONFIG_HOME");
    AUTO(buf) struct buf path = { 0 };
    if (named && home && text_starts(named, "~/"))
        buf_printf(&path, "%s%s", home, named + 1);
    else if (named && (*named == '~' || *named == '%'))
        TRY(repo_git_ask(repo, ARGV("config", "--path", files[which].key), &path));
    else if (named)
        buf_puts(&path, named);
    else if (xdg && *xdg)
        buf_printf(&path, "%s/git/%s", xdg, files[which].users);
    else if (home)
        buf_printf(&path, "%s/.config/git/%s", home, files[which].users);
    if (path.len)
        strings_adopt(out, path_join(*path.data == '/' ? "" : repo->worktree, path.data));
    strings_adopt(out, path_join(repo->common_dir, files[which].own));
    return 0;
}
