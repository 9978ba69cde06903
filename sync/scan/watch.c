#include "sync/scan/watch.h"

#include <stdio.h>
#include <sys/inotify.h>

#include "util/idmap.h"
#include "util/io.h"
#include "util/parallel.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    /* The last close is the only sign of writes through a mapping that has come and gone. */
    EVENTS = IN_ATTRIB | IN_MODIFY | IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVE,
    BATCH = 64 << 10,
};

void touched_dirs_add(struct touched_dirs *touched, const char *dir)
{
    for (size_t len = strlen(dir); !map_find(&touched->listed, dir, len);) {
        map_insert(&touched->listed, dir, len);
        const char *slash = memrchr(dir, '/', len);
        len = slash ? slash - dir : 0;
    }
}

void touched_dirs_add_parent(struct touched_dirs *touched, const char *path)
{
    AUTO(mem) char *dir = path_parent(path);
    touched_dirs_add(touched, dir);
}

void touched_dirs_add_whole(struct touched_dirs *touched, const char *dir)
{
    touched_dirs_add(touched, dir);
    map_put(&touched->whole, dir, NULL);
}

void touched_dirs_drop(struct touched_dirs *touched)
{
    map_drop(&touched->listed);
    map_drop(&touched->whole);
}

struct watch {
    int fd;
    pthread_mutex_t lock;
    struct map paths; /* by watch descriptor */
    bool incomplete;
};

struct watch *watch_new(void)
{
    int fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (fd < 0)
        return NULL;
    struct watch *watch = xcalloc(1, sizeof *watch);
    watch->fd = fd;
    pthread_mutex_init(&watch->lock, NULL);
    return watch;
}

void watch_free(struct watch *watch)
{
    if (!watch)
        return;
    close(watch->fd);
    MAP_EACH (slot, &watch->paths)
        free(slot->value);
    map_drop(&watch->paths);
    free(watch);
}

static void add(struct watch *watch, const char *place, const char *path)
{
    int id = inotify_add_watch(watch->fd, place, EVENTS | IN_ONLYDIR | IN_EXCL_UNLINK);
    LOCKED(&watch->lock);
    if (id < 0) {
        watch->incomplete = true;
        return;
    }
    struct map_slot *slot = map_insert(&watch->paths, &id, sizeof id);
    if (slot->value && text_equal(slot->value, path))
        return;
    free(slot->value);
    slot->value = xstrdup(path);
}

void watch_add(struct watch *watch, int fd, const char *path)
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    add(watch, link, path);
}

void watch_add_under(struct watch *watch, const char *top, const char *path)
{
    AUTO(mem) char *place = path_join(top, path);
    add(watch, place, path);
}

bool watch_complete(const struct watch *watch)
{
    return !watch->incomplete;
}

static void note_event(struct watch *watch, const struct inotify_event *event,
                       struct touched_dirs *out)
{
    struct map_slot *slot = map_find(&watch->paths, &event->wd, sizeof event->wd);
    if (!slot)
        return;
    touched_dirs_add(out, slot->value);
    if (event->len && event->mask & IN_ISDIR && event->mask & (IN_CREATE | IN_MOVED_TO)) {
        AUTO(mem) char *path = path_join(slot->value, event->name);
        touched_dirs_add_whole(out, path);
    }
    if (event->mask & IN_IGNORED)
        free(map_remove(&watch->paths, &event->wd, sizeof event->wd));
}

bool watch_drain(struct watch *watch, struct touched_dirs *out)
{
    AUTO(mem) char *events = xmalloc(BATCH);
    bool lost = watch->incomplete;
    for (;;) {
        ssize_t len = read(watch->fd, events, BATCH);
        if (len < 0)
            return !lost && errno == EAGAIN;
        for (ssize_t at = 0; at < len;) {
            const struct inotify_event *event = (const void *)(events + at);
            lost |= (event->mask & (IN_Q_OVERFLOW | IN_UNMOUNT)) != 0;
            note_event(watch, event, out);
            at += sizeof *event + event->len;
        }
        /* The queue was empty at that moment, and a busy writer would keep this loop going. */
        if (len < BATCH / 2)
            return !lost;
    }
}

bool watch_trusts(const char *type)
{
    static const char *const local[] = { "ext4", "ext3",  "ext2", "xfs",      "btrfs",
                                         "zfs",  "tmpfs", "f2fs", "bcachefs", "overlay" };
    for (size_t i = 0; i < COUNT(local); i++)
        if (text_equal(type, local[i]))
            return true;
    return false;
}

struct mappings {
    const char *worktree;
    struct strings processes;
    pthread_mutex_t lock;
    struct strings *found;
};

/* A line is "START-END rw-s OFFSET DEVICE INODE   PATH". */
static int read_mappings(void *context, size_t index)
{
    struct mappings *search = context;
    const char *name = search->processes.items[index];
    if (*name < '1' || *name > '9')
        return 0;
    AUTO(mem) char *maps = xformat("/proc/%s/maps", name);
    AUTO(buf) struct buf text = { 0 };
    /* It may have ended, or be another user's. */
    if (io_read_file(AT_FDCWD, maps, SIZE_MAX / 2, &text) < 0 || !text.len)
        return 0;
    for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
        const char *mode = strchr(line, ' '), *path = strchr(line, '/');
        if (path && mode && mode + 4 < path && mode[2] == 'w' && mode[4] == 's' &&
            path_within(path, search->worktree) && path[strlen(search->worktree)]) {
            LOCKED(&search->lock);
            strings_add(search->found, path + strlen(search->worktree) + 1);
        }
    }
    return 0;
}

void watch_mapped(const char *worktree, struct strings *out)
{
    struct mappings search = { worktree, .lock = PTHREAD_MUTEX_INITIALIZER, .found = out };
    if (io_list(AT_FDCWD, "/proc", &search.processes) == 0)
        parallel_each(search.processes.count, 200, read_mappings, &search);
    strings_drop(&search.processes);
    strings_sort(out);
}
