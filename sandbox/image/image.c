#include "sandbox/image/image.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <xxhash.h>

#include "sandbox/image/engine.h"
#include "sandbox/launch/runs.h"
#include "util/error.h"
#include "util/io.h"
#include "util/process.h"
#include "util/tempdir.h"
#include "util/text.h"

#define IMAGES "images"
#define KEPT_IMAGE "image" /* among a workspace's private files: a link whose text is the ID */

void image_drop(struct image *image)
{
    if (image->root)
        fd_drop(&image->lock);
    free(image->root);
    strings_drop(&image->env);
    free(image->user);
}

bool image_is_file(const char *name)
{
    struct stat st;
    return *name == '/' || *name == '.' || text_ends(name, ".tar") || strstr(name, ".tar.") ||
           text_ends(name, ".tgz") || (stat(name, &st) == 0 && S_ISREG(st.st_mode));
}

/* Owners, devices and setuid bits are left out: the sandbox has one user, and its own /dev. */
static int unpack(const char *archive, const char *root)
{
    AUTO(buf) struct buf complaint = { 0 };
    const char *const *argv =
        ARGV("tar", "-x", "--force-local", "--no-same-owner", "--no-same-permissions",
             "--delay-directory-restore", "--anchored", "--exclude=dev/*", "--exclude=./dev/*",
             "-C", root, "-f", archive);
    if (mkdir(root, 0755) < 0)
        return fail_cause(errno, "cannot make %s", root);
    int status = process_run(&(struct process_spec){ argv }, NULL, NULL, &complaint);
    buf_resize(&complaint, strcspn(buf_text(&complaint), "\n"));
    return status > 0 ? fail(EINVAL, "%s", buf_text(&complaint)) : status;
}

static int check_root(const char *root)
{
    AUTO(strings) struct strings names = { 0 };
    TRY(io_list(AT_FDCWD, root, &names));
    if (strings_has(&names, "manifest.json") || strings_has(&names, "oci-layout"))
        return fail(EINVAL,
                    "it holds an image's layers; load it with podman or Docker, and give its name");
    return names.count ? 0 : fail(EINVAL, "it is empty");
}

/* With an engine, `source` is an image's id; else a tar. */
static int make_root(const char *store, const char *engine, const char *source, const char *root)
{
    AUTO(tempdir) struct tempdir scratch = { 0 };
    TRY(tempdir_make(store, &scratch));
    AUTO(mem)
    char *exported = path_join(scratch.path, "tar"), *unpacked = path_join(scratch.path, "root");
    TRY(engine ? engine_export(engine, source, exported) : 0);
    TRY(unpack(engine ? exported : source, unpacked));
    TRY(check_root(unpacked));
    /* Or a crash could leave a root whose files are empty. */
    if (chmod(unpacked, 0755) < 0 || syncfs(scratch.fd) < 0 || rename(unpacked, root) < 0)
        return fail_cause(errno, "cannot make %s", root);
    return 0;
}

/* The lock on the folder is held by whoever adds or removes a root. */
static int lock_images(const char *dir, int how)
{
    int r = io_make_dirs(AT_FDCWD, dir, 0700);
    AUTO(fd) int fd = r < 0 ? r : open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 || TEMP_FAILURE_RETRY(flock(fd, how)) < 0)
        return fail_cause(r < 0 ? r : errno, "cannot lock %s", dir);
    return fd_take(&fd);
}

/* Returns 0 if it is not there. */
static int use_root(struct image *image)
{
    struct stat st;
    image->lock = open(image->root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (image->lock < 0)
        return errno == ENOENT ? 0 : fail_cause(errno, "cannot open %s", image->root);
    if (TEMP_FAILURE_RETRY(flock(image->lock, LOCK_SH)) < 0 || stat(image->root, &st) < 0) {
        close(fd_take(&image->lock));
        return errno == ENOENT ? 0 : fail_cause(errno, "cannot lock %s", image->root);
    }
    return 1;
}

static int identify_file(const char *path, struct buf *id)
{
    struct stat st;
    if (stat(path, &st) < 0)
        return fail_bare(errno);
    if (!S_ISREG(st.st_mode))
        return fail(EINVAL, "it is not a file; give a tar of a root filesystem");
    uint64_t facts[] = { st.st_dev, st.st_ino, st.st_size, st.st_ctim.tv_sec, st.st_ctim.tv_nsec };
    buf_printf(id, "tar-%016" PRIx64, (uint64_t)XXH3_64bits(facts, sizeof facts));
    return 0;
}

static int open_root(const char *store, const char *name, void (*say)(const char *format, ...),
                     struct image *out)
{
    AUTO(buf) struct buf id = { 0 };
    const char *engine = NULL;
    TRY(image_is_file(name) ? identify_file(name, &id)
                            : engine_find_image(name, say, &engine, &id, out));
    AUTO(mem) char *dir = path_join(store, IMAGES);
    out->root = path_join(dir, id.data);
    int r = use_root(out);
    if (r)
        return r;
    AUTO(fd) int adding = lock_images(dir, LOCK_EX);
    TRY(adding);
    if (access(out->root, F_OK) < 0) {
        if (engine)
            say("unpacking %s, once", name);
        TRY(make_root(store, engine, engine ? id.data : name, out->root));
    }
    return use_root(out) ?: fail_bare(ENOENT);
}

int image_open(const char *store, const char *name, void (*say)(const char *format, ...),
               struct image *out)
{
    int r = open_root(store, name, say, out);
    return r < 0 ? fail(r, "cannot use the image %s: %s", name, error_text(r)) : 0;
}

int image_keep(const struct image *image, const char *store, uint64_t id)
{
    AUTO(mem) char *path = runs_private_path(store, id, KEPT_IMAGE), *dir = path_parent(path);
    int r = io_make_dirs(AT_FDCWD, dir, 0700);
    unlink(path);
    if (r < 0 || (symlink(path_name(image->root), path) < 0 && errno != EEXIST))
        return fail_cause(r < 0 ? r : errno, "cannot make %s", path);
    return 0;
}

static void list_kept(const char *store, const struct numbers *ids, struct strings *out)
{
    VEC_EACH (id, ids) {
        AUTO(mem) char *path = runs_private_path(store, *id, KEPT_IMAGE);
        char name[NAME_MAX + 1] = "";
        if (readlink(path, name, NAME_MAX) > 0)
            strings_add(out, name);
    }
}

int images_collect(const char *store, const struct numbers *ids)
{
    AUTO(mem) char *dir = path_join(store, IMAGES);
    AUTO(strings) struct strings names = { 0 }, kept = { 0 };
    if (io_list(AT_FDCWD, dir, &names) < 0)
        return 0;
    AUTO(fd) int removing = lock_images(dir, LOCK_EX);
    TRY(removing);
    list_kept(store, ids, &kept);
    int count = 0;
    VEC_EACH (name, &names) {
        AUTO(fd) int root = openat(removing, *name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        AUTO(tempdir) struct tempdir bin = { 0 };
        if (root < 0 || strings_has(&kept, *name) || flock(root, LOCK_EX | LOCK_NB) < 0)
            continue;
        /* In one step, so that no run finds half of it. */
        TRY(tempdir_make(store, &bin));
        count += renameat(removing, *name, bin.fd, "root") == 0;
    }
    return count;
}
