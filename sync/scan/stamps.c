#include "sync/scan/stamps.h"

#include <xxhash.h>

#include "util/io.h"
#include "util/mounts.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    DEVICE_SHIFT = 49
};

void stamp_attr(const struct stat *st, struct stamp_home home, struct attr *out)
{
    attr_from_stat(st, out);
    if (home.foreign) {
        out->uid = geteuid();
        out->gid = getegid();
    }
    if (st->st_dev != home.device)
        out->number ^= (XXH3_64bits(&st->st_dev, sizeof st->st_dev) % 0x3fff + 1) << DEVICE_SHIFT;
}

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * SECOND + time.tv_nsec);
}

bool stamp_same(const struct attr *a, const struct attr *b)
{
    return a->number == b->number && a->mode == b->mode && a->uid == b->uid && a->gid == b->gid &&
           (a->size == b->size || !S_ISREG(a->mode)) &&
           nanoseconds(a->mtime) == nanoseconds(b->mtime) &&
           nanoseconds(a->ctime) == nanoseconds(b->ctime);
}

uint64_t stamp_digest(const struct attr *attr)
{
    const uint64_t fields[] = { attr->number << (64 - DEVICE_SHIFT), attr->size, attr->mode,
                                nanoseconds(attr->mtime), nanoseconds(attr->ctime) };
    return XXH3_64bits(fields, sizeof fields);
}

void stamp_settle(const struct attr *attr)
{
    /* A filesystem that keeps whole seconds may keep only even ones. */
    int64_t tick = attr->ctime.tv_nsec || attr->mtime.tv_nsec ? 1 : 2 * SECOND;
    for (;;) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME_COARSE, &now);
        int64_t left = nanoseconds(attr->ctime) + tick - nanoseconds(now);
        /* A time far ahead comes from another clock, and no wait would help. */
        if (left <= 0 || left > tick + 20 * MILLISECOND)
            return;
        nanosleep(&(struct timespec){ .tv_nsec = MILLISECOND }, NULL);
    }
}

static uint64_t take(const struct stamp *stamp, bool settle, bool *is_dir)
{
    const char *path = stamp->path;
    AUTO(mem) char *parent = stamp->through_links ? xmemdup(path, path_name(path) - path) : NULL;
    uint64_t value = 0;
    if (parent && mount_is_behind_link(parent))
        return value;
    for (int flags = AT_SYMLINK_NOFOLLOW;; flags = 0) {
        struct stat st;
        struct attr attr;
        if (fstatat(AT_FDCWD, path, &st, flags) < 0)
            return value;
        attr_from_stat(&st, &attr);
        if (settle)
            stamp_settle(&attr);
        value ^= stamp_digest(&attr);
        if (is_dir && flags)
            *is_dir = S_ISDIR(st.st_mode);
        if (!S_ISLNK(st.st_mode) || mount_is_behind_link(path))
            return value;
    }
}

static uint64_t add(struct stamps *stamps, struct stamp stamp, bool *is_dir)
{
    stamp.value = take(&stamp, true, is_dir);
    VEC_PUSH(stamps, stamp);
    return stamp.value;
}

uint64_t stamps_add(struct stamps *stamps, const char *dir, const char *name)
{
    return add(stamps, (struct stamp){ path_join(dir, name), .through_links = true }, NULL);
}

void stamps_add_tree(struct stamps *stamps, const char *dir, const char *name)
{
    AUTO(strings) struct strings queue = { 0 };
    strings_adopt(&queue, path_join(dir, name));
    for (size_t i = 0; i < queue.count; i++) {
        bool is_dir = false;
        add(stamps, (struct stamp){ xstrdup(queue.items[i]) }, &is_dir);
        AUTO(strings) struct strings names = { 0 };
        /* What cannot be listed, git cannot read either. */
        if (is_dir && io_list(AT_FDCWD, queue.items[i], &names) == 0)
            VEC_EACH (child, &names)
                strings_adopt(&queue, path_join(queue.items[i], *child));
    }
}

bool stamps_current(const struct stamps *stamps)
{
    VEC_EACH (stamp, stamps)
        if (take(stamp, false, NULL) != stamp->value)
            return false;
    return true;
}

DEFINE_LIST_DROP(stamps, stamp, free(stamp->path))
