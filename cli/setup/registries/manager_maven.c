/* Maven's mirrors, and the repositories of its profiles. The user's settings and the installation's
 * are read through expat, which unlike a list of fields tells one <mirror> from the next, and what
 * is on a list goes into the sandbox's settings.xml. */
#include <fnmatch.h>

#include "cli/setup/registries/manager.h"
#include "secrets/formats/expat_api.h"
#include "util/text.h"

#define REPOSITORY "profiles/profile/@(repositories/repository|pluginRepositories/pluginRepository)"

/* Extended patterns of fnmatch, for paths beneath <settings>. */
static const char *const copied[] = {
    "mirrors/mirror/@(id|mirrorOf|url|layout|mirrorOfLayouts|blocked)",
    "profiles/profile/@(id|activation/@(activeByDefault|jdk))",
    (REPOSITORY "/@(id|url|layout|@(releases|snapshots)/@(enabled|updatePolicy|checksumPolicy))"),
    "activeProfiles/activeProfile",
    "pluginGroups/pluginGroup",
    "servers/server/@(id|username|password)",
};

static const char *const sections[] = { "mirrors", "profiles", "activeProfiles", "pluginGroups",
                                        "servers" };

struct maven {
    struct manager *manager;
    struct buf sections[COUNT(sections)];
    bool mirrors_central;
};

/* An element that is open. */
struct element {
    size_t path_len;
    struct buf text;       /* its own */
    struct buf children;   /* those that are copied, as XML */
    struct strings values; /* NAME=TEXT of the same */
};

struct reader {
    struct maven *maven;
    struct buf path;
    VEC(struct element) open;
    bool has_login;
    int result;
};

static void maven_drop(struct maven *maven)
{
    for (size_t i = 0; i < COUNT(sections); i++)
        buf_drop(&maven->sections[i]);
}

static void element_drop(struct element *element)
{
    buf_drop(&element->text);
    buf_drop(&element->children);
    strings_drop(&element->values);
}

static void reader_drop(struct reader *reader)
{
    buf_drop(&reader->path);
    VEC_FREE(&reader->open, element, element_drop(element));
}

static bool matches(const char *path, const char *pattern)
{
    return fnmatch(pattern, path, FNM_EXTMATCH) == 0;
}

static bool is_copied(const char *path)
{
    for (size_t i = 0; i < COUNT(copied); i++)
        if (matches(path, copied[i]))
            return true;
    return false;
}

static bool is_reference(const char *text)
{
    return matches(text, "${env.+([A-Za-z0-9_])}");
}

/* Replaces ${env.NAME} as far as the host. One in the path may be a token, and stays for the
 * sandbox's Maven to replace. The caller owns the result. */
static char *expand_host(const char *url)
{
    struct buf out = { 0 };
    while (*url) {
        const char *scheme_end = strstr(buf_text(&out), "://");
        if (!text_starts(url, "${env.") || (scheme_end && strchr(scheme_end + 3, '/'))) {
            buf_putc(&out, *url++);
            continue;
        }
        url += strlen("${env.");
        AUTO(mem) char *name = xmemdup(url, strcspn(url, "}"));
        buf_puts(&out, getenv(name) ?: "");
        url += strlen(name) + (url[strlen(name)] == '}');
    }
    return buf_take(&out);
}

static void put_leaf(struct element *parent, const char *name, const char *text)
{
    env_set(&parent->values, name, text);
    buf_printf(&parent->children, "<%s>", name);
    for (; *text; text++)
        buf_printf(&parent->children, strchr("<>&", *text) ? "&#%d;" : "%c", *text);
    buf_printf(&parent->children, "</%s>\n", name);
}

/* As Maven reads a mirrorOf: the first item that names it settles the matter. */
static bool covers_central(const char *list)
{
    AUTO(strings) struct strings items = { 0 };
    strings_split(&items, list, strlen(list), ',');
    bool covers = false;
    VEC_EACH (item, &items) {
        if (text_equal(*item, "central") || text_equal(*item, "!central"))
            return **item != '!';
        covers |= text_equal(*item, "*") || text_equal(*item, "external:*");
    }
    return covers;
}

/* For a mirror or a repository. Returns 1 once it has its <url>, or 0 to leave it out. */
static int allow(struct reader *reader, struct element *element)
{
    struct manager *manager = reader->maven->manager;
    AUTO(mem) char *url = expand_host(env_get(&element->values, "url") ?: "");
    AUTO(buf) struct buf bare = { 0 };
    manager_strip_url(url, &bare);
    if (text_starts(url, "file:"))
        buf_puts(&bare, url);
    const char *host = strstr(buf_text(&bare), "://");
    if (!bare.len || (host && memchr(host, '$', strcspn(host + 3, "/") + 3))) {
        AUTO(mem) char *id = text_safe(env_get(&element->values, "id") ?: "");
        strings_adopt(&manager->setup->warnings,
                      xformat("maven's repository '%s' is left out: it has no plain http or https "
                              "address",
                              id));
        return 0;
    }
    AUTO(buf) struct buf same = { 0 };
    if (!text_equal(env_get(&element->values, "blocked") ?: "", "true"))
        TRY(manager_allow_url(manager, url, &same));
    put_leaf(element, "url", bare.data);
    reader->maven->mirrors_central |= covers_central(env_get(&element->values, "mirrorOf") ?: "");
    return 1;
}

/* A server is kept only if its password is a variable, which a credential can fill. */
static int is_kept(struct reader *reader, const char *path, struct element *element)
{
    if (text_equal(path, "servers/server"))
        return is_reference(env_get(&element->values, "password") ?: "");
    if (text_equal(path, "mirrors/mirror") || matches(path, REPOSITORY))
        return allow(reader, element);
    return element->children.len > 0;
}

static int finish(struct reader *reader, const char *path, struct element *element,
                  struct element *parent)
{
    const char *name = path_name(path), *start = buf_text(&element->text);
    start += strspn(start, " \t\r\n");
    size_t len = strlen(start);
    while (len && strchr(" \t\r\n", start[len - 1]))
        len--;
    AUTO(mem) char *text = xmemdup(start, len);
    reader->has_login |= len && (strchr(text, '@') || matches(path, "@(servers|proxies)/*") ||
                                 matches(path, "profiles/profile/properties/*"));
    if (is_copied(path)) {
        if (text_equal(name, "url"))
            env_set(&parent->values, name, text);
        else
            put_leaf(parent, name, text);
        return 0;
    }
    for (size_t i = 0; i < COUNT(sections); i++)
        if (text_equal(path, sections[i]))
            buf_puts(&reader->maven->sections[i], buf_text(&element->children));
    int kept = is_kept(reader, path, element);
    if (kept > 0)
        buf_printf(&parent->children, "<%s>\n%s</%s>\n", name, buf_text(&element->children), name);
    return kept;
}

static void open_element(void *context, const char *name, UNUSED const char **attributes)
{
    struct reader *reader = context;
    bool is_top = !reader->open.count;
    VEC_PUSH(&reader->open, (struct element){ reader->path.len });
    if (!is_top)
        buf_printf(&reader->path, "%s%s", reader->path.len ? "/" : "", name);
}

static void close_element(void *context, UNUSED const char *name)
{
    struct reader *reader = context;
    struct element *element = &reader->open.items[--reader->open.count];
    if (reader->open.count && reader->result >= 0)
        reader->result = finish(reader, reader->path.data, element, element - 1);
    if (reader->path.len)
        buf_resize(&reader->path, element->path_len);
    element_drop(element);
}

static void add_text(void *context, const char *text, int len)
{
    struct reader *reader = context;
    buf_add(&reader->open.items[reader->open.count - 1].text, text, len);
}

/* Returns 1 if the file may hold a credential. */
static int read_settings(struct maven *maven, const char *path)
{
    AUTO(buf) struct buf text = { 0 };
    AUTO(reader) struct reader reader = { maven };
    int found = manager_read(path, &text);
    if (found <= 0)
        return found;
    XML_Parser parser = XML_ParserCreate(NULL);
    if (!parser)
        return fail_bare(ENOMEM);
    XML_SetUserData(parser, &reader);
    XML_SetElementHandler(parser, open_element, close_element);
    XML_SetCharacterDataHandler(parser, add_text);
    if (XML_Parse(parser, buf_text(&text), (int)text.len, XML_TRUE) != XML_STATUS_OK)
        reader.result = fail(EINVAL, "cannot read %s: line %lu: %s", path,
                             (unsigned long)XML_GetCurrentLineNumber(parser),
                             XML_ErrorString(XML_GetErrorCode(parser)));
    XML_ParserFree(parser);
    return reader.result < 0 ? reader.result : reader.has_login;
}

/* The sandbox has the installation, so its settings are replaced if they hold a login. */
static int read_installed(struct maven *maven)
{
    AUTO(mem) char *program = process_find("mvn");
    AUTO(mem) char *real = program ? realpath(program, NULL) : NULL;
    AUTO(mem) char *bin = real ? path_parent(real) : NULL;
    AUTO(mem) char *named = bin ? path_join(bin, "../conf/settings.xml") : NULL;
    AUTO(mem) char *path = named ? realpath(named, NULL) : NULL;
    int has_login = path ? read_settings(maven, path) : 0;
    if (has_login <= 0)
        return has_login;
    AUTO(buf) struct buf empty = { 0 };
    buf_puts(&empty, "<settings/>\n");
    return manager_add_file(maven->manager, path, &empty);
}

int manager_maven(struct manager *manager)
{
    AUTO(maven) struct maven maven = { manager };
    AUTO(mem) char *path = manager_path(NULL, ".m2", "settings.xml");
    TRY(read_settings(&maven, path));
    TRY(read_installed(&maven));
    if (!maven.mirrors_central)
        TRY(manager_allow_rules(
            manager, ARGV("GET,HEAD repo.maven.apache.org", "GET,HEAD repo1.maven.org")));
    AUTO(buf) struct buf text = { 0 };
    buf_puts(&text, "<!-- " MANAGER_NOTICE " -->\n<settings>\n");
    for (size_t i = 0; i < COUNT(sections); i++)
        buf_printf(&text, "<%s>\n%s</%s>\n", sections[i], buf_text(&maven.sections[i]),
                   sections[i]);
    buf_puts(&text, "</settings>\n");
    home_files_add(&manager->setup->home_files, ".m2/settings.xml", text.data);
    return 0;
}
