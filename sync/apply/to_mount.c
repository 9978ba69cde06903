#include "sync/apply/to_mount.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "client/view_ops.h"
#include "util/error.h"
#include "util/io.h"
#include "util/map.h"
#include "util/text.h"

/* A new directory this large is filled by the daemon, which copies no contents. Smaller ones are
 * written file by file, so that watchers hear of each. */
enum {
    BULK_FILES = 512,
    BULK_BYTES = 64 << 20,
};

struct writer {
    const struct mount_change *job;
    int top;
    struct changes changes;
    struct map links;      /* from an inode of the source to the path that was written first */
    struct strings opened; /* directories whose modes are set last: each must be writable */
    const char *path;      /* that is being written */

    struct view *live; /* borrowed */
    struct map filled; /* directories that the daemon filled, and those under them */
    /* A directory at the top, in which files that are written by reference wait under the numbers
     * of their changes; or -1. */
    int lent;
    struct short_text lent_name;
};

static void writer_drop(struct writer *writer)
{
    fd_drop(&writer->top);
    fd_drop(&writer->lent);
    changes_drop(&writer->changes);
    map_drop(&writer->links);
    map_drop(&writer->filled);
    strings_drop(&writer->opened);
}

static int checked(int result)
{
    return result < 0 ? fail_bare(errno) : 0;
}

static int open_writable_parent(struct writer *writer, const char *path, const char **name)
{
    AUTO(fd) int dir = io_open_parent(writer->top, path, name);
    TRY(dir);
    struct stat st;
    TRY(checked(fstat(dir, &st)));
    if (!(st.st_mode & S_IWUSR)) {
        TRY(checked(fchmod(dir, (st.st_mode & ALLPERMS) | S_IWUSR)));
        strings_adopt(&writer->opened, path_parent(path));
    }
    return fd_take(&dir);
}

/* 1 if nothing but the permissions differs. */
static int only_mode(const struct writer *writer, const struct change *change)
{
    int same =
        view_same_probed(writer->job->before, &change->before, writer->job->after, &change->after);
    return same == -ESTALE ? 0 : same;
}

static int check_unchanged(struct writer *writer, const struct change *change)
{
    const struct attr *seen = &change->before;
    if (S_ISDIR(seen->mode) || path_inside_git(change->path))
        return 0;
    struct stat st;
    bool present = io_stat(writer->top, change->path, &st, 0, NULL) == 0;
    if (present ? st.st_ino == seen->number && (uint64_t)st.st_size == seen->size &&
                      st.st_mtim.tv_sec == seen->mtime.tv_sec &&
                      st.st_mtim.tv_nsec == seen->mtime.tv_nsec
                : !seen->inode)
        return 0;
    return fail(EAGAIN, "%s is being changed in '%s', so nothing was written; try again",
                change->path, writer->job->workspace->name);
}

/* What is put back by reference first frees the quota that its replacement has used up. */
static bool is_removed_first(const struct writer *writer, const struct change *change)
{
    return change->before.inode && ((change->before.mode ^ change->after.mode) & S_IFMT ||
                                    (writer->job->by_reference && S_ISREG(change->before.mode)));
}

static int remove_old(struct writer *writer, const struct change *change)
{
    if (!is_removed_first(writer, change))
        return 0;
    const char *name;
    AUTO(fd) int dir = open_writable_parent(writer, change->path, &name);
    int r = dir < 0 ? dir
                    : checked(unlinkat(dir, name, S_ISDIR(change->before.mode) ? AT_REMOVEDIR : 0));
    /* What another program has put into a directory meanwhile keeps it there. */
    return r == -ENOENT || (r == -ENOTEMPTY && !change->after.inode) ? 0 : r;
}

/* The file as the source has it, or nothing if the plan changed its contents. */
static int find_original(const struct writer *writer, const struct change *change, struct attr *out)
{
    *out = (struct attr){ 0 };
    if (!writer->job->source)
        return 0;
    struct attr attr;
    TRY(view_probe(writer->job->source, change->path, &attr));
    int same = view_same_probed(writer->job->source, &attr, writer->job->after, &change->after);
    if (same > 0)
        *out = attr;
    return MIN(same, 0);
}

static int keeps_its_time(const struct writer *writer, const char *path, const struct attr *attr)
{
    if (!writer->job->checkout || !attr->inode || attr->marks & MARK_TRACKED ||
        path_inside_git(path))
        return 0;
    return checkout_ignores(writer->job->checkout, path, false);
}

static int write_regular(struct writer *writer, const struct change *change, int dir,
                         const char *name)
{
    struct attr original;
    TRY(find_original(writer, change, &original));
    if (original.links > 1) {
        struct map_slot *slot = map_insert(&writer->links, &original.inode, sizeof original.inode);
        if (slot->value) {
            const char *first;
            AUTO(fd) int first_dir = io_open_parent(writer->top, slot->value, &first);
            return first_dir < 0 ? first_dir : checked(linkat(first_dir, first, dir, name, 0));
        }
        slot->value = change->path;
    }
    AUTO(fd) int fd = io_open(dir, name, O_WRONLY | O_CREAT | O_EXCL, 0600);
    TRY(fd);
    TRY(view_export(writer->job->after, &change->after, fd));
    TRY(checked(fchmod(fd, change->after.mode & ALLPERMS)));
    int keeps = keeps_its_time(writer, change->path, &original);
    TRY(keeps);
    if (keeps)
        TRY(checked(futimens(fd, (struct timespec[]){ original.atime, original.mtime })));
    return checked(close(fd_take(&fd)));
}

static bool is_bulk(const struct writer *writer, const struct change *dir)
{
    size_t len = strlen(dir->path), files = 0;
    uint64_t bytes = 0;
    const struct change *end = writer->changes.items + writer->changes.count;
    for (const struct change *next = dir + 1; next < end && text_starts(next->path, dir->path);
         next++) {
        if (next->path[len] != '/')
            continue;
        bytes += next->after.filled;
        if (++files >= BULK_FILES || bytes >= BULK_BYTES)
            return true;
    }
    return false;
}

static int write_dir(struct writer *writer, const struct change *change, int dir, const char *name)
{
    strings_add(&writer->opened, change->path);
    if (S_ISDIR(change->before.mode))
        return io_chmod(dir, name, (change->after.mode & ALLPERMS) | S_IRWXU);
    if (mkdirat(dir, name, S_IRWXU) < 0)
        return errno == EEXIST ? 0 : fail_bare(errno);
    if (!is_bulk(writer, change))
        return 0;

    map_put(&writer->filled, change->path, NULL);
    return view_graft(writer->live, change->path, writer->job->after, change->path);
}

/* The daemon has put it there, with its old times. */
static int freshen(struct writer *writer, const struct change *change)
{
    if (S_ISDIR(change->after.mode))
        map_put(&writer->filled, change->path, NULL);
    if (!S_ISREG(change->after.mode) || path_inside_git(change->path) || writer->job->by_reference)
        return 0;
    int keeps = keeps_its_time(writer, change->path, &change->after);
    if (keeps)
        return MIN(keeps, 0);
    const char *name;
    AUTO(fd) int dir = io_open_parent(writer->top, change->path, &name);
    return dir < 0 ? dir : checked(utimensat(dir, name, NULL, AT_SYMLINK_NOFOLLOW));
}

static bool goes_by_reference(const struct writer *writer, const struct change *change)
{
    return S_ISREG(change->after.mode) &&
           (writer->job->by_reference || change->after.marks & MARK_BORROWED);
}

static struct short_text lent_name_of(const struct writer *writer, const struct change *change)
{
    struct short_text name;
    snprintf(name.text, sizeof name.text, "%td", change - writer->changes.items);
    return name;
}

/* The daemon can fill only a new directory, so these files arrive in one, and are renamed from it.
 */
static int lend_files(struct writer *writer)
{
    AUTO(view) struct view *files = NULL;
    VEC_EACH (change, &writer->changes) {
        if (!goes_by_reference(writer, change))
            continue;
        TRY(files ? 0 : view_empty(view_client(writer->live), &files));
        TRY(view_graft(files, lent_name_of(writer, change).text, writer->job->after, change->path));
    }
    if (!files)
        return 0;
    uint64_t random;
    const char *name;
    TRY(io_random(&random, sizeof random));
    snprintf(writer->lent_name.text, sizeof writer->lent_name.text, ".wsfs-%016" PRIx64, random);
    AUTO(fd) int top = open_writable_parent(writer, writer->lent_name.text, &name);
    TRY(top < 0 ? top : checked(mkdirat(top, name, S_IRWXU)));
    TRY(view_graft(writer->live, name, files, ""));
    writer->lent = io_open(top, name, O_RDONLY | O_DIRECTORY, 0);
    return MIN(writer->lent, 0);
}

static int write_new(struct writer *writer, const struct change *change)
{
    uint32_t mode = change->after.mode;
    if (!change->after.inode)
        return 0;
    if (map_find(&writer->filled, change->path, MAX(path_name(change->path) - change->path - 1, 0)))
        return freshen(writer, change);
    int same = S_ISDIR(mode) || is_removed_first(writer, change) ? 0 : only_mode(writer, change);
    if (same < 0 || (same && (mode == change->before.mode || S_ISLNK(mode))))
        return MIN(same, 0);
    const char *name;
    AUTO(fd) int dir = open_writable_parent(writer, change->path, &name);
    TRY(dir);
    if (S_ISDIR(mode))
        return write_dir(writer, change, dir, name);
    if (same)
        return io_chmod(dir, name, mode & ALLPERMS);
    if (goes_by_reference(writer, change)) {
        TRY(checked(renameat(writer->lent, lent_name_of(writer, change).text, dir, name)));
        return freshen(writer, change);
    }
    /* A new file, as git makes one: the old may be read-only, mapped, or running. */
    if (unlinkat(dir, name, 0) < 0 && errno != ENOENT)
        return fail_bare(errno);
    if (S_ISREG(mode))
        return write_regular(writer, change, dir, name);
    if (!S_ISLNK(mode)) {
        TRY(checked(mknodat(dir, name, mode, change->after.rdev)));
        return io_chmod(dir, name, mode & ALLPERMS);
    }
    AUTO(buf) struct buf target = { 0 };
    TRY(view_read(writer->job->after, change->path, PATH_MAX, &target));
    return checked(symlinkat(buf_text(&target), dir, name));
}

static int set_dir_mode(const struct writer *writer, const char *path)
{
    struct attr planned;
    TRY(view_probe(writer->job->after, path, &planned));
    if (!S_ISDIR(planned.mode))
        return 0;
    AUTO(fd) int dir = io_open(writer->top, path, O_RDONLY | O_DIRECTORY, 0);
    return dir < 0 ? dir : checked(fchmod(dir, planned.mode & ALLPERMS));
}

/* Opens, from the top down, each directory on the way that its owner may not enter. */
static int open_way(struct writer *writer, const char *path, struct map *seen)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        if (map_find(seen, path, slash - path))
            continue;
        const char *name, *dir = map_insert(seen, path, slash - path)->key;
        struct attr attr;
        TRY(view_probe(writer->job->before, dir, &attr));
        if (!S_ISDIR(attr.mode) || (attr.mode & S_IRUSR && attr.mode & S_IXUSR))
            continue;
        AUTO(fd) int parent = io_open_parent(writer->top, dir, &name);
        TRY(parent < 0 ? parent : io_chmod(parent, name, (attr.mode & ALLPERMS) | S_IRWXU));
        strings_add(&writer->opened, dir);
    }
    return 0;
}

static int writer_open(struct writer *writer)
{
    const struct mount_change *job = writer->job;
    TRY(view_changes(job->before, job->after, CHANGES_GIT, &writer->changes));
    if (writer->changes.count && job->workspace->read_only)
        return fail(EROFS, "'%s' is read-only; fork it to get one that can change",
                    job->workspace->name);
    writer->top = open(job->workspace->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (writer->top < 0)
        return fail_cause(errno, "cannot open %s", job->workspace->path);
    AUTO(map) struct map seen = { 0 };
    VEC_EACH (change, &writer->changes) {
        TRY(open_way(writer, change->path, &seen));
        TRY(check_unchanged(writer, change));
    }
    return 0;
}

static int write_all(struct writer *writer)
{
    for (size_t i = writer->changes.count; i-- > 0;) {
        writer->path = writer->changes.items[i].path;
        TRY(remove_old(writer, &writer->changes.items[i]));
    }
    writer->path = "";
    TRY(lend_files(writer));
    VEC_EACH (change, &writer->changes) {
        writer->path = change->path;
        TRY(write_new(writer, change));
    }
    TRY(writer->lent < 0 ? 0 : io_remove_tree(writer->top, writer->lent_name.text));
    strings_sort(&writer->opened);
    for (size_t i = writer->opened.count; i-- > 0;) {
        writer->path = writer->opened.items[i];
        TRY(set_dir_mode(writer, writer->path));
    }
    return 0;
}

int apply_to_mount(const struct mount_change *change, struct view *live)
{
    AUTO(writer) struct writer writer = { .job = change, .top = -1, .lent = -1, .live = live };
    TRY(writer_open(&writer));
    int r = write_all(&writer);
    return r < 0 ? fail(r, "cannot write %s in '%s': %s", *writer.path ? writer.path : ".",
                        change->workspace->name, error_text(r))
                 : 0;
}
