#include "cli/setup/profiles/own_setup.h"

#include <fnmatch.h>

#include "cli/setup/profiles/profiles.h"
#include "cli/setup/profiles/tool_trust.h"
#include "cli/setup/settings_text.h"
#include "cli/setup/user_files.h"
#include "secrets/judge/names.h"
#include "util/text.h"

enum {
    TOKEN_MIN = 16,
};

/* Besides the profiles' logins and directories, which a link may have taken elsewhere. */
static const char *const private_paths[] = {
    ".claude/projects",
    ".claude/history.jsonl",
    ".codex/sessions",
    ".codex/history.jsonl",
    ".gemini/tmp",
    ".gemini/oauth_creds.json",
    NULL,
};

/* Where a user may have written a key down, which is then masked in their other files too. */
static const char *const settings_files[] = {
    ".claude/settings.json",           ".codex/config.toml",    ".config/opencode/opencode.json",
    ".config/opencode/opencode.jsonc", ".gemini/settings.json", ".aider.conf.yml"
};

static void own_setup_drop(struct own_setup *own)
{
    copier_drop(&own->copier);
    strings_drop(&own->handled);
}

static bool is_listed(const struct agent *agent, const char *usual)
{
    VEC_EACH (row, &agent->copies)
        if (fnmatch(*row, usual, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
            return true;
    return false;
}

/* An agent's directory that a variable has moved is at its usual place in the sandbox. */
static void move_paths(const struct own_setup *own, const char *usual, struct buf *text)
{
    const char *home = layout_home(&own->setup->layout);
    size_t skip = text_starts(usual, ".config/") ? strlen(".config/") : 0;
    size_t len =
        text_equal(usual, ".claude.json") ? strlen(".claude") : skip + strcspn(usual + skip, "/");
    AUTO(mem) char *root = xmemdup(usual, len), *host = user_file_path(root);
    AUTO(mem) char *place = user_file_place(root, &own->setup->env);
    AUTO(mem) char *from = xformat("%s/", host ?: home), *to = xformat("%s/%s/", home, place);
    if (!host || text_equal(from, to) || strpbrk(to, "\\\"'"))
        return;
    AUTO(mem) char *old = buf_take(text);
    const char *rest = old;
    for (const char *at; (at = strstr(rest, from)); rest = at + strlen(from))
        buf_printf(text, "%.*s%s", (int)(at - rest), rest, to);
    buf_puts(text, rest);
}

static int read_masked(const struct own_setup *own, const char *usual, struct buf *out)
{
    AUTO(mem) char *alias = NULL, *name = path_join("~", usual);
    TRY(copier_read(&own->copier, usual, out, &alias));
    AUTO(document) struct document doc = { 0 };
    TRY(settings_text_parse(usual, out, &doc));
    return sieve_pass(own->setup->home_files.sieve, name, alias, out);
}

static int parse_object(const struct buf *text, json_t **out)
{
    json_error_t error = { 0 };
    *out = text->len ? json_loadb(text->data, text->len, JSON_ALLOW_NUL, &error) : json_object();
    if (!*out)
        return fail(EINVAL, "it is not valid JSON at line %d", error.line);
    return json_is_object(*out) ? 0 : fail(EINVAL, "it is not a JSON object");
}

static int read_part(const struct own_setup *own, const char *usual,
                     json_t *(*pick)(const struct own_setup *own, json_t *whole), struct buf *out)
{
    AUTO(buf) struct buf text = { 0 };
    AUTO(json) json_t *whole = NULL;
    TRY(user_file_read(usual, &text));
    TRY(parse_object(&text, &whole));
    AUTO(json) json_t *part = pick(own, whole);
    AUTO(mem) char *dumped = json_dumps(part, JSON_INDENT(1));
    buf_puts(out, dumped ?: "");
    return sieve_pass(own->setup->home_files.sieve, "~/.mcp.json", NULL, out);
}

/* Returns whether the file is to be used. */
static bool settle(struct own_setup *own, const char *usual, int result, struct buf *text)
{
    if (result < 0 && result != -ENOENT && result != -ENOTDIR)
        copier_warn(&own->copier, usual, result);
    if (result < 0)
        buf_resize(text, 0);
    else
        move_paths(own, usual, text);
    return result >= 0;
}

bool own_setup_read(struct own_setup *own, const struct agent *agent, const char *usual,
                    struct buf *out)
{
    strings_add(&own->handled, usual);
    return is_listed(agent, usual) && settle(own, usual, read_masked(own, usual, out), out);
}

json_t *own_setup_read_json(struct own_setup *own, const struct agent *agent, const char *usual,
                            json_t *(*pick)(const struct own_setup *own, json_t *whole))
{
    AUTO(buf) struct buf text = { 0 };
    strings_add(&own->handled, usual);
    if (is_listed(agent, usual))
        settle(own, usual,
               pick ? read_part(own, usual, pick, &text) : read_masked(own, usual, &text), &text);
    AUTO(json) json_t *object = NULL;
    int r = parse_object(&text, &object);
    if (r < 0)
        copier_warn(&own->copier, usual, r);
    return r < 0 ? json_object() : TAKE(object);
}

void own_setup_put(struct own_setup *own, enum home_kind kind, const char *usual, const char *text)
{
    AUTO(mem) char *place = user_file_place(usual, &own->setup->env);
    if (!copier_is_shared(&own->copier, place))
        home_files_add_as(&own->setup->home_files, kind, place, text);
}

void own_setup_put_json(struct own_setup *own, enum home_kind kind, const char *usual,
                        const json_t *value)
{
    AUTO(mem) char *text = json_dumps(value, JSON_INDENT(2));
    if (text)
        own_setup_put(own, kind, usual, text);
}

void own_setup_claim(struct own_setup *own, const char *usual)
{
    strings_adopt(&own->setup->home_files.claims, user_file_place(usual, &own->setup->env));
}

/* The files that are nothing but logins. */
static void add_login_values(const char *usual, struct strings *out)
{
    AUTO(document) struct document doc = { 0 };
    if (!text_equal(usual, ".claude.json"))
        settings_text_load(usual, &doc);
    VEC_EACH (field, &doc.fields) {
        const char *dot = strrchr(field->name, '.'), *key = dot ? dot + 1 : field->name;
        if (strlen(field->value) >= TOKEN_MIN &&
            (name_ends_secret(key) || word_in(key, strlen(key), "key access refresh")))
            strings_add(out, field->value);
    }
}

static void add_exported_values(struct strings *out)
{
    for (char **entry = environ; *entry; entry++) {
        AUTO(mem) char *name = xmemdup(*entry, strcspn(*entry, "="));
        const char *value = getenv(name) ?: "";
        if (strlen(value) >= TOKEN_MIN && !strchr("/~", *value) && name_ends_secret(name))
            strings_add(out, value);
    }
}

static int make_sieve(struct own_setup *own, const struct strings *logins)
{
    struct setup *setup = own->setup;
    AUTO(strings) struct strings values = { 0 };
    AUTO(sieve) struct sieve *plain = NULL;
    TRY(sieve_new(&setup->config, own->key, &values, &plain));
    proxy_policy_values(setup->policy, &values);
    add_exported_values(&values);
    VEC_EACH (login, logins)
        add_login_values(*login, &values);
    for (size_t i = 0; i < COUNT(settings_files); i++) {
        AUTO(buf) struct buf text = { 0 };
        AUTO(mem) char *name = path_join("~", settings_files[i]);
        if (user_file_read(settings_files[i], &text) == 0)
            sieve_find_values(plain, name, &text, &values);
    }
    return sieve_new(&setup->config, own->key, &values, &setup->home_files.sieve);
}

static int open_copier(struct own_setup *own)
{
    AUTO(strings) struct strings rows = { 0 }, listed = { 0 }, withheld = { 0 };
    profile_list_builtin(NULL, "login", &withheld);
    TRY(make_sieve(own, &withheld));
    profile_list_builtin(NULL, "state", &withheld);
    strings_add_all(&withheld, private_paths);
    profile_list_builtin(NULL, "copy", &rows);
    VEC_EACH (agent, &own->setup->agents)
        strings_add_all(&rows, (const char *const *)agent->copies.items);
    strings_sort(&rows);
    VEC_EACH (row, &rows)
        copies_expand(*row, &listed);
    copier_open(&own->copier, own->setup, own->repo->worktree, &listed, &withheld);
    return 0;
}

static void add_copies(struct own_setup *own, const struct agent *agent)
{
    AUTO(strings) struct strings claimed = { 0 }, paths = { 0 };
    profile_list_builtin(agent->name, "copy", &claimed);
    VEC_EACH (row, &agent->copies) {
        strings_add(&claimed, *row);
        copies_expand(*row, &paths);
    }
    VEC_EACH (row, &claimed)
        own_setup_claim(own, *row);
    VEC_EACH (path, &paths) {
        if (strings_has(&own->handled, *path))
            continue;
        strings_add(&own->handled, *path);
        copier_add(&own->copier, *path);
    }
}

int own_setup_load(const struct repo *repo, const struct secret_key *key, struct setup *setup)
{
    AUTO(own_setup) struct own_setup own = { setup, repo, key };
    if (setup->agents.count)
        TRY(open_copier(&own));
    VEC_EACH (agent, &setup->agents)
        if (agent->program)
            agent->program->furnish(agent, &own);
    /* One may lie in a tree that is listed. */
    VEC_EACH (usual, &own.handled) {
        AUTO(mem) char *place = user_file_place(*usual, &setup->env);
        map_put(&own.copier.passed_over, place, NULL);
    }
    VEC_EACH (agent, &setup->agents)
        add_copies(&own, agent);
    return tool_trust_add(&own);
}
