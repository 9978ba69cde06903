/* uv's indexes. Those of its variables stay variables and those of its files go into a file, so a
 * project's own settings rank between them as they do on the host. */
#include "cli/setup/registries/manager.h"
#include "util/text.h"

struct uv {
    struct manager *manager;
    bool has_default; /* something takes PyPI's place */
    bool uses_pypi;
    struct strings written; /* keys that an earlier file had */
    struct buf keys, indexes;
};

static void uv_drop(struct uv *uv)
{
    strings_drop(&uv->written);
    buf_drop(&uv->keys);
    buf_drop(&uv->indexes);
}

/* Appends the address as the sandbox is to have it: a directory as it is, and nothing for others.
 */
static int allow(struct uv *uv, const char *url, struct buf *out)
{
    size_t start = out->len;
    int is_web = manager_allow_url(uv->manager, url, out);
    if (is_web > 0)
        uv->uses_pypi |= manager_is_at(out->data + start, "pypi.org");
    else if (!is_web && (*url == '/' || text_starts(url, "file:")))
        buf_puts(out, url);
    return is_web < 0 ? is_web : out->len > start;
}

/* Each item is [NAME=]URL. */
static int copy_variable(struct uv *uv, const char *variable, char separator, bool is_default)
{
    const char *given = getenv(variable) ?: "";
    AUTO(strings) struct strings items = { 0 };
    AUTO(buf) struct buf value = { 0 };
    strings_split(&items, given, strlen(given), separator);
    VEC_EACH (item, &items) {
        AUTO(buf) struct buf url = { 0 };
        size_t name = strspn(*item, ALNUM "-_.");
        name = (*item)[name] == '=' ? name + 1 : 0;
        TRY(allow(uv, *item + name, &url));
        if (url.len)
            buf_printf(&value, "%.*s%.*s%s", value.len > 0, &separator, (int)name, *item, url.data);
    }
    /* This also takes back the one that pip's index gave it. */
    env_set(&uv->manager->setup->defaults, variable, value.data);
    uv->has_default |= is_default && value.len;
    return 0;
}

static int copy_key(struct uv *uv, const struct document *doc, const char *key, bool is_list,
                    bool is_url)
{
    AUTO(buf) struct buf values = { 0 };
    if (strings_has(&uv->written, key))
        return 0;
    VEC_EACH (field, &doc->fields) {
        AUTO(buf) struct buf url = { 0 };
        if (!text_starts(field->name, key) || !strchr("[", field->name[strlen(key)]))
            continue;
        TRY(is_url ? allow(uv, field->value, &url) : 0);
        if (is_url && !url.len)
            continue;
        buf_puts(&values, values.len ? ", " : "");
        manager_quote(&values, url.data ?: field->value);
    }
    if (!values.len)
        return 0;
    strings_add(&uv->written, key);
    buf_printf(&uv->keys, is_list ? "%s = [%s]\n" : "%s = %s\n", key, values.data);
    return 0;
}

/* `table` is as "index[0].". */
static int copy_index(struct uv *uv, const struct document *doc, const char *table, const char *url)
{
    static const char *const keys[] = { "name", "format", "default", "explicit" };
    AUTO(buf) struct buf bare = { 0 };
    int r = allow(uv, url, &bare);
    if (r <= 0)
        return r;
    buf_puts(&uv->indexes, "[[index]]\nurl = ");
    manager_quote(&uv->indexes, bare.data);
    for (size_t i = 0; i < COUNT(keys); i++) {
        AUTO(mem) char *name = xformat("%s%s", table, keys[i]);
        const char *value = document_value(doc, name);
        bool is_flag = i >= 2;
        if (!value || (is_flag && !text_equal(value, "true")))
            continue;
        uv->has_default |= text_equal(keys[i], "default");
        buf_printf(&uv->indexes, "\n%s = %s", keys[i], is_flag ? value : "");
        if (!is_flag)
            manager_quote(&uv->indexes, value);
    }
    buf_putc(&uv->indexes, '\n');
    return 0;
}

static int copy_file(struct uv *uv, const char *path)
{
    static const struct {
        const char *key;
        bool is_list, is_url;
    } keys[] = { { "index-url", false, true },
                 { "extra-index-url", true, true },
                 { "find-links", true, true },
                 { "index-strategy" } };
    AUTO(document) struct document doc = { 0 };
    TRY(manager_read_fields(uv->manager, path, FORMAT_TOML, &doc));
    for (size_t i = 0; i < COUNT(keys); i++) {
        AUTO(mem) char *for_pip = xformat("pip.%s", keys[i].key);
        TRY(copy_key(uv, &doc, keys[i].key, keys[i].is_list, keys[i].is_url));
        TRY(copy_key(uv, &doc, for_pip, keys[i].is_list, keys[i].is_url));
    }
    VEC_EACH (field, &doc.fields) {
        AUTO(mem) char *number = manager_between(field->name, "index[", "].url");
        AUTO(mem) char *table = number ? xformat("index[%s].", number) : NULL;
        TRY(table ? copy_index(uv, &doc, table, field->value) : 0);
    }
    return 0;
}

/* The user's, and then the system's. */
static void list_files(struct strings *out)
{
    const char *chosen = getenv("UV_CONFIG_FILE"), *off = getenv("UV_NO_CONFIG") ?: "";
    if (chosen && *chosen == '/')
        strings_add(out, chosen);
    if ((chosen && *chosen) || word_in(off, strlen(off), "1 true yes on"))
        return;
    strings_adopt(out, manager_path("XDG_CONFIG_HOME", ".config", "uv/uv.toml"));
    AUTO(mem) char *list = xformat("%s:/etc", getenv("XDG_CONFIG_DIRS") ?: "/etc/xdg");
    AUTO(strings) struct strings dirs = { 0 };
    strings_split(&dirs, list, strlen(list), ':');
    VEC_EACH (dir, &dirs) {
        AUTO(mem) char *path = path_join(*dir, "uv/uv.toml");
        if (*path == '/' && access(path, F_OK) == 0) {
            strings_add(out, path);
            return;
        }
    }
}

int manager_uv(struct manager *manager)
{
    AUTO(uv) struct uv uv = { manager };
    AUTO(strings) struct strings files = { 0 };
    TRY(copy_variable(&uv, "UV_DEFAULT_INDEX", ' ', true));
    TRY(copy_variable(&uv, "UV_INDEX_URL", ' ', true));
    TRY(copy_variable(&uv, "UV_INDEX", ' ', false));
    TRY(copy_variable(&uv, "UV_EXTRA_INDEX_URL", ' ', false));
    TRY(copy_variable(&uv, "UV_FIND_LINKS", ',', false));
    if (getenv("UV_INDEX_STRATEGY"))
        env_set(&manager->setup->defaults, "UV_INDEX_STRATEGY", getenv("UV_INDEX_STRATEGY"));
    list_files(&files);
    VEC_EACH (file, &files)
        TRY(copy_file(&uv, *file));
    if (uv.uses_pypi || !(uv.has_default || strings_has(&uv.written, "index-url")))
        TRY(manager_allow_rules(manager,
                                ARGV("GET,HEAD pypi.org", "GET,HEAD files.pythonhosted.org")));
    AUTO(mem)
    char *text = xformat("# " MANAGER_NOTICE "\n%s%s", buf_text(&uv.keys), buf_text(&uv.indexes));
    home_files_add(&manager->setup->home_files, ".config/uv/uv.toml", text);
    return 0;
}
