#include "sync/scan/git_checkout.h"

#include <stdio.h>
#include <xxhash.h>

#include "sync/git/checkout.h"
#include "sync/git/lfs.h"
#include "sync/git/untracked_cache.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

uint64_t config_digest(const struct config *config)
{
    uint64_t digest = 0;
    VEC_EACH (entry, config) {
        digest = XXH3_64bits_withSeed(entry->key, strlen(entry->key), digest);
        if (entry->value)
            digest = XXH3_64bits_withSeed(entry->value, strlen(entry->value), digest);
    }
    return digest;
}

int git_checkout_filters(const struct repo *repo, bool cached, const struct buf *paths,
                         struct strings *out)
{
    AUTO(strings) struct strings fields = { 0 };
    TRY(attributes_ask(repo, "filter", cached, paths, &fields));
    size_t asked = 0;
    for (size_t i = 0; i < paths->len; i++)
        asked += !paths->data[i];
    if (fields.count != 3 * asked)
        return fail(EIO, "git check-attr fails in %s; check its .gitattributes", repo->worktree);
    for (size_t i = 2; i < fields.count; i += 3) {
        bool none =
            text_equal(fields.items[i], "unspecified") || text_equal(fields.items[i], "unset");
        strings_add(out, none ? "" : fields.items[i]);
    }
    return 0;
}

int git_checkout_read_index(const struct git_checkout *git, const char *path, struct dircache *out)
{
    AUTO(fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
    AUTO(buf) struct buf file = { 0 };
    struct stat st = { 0 };
    int r = fd < 0 || fstat(fd, &st) < 0 ? fail_bare(errno) : 0;
    if (r == 0) {
        buf_reserve(&file, st.st_size + BUFSIZ);
        r = io_read_all(fd, SIZE_MAX / 2, &file);
    }
    if (r < 0 && r != -ENOENT)
        return fail_cause(r, "cannot read %s", path);
    if (dircache_parse(&file, git->id_len, out) < 0)
        return fail(EINVAL, "%s is damaged; remove it and run 'git reset'", path);
    out->written = st.st_mtim;
    return 0;
}

/* Has git rewrite a copy of a split or sparse index as a plain one. */
static int flatten_index(struct git_checkout *git)
{
    AUTO(tempdir) struct tempdir tempdir = { 0 };
    TRY(tempdir_make(git->repo.store, &tempdir));
    AUTO(mem) char *path = path_join(tempdir.path, "index");
    struct timespec written = git->index.written;
    int r = io_replace_file(AT_FDCWD, path, git->index.data.data, git->index.data.len, 0600);
    if (r < 0 || utimensat(AT_FDCWD, path, (struct timespec[]){ written, written }, 0) < 0)
        return fail_cause(r < 0 ? r : errno, "cannot write %s", path);
    AUTO(repo) struct repo repo = { 0 };
    repo_copy(&git->repo, NULL, &repo);
    env_set(&repo.env, "GIT_INDEX_FILE", path);
    TRY(repo_git(&repo,
                 ARGV("-c", "core.splitIndex=false", "-c", "index.sparse=false", "update-index",
                      "--no-split-index", "--force-write-index"),
                 NULL, NULL));
    dircache_drop(&git->index);
    TRY(git_checkout_read_index(git, path, &git->index));
    git->index.written = written;
    if (git->index.indirect)
        return fail(ENOTSUP, "the index of %s has an extension that wsfs does not know",
                    git->repo.worktree);
    return 0;
}

int git_checkout_load_index(struct git_checkout *git)
{
    if (git->has_index)
        return 0;
    AUTO(mem) char *path = path_join(git->repo.git_dir, "index");
    TRY(git_checkout_read_index(git, path, &git->index));
    if (git->index.indirect)
        TRY(flatten_index(git));
    git->has_index = true;
    return 0;
}

void git_checkout_unload_index(struct git_checkout *git)
{
    dircache_drop(&git->index);
    git->has_index = false;
}

static void digest_directories(struct git_checkout *git)
{
    struct map_slot *slot = NULL;
    const char *dir = "";
    size_t dir_len = 0;
    VEC_EACH (entry, &git->index) {
        size_t len = strlen(entry->path);
        if (dircache_mode(entry) != GITLINK_MODE)
            len = MAX(path_name(entry->path) - entry->path, 1) - 1;
        if (!slot || len != dir_len || memcmp(dir, entry->path, len) != 0) {
            AUTO(mem) char *inner = xmemdup(entry->path, len);
            AUTO(mem) char *path = len ? path_join(git->prefix, inner) : xstrdup(git->prefix);
            slot = map_insert(&git->digests, path, strlen(path));
            dir = entry->path;
            dir_len = len;
        }
        uint64_t digest = (uintptr_t)slot->value + entry->flags;
        digest = XXH3_64bits_withSeed(entry->fields,
                                      dircache_id(entry) + git->id_len - entry->fields, digest);
        digest = XXH3_64bits_withSeed(entry->path, strlen(entry->path), digest);
        slot->value = (void *)(uintptr_t)digest;
    }
}

/* As for git, the user's file is empty if it cannot be read. */
static int read_rules(struct git_checkout *git, enum config_rules which, struct buf *out)
{
    AUTO(strings) struct strings files = { 0 };
    TRY(config_rule_files(&git->repo, &git->config, which, &files));
    VEC_EACH (file, &files)
        stamps_add(&git->stamps, "", *file);
    AUTO(buf) struct buf users = { 0 };
    if (files.count > 1 && repo_read_file("", files.items[0], &users) == 0 &&
        which == CONFIG_EXCLUDES && access(files.items[0], R_OK) == 0)
        git->users_rules = untracked_cache_rules_id(git->id_len, &users);
    buf_add(out, buf_text(&users), users.len);
    if (files.count > 1 && out->len)
        buf_putc(out, '\n');
    return repo_read_file("", files.items[files.count - 1], out);
}

static int read_head(struct git_checkout *git)
{
    AUTO(buf) struct buf head = { 0 };
    AUTO(buf) struct buf branch = { 0 };
    TRY(repo_git_ask(&git->repo, ARGV("rev-parse", "-q", "--verify", "HEAD"), &head));
    TRY(repo_git_ask(&git->repo, ARGV("symbolic-ref", "-q", "HEAD"), &branch));
    if (!head.len && !branch.len)
        return fail(EIO, "HEAD of %s is damaged; run 'git fsck' there", git->repo.worktree);
    git->head = buf_take(&head);
    git->branch = buf_take(&branch);
    return 0;
}

static void stamp_files(struct git_checkout *git)
{
    static const char *const own[] = { "HEAD",       "index",       "config.worktree",
                                       "MERGE_HEAD", "REVERT_HEAD", "CHERRY_PICK_HEAD",
                                       "MERGE_MSG",  "reftable",    "info/sparse-checkout" };
    static const char *const shared[] = { "config", "packed-refs", "shallow", "reftable" };
    for (size_t i = 0; i < COUNT(own); i++)
        stamps_add(&git->stamps, git->repo.git_dir, own[i]);
    for (size_t i = 0; i < COUNT(shared); i++)
        stamps_add(&git->stamps, git->repo.common_dir, shared[i]);
    stamps_add(&git->stamps, "", git->lfs);
    stamps_add_tree(&git->stamps, git->repo.common_dir, "refs");
    if (*git->prefix)
        stamps_add(&git->stamps, git->repo.worktree, ".git");
}

/* Relative where that lets the repository move. */
static uint32_t pack_repo_of(const struct repo *repo)
{
    size_t home = MAX(path_name(repo->store) - repo->store, 1) - 1, same = 0;
    while (same < home && repo->store[same] == repo->common_dir[same])
        same++;
    return XXH3_64bits_withSeed(repo->common_dir + same, strlen(repo->common_dir + same),
                                home - same);
}

int git_checkout_open(const struct repo *repo, const char *prefix, struct config *config,
                      struct git_checkout **out)
{
    AUTO(git_checkout) struct git_checkout *git = xcalloc(1, sizeof *git);
    git->prefix = xstrdup(prefix);
    repo_copy(repo, NULL, &git->repo);
    git->config = *config;
    *config = (struct config){ 0 };
    git->set.pack_repo = pack_repo_of(repo);
    git->id_len = config_id_len(&git->config);
    git->lfs = lfs_directory(repo->common_dir, config_get(&git->config, "lfs.storage"));
    TRY(config_get_bool(&git->config, "core.sparsecheckout", &git->sparse));
    TRY(config_get_bool(&git->config, "core.ignorecase", &git->excludes.fold_case));
    stamp_files(git);
    buf_puts(&git->exclude_text, CONFIG_BUILT_IN_EXCLUDES);
    TRY(read_rules(git, CONFIG_EXCLUDES, &git->exclude_text));
    TRY(read_rules(git, CONFIG_ATTRIBUTES, &git->attribute_text));
    ignore_add_text(&git->excludes, prefix, buf_text(&git->exclude_text), git->exclude_text.len);
    TRY(read_head(git));
    TRY(git_checkout_load_index(git));
    digest_directories(git);
    *out = TAKE(git);
    return 0;
}

int git_checkout_open_nested(const struct repo *top, const char *prefix, struct git_checkout **out)
{
    AUTO(repo) struct repo repo = { 0 };
    AUTO(config) struct config config = { 0 };
    *out = NULL;
    int found = repo_find_nested(top, prefix, &repo);
    if (found <= 0)
        return found;
    TRY(config_load(&repo, &config));
    return git_checkout_open(&repo, prefix, &config, out);
}

void git_checkout_free(struct git_checkout *git)
{
    free(git->prefix);
    repo_drop(&git->repo);
    config_drop(&git->config);
    stamps_drop(&git->stamps);
    buf_drop(&git->exclude_text);
    buf_drop(&git->attribute_text);
    ignore_drop(&git->excludes);
    free(git->lfs);
    free(git->head);
    free(git->branch);
    map_drop(&git->digests);
    dircache_drop(&git->index);
    free(git);
}
