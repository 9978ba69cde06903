#include "sync/history/pack_repo.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "sync/git/lfs.h"
#include "util/error.h"
#include "util/io.h"

#define ALTERNATES "objects/info/alternates"
#define LFS_STORAGE "lfs-storage"
/* From a pack repository's objects to the directory that holds the common git directory. */
#define UP "../../../../../"

/* The present path of an open directory, which may have moved. */
static int pack_repo_locate(int dir, char **out)
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", dir);
    *out = realpath(link, NULL);
    return *out ? 0 : fail_cause(errno, "cannot find the store");
}

struct short_text pack_repo_name(uint32_t pack_repo)
{
    struct short_text name;
    snprintf(name.text, sizeof name.text, "%08" PRIx32, pack_repo);
    return name;
}

struct short_text pack_set_name(uint64_t set)
{
    struct short_text name;
    snprintf(name.text, sizeof name.text, "%016" PRIx64, set);
    return name;
}

int pack_repo_open(int store, uint32_t id, struct pack_repo *out)
{
    struct repo *repo = &out->repo;
    TRY(pack_repo_locate(store, &repo->store));
    repo->worktree = xformat("%s/" PACK_REPOS "/%s", repo->store, pack_repo_name(id).text);
    repo->git_dir = xstrdup(repo->worktree);
    repo->common_dir = xstrdup(repo->worktree);
    out->dir = open(repo->worktree, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (out->dir < 0)
        return fail_cause(errno, "cannot open %s", repo->worktree);
    env_set(&repo->env, "PATH", getenv("PATH"));
    env_set(&repo->env, "GIT_EXEC_PATH", getenv("GIT_EXEC_PATH"));
    env_change(&repo->env, ARGV("LC_ALL=C", "GIT_DIR=.", "GIT_CONFIG_NOSYSTEM=1"));
    return 0;
}

static int ensure_file(const struct pack_repo *pack_repo, const char *name, const char *text)
{
    AUTO(buf) struct buf old = { 0 };
    io_read_file(pack_repo->dir, name, 2 * PATH_MAX, &old); /* a missing one is empty */
    if (text_equal(buf_text(&old), text))
        return 0;
    int r = io_replace_file(pack_repo->dir, name, text, strlen(text), 0600);
    return r < 0 ? fail_cause(r, "cannot write %s/%s", pack_repo->repo.worktree, name) : 0;
}

/* Relative where that lets the repository move. git takes the quoted form for any bytes. */
static char *alternate_line(const struct pack_repo *pack_repo, const char *common_dir)
{
    AUTO(mem) char *top = xstrdup(pack_repo->repo.store);
    for (int up = 0; up < 2 && strrchr(top, '/'); up++)
        *strrchr(top, '/') = '\0';
    struct buf line = { 0 };
    buf_putc(&line, '"');
    if (*top && path_within(common_dir, top) && common_dir[strlen(top)]) {
        buf_puts(&line, UP);
        common_dir += strlen(top) + 1;
    }
    for (; *common_dir; common_dir++) {
        if (strchr("\"\\\n", *common_dir))
            buf_putc(&line, '\\');
        buf_putc(&line, *common_dir == '\n' ? 'n' : *common_dir);
    }
    buf_puts(&line, "/objects\"\n");
    return buf_take(&line);
}

int pack_repo_source(const struct pack_repo *pack_repo, struct buf *out, char **lfs)
{
    AUTO(buf) struct buf line = { 0 };
    int r = io_read_file(pack_repo->dir, ALTERNATES, 2 * PATH_MAX, &line);
    if (r < 0 || line.len < 4)
        return fail_cause(r, "cannot read %s/" ALTERNATES, pack_repo->repo.worktree);
    if (line.data[1] != '/')
        buf_printf(out, "%s/objects/", pack_repo->repo.worktree);
    for (size_t i = 1; i < line.len - 2; i++) {
        bool escaped = line.data[i] == '\\';
        i += escaped;
        buf_putc(out, escaped && line.data[i] == 'n' ? '\n' : line.data[i]);
    }
    AUTO(buf) struct buf storage = { 0 };
    AUTO(mem) char *common_dir = path_parent(buf_text(out));
    TRY(repo_read_file(pack_repo->repo.worktree, LFS_STORAGE, &storage));
    *lfs = lfs_directory(common_dir, storage.data);
    return 0;
}

int pack_repo_prepare(int store, uint32_t id, const char *common_dir, const struct config *config,
                      struct pack_repo *out)
{
    static const char *const dirs[] = { PACK_REPO_PACKS, "objects/info", "refs", "sets", "lfs" };
    for (size_t i = 0; i < COUNT(dirs); i++) {
        AUTO(mem) char *path = xformat(PACK_REPOS "/%s/%s", pack_repo_name(id).text, dirs[i]);
        int r = io_make_dirs(store, path, 0700);
        if (r < 0)
            return fail_cause(r, "cannot make %s in the store", path);
    }
    TRY(pack_repo_open(store, id, out));
    AUTO(mem) char *alternate = alternate_line(out, common_dir);
    AUTO(mem)
    char *settings = xformat("[core]\n\trepositoryformatversion = 1\n\tbare = true\n"
                             "\tdeltaBaseCacheLimit = 32m\n\tcommitGraph = false\n"
                             "[extensions]\n\tobjectformat = %s\n",
                             config_id_len(config) == OID_SHA256 ? "sha256" : "sha1");
    TRY(ensure_file(out, "HEAD", "ref: refs/heads/none\n"));
    TRY(ensure_file(out, "config", settings));
    TRY(ensure_file(out, LFS_STORAGE, config_get(config, "lfs.storage") ?: ""));
    return ensure_file(out, ALTERNATES, alternate);
}

void pack_repo_drop(struct pack_repo *pack_repo)
{
    fd_drop(&pack_repo->dir);
    repo_drop(&pack_repo->repo);
    *pack_repo = PACK_REPO_CLOSED;
}

int pack_repo_read_set(const struct pack_repo *pack_repo, const char *name, struct pack_set *out)
{
    AUTO(mem) char *path = path_join("sets", name);
    AUTO(buf) struct buf bytes = { 0 };
    int r = io_read_file(pack_repo->dir, path, SIZE_MAX / 2, &bytes);
    if (r < 0)
        return fail_cause(r, "cannot read %s/%s", pack_repo->repo.worktree, path);
    return pack_set_decode(&bytes, out);
}

bool pack_repo_has_set(const struct pack_repo *pack_repo, uint64_t set)
{
    AUTO(mem) char *path = path_join("sets", pack_set_name(set).text);
    return faccessat(pack_repo->dir, path, F_OK, 0) == 0;
}
