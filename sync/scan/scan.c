/* Deciding how much of a working tree to look at, and running the stages. */
#include "sync/scan/scan.h"

#include <stdarg.h>
#include <stdio.h>
#include <xxhash.h>

#include "sync/model/scan_notes.h"
#include "util/parallel.h"

enum {
    /* A smaller tree is walked in a few milliseconds, and a walk misses nothing that stat shows. */
    WATCHED_ENTRIES = 20000,
    ATTEMPTS = 8,
};

#define CAPTURE_LIMIT (4ULL << 30)
#define SCAN_LIMIT (128ULL << 20)

static bool is_heard(const struct scan *scan, void (*hear)(void *, const char *))
{
    return hear && pthread_equal(scan->thread, pthread_self());
}

void scan_progress(const struct scan *scan, const char *format, ...)
{
    AUTO(mem) char *text = is_heard(scan, scan->request->progress) ? FORMATTED(format) : NULL;
    if (text)
        scan->request->progress(scan->request->context, text);
}

void scan_notice(const struct scan *scan, const char *format, ...)
{
    AUTO(mem) char *text = is_heard(scan, scan->request->notice) ? FORMATTED(format) : NULL;
    if (text)
        scan->request->notice(scan->request->context, text);
}

int scan_unreadable(const struct scan *scan, const char *path, int code)
{
    AUTO(buf) struct buf pattern = { 0 };
    AUTO(buf) struct buf word = { 0 };
    AUTO(mem) char *full = path_join(scan->request->repo->worktree, path);
    if (abs(code) == ENAMETOOLONG)
        return fail(code,
                    "cannot read %.200s...: its path is too long; remove it, or leave it out with "
                    "the setting wsfs.hide",
                    full);
    ignore_quote(&pattern, path);
    text_shell_quote(&word, buf_text(&pattern));
    return fail(code,
                "cannot read %s: %s; make it readable, or leave it out with: git config --add "
                "wsfs.hide %s",
                full, strerror(abs(code)), buf_text(&word));
}

int scan_pass_over(struct scan *scan, const struct scan_folder *parent, const char *path)
{
    TRY(volume_prune(scan->tree, parent->inode, path_name(path)));
    LOCKED(&scan->lock);
    strings_add(&scan->forbidden, path);
    return 0;
}

static void forget_gits(struct scan_cache *cache)
{
    MAP_EACH (slot, &cache->gits)
        git_checkout_free(slot->value);
    map_drop(&cache->gits);
}

void scan_cache_drop(struct scan_cache *cache)
{
    forget_gits(cache);
    watch_free(cache->watch);
    stamps_drop(&cache->secrets);
    stamps_drop(&cache->linked);
    idmap_drop(&cache->aliases);
    map_drop(&cache->dir_links);
    free(cache->stand_ins.items);
    *cache = (struct scan_cache){ .unwatchable = cache->unwatchable };
}

static void touch_differences(struct scan *scan, const struct map *a, const struct map *b)
{
    MAP_EACH (slot, a) {
        const struct map_slot *other = map_find(b, slot->key, slot->len);
        if (!other || other->value != slot->value)
            touched_dirs_add(&scan->touched, slot->key);
    }
}

/* The configuration is read every time: it has includes, and the environment adds to it. */
static int refresh_top(struct scan *scan)
{
    struct scan_cache *cache = scan->cache;
    const struct repo *repo = scan->request->repo;
    AUTO(config) struct config config = { 0 };
    TRY(config_load(repo, &config));
    struct git_checkout *old = map_get(&cache->gits, "");
    if (old && (!text_equal(old->repo.worktree, repo->worktree) ||
                config_digest(&old->config) != config_digest(&config))) {
        scan_cache_drop(cache);
        scan->top = old = NULL;
    }
    if (old && stamps_current(&old->stamps)) {
        repo_drop(&old->repo);
        repo_copy(repo, NULL, &old->repo);
        scan->top = old;
        return 0;
    }
    TRY(git_checkout_open(repo, "", &config, &scan->top));
    map_put(&cache->gits, "", scan->top);
    touched_dirs_add(&scan->touched, "");
    if (!old || !buf_equal(&old->exclude_text, &scan->top->exclude_text) ||
        !buf_equal(&old->attribute_text, &scan->top->attribute_text)) {
        scan->full = true;
    } else {
        touch_differences(scan, &old->digests, &scan->top->digests);
        touch_differences(scan, &scan->top->digests, &old->digests);
    }
    git_checkout_drop(&old);
    return 0;
}

/* Forgets the nested checkouts that have changed or, after the walk, that it did not find. */
static void forget_nested(struct scan *scan, bool walked)
{
    AUTO(strings) struct strings gone = { 0 };
    MAP_EACH (slot, &scan->cache->gits) {
        const struct git_checkout *git = slot->value;
        AUTO(mem) char *path = path_join(git->prefix, ".git");
        struct attr attr;
        if (git != scan->top &&
            (walked ? !git->has_index && volume_resolve(scan->tree, path, &attr) < 0
                    : !stamps_current(&git->stamps)))
            strings_add(&gone, slot->key);
    }
    VEC_EACH (prefix, &gone) {
        git_checkout_free(map_remove(&scan->cache->gits, *prefix, strlen(*prefix)));
        touched_dirs_add_whole(&scan->touched, *prefix);
    }
}

/* Whether inotify would hear of every write under the working tree. */
static bool survey_mounts(struct scan *scan)
{
    const char *worktree = scan->top->repo.worktree;
    const struct mount_entry *home = mount_table_find(&scan->mounts, worktree);
    bool trusted = home && watch_trusts(home->type);
    uint64_t digest = 0;
    VEC_EACH (mount, &scan->mounts) {
        if (!path_within(mount->path, worktree))
            continue;
        digest = XXH3_64bits_withSeed(mount->path, strlen(mount->path), digest + mount->device);
        /* A bind mount's files have other names, which no link count shows. */
        trusted &= mount == home || mount->worktree;
    }
    scan->full |= digest != scan->cache->mounts;
    scan->cache->mounts = digest;
    return trusted;
}

static int check_linked(void *context, size_t index)
{
    const struct stamps *linked = context;
    return stamps_current(&(struct stamps){ linked->items + index, 1 }) ? 0 : fail_bare(ESTALE);
}

static int consult_watch(struct scan *scan)
{
    struct scan_cache *cache = scan->cache;
    bool wanted = MAX(cache->entries, scan->top->index.count) >= WATCHED_ENTRIES;
    TRY(config_get_bool(&scan->top->config, "wsfs.watch", &wanted));
    wanted = survey_mounts(scan) && wanted && !cache->unwatchable;
    if (!wanted)
        watch_free(TAKE(cache->watch));
    if (!cache->watch || !watch_drain(cache->watch, &scan->touched))
        scan->full = true;
    if (wanted && !cache->watch)
        cache->watch = watch_new();
    /* A merge writes over the host's files, so it takes no watch's word for them. */
    scan->full |= !scan->request->for_fork || scan->request->rev;
    scan->full =
        scan->full || parallel_each(cache->linked.count, 1000, check_linked, &cache->linked) < 0;
    return 0;
}

/* New copies of ignored files leave half of the free room for the work. */
static void fit_captures_to_disk(struct scan *scan)
{
    struct statvfs disk;
    if (store_statfs(scan->store, &disk) < 0 || !disk.f_blocks)
        return;
    uint64_t room =
        (scan->last ? scan->last_state.captured : 0) + disk.f_bavail * disk.f_frsize / 2;
    scan->is_short_of_room = room < scan->capture_limit;
    scan->capture_limit = MIN(scan->capture_limit, room);
}

/* Finds where the working tree may differ from the last scan. */
static int survey(struct scan *scan)
{
    struct stat st;
    if (fstat(scan->root, &st) < 0)
        return scan_unreadable(scan, "", errno);
    scan->home = (struct stamp_home){ st.st_dev, st.st_uid != geteuid() };
    /* A scan whose notes are damaged is no use, and no loss. */
    if (scan->last && scan_state_read(scan->last, &scan->last_state, &scan->last_report) < 0)
        volume_unref(TAKE(scan->last));
    if (!scan->last) {
        scan_cache_drop(scan->cache);
        scan->afresh = true;
    }
    if (scan->home.foreign != scan->cache->foreign)
        scan_cache_drop(scan->cache);
    TRY(refresh_top(scan));
    scan->cache->foreign = scan->home.foreign;
    scan->capture_limit = CAPTURE_LIMIT;
    TRY(config_get_size(&scan->top->config, "wsfs.capturelimit", &scan->capture_limit));
    fit_captures_to_disk(scan);
    scan->scan_limit = SCAN_LIMIT;
    TRY(config_get_size(&scan->top->config, "wsfs.scanlimit", &scan->scan_limit));
    TRY(mount_table_read(&scan->mounts));
    TRY(consult_watch(scan));
    forget_nested(scan, false);
    if (!stamps_current(&scan->cache->secrets))
        touched_dirs_add(&scan->touched, "");
    watch_mapped(scan->top->repo.worktree, &scan->mapped);
    const struct strings *lists[] = { &scan->mapped, &scan->last_state.racy };
    for (size_t i = 0; i < COUNT(lists); i++) {
        VEC_EACH (path, lists[i]) {
            if (text_starts(*path, ".git/"))
                continue;
            map_put(&scan->racy, *path, NULL);
            touched_dirs_add_parent(&scan->touched, *path);
        }
    }
    return 0;
}

static int load_rules(struct scan *scan)
{
    const struct repo *repo = &scan->top->repo;
    stamps_drop(&scan->cache->secrets);
    stamps_add(&scan->cache->secrets, repo->worktree, SECRET_SETTINGS_FILE);
    TRY(secret_key_load(repo->store, &scan->secrets.key));
    TRY(secret_context_rules(repo, &scan->top->config, &scan->secrets.rules));
    TRY(scan_templates(scan));
    AUTO(buf) struct buf rules = { 0 };
    secret_rules_encode(scan->secrets.rules, &rules);
    if (!buf_equal(&rules, &scan->last_report.rules) ||
        (scan->scan_limit > scan->last_state.scan_limit && scan->last_state.unsearched.count))
        scan->full = scan->afresh = scan->searches_anew = true;
    /* Secrets are judged every time: the report and the known values are made from them anew. */
    VEC_EACH (finding, &scan->last_report)
        touched_dirs_add_parent(&scan->touched, finding->path);
    MAP_EACH (slot, &scan->cache->dir_links)
        touched_dirs_add_parent(&scan->touched, slot->key);
    return 0;
}

static void attempt_drop(struct scan *scan)
{
    scan_walk_drop(scan);
    volume_drop(&scan->tree);
    scan->tree = NULL;
    scan_report_drop(&scan->report);
    scan_state_drop(&scan->state);
}

/* Only a full walk finds all the names of a file. 1 if one is needed. */
static int mind_links(struct scan *scan)
{
    struct stamps *linked = &scan->cache->linked;
    if (scan->full)
        stamps_drop(linked);
    VEC_EACH (at, &scan->items) {
        const struct scan_item *item = *at;
        if (!S_ISREG(item->attr.mode) || item->attr.links < 2)
            continue;
        if (!scan->full && !item->same)
            return scan->full = true;
        if (scan->full && scan->cache->watch)
            VEC_PUSH(linked, (struct stamp){ path_join(scan->top->repo.worktree, item->path),
                                             stamp_digest(&item->attr) });
    }
    return 0;
}

/* The stages that store no contents. 1 to start again. */
static int attempt(struct scan *scan)
{
    attempt_drop(scan);
    scan->tree = scan->last ? volume_copy(scan->last) : volume_empty(scan->store);
    secret_rules_encode(scan->secrets.rules, &scan->report.rules);
    MAP_EACH (slot, &scan->cache->gits) {
        struct git_checkout *git = slot->value;
        if (git != scan->top)
            git_checkout_unload_index(git);
        VEC_EACH (entry, &git->index)
            entry->verified = false;
    }
    TRY(scan_walk(scan));
    forget_nested(scan, true);
    int again = mind_links(scan);
    if (!again)
        again = scan_borrow(scan);
    if (again)
        return again;
    TRY(scan_filters(scan));
    TRY(scan_search(scan));
    return scan_conceal(scan);
}

static int build(struct scan *scan)
{
    struct scan_cache *cache = scan->cache;
    /* An index that is read only now must be the one that the survey was of. */
    if (!scan->top->has_index) {
        TRY(git_checkout_load_index(scan->top));
        if (!stamps_current(&scan->top->stamps))
            TRY(refresh_top(scan));
    }
    TRY(load_rules(scan));
    int again = 1;
    for (int i = 0; i < ATTEMPTS && again > 0; i++)
        again = attempt(scan);
    TRY(again);
    if (again)
        return fail(EAGAIN, "links to secret files keep changing in %s; try again",
                    scan->top->repo.worktree);
    MAP_EACH (slot, &cache->gits) {
        struct git_checkout *git = slot->value;
        if (git->has_index)
            TRY(scan_dotgit(scan, git, &git->index, NULL));
    }
    TRY(scan_blobs(scan));
    TRY(scan_capture(scan));
    VEC_EACH (path, &scan->mapped)
        strings_add(&scan->state.racy, *path);
    strings_sort(&scan->forbidden);
    AUTO(buf) struct buf forbidden = { 0 };
    VEC_EACH (path, &scan->forbidden)
        buf_add(&forbidden, *path, strlen(*path) + 1);
    TRY(put_note(scan->tree, NOTE_FORBIDDEN, &forbidden));
    scan_pointers(scan);
    TRY(scan_outward(scan));
    TRY(scan_dirty(scan));
    if (scan->full)
        cache->entries = scan->entries;
    if (cache->watch && !watch_complete(cache->watch)) {
        watch_free(TAKE(cache->watch));
        cache->unwatchable = true;
    }
    return scan_write_notes(scan);
}

int scan_run(struct scan *scan, struct volume **out)
{
    TRY(survey(scan));
    if (!scan->full && !scan->touched.listed.count) {
        *out = volume_ref(scan->last);
        return 0;
    }
    TRY(build(scan));
    bool same = scan->last && volume_identical(scan->last, scan->tree);
    *out = volume_ref(same ? scan->last : scan->tree);
    return 0;
}

void scan_drop(struct scan *scan)
{
    attempt_drop(scan);
    free(scan->folders.items);
    free(scan->items.items);
    free(scan->ignored_trees.items);
    MAP_EACH (slot, &scan->cache->gits)
        git_checkout_unload_index(slot->value);
    mount_table_drop(&scan->mounts);
    touched_dirs_drop(&scan->touched);
    map_drop(&scan->racy);
    strings_drop(&scan->mapped);
    strings_drop(&scan->unsteady);
    strings_drop(&scan->forbidden);
    volume_drop(&scan->last);
    scan_report_drop(&scan->last_report);
    scan_state_drop(&scan->last_state);
    secret_context_drop(&scan->secrets);
    strings_drop(&scan->values);
}
