#include "sandbox/launch/furnish.h"

#include <sched.h>

#include "sandbox/guest/channel.h"
#include "sandbox/guest/paths.h"
#include "sandbox/launch/cache_mount.h"
#include "sandbox/launch/child.h"
#include "sandbox/launch/graft.h"
#include "sandbox/launch/home.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

/* The helper's state. It ends soon, and releases nothing. */
struct helper {
    const struct furnishing *job;
    int *trees; /* one for each graft, or negative */
    struct strings warnings;
};

static int open_mounts(pid_t process)
{
    AUTO(mem) char *path = xformat("/proc/%d/ns/mnt", process);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? fail_bare(errno) : fd;
}

static int enter_mounts(int mounts)
{
    return setns(mounts, CLONE_NEWNS) < 0 ? fail_cause(errno, "cannot enter the sandbox") : 0;
}

static char *fixed_place(const struct sandbox_place *cache)
{
    AUTO(mem) char *name = layout_cache_name(cache);
    return path_join(SANDBOX_MOUNTS, name);
}

static bool is_mount_point(const char *path)
{
    struct stat own, parent;
    return stat(path, &own) == 0 && stat(SANDBOX_MOUNTS, &parent) == 0 &&
           own.st_dev != parent.st_dev;
}

/* The runs of a workspace share one overlay for each cache. `own` is this process's namespace. */
static int borrow_caches(struct helper *helper, const struct run_info *run, int own)
{
    const struct sandbox_layout *layout = helper->job->layout;
    AUTO(fd) int mounts = open_mounts(run->init);
    if (mounts < 0)
        return mounts == -ENOENT || mounts == -ESRCH
                   ? 0
                   : fail_cause(mounts, "cannot reach the caches of the workspace's other run");
    TRY(enter_mounts(mounts));
    for (size_t i = 0; i < layout->grafts.count; i++) {
        if (layout->grafts.items[i]->kind != PLACE_CACHE || helper->trees[i] >= 0)
            continue;
        AUTO(mem) char *path = fixed_place(layout->grafts.items[i]);
        if (is_mount_point(path) && (helper->trees[i] = graft_copy(path)) < 0)
            return fail_cause(helper->trees[i], "cannot share %s with the workspace's other run",
                              layout->grafts.items[i]->path);
    }
    return enter_mounts(own);
}

static int mount_cache(struct helper *helper, const struct sandbox_place *cache)
{
    const struct furnishing *job = helper->job;
    AUTO(mem) char *folder = runs_cache_path(job->store, job->id, cache);
    int tree = cache_mount_overlay(job->layout, cache, folder), cause = tree;
    if (tree >= 0)
        return tree;
    tree = cache_mount_read_only(job->layout, cache);
    strings_adopt(&helper->warnings,
                  xformat("the cache %s is %s: overlayfs fails (%s)", cache->source,
                          tree < 0 ? "left out" : "read-only", strerror(-cause)));
    return tree;
}

/* In a copy of the host's mounts, which ends with this process: it holds every workspace. */
static int gather_caches(struct helper *helper)
{
    const struct sandbox_layout *layout = helper->job->layout;
    size_t count = 0;
    VEC_EACH (graft, &layout->grafts)
        count += (*graft)->kind == PLACE_CACHE;
    if (!count)
        return 0;
    AUTO(fd) int own = unshare(CLONE_NEWNS) < 0 ? fail_bare(errno) : open_mounts(getpid());
    if (own < 0)
        return fail_cause(own, "cannot mount the caches");
    VEC_EACH (run, &helper->job->slot->others)
        TRY(borrow_caches(helper, run, own));
    for (size_t i = 0; i < layout->grafts.count; i++)
        if (layout->grafts.items[i]->kind == PLACE_CACHE && helper->trees[i] < 0)
            helper->trees[i] = mount_cache(helper, layout->grafts.items[i]);
    return 0;
}

static int copy_to(const char *from, const char *to)
{
    AUTO(fd) int tree = graft_copy(from);
    return tree < 0 ? tree : graft_attach(tree, to);
}

static int attach(const struct sandbox_place *place, int tree)
{
    if (place->kind != PLACE_CACHE)
        return graft_attach(tree, place->path);
    AUTO(mem) char *fixed = fixed_place(place);
    if (!is_mount_point(fixed))
        TRY(graft_attach(tree, fixed));
    return copy_to(fixed, place->path);
}

/* From here on this process sees only the sandbox, so no link could lead to the host. */
static int graft_all(struct helper *helper)
{
    const struct sandbox_layout *layout = helper->job->layout;
    for (size_t i = 0; i < layout->grafts.count; i++) {
        const struct sandbox_place *place = layout->grafts.items[i];
        if (place->kind != PLACE_CACHE && place->kind != PLACE_LINK &&
            (helper->trees[i] = graft_copy(place->path)) < 0)
            return fail_cause(helper->trees[i], "cannot take %s to the private home", place->path);
    }
    int r = text_equal(layout_home(layout), SANDBOX_HOME)
                ? 0
                : copy_to(SANDBOX_MOUNTS "/home", layout->host_home);
    if (r < 0)
        return fail_cause(r, "cannot mount the private home at %s", layout->host_home);
    for (size_t i = 0; i < layout->grafts.count; i++)
        if (helper->trees[i] >= 0 && (r = attach(layout->grafts.items[i], helper->trees[i])) < 0)
            return fail_cause(r, "cannot mount %s in the sandbox", layout->grafts.items[i]->path);
    return 0;
}

static int help(const struct furnishing *job, int channel)
{
    AUTO(mem) int *trees = xcalloc(job->layout->grafts.count + 1, sizeof(int));
    memset(trees, -1, job->layout->grafts.count * sizeof(int));
    struct helper helper = { job, trees };
    AUTO(fd) int mounts = open_mounts(job->init);
    int r = mounts < 0 ? mounts : child_enter_network(job->slot->network);
    if (r < 0)
        return fail_cause(r, "cannot enter the sandbox");
    VEC_EACH (entrance, job->entrances) {
        if (entrance_is_file(entrance))
            continue;
        TRY(entrance_open(entrance));
        TRY(furnish_pass_entrance(channel, entrance));
    }
    TRY(gather_caches(&helper));
    TRY(enter_mounts(mounts));
    TRY(graft_all(&helper));
    AUTO(message) struct message done = { .type = MESSAGE_RESULT };
    wire_put_strings(&done.body, &helper.warnings);
    return channel_send(channel, &done);
}

int furnish_pass_entrance(int channel, struct entrance *entrance)
{
    AUTO(message) struct message message = { MESSAGE_RESULT, entrance->port };
    if (entrance->fd >= 0)
        message.fds[message.fd_count++] = fd_take(&entrance->fd);
    return channel_send(channel, &message);
}

int furnish_take_entrance(int channel, struct entrance *entrance)
{
    AUTO(message) struct message message = { 0 };
    TRY(channel_expect(channel, MESSAGE_RESULT, &message));
    entrance->port = message.value;
    entrance->fd = message.fd_count ? fd_take(&message.fds[0]) : -1;
    return 0;
}

int furnish(const struct furnishing *job)
{
    TRY(home_prepare(job->store, job->id, job->layout, !job->slot->others.count, job->warnings));
    AUTO(process) struct process helper = { 0 };
    TRY(child_helper(NULL, 0, job->slot->network, &helper));
    if (!helper.pid)
        channel_exit(helper.in, help(job, helper.in));
    VEC_EACH (entrance, job->entrances)
        if (!entrance_is_file(entrance))
            TRY(furnish_take_entrance(helper.in, entrance));
    AUTO(message) struct message done = { 0 };
    TRY(channel_expect(helper.in, MESSAGE_RESULT, &done));
    struct wire in = wire_from(done.body.data, done.body.len);
    wire_get_strings(&in, job->warnings);
    return 0;
}
