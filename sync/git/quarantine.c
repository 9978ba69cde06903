#include "sync/git/quarantine.h"

#include <inttypes.h>
#include <sys/mman.h>

#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

enum {
    PIECE = 1 << 16,
    COMPLAINT_MAX = 2000,
    TREES_KEPT = 32 << 20, /* bytes */
};

static int ask_host(struct quarantine *q)
{
    AUTO(buf) struct buf out = { 0 };
    struct git_call call = {
        .args = ARGV("rev-parse", "--show-object-format", "--quiet", "--verify", "HEAD"),
        .out = &out,
    };
    TRY(repo_git_status(q->repo, &call));
    const char *rest = strchr(buf_text(&out), '\n');
    if (!rest)
        return fail(EIO, "git cannot read the repository %s", q->repo->worktree);
    q->id_len = text_starts(out.data, "sha256") ? OID_SHA256 : OID_SHA1;
    oid_parse(rest + 1, &q->head);
    return 0;
}

static int add_alternate(const struct quarantine *q, const char *line)
{
    AUTO(mem) char *path = path_join(q->path, "info/alternates");
    AUTO(fd) int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    int r = fd < 0 ? -errno : io_write(fd, line, strlen(line));
    return r < 0 ? fail_cause(r, "cannot write %s", path) : 0;
}

int quarantine_open(const struct repo *repo, struct quarantine *out)
{
    *out = (struct quarantine){ .repo = repo };
    TRY(ask_host(out));
    /* `git gc` sweeps up a directory of this name if we are killed. */
    AUTO(mem) char *path = path_join(repo->common_dir, "objects/tmp_objdir-wsfs-XXXXXX");
    if (!mkdtemp(path))
        return fail_cause(errno, "cannot make a directory in %s/objects", repo->common_dir);
    out->path = TAKE(path);
    AUTO(fd) int dir = open(out->path, O_DIRECTORY | O_CLOEXEC);
    if (dir < 0 || mkdirat(dir, "info", 0700) < 0 || mkdirat(dir, "pack", 0700) < 0)
        return fail_cause(errno, "cannot make a directory in %s", out->path);
    strings_adopt(&out->env, xformat("GIT_OBJECT_DIRECTORY=%s", out->path));
    strings_adopt(&out->env, xformat("GIT_INDEX_FILE=%s/index", out->path));
    return add_alternate(out, "..\n");
}

static void stop_reader(struct quarantine *q)
{
    if (q->replies)
        fclose(TAKE(q->replies));
    process_drop(&q->reader);
}

int quarantine_borrow(struct quarantine *q, const char *pack_dir)
{
    AUTO(mem) char *dir = path_join(q->path, "borrowed");
    AUTO(mem) char *link = path_join(dir, "pack");
    if (mkdir(dir, 0700) < 0 || symlink(pack_dir, link) < 0)
        return fail_cause(errno, "cannot make %s", link);
    stop_reader(q);
    return add_alternate(q, "borrowed\n");
}

int quarantine_share(struct quarantine *q, const struct quarantine *other)
{
    AUTO(mem) char *line = xformat("../%s\n", path_name(other->path));
    stop_reader(q);
    return add_alternate(q, line);
}

static void forget_trees(struct quarantine *q)
{
    MAP_EACH (slot, &q->trees) {
        buf_drop(slot->value);
        free(slot->value);
    }
    map_drop(&q->trees);
    q->trees = (struct map){ 0 };
    q->tree_bytes = 0;
}

void quarantine_drop(struct quarantine *q)
{
    forget_trees(q);
    stop_reader(q);
    if (q->path)
        io_remove_tree(AT_FDCWD, q->path);
    free(q->path);
    strings_drop(&q->env);
    strings_drop(&q->damaged);
    *q = (struct quarantine){ 0 };
}

/* Settings that would have git write outside the quarantine, or run a program on what is in it. */
static int start_git(struct quarantine *q, const char *const *args, int in, int err,
                     struct process *child)
{
    AUTO(strings) struct strings argv = { 0 };
    const char *const *fixed =
        ARGV("-c", "core.splitIndex=false", "-c", "index.sparse=false", "-c",
             "core.sparseCheckout=false", "-c", "core.warnAmbiguousRefs=false", "-c",
             "pack.packSizeLimit=0", "-c", "gc.auto=0", "-c", "maintenance.auto=false");
    for (; *fixed; fixed++)
        strings_add(&argv, *fixed);
    for (; *args; args++)
        strings_add(&argv, *args);
    struct git_call call = { .args = (const char *const *)argv.items,
                             .env = (const char *const *)q->env.items };
    return repo_git_start(q->repo, &call, in, PROCESS_PIPE, err, child);
}

static int memory_file(const struct buf *contents)
{
    AUTO(fd) int fd = memfd_create("wsfs", MFD_CLOEXEC);
    int r = fd < 0 ? -errno : contents ? io_pwrite(fd, buf_text(contents), contents->len, 0) : 0;
    return r < 0 ? fail_cause(r, "cannot make a file in memory") : fd_take(&fd);
}

int quarantine_status(struct quarantine *q, const char *const *args, const struct buf *input,
                      struct buf *out, struct buf *err)
{
    AUTO(buf) struct buf unwanted = { 0 };
    AUTO(fd) int in = memory_file(input);
    AUTO(fd) int complaints = memory_file(NULL);
    AUTO(process) struct process child = { 0 };
    TRY(MIN(in, complaints));
    TRY(start_git(q, args, in, complaints, &child));
    int r = io_read_all(child.out, QUARANTINE_OUTPUT_MAX, out ? out : &unwanted);
    if (r == -EFBIG)
        return fail(EFBIG, "the commits hold too many files: their list is longer than %s",
                    text_size(QUARANTINE_OUTPUT_MAX).text);
    TRY(r);
    int status = process_wait(&child);
    if (err) {
        ssize_t len = io_pread(complaints, buf_reserve(err, COMPLAINT_MAX), COMPLAINT_MAX, 0);
        buf_resize(err, err->len + MAX(len, 0));
        buf_chomp(err);
    }
    return status;
}

int quarantine_git(struct quarantine *q, const char *const *args, const struct buf *input,
                   struct buf *out)
{
    AUTO(buf) struct buf err = { 0 };
    int status = quarantine_status(q, args, input, out, &err);
    if (status <= 0)
        return status;
    while (text_equal(args[0], "-c"))
        args += 2;
    return fail(strstr(buf_text(&err), strerror(ENOSPC)) ? ENOSPC : EIO, "git %s failed in %s: %s",
                args[0], q->repo->worktree, buf_text(&err));
}

int quarantine_git_id(struct quarantine *q, const char *const *args, const struct buf *input,
                      struct oid *out)
{
    AUTO(buf) struct buf text = { 0 };
    TRY(quarantine_git(q, args, input, &text));
    return oid_parse(buf_text(&text), out) ? 0 : fail(EIO, "git %s printed no id", args[0]);
}

static int reader_failed(struct quarantine *q, const char *name)
{
    stop_reader(q);
    return fail(EIO, "git cannot read the object %s; run 'git fsck' in %s", name,
                q->repo->worktree);
}

static int ask_reader(struct quarantine *q, const char *command, const char *name,
                      struct object_info *out)
{
    if (!q->replies) {
        TRY(start_git(q, ARGV("cat-file", "--batch-command"), PROCESS_PIPE, PROCESS_NULL,
                      &q->reader));
        if (!(q->replies = fdopen(q->reader.out, "r")))
            return reader_failed(q, name);
        q->reader.out = -1;
    }
    AUTO(mem) char *request = xformat("%s %s\n", command, name);
    AUTO(mem) char *reply = NULL;
    size_t room = 0;
    if (io_write(q->reader.in, request, strlen(request)) < 0 ||
        getline(&reply, &room, q->replies) < 0) {
        /* In a partial clone git dies of an object that it may not fetch. */
        stop_reader(q);
        return -ENOENT;
    }
    if (text_ends(reply, " missing\n"))
        return -ENOENT;
    char *type = reply + oid_parse(reply, &out->id);
    char *size = *type == ' ' ? strchr(++type, ' ') : NULL;
    if (!size || size - type >= (ptrdiff_t)sizeof out->type)
        return reader_failed(q, name);
    *size++ = '\0';
    memcpy(out->type, type, size - type);
    out->size = strtoull(size, NULL, 10);
    return 0;
}

int quarantine_stat(struct quarantine *q, const char *name, struct object_info *out)
{
    return ask_reader(q, "info", name, out);
}

int quarantine_stream(struct quarantine *q, const struct oid *id, piece_fn *take, void *context)
{
    struct object_info info;
    int r = ask_reader(q, "contents", id->hex, &info);
    if (r < 0)
        return r == -ENOENT ? quarantine_lacks(q, id->hex) : r;
    char piece[PIECE];
    for (uint64_t left = info.size; left;) {
        size_t len = fread(piece, 1, MIN(left, sizeof piece), q->replies);
        if (!len)
            return reader_failed(q, id->hex);
        left -= len;
        if ((r = take(context, piece, len)) < 0) {
            stop_reader(q);
            return r;
        }
    }
    return fgetc(q->replies) == '\n' ? 0 : reader_failed(q, id->hex);
}

struct collector {
    struct buf *out;
    size_t left;
};

static int collect(void *context, const char *data, size_t len)
{
    struct collector *collector = context;
    if (len > collector->left)
        return -EFBIG;
    collector->left -= len;
    buf_add(collector->out, data, len);
    return 0;
}

int quarantine_read(struct quarantine *q, const struct oid *id, size_t limit, struct buf *out)
{
    int r = quarantine_stream(q, id, collect, &(struct collector){ out, limit });
    if (r == -EFBIG)
        return fail(EFBIG, "the object %s is larger than %s", id->hex, text_size(limit).text);
    return r;
}

int quarantine_tree(struct quarantine *q, const struct oid *id, const struct buf **out)
{
    if ((*out = map_get(&q->trees, id->hex)))
        return 0;
    AUTO(mem) char *name = xformat("%s^{tree}", id->hex);
    AUTO(buf) struct buf tree = { 0 };
    struct object_info info;
    int r = quarantine_stat(q, name, &info);
    if (r < 0)
        return r == -ENOENT ? quarantine_lacks(q, name) : r;
    TRY(quarantine_read(q, &info.id, QUARANTINE_OUTPUT_MAX, &tree));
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
    AUTO(buf) struct buf list = { 0 };
    VEC_EACH (object, objects)
        buf_printf(&list, "%s %s\n", object->id.hex, object->name);
    AUTO(mem) char *stem = path_join(q->path, "pack");
    struct oid name;
    TRY(quarantine_git_id(q, ARGV("pack-objects", "--quiet", "--delta-base-offset", stem), &list,
                          &name));
    AUTO(mem) char *pack = xformat("%s-%s.pack", stem, name.hex);
    AUTO(mem) char *index = path_join(q->path, "checked.idx");
    AUTO(buf) struct buf err = { 0 };
    unlink(index);
    int status = quarantine_status(q, ARGV("index-pack", "--fsck-objects", "-o", index, pack), NULL,
                                   NULL, &err);
    if (status > 0)
        return fail(strstr(buf_text(&err), strerror(ENOSPC)) ? ENOSPC : EBADMSG,
                    "git does not accept the new objects, so nothing was changed: %s",
                    buf_text(&err));
    buf_printf(out, "%s-%s", stem, name.hex);
    return status;
}

int quarantine_read_pack(const char *pack, const char *suffix, struct buf *out)
{
    AUTO(mem) char *path = xformat("%s.%s", pack, suffix);
    int r = io_read_file(AT_FDCWD, path, QUARANTINE_BLOB_MAX, out);
    if (r == -EFBIG)
        return fail(EFBIG, "the commits take more than %s", text_size(QUARANTINE_BLOB_MAX).text);
    return r < 0 ? fail_cause(r, "cannot read %s", path) : 0;
}

int quarantine_import(struct quarantine *q, const char *pack)
{
    AUTO(mem) char *path = xformat("%s.pack", pack);
    AUTO(fd) int in = open(path, O_RDONLY | O_CLOEXEC);
    if (in < 0)
        return fail_cause(errno, "cannot read %s", path);
    AUTO(process) struct process child = { 0 };
    AUTO(buf) struct buf err = { 0 };
    struct git_call call = { .args = ARGV("-c", "core.fsync=objects,pack-metadata", "index-pack",
                                          "--stdin") };
    TRY(repo_git_start(q->repo, &call, in, PROCESS_NULL, PROCESS_PIPE, &child));
    TRY(io_read_all(child.err, QUARANTINE_OUTPUT_MAX, &err));
    buf_chomp(&err);
    if (process_wait(&child) != 0)
        return fail(EIO, "cannot add objects to %s: %s", q->repo->common_dir, buf_text(&err));
    return 0;
}
