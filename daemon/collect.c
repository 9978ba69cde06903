#include "daemon/collect.h"

#include <malloc.h>
#include <stdio.h>

#include "daemon/session.h"
#include "daemon/settings.h"
#include "util/text.h"

#define QUIET (30 * SECOND)
#define GIB (1ULL << 30)

enum {
    WORTH_WHEN_QUIET = 16 << 20,
    WORTH_AT_LEAST = 1 << 20,
    /* Of the room that the store could have, what old versions of ignored files may take, and what
     * one workspace's rows may. */
    DISK_SHARE = 8,
};

struct collecting {
    struct registry *registry;
    const struct repo *repo;
};

static int classify(void *context, UNUSED struct volume *volume, const struct strings *paths,
                    bool *disposable)
{
    return scanner_ignored(((struct collecting *)context)->repo, paths, disposable);
}

static void origin_in_use(void *context, const struct buf *origin)
{
    scanner_gc_origin(((struct collecting *)context)->registry->scanner, origin);
}

static uint64_t free_bytes(struct store *store)
{
    struct statvfs fs;
    return store_statfs(store, &fs) < 0 ? UINT64_MAX : (uint64_t)fs.f_bavail * fs.f_frsize;
}

static int forget_removed(struct store *store, int64_t keep_since)
{
    AUTO(strings) struct strings keys = { 0 };
    volume_names(store_catalog(store), LINK_REMOVED, &keys);
    VEC_EACH (key, &keys)
        if (strtoll(path_name(*key), NULL, 10) < keep_since)
            TRY(volume_set_link(store_catalog(store), NULL, *key, NULL));
    return 0;
}

static int collect(struct registry *registry, const struct repo *repo, struct settings settings,
                   struct gc_report *out)
{
    struct statvfs fs;
    TRY(store_statfs(registry->store, &fs));
    int64_t now = clock_wall();
    struct collecting collecting = { registry, repo };
    struct gc_policy policy = {
        .keep_since = now - (int64_t)MIN(settings.keep, (uint64_t)(now / SECOND)) * SECOND,
        .disposable_budget = MIN(settings.keep_ignored, free_bytes(registry->store) / DISK_SHARE),
        .history_budget = settings.quota,
        .row_budget = MIN(2 * GIB, (uint64_t)fs.f_blocks * fs.f_frsize / DISK_SHARE),
        .context = &collecting,
        .classify = classify,
        .origin_in_use = origin_in_use,
    };
    LOCKED(&registry->gc_lock);
    scanner_forget_removed(registry->scanner, repo);
    forget_removed(registry->store, policy.keep_since); /* a full disk must not stop the rest */
    scanner_gc_begin(registry->scanner);
    int r = store_gc(registry->store, &policy, out);
    KEEP_ERROR;
    out->bytes += scanner_gc_end(registry->scanner, r >= 0);
    malloc_trim(0);
    return r;
}

static void count_from_here(struct registry *registry)
{
    registry->has_garbage = false;
    registry->written_at_gc = store_written(registry->store);
}

int serve_gc(struct session *session, uint64_t *volumes, uint64_t *steps, uint64_t *bytes)
{
    const struct repo *repo;
    struct settings settings;
    struct gc_report report = { 0 };
    TRY(session_repo(session, &repo));
    TRY(settings_apply(session->registry, repo, &settings));
    count_from_here(session->registry);
    TRY(collect(session->registry, repo, settings, &report));
    *volumes = report.volumes;
    *steps = report.steps;
    *bytes = report.bytes;
    return 0;
}

bool collect_is_due(struct registry *registry, int64_t quiet)
{
    uint64_t then = registry->written_at_gc, written = store_written(registry->store) - then;
    if (store_failure(registry->store))
        return false;
    if (quiet >= QUIET && (registry->has_garbage || written >= WORTH_WHEN_QUIET))
        return true;
    /* A writer that never rests must not fill the disk with old versions. */
    return written >= WORTH_AT_LEAST && written >= MIN(8 * GIB, free_bytes(registry->store) / 2);
}

static int find_repo(struct registry *registry, struct repo *out)
{
    AUTO(strings) struct strings places = { 0 };
    strings_adopt(&places, path_join(registry->path, "../.."));
    AUTO(ws_list) struct ws_list all = registry_list(registry);
    VEC_EACH (ws, &all)
        if (!strings_has(&places, (*ws)->worktree))
            strings_add(&places, (*ws)->worktree);
    VEC_EACH (place, &places) {
        if (repo_find(*place, NULL, out) == 0 && text_equal(out->store, registry->path))
            return 0;
        repo_drop(out);
    }
    return fail(ENOENT, "no working tree is known to read the settings of; run 'wsfs gc' in one");
}

static void complain(struct registry *registry, const char *what, int cause)
{
    char *text = xformat("automatic gc %s: %s", what, error_text(cause));
    fprintf(stderr, "%s\n", text);
    free(atomic_exchange(&registry->complaint, text));
}

void collect_unasked(struct registry *registry)
{
    AUTO(repo) struct repo repo = { 0 };
    struct settings settings;
    count_from_here(registry);
    int r = find_repo(registry, &repo);
    if (r >= 0) {
        if ((r = settings_apply(registry, &repo, &settings)) < 0)
            complain(registry, "may have kept more than you want", r);
        r = collect(registry, &repo, settings, &(struct gc_report){ 0 });
    }
    if (r < 0)
        complain(registry, "failed", r);
}
