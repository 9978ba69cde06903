/* cargo's registries and source replacement. It looks for settings in every directory above the
 * project, so the sandbox's stand in /, where they hold whatever CARGO_HOME is. */
#include "cli/setup/registries/manager.h"
#include "util/text.h"

#define SPARSE "sparse+"

/* Before 1.70, cargo has the index from GitHub and asks crates.io where a crate is. */
static const char *const crates_io[] = {
    "GET,HEAD index.crates.io",
    "GET,HEAD static.crates.io",
    "GET,HEAD crates.io/api/v1/crates/**",
    "GET,HEAD github.com/rust-lang/crates.io-index/info/refs",
    "POST github.com/rust-lang/crates.io-index/git-upload-pack",
    NULL,
};

/* An index names the host of its crates in config.json, and cargo keeps a sparse one's. */
static int allow_downloads(struct manager *manager, const char *index)
{
    const char *host = strchr(index, '/') + 2;
    AUTO(mem) char *dir = manager_path("CARGO_HOME", ".cargo", "registry/index");
    AUTO(mem)
    char *pattern = xformat("%.*s-*/config.json", (int)strcspn(host, ":/"), host);
    AUTO(strings) struct strings files = { 0 };
    layout_find_matches(dir, pattern, &files);
    VEC_EACH (file, &files) {
        AUTO(json) json_t *config = json_load_file(*file, 0, NULL);
        AUTO(buf) struct buf bare = { 0 };
        TRY(manager_allow_url(manager, json_string_value(json_object_get(config, "dl")) ?: "",
                              &bare));
    }
    return 0;
}

/* Appends the address as the sandbox is to have it, or nothing if no proxy could reach it. */
static int allow_index(struct manager *manager, const char *name, const char *url, struct buf *out)
{
    const char *kind = text_starts(url, SPARSE) ? SPARSE : "";
    AUTO(buf) struct buf bare = { 0 };
    TRY(manager_allow_url(manager, url + strlen(kind), &bare));
    if (!bare.len && text_starts(url, "file:")) {
        buf_puts(out, url);
        return 0;
    }
    if (!bare.len) {
        strings_adopt(
            &manager->setup->warnings,
            xformat("cargo's registry '%s' is left out: its index has no http or https address",
                    name));
        return 0;
    }
    buf_printf(out, "%s%s", kind, bare.data);
    return *kind ? allow_downloads(manager, bare.data) : manager_allow_fetch(manager, bare.data);
}

static void put(struct buf *out, const char *table, const char *name, const char *key,
                const char *value)
{
    buf_printf(out, "%s.", table);
    manager_quote(out, name);
    buf_printf(out, ".%s = ", key);
    manager_quote(out, value);
    buf_putc(out, '\n');
}

/* The NAME of TABLE.NAME.KEY, which the caller owns; or NULL. A git source is named by its address,
 * with any login, and is none of these. */
static char *name_in(const struct field *field, const char *table, const char *key)
{
    AUTO(mem) char *prefix = xformat("%s.", table), *suffix = xformat(".%s", key);
    AUTO(mem) char *name = manager_between(field->name, prefix, suffix);
    return name && word_only(name, strlen(name), ALNUM "-_.") ? TAKE(name) : NULL;
}

static int copy_field(struct manager *manager, const struct field *field, const char *home,
                      struct buf *out)
{
    static const struct {
        const char *table, *key;
        enum {
            INDEX,
            WORD,
            PATH
        } kind;
    } keys[] = {
        { "source", "registry", INDEX },    { "registries", "index", INDEX },
        { "source", "replace-with", WORD }, { "registries", "protocol", WORD },
        { "source", "directory", PATH },    { "source", "local-registry", PATH },
    };
    for (size_t i = 0; i < COUNT(keys); i++) {
        AUTO(mem) char *name = name_in(field, keys[i].table, keys[i].key);
        AUTO(buf) struct buf value = { 0 };
        if (!name)
            continue;
        if (keys[i].kind == INDEX)
            TRY(allow_index(manager, name, field->value, &value));
        else if (keys[i].kind == PATH && *field->value != '/')
            buf_printf(&value, "%s/%s", home, field->value);
        else
            buf_puts(&value, field->value);
        if (value.len)
            put(out, keys[i].table, name, keys[i].key, value.data);
    }
    return 0;
}

static int copy_variables(struct manager *manager)
{
    for (char **entry = environ; *entry; entry++) {
        AUTO(mem) char *variable = xmemdup(*entry, strcspn(*entry, "="));
        AUTO(mem) char *name = manager_between(variable, "CARGO_REGISTRIES_", "_INDEX");
        AUTO(buf) struct buf value = { 0 };
        if (name)
            TRY(allow_index(manager, name, getenv(variable) ?: "", &value));
        if (value.len)
            env_set(&manager->setup->defaults, variable, value.data);
    }
    return 0;
}

int manager_cargo(struct manager *manager)
{
    AUTO(mem) char *older = manager_path("CARGO_HOME", ".cargo", "config");
    AUTO(mem) char *newer = xformat("%s.toml", older), *above = path_parent(older);
    AUTO(document) struct document doc = { 0 };
    AUTO(buf) struct buf text = { 0 };
    int found = manager_read_fields(manager, older, FORMAT_TOML, &doc);
    TRY(found ?: manager_read_fields(manager, newer, FORMAT_TOML, &doc));
    layout_hide(&manager->setup->layout, newer);
    path_climb(above);
    VEC_EACH (field, &doc.fields)
        TRY(copy_field(manager, field, above, &text));
    TRY(copy_variables(manager));
    /* Without it, cargo does not look in a variable for the token of a private registry. */
    strings_add(&manager->setup->defaults,
                "CARGO_REGISTRY_GLOBAL_CREDENTIAL_PROVIDERS=cargo:token");
    if (!document_value(&doc, "source.crates-io.replace-with"))
        TRY(manager_allow_rules(manager, crates_io));
    return text.len ? manager_add_file(manager, "/.cargo/config.toml", &text) : 0;
}
