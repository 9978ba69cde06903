#include "sandbox/launch/system_files.h"

#include <pwd.h>

#include "sandbox/guest/paths.h"
#include "sandbox/proxy/names.h"
#include "sandbox/proxy/trust.h"
#include "util/text.h"

enum {
    JAVA_STORES_MAX = 32,
};

#define CACERTS "{,jre/}lib/security/cacerts"

static int add_text(struct sandbox_layout *layout, const char *path, const char *text)
{
    return layout_add_data(layout, path, text, strlen(text), 0444);
}

/* Where the system's leads, if it has one. */
static int replace(struct sandbox_layout *layout, const char *path, const char *text)
{
    AUTO(mem) char *real = layout_find_system_file(layout, path, false);
    return real ? add_text(layout, real, text) : 0;
}

/* The host's /etc is read-only, but an image's can get a file that it lacks. */
static int provide(struct sandbox_layout *layout, const char *path, const char *text)
{
    AUTO(mem) char *real = layout_find_system_file(layout, path, true);
    return real ? add_text(layout, real, text) : 0;
}

/* The first line for a name or a number counts. */
static void write_images_accounts(const struct sandbox_layout *layout, const char *home,
                                  struct buf *out)
{
    const struct sandbox_image *image = &layout->image;
    buf_printf(out, "%s:x:%u:%u::%s:%s\n", image->user, image->uid, image->gid, home, image->shell);
    layout_read_system_file(layout, "/etc/passwd", out);
}

/* Programs that ask the system for the user's home get the private one. The user may also come
 * from a directory service, whose socket the sandbox lacks. */
static void write_accounts(const char *home, struct buf *out)
{
    char storage[4096];
    struct passwd entry, *user = NULL;
    getpwuid_r(getuid(), &entry, storage, sizeof storage, &user);
    buf_printf(out, "%s:x:%u:%u:%s:%s:%s\n", user ? user->pw_name : "user", getuid(), getgid(),
               user ? user->pw_gecos : "", home, user ? user->pw_shell : "/bin/sh");
    if (getuid() != 0)
        buf_puts(out, "root:x:0:0:root:/root:/bin/sh\n");
    buf_puts(out, "nobody:x:65534:65534:nobody:/nonexistent:/bin/false\n");
}

/* The system's profile sets PATH anew. On the host the user's own files then add their toolchains,
 * but a sandbox lacks those; and Codex runs each command in a login shell. */
static int keep_path_at_login(struct sandbox_layout *layout)
{
    AUTO(buf) struct buf text = { 0 };
    buf_puts(&text, "wsfs_path=$PATH\n");
    if (layout_read_system_file(layout, "/etc/profile", &text) < 0)
        return 0;
    buf_puts(
        &text,
        "\ncase $PATH in *\"$wsfs_path\"*) ;; *) PATH=$wsfs_path:$PATH ;; esac\nunset wsfs_path\n");
    return replace(layout, "/etc/profile", text.data);
}

int system_files_add(struct sandbox_layout *layout, const struct proxy_spec *proxy,
                     const struct address *own, const char *git_config)
{
    AUTO(buf) struct buf accounts = { 0 }, hosts = { 0 };
    const char *home = strpbrk(layout_home(layout), ":\n") ? SANDBOX_HOME : layout_home(layout);
    if (layout->image.root)
        write_images_accounts(layout, home, &accounts);
    else
        write_accounts(home, &accounts);
    names_write_hosts(proxy->policy, proxy->forwards, &hosts);
    AUTO(mem) char *resolver = xformat("nameserver %s\nsearch .\n", address_show(own).text);
    TRY(provide(layout, "/etc/passwd", accounts.data));
    TRY(provide(layout, "/etc/hosts", hosts.data));
    TRY(provide(layout, "/etc/resolv.conf", resolver));
    TRY(keep_path_at_login(layout));
    return add_text(layout, SANDBOX_GIT_CONFIG, git_config);
}

static void find_java_stores(const struct sandbox_layout *layout, struct strings *out)
{
    const char *chosen = getenv("JAVA_HOME");
    if (chosen && *chosen == '/')
        layout_find_matches(chosen, CACERTS, out);
    layout_find_matches("/etc", "{ssl/certs,pki}/java/cacerts", out);
    layout_find_matches("/usr", "{lib/jvm,lib64/jvm,java}/*/" CACERTS, out);
    /* A JDK, a folder of them, or a toolchain manager's. */
    VEC_EACH (place, &layout->places)
        if (place->kind == PLACE_SHARED && !path_within(place->path, "/usr") &&
            !path_within(place->path, "/sys") && !path_within(place->path, "/etc") &&
            !text_ends(place->path, "/store"))
            layout_find_matches(
                place->path, "{,*{jdk,jre,java}*/,{,installs/}java/*/,{,envs/*/}lib/jvm/}" CACERTS,
                out);
}

static void find_images_java_stores(const struct sandbox_layout *layout, struct strings *out)
{
    AUTO(mem) char *root = realpath(layout->image.root, NULL);
    AUTO(strings) struct strings homes = { 0 };
    layout_find_matches(layout->image.root,
                        "{usr/lib/jvm/*,opt/java/*,opt/*{jdk,jre}*}/{,jre/}lib/security", &homes);
    strings_adopt(&homes, xformat("%s/etc/ssl/certs/java", root ?: ""));
    VEC_EACH (dir, &homes) {
        const char *inner = root ? path_under(*dir, root) : NULL;
        AUTO(mem) char *path = inner ? xformat("/%s/cacerts", inner) : NULL;
        char *real = path ? layout_find_system_file(layout, path, false) : NULL;
        if (real)
            strings_adopt(out, real);
    }
}

int system_files_add_trust(struct sandbox_layout *layout, const struct buf *bundle)
{
    TRY(add_text(layout, SANDBOX_BUNDLE, bundle->data));
    for (const char *const *path = trust_system_bundles; *path; path++)
        TRY(replace(layout, *path, bundle->data));
    AUTO(strings) struct strings found = { 0 }, stores = { 0 };
    (layout->image.root ? find_images_java_stores : find_java_stores)(layout, &found);
    VEC_EACH (path, &found)
        if ((layout->image.root || layout_shares(layout, *path)) && !strings_has(&stores, *path) &&
            stores.count < JAVA_STORES_MAX)
            strings_add(&stores, *path);
    AUTO(buf) struct buf store = { 0 };
    if (stores.count)
        trust_write_java_store(bundle->data, &store);
    VEC_EACH (path, &stores)
        TRY(layout_add_data(layout, *path, store.data, store.len, 0444));
    return 0;
}
