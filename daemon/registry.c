/* In the catalog, a workspace is a link and a note of one name. The note is written last and
 * removed first; what a crash leaves without one is swept away at the next start. */
#include "daemon/registry.h"

#include <inttypes.h>
#include <stdio.h>

#include "util/idmap.h"
#include "util/io.h"
#include "util/text.h"

#define WORKSPACE_PREFIX "ws/"

static void redact(void *context, struct buf *text)
{
    struct ws *ws = context;
    scanner_redact(ws->registry->scanner, ws->worktree, text);
}

struct ws *ws_new(struct registry *registry, const struct ws *fields)
{
    struct ws *ws = xmemdup(fields, sizeof *ws);
    ws->registry = registry;
    ws->refs = 1;
    ws->writers = writers_new(ws->volume, ws->name, redact, ws);
    ws->lock = (struct lock)LOCK_INIT(RANK_WORKSPACE);
    pthread_cond_init(&ws->given_back, NULL);
    return ws;
}

struct ws *ws_ref(struct ws *ws)
{
    ws->refs++;
    return ws;
}

void ws_unref(struct ws *ws)
{
    if (--ws->refs)
        return;
    assert(!ws->mount);
    writers_free(ws->writers);
    volume_unref(ws->volume);
    strings_drop(&ws->writable);
    free(ws->name);
    free(ws->parent);
    free(ws->worktree);
    free(ws->at);
    free(ws->path);
    free(ws);
}

DEFINE_LIST_DROP(ws_list, ws, ws_unref(*ws))

int registry_find(struct registry *registry, const char *name, struct ws **out)
{
    LOCKED(&registry->lock);
    struct ws *ws = map_get(&registry->by_name, name);
    if (!ws) {
        TRY(workspace_check_name(name, "workspace name"));
        return fail(ENOENT, "no workspace '%s'; see 'wsfs list'", name);
    }
    *out = ws_ref(ws);
    return 0;
}

static int by_age(const void *a, const void *b)
{
    uint64_t x = volume_id((*(struct ws *const *)a)->volume);
    uint64_t y = volume_id((*(struct ws *const *)b)->volume);
    return (x > y) - (x < y);
}

struct ws_list registry_list(struct registry *registry)
{
    struct ws_list all = { 0 };
    LOCKED(&registry->lock);
    MAP_EACH (slot, &registry->by_name)
        VEC_PUSH(&all, ws_ref(slot->value));
    VEC_SORT(&all, by_age);
    return all;
}

static int write_record(struct volume *catalog, const struct ws *ws)
{
    AUTO(mem) char *key = xformat(WORKSPACE_PREFIX "%s", ws->name);
    AUTO(buf) struct buf record = { 0 };
    wire_put_text(&record, ws->parent);
    wire_put_text(&record, ws->worktree);
    wire_put_text(&record, ws->at);
    wire_put(&record, ws->made_at);
    wire_put_signed(&record, ws->created);
    wire_put(&record, ws->read_only);
    wire_put_strings(&record, &ws->writable);
    if (ws->trial)
        wire_put(&record, true);
    TRY(volume_set_link(catalog, NULL, key, ws->volume));
    return volume_set_note(catalog, NULL, key, &record);
}

static int erase(struct volume *catalog, const char *key)
{
    TRY(volume_set_note(catalog, NULL, key, NULL));
    return volume_set_link(catalog, NULL, key, NULL);
}

static int erase_record(struct volume *catalog, const struct ws *ws)
{
    AUTO(mem) char *key = xformat(WORKSPACE_PREFIX "%s", ws->name);
    return erase(catalog, key);
}

static int load_record(struct registry *registry, const char *key)
{
    struct volume *catalog = store_catalog(registry->store);
    AUTO(buf) struct buf record = { 0 };
    struct ws fields = { .recorded = true };
    int r = volume_note(catalog, key, &record);
    if (r == -ENOENT)
        return erase(catalog, key);
    TRY(r);
    TRY(volume_link(catalog, key, &fields.volume));
    struct wire in = wire_from(record.data, record.len);
    fields.name = xstrdup(key + strlen(WORKSPACE_PREFIX));
    fields.parent = xstrdup(wire_get_text(&in));
    fields.worktree = xstrdup(wire_get_text(&in));
    fields.at = xstrdup(wire_get_text(&in));
    fields.made_at = wire_get(&in);
    fields.created = wire_get_signed(&in);
    fields.read_only = wire_get(&in);
    wire_get_strings(&in, &fields.writable);
    fields.trial = in.left && wire_get(&in);
    map_put(&registry->by_name, fields.name, ws_new(registry, &fields));
    return 0;
}

static bool is_orphan(const struct idmap *living, const char *id)
{
    uint64_t number = strtoull(id, NULL, 10);
    return number && !idmap_find(living, number);
}

/* Removes what is kept under the ids of workspaces that are gone. */
static int sweep(struct registry *registry)
{
    static const char *const prefixes[] = { "snapshot/", "of/" };
    struct volume *catalog = store_catalog(registry->store);
    AUTO(idmap) struct idmap living = { 0 };
    AUTO(ws_list) struct ws_list all = registry_list(registry);
    VEC_EACH (ws, &all)
        idmap_insert(&living, volume_id((*ws)->volume));
    for (size_t i = 0; i < COUNT(prefixes); i++) {
        AUTO(strings) struct strings keys = { 0 };
        volume_names(catalog, prefixes[i], &keys);
        VEC_EACH (key, &keys)
            if (is_orphan(&living, *key + strlen(prefixes[i])))
                TRY(erase(catalog, *key));
    }
    TRY(store_sync(registry->store));
    AUTO(mem) char *private = path_join(registry->path, "private");
    AUTO(fd) int dir = open(private, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    AUTO(strings) struct strings ids = { 0 };
    if (dir >= 0 && io_list(dir, "", &ids) == 0)
        VEC_EACH (id, &ids) {
            int r = is_orphan(&living, *id) ? io_remove_tree(dir, *id) : 0;
            if (r < 0)
                fprintf(stderr, "cannot remove %s/%s: %s\n", private, *id, strerror(-r));
        }
    return 0;
}

int registry_add(struct registry *registry, const struct ws_list *list)
{
    struct volume *catalog = store_catalog(registry->store);
    int r = 0;
    for (size_t i = 0; i < list->count && r >= 0; i++)
        r = write_record(catalog, list->items[i]);
    if (r >= 0)
        r = store_sync(registry->store);
    if (r < 0) {
        r = fail(r, "cannot record the workspace in %s: %s", registry->path, error_text(r));
        KEEP_ERROR;
        VEC_EACH (ws, list)
            erase_record(catalog, *ws);
        return r;
    }
    LOCKED(&registry->lock);
    VEC_EACH (ws, list) {
        (*ws)->recorded = true;
        map_put(&registry->by_name, (*ws)->name, ws_ref(*ws));
    }
    return 0;
}

int registry_delete(struct registry *registry, struct ws *ws)
{
    assert_locked(&registry->change_lock);
    TRY(erase_record(store_catalog(registry->store), ws));
    ws->removed = true;
    lock_take(&registry->lock);
    map_remove(&registry->by_name, ws->name, strlen(ws->name));
    lock_release(&registry->lock);
    ws_unref(ws);
    registry->has_garbage = true;
    return sweep(registry);
}

/* In a damaged store the other workspaces still open, and nothing is swept. */
static void load(struct registry *registry)
{
    AUTO(strings) struct strings keys = { 0 };
    bool whole = !store_failure(registry->store);
    volume_names(store_catalog(registry->store), WORKSPACE_PREFIX, &keys);
    VEC_EACH (key, &keys) {
        int r = load_record(registry, *key);
        if (r < 0)
            fprintf(stderr, "cannot open %s: %s\n", *key, error_text(r));
        whole &= r >= 0;
    }
    int r = whole ? sweep(registry) : 0;
    if (r < 0)
        fprintf(stderr, "cannot tidy the catalog: %s\n", error_text(r));
}

DEFINE_DROP(registry, registry_close)

int registry_open(const char *path, struct tape *tape, struct registry **out)
{
    AUTO(registry) struct registry *registry = xmalloc(sizeof *registry);
    *registry = (struct registry){ .path = xstrdup(path),
                                   .scanner = scanner_new(path),
                                   .change_lock = LOCK_INIT(RANK_CHANGE),
                                   .gc_lock = LOCK_INIT(RANK_GC),
                                   .lock = LOCK_INIT(RANK_REGISTRY) };
    struct store_hooks hooks;
    scanner_hooks(registry->scanner, &hooks);
    hooks.tape = tape;
    TRY(store_open(path, &hooks, &registry->store));
    TRY(scanner_attach(registry->scanner, registry->store));
    load(registry);
    registry->written_at_gc = store_written(registry->store);
    *out = TAKE(registry);
    return 0;
}

int registry_close(struct registry *registry)
{
    MAP_EACH (slot, &registry->by_name)
        ws_unref(slot->value);
    map_drop(&registry->by_name);
    scanner_free(registry->scanner);
    int r = registry->store ? store_close(registry->store) : 0;
    free(registry->complaint);
    free(registry->path);
    free(registry);
    return r;
}
