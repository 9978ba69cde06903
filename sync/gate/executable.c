/* The gate's rules on changes that could make the host run the workspace's code unasked. */
#include <fnmatch.h>
#include <strings.h>

#include "sync/gate/change.h"
#include "sync/gate/unasked.h"
#include "util/error.h"
#include "util/ignore.h"
#include "util/io.h"
#include "util/json.h"
#include "util/text.h"

enum {
    MANIFEST_MAX = 16 << 20,
};

/* Paths that are held for one reason. */
struct held {
    const char *reason;
    struct ignore paths;
    struct ignore parents; /* the directories on their way, which a link could replace */
};

struct gate_executables {
    struct held *items;
    size_t count, room;
};

static void split_words(const char *list, struct strings *out)
{
    strings_split(out, list, strlen(list), ' ');
}

static bool matches_any(const char *globs, const char *name)
{
    AUTO(strings) struct strings words = { 0 };
    split_words(globs, &words);
    VEC_EACH (glob, &words)
        if (fnmatch(*glob, name, 0) == 0)
            return true;
    return false;
}

static struct held *add_reason(struct gate_executables *all, const char *reason)
{
    VEC_PUSH(all, (struct held){ reason, { .fold_case = true }, { .fold_case = true } });
    return &all->items[all->count - 1];
}

static int add_pattern(struct held *held, const char *pattern)
{
    AUTO(mem) char *parent = xstrdup(pattern);
    TRY(ignore_add(&held->paths, "", pattern));
    while (*pattern != '!' && path_climb(parent) && *parent)
        if (!text_equal(path_name(parent), "**"))
            TRY(ignore_add(&held->parents, "", parent));
    return 0;
}

/* Adds `path`, which counts from `dir`, both as it is written and where its links lead. */
static int add_place(struct held *held, const struct repo *repo, const char *dir, const char *path)
{
    const char *home = env_get(&repo->env, "HOME");
    AUTO(mem)
    char *whole = text_starts(path, "~/") && home ? path_join(home, path + 2)
                                                  : path_join(*path == '/' ? "" : dir, path);
    AUTO(mem) char *real = realpath(whole, NULL);
    AUTO(buf) struct buf written = { 0 };
    /* The disk is not asked here, since the file need not exist yet. */
    if (follow_path(&(struct follow_tree){ ARGV("") }, &written, whole) < 0)
        buf_resize(&written, 0);
    const char *forms[] = { path_under(buf_text(&written), repo->worktree + 1),
                            real ? path_under(real, repo->worktree) : NULL };
    for (size_t i = 0; i < COUNT(forms); i++) {
        AUTO(buf) struct buf pattern = { 0 };
        ignore_quote(&pattern, forms[i] ?: "");
        TRY(pattern.len > 1 ? add_pattern(held, pattern.data) : 0);
    }
    return 0;
}

/* Whether the word at this offset follows a ">". */
static bool is_written(const char *command, size_t at)
{
    while (at && strchr(" \t\"'", command[at - 1]))
        at--;
    return at && command[at - 1] == '>';
}

/* Adds the words of a command line that name a file, or that look like the path of a missing one.
 * In "$TOP/check" and "$(git rev-parse --show-toplevel)/check" that is what follows the slash. */
static int add_command(struct held *held, const struct repo *repo, const char *command)
{
    AUTO(mem) char *line = xstrdup(command);
    for (char *rest = line, *word; (word = strsep(&rest, " \t\n\"'`;&|()<>=!"));) {
        if (is_written(command, word - line))
            continue;
        const char *tail = *word == '$' || *word == '/' ? strchr(word, '/') : NULL;
        const char *paths[] = { word, tail ? tail + 1 : "" };
        for (size_t i = 0; i < COUNT(paths); i++) {
            AUTO(mem) char *whole = path_join(*paths[i] == '/' ? "" : repo->worktree, paths[i]);
            struct stat st;
            if (stat(whole, &st) == 0 ? S_ISREG(st.st_mode) : i == 0 && strchr(word, '/'))
                TRY(add_place(held, repo, repo->worktree, paths[i]));
        }
    }
    /* In quotes, a name may have spaces. */
    AUTO(mem) char *quoted = xstrdup(command);
    for (char *rest = quoted, *span; (span = strsep(&rest, "\"'"));) {
        AUTO(mem) char *whole = path_join(*span == '/' ? "" : repo->worktree, span);
        if (strchr(span, ' ') && access(whole, F_OK) == 0)
            TRY(add_place(held, repo, repo->worktree, span));
    }
    return 0;
}

/* An include counts from the file that has it: the repository's, or one included before. */
static int add_include(struct held *held, const struct repo *repo, const char *path,
                       struct strings *dirs)
{
    for (size_t i = dirs->count; i-- > 0;) {
        AUTO(mem) char *whole = path_join(*path == '/' ? "" : dirs->items[i], path);
        AUTO(mem) char *dir = path_parent(whole);
        TRY(add_place(held, repo, dirs->items[i], path));
        if (!strings_has(dirs, dir) && access(whole, F_OK) == 0)
            strings_add(dirs, dir);
    }
    return 0;
}

/* Where this repository's own settings make git look for programs or more settings. */
static int add_configured(struct held *held, const struct repo *repo, const struct config *config)
{
    AUTO(strings) struct strings including = { 0 };
    strings_add(&including, repo->common_dir);
    VEC_EACH (entry, config) {
        const char *value = config_path(entry->value);
        if (!value || !*value)
            continue;
        if (text_equal(entry->key, "core.hookspath") || text_equal(entry->key, "core.fsmonitor"))
            TRY(add_place(held, repo, repo->worktree, value));
        if (matches_any("include*.path", entry->key))
            TRY(add_include(held, repo, value, &including));
        if (matches_any(gate_command_settings, entry->key))
            TRY(add_command(held, repo, value));
    }

    /* Hooks are often links to scripts that are committed. */
    const char *setting = config_path(config_get(config, "core.hookspath"));
    AUTO(mem)
    char *hooks = setting ? path_join(*setting == '/' ? "" : repo->worktree, setting)
                          : path_join(repo->common_dir, "hooks");
    AUTO(strings) struct strings names = { 0 };
    io_list(AT_FDCWD, hooks, &names); /* there need be none */
    VEC_EACH (name, &names)
        TRY(text_ends(*name, ".sample") ? 0 : add_place(held, repo, hooks, *name));
    return add_place(held, repo, hooks, ".");
}

/* Each source has a list of its own, so that a "!" in one takes nothing from another. */
static int add_setting(struct gate_executables *all, const struct config *config,
                       const char *source)
{
    struct held *held = add_reason(all, "the setting wsfs.hold covers it");
    AUTO(strings) struct strings patterns = { 0 };
    config_get_all(config, "wsfs.hold", &patterns);
    VEC_EACH (pattern, &patterns) {
        int r = add_pattern(held, *pattern);
        if (r < 0)
            return fail(r, "wsfs.hold in %s: %s", source, error_text(r));
    }
    return 0;
}

static int load(struct gate *gate)
{
    const struct repo *repo = checkout_repo(gate->checkout);
    struct gate_executables *all = gate->executables = xcalloc(1, sizeof *all);
    for (const struct gate_unasked_files *row = gate_unasked_files; row->reason; row++) {
        struct held *held = add_reason(all, row->reason);
        AUTO(strings) struct strings names = { 0 };
        split_words(row->patterns, &names);
        VEC_EACH (name, &names) {
            AUTO(mem) char *pattern = xformat("%s%s", strchr(*name, '/') ? "**/" : "", *name);
            TRY(add_pattern(held, pattern));
        }
    }
    const struct config *config;
    AUTO(config) struct config committed = { 0 };
    AUTO(mem) char *file = path_join(repo->worktree, SECRET_SETTINGS_FILE);
    TRY(checkout_config(gate->checkout, &config));
    TRY(access(file, F_OK) == 0 ? config_load_file(repo, file, &committed) : 0);
    TRY(add_setting(all, &committed, file));
    TRY(add_setting(all, config, "git's configuration"));
    return add_configured(
        add_reason(all, "this repository's git runs it, or takes settings from it"), repo, config);
}

void gate_executables_free(struct gate_executables *executables)
{
    if (!executables)
        return;
    VEC_FREE(executables, held, ignore_drop(&held->paths), ignore_drop(&held->parents));
    free(executables);
}

/* As npm reads it: behind a byte order mark, and the last of a repeated key counts. */
static json_t *parse_manifest(const struct buf *bytes)
{
    if (!bytes->len)
        return json_object();
    size_t mark = text_starts(bytes->data, "\xef\xbb\xbf") ? 3 : 0;
    return json_loadb(bytes->data + mark, bytes->len - mark, JSON_DECODE_INT_AS_REAL, NULL);
}

/* Whether a member of `one` that counts is different in `other`. */
static bool has_changed(const struct gate_unasked_keys *row, json_t *one, json_t *other)
{
    const char *key;
    json_t *value;
    one = row->object ? json_object_get(one, row->object) : one;
    other = row->object ? json_object_get(other, row->object) : other;
    json_object_foreach (one, key, value)
        if (matches_any(row->globs, key) && !json_equal(value, json_object_get(other, key)))
            return true;
    return false;
}

static const char *judge_manifest(const char *name, const struct buf *before,
                                  const struct buf *after)
{
    AUTO(json) json_t *old = parse_manifest(before);
    AUTO(json) json_t *new = parse_manifest(after);
    if (!new)
        return "it is not valid JSON, so its install scripts cannot be checked";
    for (const struct gate_unasked_keys *row = gate_unasked_keys; row->file && after->len; row++)
        if (strcasecmp(row->file, name) == 0 &&
            (has_changed(row, old, new) || has_changed(row, new, old)))
            return text_equal(row->object ?: "", "scripts")
                       ? "a script that runs when packages are installed has changed"
                       : "its hooks, or which packages may run scripts, have changed";
    return NULL;
}

static bool is_tool_versions(const char *name)
{
    return strcasecmp(name, ".tool-versions") == 0;
}

static bool is_judged_by_contents(const char *name)
{
    const struct gate_unasked_keys *row = gate_unasked_keys;
    while (row->file && strcasecmp(row->file, name) != 0)
        row++;
    return row->file || is_tool_versions(name);
}

static int judge_contents(const struct gate_change *change, const char **reason)
{
    AUTO(buf) struct buf before = { 0 };
    AUTO(buf) struct buf after = { 0 };
    int r = gate_change_read(change, false, MANIFEST_MAX, &before);
    if (r == 0)
        r = gate_change_read(change, true, MANIFEST_MAX, &after);
    if (r < 0)
        *reason = "it is too large for its install scripts to be checked";
    else if (!is_tool_versions(path_name(change->path)))
        *reason = judge_manifest(path_name(change->path), &before, &after);
    else if (memchr(buf_text(&after), '{', after.len))
        *reason = "it is a template, which mise runs on entering the directory";
    return r == -EFBIG ? 0 : r;
}

static int look_up_outside_git(void *context, const char *path, struct buf *target)
{
    const struct gate_change *change = context;
    return tree_path_valid(path) ? change->look_up(change->context, path, target)
                                 : fail_bare(EPERM);
}

/* A loop leads nowhere. */
static int judge_link(const struct gate *gate, const struct gate_change *change,
                      const char **reason)
{
    AUTO(buf) struct buf end = { 0 };
    struct follow_tree tree = { ARGV(checkout_repo(gate->checkout)->worktree), look_up_outside_git,
                                (void *)change };
    int r = follow_path(&tree, &end, change->path);
    if (r == -EXDEV || r == -ENAMETOOLONG || r == -EPERM)
        *reason = r == -EPERM ? "a symbolic link that leads into .git"
                              : "a symbolic link that leads out of the repository";
    return *reason || r == -ELOOP ? 0 : r;
}

int gate_judge_executable(struct gate *gate, const struct gate_change *change)
{
    TRY(gate->executables ? 0 : load(gate));
    const char *reason = NULL;
    bool is_link = S_ISLNK(change->mode);
    VEC_EACH (held, gate->executables)
        if (!reason && (ignore_match(&held->paths, change->path, is_link) ||
                        (is_link && ignore_covers(&held->parents, change->path, true))))
            reason = held->reason;
    bool is_manifest = is_judged_by_contents(path_name(change->path));
    if (!reason && is_link && is_manifest)
        reason = GATE_BY_INSTALL;
    if (!reason && (is_link || is_manifest))
        TRY(is_link ? judge_link(gate, change, &reason) : judge_contents(change, &reason));
    if (reason)
        gate_hold(gate, change->path, reason);
    return 0;
}
