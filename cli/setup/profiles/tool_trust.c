#include "cli/setup/profiles/tool_trust.h"

#include <limits.h>
#include <nettle/sha2.h>

#include "cli/setup/settings_text.h"
#include "cli/setup/user_files.h"
#include "secrets/mask/mask.h"
#include "sync/model/secret_context.h"
#include "util/io.h"
#include "util/text.h"

#define MISE_TRUSTED ".local/state/mise/trusted-configs"
#define MISE_SETTINGS ".config/mise/config.toml"
#define MISE_PATHS "MISE_TRUSTED_CONFIG_PATHS"
#define DIRENV_ALLOWED ".local/share/direnv/allow"
#define DIRENV_SETTINGS ".config/direnv/direnv.toml"

/* Returns the directory, and appends its names; or -1. */
static int open_listed(const char *usual, struct strings *names)
{
    AUTO(mem) char *path = user_file_path(usual);
    int dir = path ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (dir >= 0)
        io_list(dir, "", names);
    return dir;
}

static void put(struct own_setup *own, enum home_kind kind, const char *dir, const char *name,
                const char *text)
{
    AUTO(mem) char *usual = path_join(dir, name);
    own_setup_put(own, kind, usual, text);
}

/* Each is a link to what is trusted. Files beside it say more: its hash, or that it is a monorepo.
 */
static void add_mise_links(struct own_setup *own)
{
    AUTO(strings) struct strings names = { 0 };
    AUTO(fd) int dir = open_listed(MISE_TRUSTED, &names);
    VEC_EACH (name, &names) {
        char target[PATH_MAX] = "";
        if (readlinkat(dir, *name, target, sizeof target - 1) < 0 ||
            !path_within(target, own->repo->worktree))
            continue;
        put(own, HOME_LINK, MISE_TRUSTED, *name, target);
        for (const char *const *ending = ARGV("hash", "monorepo"); *ending; ending++) {
            AUTO(mem) char *beside = xformat("%s.%s", *name, *ending);
            AUTO(buf) struct buf text = { 0 };
            if (io_read_file(dir, beside, PATH_MAX, &text) == 0)
                put(own, HOME_TEXT, MISE_TRUSTED, beside, buf_text(&text));
        }
    }
}

/* Appends as much of a trusted tree as lies in the repository. */
static void narrow(const char *trusted, const char *worktree, struct strings *out)
{
    bool in_home = *trusted == '~' && (!trusted[1] || trusted[1] == '/');
    AUTO(mem) char *whole = xformat("%s%s", in_home ? getenv("HOME") ?: "" : "", trusted + in_home);
    AUTO(mem) char *real = *whole == '/' ? realpath(whole, NULL) : NULL;
    if (real && (text_equal(real, "/") || path_within(worktree, real)))
        strings_add(out, worktree);
    else if (real && path_within(real, worktree))
        strings_add(out, real);
}

static void narrow_list(const struct document *settings, const char *name, const char *worktree,
                        struct strings *out)
{
    VEC_EACH (field, &settings->fields)
        if (field->kind == FIELD_ITEM && text_equal(field->name, name))
            narrow(field->value, worktree, out);
}

static void add_mise_paths(struct own_setup *own)
{
    AUTO(strings) struct strings given = { 0 }, paths = { 0 };
    AUTO(document) struct document settings = { 0 };
    const char *list = getenv(MISE_PATHS) ?: "";
    strings_split(&given, list, strlen(list), ':');
    VEC_EACH (path, &given)
        narrow(*path, own->repo->worktree, &paths);
    settings_text_load(MISE_SETTINGS, &settings);
    narrow_list(&settings, "settings.trusted_config_paths", own->repo->worktree, &paths);
    AUTO(buf) struct buf joined = { 0 };
    VEC_EACH (path, &paths)
        if (!strchr(*path, ':'))
            buf_printf(&joined, "%s%s", joined.len ? ":" : "", *path);
    agent_note(&own->setup->defaults, MISE_PATHS, joined.data);
}

/* direnv notes its consent under this name. The caller owns it. */
static char *name_consent(const char *path, const struct buf *contents)
{
    struct sha256_ctx hash;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&hash);
    sha256_update(&hash, strlen(path), (const uint8_t *)path);
    sha256_update(&hash, 1, (const uint8_t *)"\n");
    sha256_update(&hash, contents->len, (const uint8_t *)buf_text(contents));
    sha256_digest(&hash, sizeof digest, digest);
    struct buf name = { 0 };
    text_hex(&name, digest, sizeof digest);
    return buf_take(&name);
}

/* The consent is to the contents, which a workspace has masked. The digest of the real ones stays
 * outside: a guess at a secret could be checked against it. */
static int add_direnv_consent(struct own_setup *own, const char *name, const char *path)
{
    AUTO(buf) struct buf real = { 0 };
    AUTO(mem) char *present = user_file_read_at(path, &real) < 0 ? NULL : name_consent(path, &real);
    if (!present || !text_equal(present, name))
        return 0;
    AUTO(secret_rules) struct secret_rules *rules = NULL;
    TRY(secret_context_rules(own->repo, &own->setup->config, &rules));
    AUTO(mem) char *line = xformat("%s\n", path);
    for (unsigned tracked = 0; tracked <= SECRET_TRACKED; tracked += SECRET_TRACKED) {
        AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
        secret_judge(rules, own->key, path_under(path, own->repo->worktree),
                     SECRET_SEARCH | tracked, buf_text(&real), real.len, &verdict);
        AUTO(mem)
        char *shown = name_consent(path, verdict.action == SECRET_MASK ? &verdict.masked : &real);
        if (verdict.action != SECRET_HIDE)
            put(own, HOME_TEXT, DIRENV_ALLOWED, shown, line);
    }
    return 0;
}

static int add_direnv_consents(struct own_setup *own)
{
    AUTO(strings) struct strings names = { 0 };
    AUTO(fd) int dir = open_listed(DIRENV_ALLOWED, &names);
    VEC_EACH (name, &names) {
        AUTO(buf) struct buf path = { 0 };
        if (io_read_file(dir, *name, PATH_MAX, &path) < 0)
            continue;
        buf_chomp(&path);
        if (path_within(buf_text(&path), own->repo->worktree))
            TRY(add_direnv_consent(own, *name, buf_text(&path)));
    }
    return 0;
}

static void put_list(struct buf *toml, const char *key, const struct strings *paths)
{
    buf_printf(toml, "%s = [", key);
    VEC_EACH (path, paths) {
        AUTO(mem) char *quoted = settings_text_quote(*path);
        buf_printf(toml, "%s,", quoted);
    }
    buf_puts(toml, "]\n");
}

static void add_direnv_whitelist(struct own_setup *own)
{
    const char *worktree = own->repo->worktree;
    AUTO(document) struct document settings = { 0 };
    AUTO(strings) struct strings prefixes = { 0 }, exact = { 0 };
    settings_text_load(DIRENV_SETTINGS, &settings);
    narrow_list(&settings, "whitelist.prefix", worktree, &prefixes);
    VEC_EACH (field, &settings.fields)
        if (text_equal(field->name, "whitelist.exact") && path_within(field->value, worktree))
            strings_add(&exact, field->value);
    if (!prefixes.count && !exact.count)
        return;
    AUTO(buf) struct buf toml = { 0 };
    buf_puts(&toml, "[whitelist]\n");
    put_list(&toml, "prefix", &prefixes);
    put_list(&toml, "exact", &exact);
    own_setup_put(own, HOME_TEXT, DIRENV_SETTINGS, toml.data);
}

int tool_trust_add(struct own_setup *own)
{
    own_setup_claim(own, MISE_TRUSTED);
    own_setup_claim(own, DIRENV_ALLOWED);
    own_setup_claim(own, DIRENV_SETTINGS);
    add_mise_links(own);
    add_mise_paths(own);
    add_direnv_whitelist(own);
    return add_direnv_consents(own);
}
