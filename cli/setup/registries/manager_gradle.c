/* Gradle's public repositories, and the mirrors that the user's init scripts name. Those are
 * programs, which may hold a password anywhere, so only their addresses are taken. A script of the
 * sandbox's own puts them first. */
#include "cli/setup/registries/manager.h"
#include "util/text.h"

#define SCRIPT "init.d/wsfs-registry.gradle"

static const char *const public_hosts[] = {
    "GET,HEAD repo.maven.apache.org",
    "GET,HEAD repo1.maven.org",
    "GET,HEAD plugins.gradle.org",
    "GET,HEAD plugins-artifacts.gradle.org",
    "GET,HEAD dl.google.com/dl/android/maven2/**",
    /* The wrapper's downloads, and where they are redirected. */
    "GET,HEAD services.gradle.org",
    "GET,HEAD github.com/gradle/gradle-distributions/releases/download/**",
    "GET,HEAD release-assets.githubusercontent.com",
    NULL,
};

/* A repository of a project's own would switch off those that its settings declare for all. */
static const char script[] =
    "def prefer = { repositories ->\n"
    "    mirrors.reverse().each { address ->\n"
    "        def mirror = repositories.maven { it.url = address }\n"
    "        if (mirror.hasProperty('allowInsecureProtocol'))\n"
    "            mirror.allowInsecureProtocol = true\n"
    "        repositories.remove(mirror)\n"
    "        repositories.addFirst(mirror)\n"
    "    }\n"
    "}\n"
    "def central = false\n"
    "if (mirrors) {\n"
    "    settingsEvaluated { settings ->\n"
    "        def plugins = settings.pluginManagement.repositories\n"
    "        if (plugins.empty)\n"
    "            plugins.gradlePluginPortal()\n"
    "        prefer(plugins)\n"
    "        central = settings.hasProperty('dependencyResolutionManagement') &&\n"
    "            !settings.dependencyResolutionManagement.repositories.empty\n"
    "        if (central)\n"
    "            prefer(settings.dependencyResolutionManagement.repositories)\n"
    "    }\n"
    "    allprojects { project ->\n"
    "        prefer(project.buildscript.repositories)\n"
    "        if (!central)\n"
    "            prefer(project.repositories)\n"
    "    }\n"
    "}\n";

/* Whether the text before a string ends with a word that makes it a repository's address, as in
 * `url = uri(`, `maven(` or `def MIRROR_URL =`, and not one that is compared or asked about. */
static bool introduces_repository(const char *line, const char *quote)
{
    while (quote > line && strchr(" \t(=:", quote[-1]))
        if (*--quote == '=' && quote > line && strchr("=!", quote[-1]))
            return false;
    const char *word = quote;
    while (word > line && strchr(ALNUM "_", word[-1]))
        word--;
    AUTO(mem) char *name = xmemdup(word, quote - word);
    static const char *const parts[] = { "url", "uri", "maven", "repo", "mirror" };
    for (size_t i = 0; i < COUNT(parts); i++)
        if (strcasestr(name, parts[i]))
            return true;
    return false;
}

/* Adds the addresses in a script's plain strings, outside its comments. */
static int take_addresses(struct manager *manager, const char *text, struct strings *out)
{
    for (const char *at = text; *(at += strcspn(at, "/'\""));) {
        if (*at == '/') {
            at = at[1] == '/'   ? strchrnul(at, '\n')
                 : at[1] == '*' ? strstr(at + 2, "*/") ?: at + strlen(at)
                                : at + 1;
            continue;
        }
        AUTO(mem) char *url = xmemdup(at + 1, strcspn(at + 1, *at == '"' ? "\"\n" : "'\n"));
        AUTO(buf) struct buf bare = { 0 }, same = { 0 };
        if (manager_strip_url(url, &bare) && !strpbrk(bare.data, "$\\' ") &&
            introduces_repository(text, at)) {
            TRY(manager_allow_url(manager, url, &same));
            if (!strings_has(out, bare.data))
                strings_add(out, bare.data);
        }
        at += 1 + strlen(url);
        at += *at != '\0';
    }
    return 0;
}

int manager_gradle(struct manager *manager)
{
    AUTO(mem) char *home = manager_path("GRADLE_USER_HOME", ".gradle", ".");
    AUTO(strings) struct strings files = { 0 }, mirrors = { 0 };
    layout_find_matches(home, "{init,init.d/*}.gradle{,.kts}", &files);
    strings_sort(&files);
    VEC_EACH (file, &files) {
        AUTO(buf) struct buf text = { 0 };
        TRY(manager_read(*file, &text));
        TRY(take_addresses(manager, buf_text(&text), &mirrors));
        layout_hide(&manager->setup->layout, *file);
    }
    TRY(manager_allow_rules(manager, public_hosts));
    AUTO(buf) struct buf text = { 0 };
    buf_puts(&text, "// " MANAGER_NOTICE "\ndef mirrors = [\n");
    VEC_EACH (mirror, &mirrors)
        buf_printf(&text, "    '%s',\n", *mirror);
    buf_printf(&text, "]\n%s", script);
    home_files_add(&manager->setup->home_files, ".gradle/" SCRIPT, text.data);
    /* With its caches, the sandbox gets the user's GRADLE_USER_HOME too. */
    AUTO(mem) char *usual = manager_path(NULL, ".gradle", "."), *real = realpath(home, NULL);
    AUTO(mem) char *moved = real && !text_equal(home, usual) ? path_join(real, SCRIPT) : NULL;
    return moved && mirrors.count ? manager_add_file(manager, moved, &text) : 0;
}
