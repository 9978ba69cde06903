#include "sync/model/outward.h"

#include <sys/stat.h>

#include "secrets/rules/rules.h"
#include "util/follow.h"
#include "util/mounts.h"
#include "util/text.h"
#include "util/wire.h"

enum {
    NAMES_SHOWN = 3,
    /* Each costs a look at the host, and some tools make a link for every file. */
    RESOLVED_MAX = 200,
};

DEFINE_LIST_DROP(outward_links, link, free(link->path), free(link->place), free(link->real))

/* Fills an empty `out` with the absolute path, without asking the host. */
static bool find_place(const char *worktree, const char *path, const char *target, struct buf *out)
{
    AUTO(mem) char *dir = path_parent(path);
    AUTO(mem)
    char *whole = *target == '/' ? xstrdup(target) : xformat("%s/%s/%s", worktree, dir, target);
    AUTO(buf) struct buf at = { 0 };
    if (follow_path(&(struct follow_tree){ 0 }, &at, whole + strspn(whole, "/")) < 0)
        return false;
    buf_printf(out, "/%s", buf_text(&at));
    return true;
}

bool outward_leaves(const char *worktree, const char *path, const char *target)
{
    AUTO(buf) struct buf place = { 0 };
    return find_place(worktree, path, target, &place) && !path_within(place.data, worktree);
}

bool outward_any(const struct buf *note)
{
    struct wire in = wire_from(buf_text(note), note->len);
    return wire_get(&in) > 0;
}

static bool is_secret(const struct secret_rules *rules, const char *path, const struct stat *st)
{
    struct secret_match match =
        secret_rules_match(rules, path + 1, S_ISDIR(st->st_mode) ? SECRET_DIRECTORY : 0);
    return match.action != SECRET_PASS && !match.sniff;
}

void outward_resolve(const struct buf *note, const char *worktree, struct outward_links *out)
{
    AUTO(strings) struct strings pairs = { 0 }, workspaces = { 0 };
    struct wire in = wire_from(buf_text(note), note->len);
    wire_get_strings(&in, &pairs);
    if (!pairs.count || mount_list_workspaces(&workspaces) < 0)
        return;
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new();
    for (size_t i = 0; i + 1 < MIN(pairs.count, 2 * RESOLVED_MAX); i += 2) {
        const char *path = pairs.items[i], *target = pairs.items[i + 1];
        AUTO(buf) struct buf place = { 0 }, real = { 0 };
        struct stat st;
        if (!find_place(worktree, path, target, &place) ||
            mount_resolve(&workspaces, "/", place.data, &real) < 0 || stat(real.data, &st) < 0 ||
            !(S_ISDIR(st.st_mode) || S_ISREG(st.st_mode)) || text_equal(real.data, "/") ||
            path_within(real.data, worktree) || path_within(worktree, real.data) ||
            is_secret(rules, real.data, &st))
            continue;
        VEC_PUSH(out, (struct outward_link){ xstrdup(path), buf_take(&place), buf_take(&real),
                                             *target != '/' });
    }
}

void outward_describe(const struct outward_links *links, struct buf *names, struct buf *command)
{
    AUTO(strings) struct strings paths = { 0 };
    VEC_EACH (link, links)
        strings_add(&paths, link->path);
    AUTO(mem) char *some = text_name_some(&paths, NAMES_SHOWN);
    AUTO(mem) char *place = text_safe(links->items->place);
    buf_puts(names, some);
    buf_puts(command, "git config --add wsfs.sandbox.share ");
    text_shell_quote(command, place);
    buf_puts(command, links->count > 1 ? ", and so on" : "");
}
