#include "daemon/mounting.h"

#include <stdio.h>
#include <xxhash.h>

#include "daemon/ancestry.h"
#include "daemon/mount_point.h"
#include "fs/device.h"
#include "sync/scan/index_location.h"
#include "util/io.h"
#include "util/mounts.h"
#include "util/text.h"

#define PATIENCE (2 * SECOND)
#define SHORT_PATIENCE (100 * MILLISECOND)

/* One directory for each store, named so that a person can tell whose it is. */
static char *path_at(const struct ws *ws, const struct caller_paths *paths)
{
    if (*ws->at || !*paths->mounts)
        return xstrdup(ws->at);
    const char *store = ws->registry->path;
    AUTO(mem) char *top = xmemdup(store, MAX(path_name(store) - store - 1, 0));
    if (text_ends(top, "/.git"))
        top[strlen(top) - strlen("/.git")] = '\0';
    return xformat("%s/%.64s-%08x/%s", paths->mounts[1] ? paths->mounts : "", path_name(top),
                   (uint32_t)XXH3_64bits(store, strlen(store)), ws->name);
}

static bool has_store(const char *worktree, const char *store)
{
    AUTO(mem) char *usual = path_join(worktree, ".git/wsfs");
    AUTO(repo) struct repo repo = { 0 };
    return text_equal(usual, store) ||
           (repo_find(worktree, NULL, &repo) == 0 && text_equal(repo.store, store) &&
            text_equal(repo.worktree, worktree));
}

char *ws_worktree(struct ws *ws, const char *fallback)
{
    if (text_equal(ws->worktree, fallback))
        return xstrdup(fallback);
    if (!ws->at_home || access(ws->worktree, F_OK) < 0)
        ws->at_home = has_store(ws->worktree, ws->registry->path);
    return xstrdup(ws->at_home ? ws->worktree : fallback);
}

static bool is_serving(const struct ws *ws)
{
    return ws->mount && !mount_await_end(ws->mount, 0);
}

bool ws_is_mounted(struct ws *ws)
{
    LOCKED(&ws->lock);
    return is_serving(ws);
}

struct workspace ws_describe(struct ws *ws, const struct caller_paths *paths)
{
    struct workspace out = { .name = xstrdup(ws->name),
                             .parent = xstrdup(ws->parent),
                             .worktree = ws_worktree(ws, paths->worktree),
                             .id = volume_id(ws->volume),
                             .created = ws->created,
                             .read_only = ws->read_only };
    strings_add_all(&out.writable, (const char *const *)ws->writable.items);
    LOCKED(&ws->lock);
    out.mounted = is_serving(ws);
    out.path = out.mounted ? xstrdup(ws->path) : path_at(ws, paths);
    return out;
}

/* The mount, if it is serving, for work that may wait. It stays until give_back. */
static struct mount *borrow(struct ws *ws)
{
    LOCKED(&ws->lock);
    if (!is_serving(ws))
        return NULL;
    ws->borrowers++;
    return ws->mount;
}

static void give_back(struct ws *ws)
{
    LOCKED(&ws->lock);
    ws->borrowers--;
    pthread_cond_broadcast(&ws->given_back);
}

uint64_t ws_settle(struct ws *ws, struct buf *path)
{
    struct mount *mount = borrow(ws);
    if (!mount)
        return 0;
    buf_puts(path, ws->path);
    uint64_t writes = mount_settle(mount);
    give_back(ws);
    return writes;
}

void ws_refresh(struct ws *ws, uint64_t inode)
{
    struct mount *mount = borrow(ws);
    if (!mount)
        return;
    mount_refresh(mount, inode);
    give_back(ws);
}

void ws_locate_index(struct ws *ws, const char *path, bool sandboxed)
{
    uint64_t inode;
    if (index_location_set(ws->volume, path, sandboxed, &inode) == 0 && inode)
        ws_refresh(ws, inode);
}

static const struct mount_entry *workspace_over(const struct mount_table *table, const char *path)
{
    const struct mount_entry *found = NULL;
    VEC_EACH (entry, table)
        if (entry->worktree && path_within(path, entry->path))
            found = entry;
    return found;
}

/* Whether a workspace may be mounted there, so that the daemon must keep away. */
static bool is_covered(const char *path)
{
    AUTO(mount_table) struct mount_table table = { 0 };
    return mount_table_read(&table) < 0 || workspace_over(&table, path);
}

bool ws_place_is_missing(const char *path)
{
    return !is_covered(path) && access(path, F_OK) < 0;
}

static int is_attached(const struct ws *ws)
{
    AUTO(mount_table) struct mount_table table = { 0 };
    TRY(mount_table_read(&table));
    const struct mount_entry *entry = workspace_over(&table, ws->path);
    return entry && text_equal(entry->path, ws->path);
}

static bool owns_directory(const struct ws *ws)
{
    return !*ws->at || ws->made_at;
}

static void vacate(const struct ws *ws, const char *path)
{
    mount_point_give_up(path, owns_directory(ws));
    AUTO(mem) char *parent = path_parent(path);
    if (!*ws->at)
        rmdir(parent);
}

/* In this order, a device that the keeper holds has its memo. */
static void release_held(struct custody *custody, uint64_t id)
{
    custody_release(custody, HELD_DEVICE, id);
    custody_release(custody, HELD_MEMO, id);
}

static void release_mount(struct ws *ws)
{
    lock_take(&ws->lock);
    struct mount *mount = TAKE(ws->mount);
    while (ws->borrowers)
        pthread_cond_wait(&ws->given_back, &ws->lock.mutex);
    lock_release(&ws->lock);
    /* A successor could not go on with it once its unlinked files are dropped. */
    custody_release(ws->registry->custody, HELD_DEVICE, volume_id(ws->volume));
    if (mount)
        mount_free(mount);
    writers_end_steps(ws->writers);
    tape_map_close(TAKE(ws->memo));
    release_held(ws->registry->custody, volume_id(ws->volume));
}

static int still_in_use(const struct ws *ws)
{
    return fail(EBUSY,
                "'%s' has been unmounted from %s, but a process still uses it; end that, for "
                "instance with 'wsfs kill %s', or run 'wsfs stop'",
                ws->name, ws->path, ws->name);
}

static bool is_path_of_another(struct ws *ws, const char *path)
{
    AUTO(ws_list) struct ws_list all = registry_list(ws->registry);
    VEC_EACH (other, &all)
        if (*other != ws && (text_equal((*other)->at, path) ||
                             (is_serving(*other) && text_equal((*other)->path, path))))
            return true;
    return false;
}

/* Returns as mount_point_open does. */
static int prepare_directory(struct ws *ws, const char *path, const char *worktree, char **aside)
{
    const char *remedy = *ws->at ? "choose another directory" : "set WSFS_MOUNTS to another place";
    if (!*path)
        return fail(EINVAL, "there is no place for mounts; set HOME or WSFS_MOUNTS");
    if (path_within(path, worktree) || path_within(path, ws->registry->path))
        return fail(EINVAL, "cannot mount at %s, which is inside the repository; %s", path, remedy);
    AUTO(mount_table) struct mount_table table = { 0 };
    TRY(mount_table_read(&table));
    const struct mount_entry *over = workspace_over(&table, path);
    bool taken = (*ws->at || over) && is_path_of_another(ws, path);
    if (taken || (over && !(text_equal(over->path, path) && device_clear_if_dead(path))))
        return fail(EBUSY, "cannot mount at %s, which belongs to another workspace; %s", path,
                    remedy);
    enum strays strays = !aside ? STRAYS_REFUSE : *ws->at ? STRAYS_IF_GUARDED : STRAYS_SET_ASIDE;
    int dir = mount_point_open(path, strays, aside);
    if (dir == -ENOTEMPTY)
        return fail(dir, "cannot mount at %s, which is not empty; move its files away%s", path,
                    *ws->at ? ", or choose another directory" : "");
    return dir < 0 ? fail(dir, "cannot mount at %s: %s; %s", path, strerror(-dir), remedy) : dir;
}

/* The memo's own entry is the path, whether wsfs may remove that directory, and a trial's maker. */

static void write_place(struct ws *ws, const char *path)
{
    AUTO(buf) struct buf place = { 0 };
    wire_put_text(&place, path);
    wire_put(&place, owns_directory(ws));
    wire_put(&place, ws->maker);
    wire_put(&place, ws->maker_started);
    tape_map_set(ws->memo, memo_key(MEMO_PLACE, 0), &place);
}

struct mount_place {
    char *path;
    bool is_owned;
    pid_t maker;
    uint64_t maker_started;
};

static void mount_place_drop(struct mount_place *place)
{
    free(place->path);
}

/* Without a memo, its path is "". */
static struct mount_place read_place(struct tape_map *memo)
{
    AUTO(buf) struct buf bytes = { 0 };
    if (memo)
        tape_map_get(memo, memo_key(MEMO_PLACE, 0), &bytes);
    struct wire in = wire_from(bytes.data, bytes.len);
    struct mount_place place = { xstrdup(wire_get_text(&in)) };
    place.is_owned = wire_get(&in);
    place.maker = (pid_t)wire_get(&in);
    place.maker_started = wire_get(&in);
    return place;
}

static int serve_device(struct ws *ws, int device)
{
    AUTO(mount_place) struct mount_place place = read_place(ws->memo);
    struct mount_options options = { .path = place.path,
                                     .device = device,
                                     .store = ws->registry->store,
                                     .volume = ws->volume,
                                     .writers = ws->writers,
                                     .slots = ws->registry->slots,
                                     .memo = ws->memo,
                                     .read_only = ws->read_only,
                                     .writable = &ws->writable,
                                     .changed_since = ancestry_changed_since_scan };
    struct mount *mount;
    TRY(mount_new(&options, &mount));
    LOCKED(&ws->lock);
    ws->mount = mount;
    free(ws->path);
    ws->path = TAKE(place.path);
    ws->maker = place.maker;
    ws->maker_started = place.maker_started;
    return 0;
}

/* The keeper has the memo and the device before any request is read. */
static int attach(struct ws *ws, const char *path, const char *worktree)
{
    struct custody *custody = ws->registry->custody;
    uint64_t id = volume_id(ws->volume);
    int memo = custody_hold(custody, HELD_MEMO, id, io_memory_file(NULL));
    int r = memo < 0 ? memo : tape_map_open(memo, &ws->memo);
    if (r < 0)
        return fail(r, "cannot mount at %s: %s", path, error_text(r));
    write_place(ws, path);
    int device =
        custody_hold(custody, HELD_DEVICE, id, device_mount(path, worktree, ws->read_only));
    TRY(device);
    r = serve_device(ws, device);
    if (r >= 0 && (r = mount_start(ws->mount)) >= 0)
        return 0;
    KEEP_ERROR;
    release_mount(ws);
    device_unmount(path, true);
    return r;
}

int ws_mount(struct ws *ws, const struct caller_paths *paths, char **aside)
{
    assert_locked(&ws->registry->change_lock);
    if (ws->removed)
        return fail(ENOENT, "'%s' has been removed", ws->name);
    if (is_serving(ws)) {
        int attached = is_attached(ws);
        if (attached)
            return MIN(attached, 0);
        if (!mount_await_end(ws->mount, PATIENCE))
            return still_in_use(ws);
    }
    if (ws->mount)
        release_mount(ws);
    AUTO(mem) char *path = path_at(ws, paths);
    AUTO(mem) char *worktree = ws_worktree(ws, paths->worktree);
    AUTO(fd) int dir = prepare_directory(ws, path, worktree, aside);
    TRY(dir);
    int r = attach(ws, path, worktree);
    KEEP_ERROR;
    if (r < 0)
        release_mount(ws);
    if (r < 0 && !ws->recorded)
        vacate(ws, path);
    else
        mount_point_guard(dir);
    return r;
}

int ws_unmount(struct ws *ws, bool force)
{
    assert_locked(&ws->registry->change_lock);
    if (!ws->mount)
        return 0;
    int r = is_serving(ws) ? is_attached(ws) : 0;
    if (r > 0)
        r = device_unmount(ws->path, force);
    if (!force)
        TRY(r);
    if (r == 0 && !is_covered(ws->path))
        mount_point_leave(ws->path, owns_directory(ws));
    if (!mount_await_end(ws->mount, force ? SHORT_PATIENCE : PATIENCE) && !force)
        return still_in_use(ws);
    release_mount(ws);
    return r;
}

void ws_vacate(struct ws *ws, const struct caller_paths *paths)
{
    AUTO(mem) char *path = ws->path ? xstrdup(ws->path) : paths ? path_at(ws, paths) : NULL;
    if (path && *path && !is_covered(path))
        vacate(ws, path);
}

int ws_take_mount(struct ws *ws)
{
    struct custody *custody = ws->registry->custody;
    int device = custody_find(custody, HELD_DEVICE, volume_id(ws->volume));
    if (device < 0)
        return fail(ENOENT, "it was being made or ended");
    TRY(tape_map_open(custody_find(custody, HELD_MEMO, volume_id(ws->volume)), &ws->memo));
    return serve_device(ws, device);
}

void mounts_end_held(struct registry *registry, uint64_t id, struct ws *ws)
{
    AUTO(tape_map) struct tape_map *memo = ws ? TAKE(ws->memo) : NULL;
    if (!memo)
        tape_map_open(custody_find(registry->custody, HELD_MEMO, id), &memo);
    AUTO(mount_place) struct mount_place place = read_place(memo);
    release_held(registry->custody, id);
    if (!*place.path)
        return;
    device_clear_if_dead(place.path);
    if (!ws && !is_covered(place.path))
        mount_point_give_up(place.path, place.is_owned);
}

void mounts_clear_dead(struct registry *registry)
{
    AUTO(mount_table) struct mount_table table = { 0 };
    AUTO(ws_list) struct ws_list all = registry_list(registry);
    int r = all.count ? mount_table_read(&table) : 0;
    if (r < 0)
        fprintf(stderr, "%s\n", error_text(r));
    VEC_EACH (entry, &table)
        VEC_EACH (item, &all) {
            const struct ws *ws = *item;
            bool its = entry->worktree && (*ws->at ? text_equal(entry->path, ws->at)
                                                   : text_equal(path_name(entry->path), ws->name));
            if (its && !ws->mount && text_equal(entry->worktree, ws->worktree) &&
                device_clear_if_dead(entry->path) && !is_covered(entry->path))
                mount_point_leave(entry->path, owns_directory(ws));
        }
}
