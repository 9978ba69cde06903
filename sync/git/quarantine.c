#include "sync/git/quarantine.h"

#include <inttypes.h>
#include <sys/mman.h>

#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

enum {
    TREES_KEPT = 32 << 20, /* bytes */
};

/* Without these git could write outside the quarantine, or run a program on what is in it. */
static const char *const settings[] = { "core.splitIndex=false",     "index.sparse=false",
                                        "core.sparseCheckout=false", "core.warnAmbiguousRefs=false",
                                        "pack.packSizeLimit=0",      "gc.auto=0",
                                        "maintenance.auto=false",    NULL };

static int ask_host(struct quarantine *q)
{
    AUTO(buf) struct buf out = { 0 };
    TRY(repo_git_ask(
        q->host, ARGV("rev-parse", "--show-object-format", "--quiet", "--verify", "HEAD"), &out));
    q->id_len = text_starts(buf_text(&out), "sha256") ? OID_SHA256 : OID_SHA1;
    oid_parse(strchr(buf_text(&out), '\n') ? strchr(out.data, '\n') + 1 : "", &q->head);
    return 0;
}

int quarantine_borrow(struct quarantine *q, const char *name, const char *objects)
{
    AUTO(mem) char *line = xformat("%.*s\n", (int)strcspn(name, "/"), name);
    TRY(tempdir_write(&q->dir, name, S_IFLNK, &(struct buf){ (char *)objects }));
    AUTO(fd) int fd = io_open(q->dir.fd, "info/alternates", O_WRONLY | O_CREAT | O_APPEND, 0600);
    int r = fd < 0 ? fd : io_write(fd, line, strlen(line));
    object_reader_drop(&q->objects);
    return r < 0 ? fail_cause(r, "cannot write in %s", q->dir.path) : 0;
}

int quarantine_open(const struct repo *repo, struct quarantine *out)
{
    *out = (struct quarantine){ .host = repo, .objects = { &out->git } };
    TRY(ask_host(out));
    TRY(tempdir_make(repo->store, &out->dir));
    if (mkdirat(out->dir.fd, "info", 0700) < 0 || mkdirat(out->dir.fd, "pack", 0700) < 0)
        return fail_cause(errno, "cannot make a directory in %s", out->dir.path);
    AUTO(mem) char *index = path_join(out->dir.path, "index");
    AUTO(mem) char *hosts = path_join(repo->common_dir, "objects");
    repo_copy(repo, NULL, &out->git);
    env_set(&out->git.env, "GIT_OBJECT_DIRECTORY", out->dir.path);
    env_set(&out->git.env, "GIT_INDEX_FILE", index);
    out->git.settings = settings;
    out->git.output_max = QUARANTINE_OUTPUT_MAX;
    return quarantine_borrow(out, "host", hosts);
}

int quarantine_show_host(struct quarantine *q, bool shown)
{
    AUTO(mem)
    char *objects =
        shown ? path_join(q->host->common_dir, "objects") : path_join(q->dir.path, "info");
    object_reader_drop(&q->objects);
    if (unlinkat(q->dir.fd, "host", 0) < 0 || symlinkat(objects, q->dir.fd, "host") < 0)
        return fail_cause(errno, "cannot write in %s", q->dir.path);
    return 0;
}

static void forget_trees(struct quarantine *q)
{
    MAP_EACH (slot, &q->trees) {
        buf_drop(slot->value);
        free(slot->value);
    }
    map_drop(&q->trees);

    q->tree_bytes = 0;
}

void quarantine_drop(struct quarantine *q)
{
    forget_trees(q);
    object_reader_drop(&q->objects);
    tempdir_drop(&q->dir);
    repo_drop(&q->git);
    strings_drop(&q->damaged);
    *q = (struct quarantine){ 0 };
}

int quarantine_place(struct quarantine *q, const char *name, const struct oid *id)
{
    AUTO(mem) char *dir = xmemdup(id->hex, 2);
    AUTO(mem) char *place = path_join(dir, id->hex + 2);
    int r = io_make_dirs(q->dir.fd, dir, 0700);
    if (r < 0 || renameat(q->dir.fd, name, q->dir.fd, place) < 0)
        return fail_cause(r < 0 ? r : errno, "cannot write %s/%s", q->dir.path, place);
    return 0;
}

bool quarantine_has_loose(const struct quarantine *q, const struct oid *id)
{
    AUTO(mem) char *place = xformat("%.2s/%s", id->hex, id->hex + 2);
    return faccessat(q->dir.fd, place, F_OK, 0) == 0;
}

int quarantine_put(struct quarantine *q, const char *type, const struct buf *bytes, struct oid *out)
{
    if (bytes->len > QUARANTINE_BLOB_MAX)
        return fail_bare(EFBIG);
    AUTO(buf) struct buf file = { 0 };
    *out = oid_of(q->id_len, type, bytes);
    TRY(object_deflate(type, bytes, &file));
    TRY(tempdir_write(&q->dir, out->hex, S_IFREG, &file));
    return quarantine_place(q, out->hex, out);
}

int quarantine_walk(struct quarantine *q, const char *const *args, bool may_decline,
                    const struct buf *input, struct buf *out)
{
    AUTO(buf) struct buf err = { 0 };
    int status = repo_git_status(
        &q->git, &(struct git_call){ args, .input = input, .out = out, .err = &err });
    if (status > 0 && err.len)
        return quarantine_lacks(q, buf_text(&err));
    if (status > may_decline)
        return fail(EIO, "git %s failed in %s (status %d)", args[0], q->git.worktree, status);
    return MIN(status, 0);
}

int quarantine_git_id(struct quarantine *q, const char *const *args, const struct buf *input,
                      struct oid *out)
{
    AUTO(buf) struct buf text = { 0 };
    TRY(repo_git(&q->git, args, input, &text));
    return oid_parse(buf_text(&text), out) ? 0 : fail(EIO, "git %s printed no id", args[0]);
}

int quarantine_stream(struct quarantine *q, const struct oid *id, piece_fn *take, void *context)
{
    struct object_info info;
    int r = object_stream(&q->objects, id->hex, &info, take, context);
    return r == -ENOENT ? quarantine_lacks(q, id->hex) : r;
}

int quarantine_read(struct quarantine *q, const struct oid *id, size_t limit, struct buf *out)
{
    int r = object_read(&q->objects, id->hex, limit, out);
    return r == -ENOENT ? quarantine_lacks(q, id->hex) : r;
}

int quarantine_tree(struct quarantine *q, const struct oid *id, const struct buf **out)
{
    if ((*out = map_get(&q->trees, id->hex)))
        return 0;
    AUTO(mem) char *name = xformat("%s^{tree}", id->hex);
    AUTO(buf) struct buf tree = { 0 };
    int r = object_read(&q->objects, name, QUARANTINE_OUTPUT_MAX, &tree);
    if (r < 0)
        return r == -ENOENT ? quarantine_lacks(q, name) : r;
    if (q->tree_bytes > TREES_KEPT)
        forget_trees(q);
    q->tree_bytes += tree.room;
    struct buf *kept = xmemdup(&tree, sizeof tree);
    tree = (struct buf){ 0 };
    map_put(&q->trees, id->hex, kept);
    *out = kept;
    return 0;
}

int quarantine_lacks(const struct quarantine *q, const char *what)
{
    enum {
        NAMED_MAX = 10
    };
    AUTO(buf) struct buf files = { 0 };
    for (size_t i = 0; i < MIN(q->damaged.count, NAMED_MAX); i++)
        buf_printf(&files, "\n  corrupt: %s", q->damaged.items[i]);
    return fail(EBADMSG,
                "a git object is missing or corrupt (%s), so nothing was changed; repair the "
                "commits that need it, or take their files alone with a plain 'wsfs merge'%s",
                what, buf_text(&files));
}

int quarantine_pack(struct quarantine *q, const struct refs *objects, struct buf *out)
{
    if (!objects->count)
        return 0;
    AUTO(buf) struct buf list = { 0 };
    VEC_EACH (object, objects)
        buf_printf(&list, "%s %s\n", object->id.hex, object->name);
    AUTO(mem) char *stem = path_join(q->dir.path, "pack");
    struct oid name;
    TRY(quarantine_git_id(q, ARGV("pack-objects", "--quiet", "--delta-base-offset", stem), &list,
                          &name));

    AUTO(mem) char *pack = xformat("%s-%s.pack", stem, name.hex);
    AUTO(mem) char *index = path_join(q->dir.path, "checked.idx");
    AUTO(buf) struct buf err = { 0 };
    unlink(index);
    int status = repo_git_status(
        &q->git,
        &(struct git_call){ ARGV("index-pack", "--fsck-objects", "-o", index, pack), .err = &err });
    if (status > 0)
        return fail(EBADMSG, "git does not accept the new objects, so nothing was changed: %s",
                    buf_text(&err));
    if (out)
        buf_printf(out, "pack-%s", name.hex);
    return status;
}

int quarantine_read_pack(struct quarantine *q, const char *pack, const char *suffix,
                         struct buf *out)
{
    AUTO(mem) char *path = xformat("%s/%s.%s", q->dir.path, pack, suffix);
    int r = io_read_file(AT_FDCWD, path, QUARANTINE_BLOB_MAX, out);
    if (r == -EFBIG)
        return fail(EFBIG, "the commits take more than %s", text_size(QUARANTINE_BLOB_MAX).text);
    return r < 0 ? fail_cause(r, "cannot read %s", path) : 0;
}

int quarantine_import(struct quarantine *q, const char *pack)
{
    AUTO(mem) char *path = xformat("%s/%s.pack", q->dir.path, pack);
    AUTO(fd) int in = open(path, O_RDONLY | O_CLOEXEC);
    if (in < 0)
        return fail_cause(errno, "cannot read %s", path);
    const char *const *args =
        ARGV("-c", "core.fsync=objects,pack-metadata", "index-pack", "--stdin");
    return repo_git_call(q->host, &(struct git_call){ args, .in = in });
}
