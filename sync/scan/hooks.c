/* With wsfs.hooks, a private .git has the checkout's hooks. What the working tree holds is never
 * read from here: it is referred to, so it is the workspace's own copy, as the scan has judged it.
 */
#include "sync/git/hooks.h"

#include "sync/scan/scan.h"

enum {
    HOOK_FILES_MAX = 1000
};

struct giving {
    struct scan *scan;
    struct git_checkout *git;
    const char *from;
    char *to;
    struct strings workspaces;
    struct strings queue; /* paths from both directories */
};

static void giving_drop(struct giving *giving)
{
    free(giving->to);
    strings_drop(&giving->workspaces);
    strings_drop(&giving->queue);
}

/* The path from the top at which a workspace has this one of the host's, or NULL. */
static const char *in_tree(const struct scan *scan, const char *real)
{
    const struct repo *top = &scan->top->repo;
    const char *path = path_under(real, top->worktree);
    return path && !path_inside_git(path) && !path_within(real, top->common_dir) ? path : NULL;
}

/* Appends the way from one directory of the tree to a path in it. */
static void add_way(struct buf *out, const char *dir, const char *path)
{
    AUTO(mem) char *at = xstrdup(dir);
    for (; !path_within(path, at); path_climb(at))
        buf_puts(out, "../");
    buf_puts(out, *path_under(path, at) ? path_under(path, at) : ".");
}

static int leave_out(const struct giving *giving, const char *name, const char *why)
{
    scan_notice(giving->scan, "left out of workspaces: the hook %s/%s, since %s", giving->from,
                name, why);
    return 0;
}

static int give_file(const struct giving *giving, const char *name, const char *real)
{
    const struct secret_context *secrets = &giving->scan->secrets;
    AUTO(mem) char *path = path_join(giving->to, name);
    AUTO(buf) struct buf text = { 0 };
    struct stat st;
    int r = secret_context_read("/", real + 1, SECRET_SEARCH, &text, &st);
    if (r < 0 || text.len > SECRET_TEXT_LIMIT)
        return leave_out(giving, name, strerror(r < 0 ? -r : EFBIG));
    /* By both of its names: a link may have a harmless one. */
    const char *judged =
        secret_rules_match(secrets->rules, real + 1, 0).action != SECRET_PASS ? real + 1 : name;
    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    secret_judge_knowing(secrets->rules, &secrets->key, secrets->known, judged, SECRET_SEARCH,
                         buf_text(&text), text.len, &verdict);
    if (verdict.action == SECRET_HIDE)
        return leave_out(giving, name, "it is a secret");
    struct buf *shown = verdict.action == SECRET_MASK ? &verdict.masked : &text;
    size_t count = 0;
    if (shown->len)
        secret_known_replace(secrets->known, shown->data, shown->len, true, true, &count);
    return volume_put_file(giving->scan->tree, path, S_IFREG | (st.st_mode & ACCESSPERMS),
                           buf_text(shown), shown->len);
}

static int give(struct giving *giving, const char *name)
{
    AUTO(buf) struct buf real = { 0 };
    struct stat st;
    stamps_add(&giving->git->stamps, giving->from, name);
    if (text_ends(name, ".sample") ||
        mount_resolve(&giving->workspaces, giving->from, name, &real) < 0 ||
        stat(real.data, &st) < 0)
        return 0;
    const char *own = in_tree(giving->scan, real.data);
    if (own) {
        AUTO(mem) char *path = path_join(giving->to, name), *dir = path_parent(path);
        AUTO(buf) struct buf target = { 0 };
        add_way(&target, dir, own);
        return volume_put_file(giving->scan->tree, path, S_IFLNK | 0777, target.data, target.len);
    }
    /* A link to the rest of a git directory would bring its configuration, or the store. */
    bool within = path_within(real.data, giving->from);
    if (!within && (S_ISDIR(st.st_mode) || path_inside_git(real.data) ||
                    path_within(real.data, giving->scan->top->repo.common_dir)))
        return leave_out(giving, name, "it leads to what workspaces do not have");
    if (!S_ISDIR(st.st_mode))
        return give_file(giving, name, real.data);
    if (*name && secret_rules_match(giving->scan->secrets.rules, name, SECRET_DIRECTORY).action ==
                     SECRET_HIDE)
        return leave_out(giving, name, "it is a secret");
    AUTO(strings) struct strings names = { 0 };
    io_list(AT_FDCWD, real.data, &names); /* what cannot be listed, git cannot run */
    VEC_EACH (child, &names)
        if (!text_equal(*child, ".git"))
            strings_adopt(&giving->queue, path_join(name, *child));
    return 0;
}

int scan_hooks(struct scan *scan, struct git_checkout *git, bool given, struct buf *path)
{
    AUTO(giving)
    struct giving giving = { scan, git, .to = path_join(git->prefix, ".git/hooks") };
    struct attr dir;
    AUTO(entries) struct entries old = { 0 };
    TRY(volume_put_dir(scan->tree, giving.to, &dir));
    TRY(volume_entries(scan->tree, dir.inode, &old));
    VEC_EACH (entry, &old)
        TRY(volume_prune(scan->tree, dir.inode, entry->name));
    if (!given)
        return 0;

    const char *setting = config_path(config_get(&git->config, "core.hookspath"));
    stamps_add(&git->stamps, git->repo.common_dir, "hooks");
    AUTO(mem) char *from = hooks_directory(&git->repo, &git->config);
    const char *own = from ? in_tree(scan, from) : NULL;
    if (own)
        add_way(path, git->prefix, own);
    else if (from && setting)
        buf_puts(path, ".git/hooks");
    else if (setting && !strchr("/~%", *setting))
        buf_puts(path, setting); /* the project's installer has yet to make it */
    if (!from || own)
        return 0;
    if (path_within(git->repo.common_dir, from))
        return fail(EINVAL,
                    "cannot give workspaces the hooks in %s, which holds the repository; "
                    "unset wsfs.hooks",
                    from);
    giving.from = from;
    TRY(mount_list_workspaces(&giving.workspaces));
    strings_add(&giving.queue, "");
    for (size_t i = 0; i < giving.queue.count; i++) {
        if (i == HOOK_FILES_MAX)
            return fail(EFBIG,
                        "cannot give workspaces the hooks in %s: it has more than %d files; "
                        "unset wsfs.hooks",
                        from, HOOK_FILES_MAX);
        TRY(give(&giving, giving.queue.items[i]));
    }
    return 0;
}
