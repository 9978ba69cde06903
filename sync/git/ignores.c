/* The host's ignore rules, matched here: `git check-ignore` would load the index, and refuses paths
 * that a workspace can have, such as one below what on the host is a symbolic link. */
#include "sync/git/checkout_private.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

enum {
    RULES_MAX = 100 << 20, /* git passes over a larger file, as it does one that it cannot read */
};

static void read_rules(int fd, struct buf *out)
{
    if (fd >= 0 && io_read_all(fd, RULES_MAX, out) < 0)
        buf_resize(out, 0);
}

void checkout_revise_ignores(struct checkout *checkout, checkout_revise_fn *revise, void *context)
{
    checkout->revise = revise;
    checkout->reviser = context;
}

static int load_excludes(struct checkout_owner *owner)
{
    if (owner->has_excludes)
        return 0;
    const struct config *config;
    AUTO(strings) struct strings files = { 0 };
    TRY(owner_config(owner, &config));
    TRY(config_get_bool(config, "core.ignorecase", &owner->excludes.fold_case));
    TRY(config_rule_files(owner->repo, config, CONFIG_EXCLUDES, &files));
    ignore_add_text(&owner->excludes, owner->top, CONFIG_BUILT_IN_EXCLUDES,
                    strlen(CONFIG_BUILT_IN_EXCLUDES));
    VEC_EACH (file, &files) {
        AUTO(fd) int fd = open(*file, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        AUTO(buf) struct buf text = { 0 };
        read_rules(fd, &text);
        ignore_add_text(&owner->excludes, owner->top, buf_text(&text), text.len);
    }
    owner->has_excludes = true;
    return 0;
}

/* 1 if the outer repository tracks the directory, which no rule then ignores. */
static int is_submodule(const struct checkout_folder *folder)
{
    const struct checkout_owner *outer = folder->parent->owner;
    AUTO(mem) char *literal = xformat(":(literal)%s", path_under(folder->path, outer->top));
    AUTO(buf) struct buf listed = { 0 };
    TRY(repo_git(outer->repo, ARGV("ls-files", "--stage", "--", literal), NULL, &listed));
    return listed.len && text_starts(listed.data, "160000 ");
}

/* Its parent has been judged. */
static int judge(struct checkout *checkout, struct checkout_folder *folder)
{
    const struct checkout_folder *parent = folder->parent;
    bool is_top = !parent || parent->owner != folder->owner;
    folder->ignored =
        parent && (parent->ignored || ignore_covers(&parent->rules, folder->path, true));
    if (folder->ignored && is_top) {
        int tracked = is_submodule(folder);
        TRY(tracked);
        folder->ignored = !tracked;
    }
    folder->rules.outer = is_top                ? &folder->owner->excludes
                          : parent->rules.count ? &parent->rules
                                                : parent->rules.outer;
    if (!folder->ignored && (folder->on_host || checkout->revise)) {
        TRY(load_excludes(folder->owner));
        AUTO(mem) char *path = path_join(folder->path, ".gitignore");
        AUTO(fd) int fd = io_open(checkout->root, path, O_RDONLY | O_NONBLOCK, 0);
        folder->rules.fold_case = folder->owner->excludes.fold_case;
        AUTO(buf) struct buf text = { 0 };
        read_rules(fd, &text);
        TRY(checkout->revise ? checkout->revise(checkout->reviser, path, &text) : 0);
        ignore_add_text(&folder->rules, folder->path, buf_text(&text), text.len);
    }
    folder->judged = true;
    return 0;
}

int checkout_ignores(struct checkout *checkout, const char *path, bool is_dir)
{
    struct checkout_folder *folder;
    TRY(checkout_folder(checkout, path, &folder));
    AUTO(vec) VEC(struct checkout_folder *) waiting = { 0 };
    assert(folder);
    for (struct checkout_folder *at = folder; at && !at->judged; at = at->parent)
        VEC_PUSH(&waiting, at);
    while (waiting.count)
        TRY(judge(checkout, waiting.items[--waiting.count]));
    return folder->ignored || ignore_covers(&folder->rules, path, is_dir);
}
