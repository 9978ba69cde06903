/* The host's gitattributes, as git reads them. */
#include "sync/git/checkout_private.h"
#include "util/text.h"

int attributes_ask(const struct repo *repo, const char *name, bool cached, const struct buf *paths,
                   struct strings *out)
{
    const char *const *args =
        ARGV("check-attr", "--stdin", "-z", name ?: "--all", cached ? "--cached" : NULL);
    return paths->len ? repo_git_list(repo, args, paths, '\0', out) : 0;
}

/* git looks in the index only for a .gitattributes that is not on disk, and loading a large index
 * takes longer than all the rest of a diff. So, outside a sparse checkout, it is shown none. */
static int run_check_attr(struct checkout_owner *owner, const struct buf *paths,
                          struct strings *out)
{
    const struct config *config;
    bool sparse = false;
    TRY(owner_config(owner, &config));
    TRY(config_get_bool(config, "core.sparsecheckout", &sparse));
    AUTO(repo) struct repo repo = { 0 };
    AUTO(mem) char *absent = xformat("GIT_INDEX_FILE=%s/wsfs-no-index", owner->repo->git_dir);
    repo_copy(owner->repo, sparse ? NULL : ARGV(absent), &repo);
    return attributes_ask(&repo, NULL, false, paths, out);
}

static int ask_owner(struct checkout *checkout, struct checkout_owner *owner,
                     const struct strings *paths)
{
    AUTO(buf) struct buf question = { 0 };
    AUTO(strings) struct strings fields = { 0 }; /* path, name, value */
    AUTO(vec) VEC(const char *) asked = { 0 };
    VEC_EACH (path, paths) {
        struct checkout_folder *folder;
        TRY(checkout_folder(checkout, *path, &folder));
        if (folder->owner != owner || map_has(&checkout->attributes, *path))
            continue;
        const char *inner = path_under(*path, owner->top);
        buf_add(&question, inner, strlen(inner) + 1);
        VEC_PUSH(&asked, *path);
    }
    if (!asked.count)
        return 0;
    TRY(run_check_attr(owner, &question, &fields));
    VEC_EACH (path, &asked)
        if (!map_has(&checkout->attributes, *path))
            map_put(&checkout->attributes, *path, xcalloc(1, sizeof(struct strings)));
    for (size_t i = 0; i + 2 < fields.count; i += 3) {
        AUTO(mem) char *path = path_join(owner->top, fields.items[i]);
        struct strings *pairs = map_get(&checkout->attributes, path);
        for (size_t field = 1; pairs && field <= 2; field++)
            strings_add(pairs, fields.items[i + field]);
    }
    return 0;
}

int checkout_expect(struct checkout *checkout, const struct strings *paths)
{
    /* The first round finds the other owners. */
    for (size_t i = 0; i < checkout->owners.count; i++)
        TRY(ask_owner(checkout, checkout->owners.items[i], paths));
    return 0;
}

int checkout_attribute(struct checkout *checkout, const char *path, const char *name,
                       const char **value)
{
    if (!map_has(&checkout->attributes, path)) {
        AUTO(strings) struct strings one = { 0 };
        strings_add(&one, path);
        TRY(checkout_expect(checkout, &one));
    }
    const struct strings *pairs = map_get(&checkout->attributes, path);
    *value = NULL;
    for (size_t i = 0; pairs && i < pairs->count; i += 2)
        if (text_equal(pairs->items[i], name))
            *value = pairs->items[i + 1];
    return 0;
}
