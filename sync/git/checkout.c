#include "sync/git/checkout_private.h"
#include "sync/git/oid.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

static struct checkout_owner *add_owner(struct checkout *checkout, const char *top)
{
    struct checkout_owner *owner = xcalloc(1, sizeof *owner);
    owner->top = xstrdup(top);

    VEC_PUSH(&checkout->owners, owner);
    return owner;
}

struct checkout *checkout_new(const struct repo *repo)
{
    struct checkout *checkout = xcalloc(1, sizeof *checkout);
    checkout->root = -1;
    add_owner(checkout, "")->repo = repo;
    return checkout;
}

static void owner_free(struct checkout_owner *owner)
{
    object_reader_drop(&owner->staged);
    repo_drop(&owner->nested);
    config_drop(&owner->config);
    ignore_drop(&owner->excludes);
    free(owner->top);
    free(owner);
}

void checkout_free(struct checkout *checkout)
{
    if (!checkout)
        return;
    VEC_EACH (owner, &checkout->owners)
        owner_free(*owner);
    MAP_EACH (slot, &checkout->folders) {
        ignore_drop(&((struct checkout_folder *)slot->value)->rules);
        free(slot->value);
    }
    MAP_EACH (slot, &checkout->attributes) {
        strings_drop(slot->value);
        free(slot->value);
    }
    map_drop(&checkout->folders);
    map_drop(&checkout->attributes);
    if (checkout->attachment)
        checkout->release(checkout->attachment);
    fd_drop(&checkout->root);
    free(checkout->owners.items);
    free(checkout);
}

const struct repo *checkout_repo(const struct checkout *checkout)
{
    return checkout->owners.items[0]->repo;
}

void **checkout_attachment(struct checkout *checkout, void (*release)(void *))
{
    checkout->release = release;
    return &checkout->attachment;
}

int owner_config(struct checkout_owner *owner, const struct config **out)
{
    if (!owner->has_config)
        TRY(config_load(owner->repo, &owner->config));
    owner->has_config = true;
    *out = &owner->config;
    return 0;
}

int checkout_config(struct checkout *checkout, const struct config **out)
{
    return owner_config(checkout->owners.items[0], out);
}

static int find_owner(struct checkout *checkout, struct checkout_folder *folder)
{
    AUTO(fd) int dir = io_open(checkout->root, folder->path, O_PATH | O_DIRECTORY, 0);
    folder->on_host = dir >= 0;
    struct repo nested;
    int found = dir >= 0 && faccessat(dir, ".git", F_OK, 0) == 0
                    ? repo_find_nested(checkout_repo(checkout), folder->path, &nested)
                    : 0;
    if (found > 0) {
        folder->owner = add_owner(checkout, folder->path);
        folder->owner->nested = nested;
        folder->owner->repo = &folder->owner->nested;
    }
    return found;
}

static struct checkout_folder *add_folder(struct checkout *checkout, struct checkout_folder *parent,
                                          const char *path, size_t len)
{
    struct map_slot *slot = map_insert(&checkout->folders, path, len);
    struct checkout_folder *folder = slot->value = xcalloc(1, sizeof *folder);
    *folder = (struct checkout_folder){ .path = slot->key,
                                        .parent = parent,
                                        .owner = parent ? parent->owner : checkout->owners.items[0],
                                        .on_host = !parent };
    return folder;
}

int checkout_folder(struct checkout *checkout, const char *path, struct checkout_folder **out)
{
    if (checkout->root < 0) {
        const char *worktree = checkout_repo(checkout)->worktree;
        checkout->root = open(worktree, O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (checkout->root < 0)
            return fail_cause(errno, "cannot open the working tree %s", worktree);
        add_folder(checkout, NULL, "", 0);
    }
    /* Up to the nearest one that is known, then down again. */
    const char *slash = path + strlen(path);
    struct map_slot *known = NULL;
    while (!known) {
        slash = memrchr(path, '/', slash - path) ?: path;
        known = map_find(&checkout->folders, path, slash - path);
    }
    *out = known->value;
    while (*slash && (slash = strchr(slash + 1, '/'))) {
        *out = add_folder(checkout, *out, path, slash - path);
        TRY((*out)->parent->on_host ? find_owner(checkout, *out) : 0);
    }
    return 0;
}

int checkout_blob_id(struct checkout *checkout, const struct buf *bytes, struct buf *out)
{
    const struct config *config;
    TRY(checkout_config(checkout, &config));
    buf_puts(out, oid_of(config_id_len(config), "blob", bytes).hex);
    return 0;
}
