#include "sandbox/far/survey.h"

#include <stdatomic.h>
#include <stdio.h>
#include <xxhash.h>

#include "util/error.h"
#include "util/io.h"
#include "util/mounts.h"
#include "util/text.h"
#include "util/thread.h"

/* A file's times tell no two writes apart within this. */
#define CLOCK_TICK (12 * MILLISECOND)
/* A file as large as this waits until nothing has written it for so long, or the run's end. */
#define LARGE_FILE_REST (10 * SECOND)
#define WHOLE_INTERVAL (60 * SECOND)

enum {
    LARGE_FILE = 8 << 20,
    WATCHED_ENTRIES = 2000, /* fewer are looked at in a few milliseconds */
    /* Of the account's watches, which its other runs and the command's own tools need too. */
    WATCH_SHARE = 32,
};

struct survey {
    struct survey_request request;
    struct far_tree *tree;
    int64_t began;
    bool is_whole;
    struct touched_dirs wanted; /* unless it is */
    atomic_size_t dirs;         /* that it has read */

    pthread_mutex_t lock; /* over the rest, the stream and the tree's `touched` */
    struct crossings *out;
    struct map unread; /* directories */
    int64_t newest;
};

static void survey_drop(struct survey *survey)
{
    touched_dirs_drop(&survey->wanted);
    map_drop(&survey->unread);
}

void far_tree_allow_watch(struct far_tree *tree, const char *path)
{
    AUTO(mount_table) struct mount_table mounts = { 0 };
    const struct mount_entry *mount =
        mount_table_read(&mounts) < 0 ? NULL : mount_table_find(&mounts, path);
    AUTO(buf) struct buf limit = { 0 };
    tree->is_local = mount && watch_trusts(mount->type);
    if (tree->is_local &&
        io_read_file(AT_FDCWD, "/proc/sys/fs/inotify/max_user_watches", BUFSIZ, &limit) == 0)
        tree->watches_max = strtoull(buf_text(&limit), NULL, 10) / WATCH_SHARE;
    tree->path = path;
    tree->is_sealed = mount && text_equal(mount->path, path);
}

/* Whatever differs is looked at again next time, since home may not take it. */
static void note_difference(struct survey *survey, struct crossing change, bool waits)
{
    const uint64_t *declined = map_get(&survey->tree->declined, change.path);
    touched_dirs_add_parent(&survey->tree->touched, change.path);
    if (waits || (survey->request.scope == CHANGES_NEW && declined && *declined == change.stamp))
        return;
    change.path = xstrdup(change.path);
    VEC_PUSH(survey->out, change);
}

static int64_t change_time(const struct stat *st)
{
    return st->st_ctim.tv_sec * SECOND + st->st_ctim.tv_nsec;
}

static void note_found(void *context, const char *path, const struct stat *st)
{
    struct survey *survey = context;
    struct far_dir *dir = ledger_parent(survey->request.ledger, survey->request.id, path);
    struct far_entry *entry = dir ? map_get(&dir->entries, path_name(path)) : NULL;
    uint64_t stamp = file_stamp_of(st);
    if (entry)
        entry->walk = survey->tree->walks;
    else if (dir)
        dir->seen = 0;
    if (entry && entry->stamp == stamp)
        return;
    int64_t changed = change_time(st);
    bool waits = survey->request.scope != CHANGES_LAST && st->st_size > LARGE_FILE &&
                 !strstr(path, ".git/") && survey->began - changed < LARGE_FILE_REST;
    LOCKED(&survey->lock);
    survey->newest = waits ? survey->newest : MAX(survey->newest, changed);
    note_difference(survey, (struct crossing){ (char *)path, stamp, S_ISDIR(st->st_mode) }, waits);
}

static void note_barred(void *context, const char *path, int code)
{
    struct survey *survey = context;
    LOCKED(&survey->lock);
    map_put(&survey->unread, path, NULL);
    touched_dirs_add_whole(&survey->tree->touched, path);
    files_put_fact(survey->request.stream, FILES_TROUBLE, path, -code);
}

static bool enters(void *context, const char *path)
{
    struct survey *survey = context;
    /* A ref may have moved since the events were read, and must not come without its objects. */
    if (survey->is_whole || tree_path_holds_objects(path) ||
        map_has(&survey->wanted.listed, path) || map_nearest_parent(&survey->wanted.whole, path))
        return true;
    LOCKED(&survey->lock);
    map_put(&survey->unread, path, NULL);
    return false;
}

static void watch_dir(struct survey *survey, const char *path, int fd)
{
    const struct far_tree *tree = survey->tree;
    if (!tree->watch || ++survey->dirs > tree->watches_max)
        return;
    if (survey->request.is_first)
        watch_add_under(tree->watch, tree->path, path);
    else
        watch_add(tree->watch, fd, path);
}

/* It changes with a directory's names. 0 if it might not: within a tick, or in whole seconds. */
static uint64_t names_stamp(const struct survey *survey, int dir)
{
    struct stat st;
    if (fstat(dir, &st) < 0 || !st.st_ctim.tv_nsec || survey->began - change_time(&st) < CLOCK_TICK)
        return 0;
    const uint64_t facts[] = { st.st_ino, change_time(&st) };
    return XXH3_64bits(facts, sizeof facts);
}

static void begin_dir(void *context, const char *path, int fd, struct strings *names)
{
    struct survey *survey = context;
    watch_dir(survey, path, fd);
    struct far_dir *dir = map_get(&survey->request.ledger->trees[survey->request.id], path);
    if (!dir || survey->request.id != TREE_WORKSPACE || !survey->tree->is_local)
        return;
    dir->seen = names_stamp(survey, fd);
    if (dir->seen && dir->seen == dir->listed)
        MAP_EACH (slot, &dir->entries)
            strings_add(names, slot->key);
}

static void note_if_gone(void *context, const char *path, const struct far_entry *entry)
{
    struct survey *survey = context;
    if (entry->walk != survey->tree->walks && tree_path_travels(&survey->tree->roots, path))
        note_difference(survey, (struct crossing){ (char *)path }, false);
}

static void end_dir(struct survey *survey, const struct map_slot *slot)
{
    struct far_dir *dir = slot->value;
    uint64_t seen = dir->seen;
    dir->seen = 0;
    if (map_has(&survey->unread, slot->key) || map_nearest_parent(&survey->unread, slot->key))
        return;
    ledger_each_in(slot, note_if_gone, survey);
    if (seen && seen != dir->listed)
        ledger_set_listed(survey->request.ledger, slot->key, seen);
}

static void choose_dirs(struct survey *survey)
{
    struct far_tree *tree = survey->tree;
    survey->wanted = tree->touched;
    tree->touched = (struct touched_dirs){ 0 };
    bool has_heard_all = tree->watch && watch_drain(tree->watch, &survey->wanted);
    tree->is_still &= has_heard_all && !survey->wanted.listed.count;
    bool is_due =
        survey->request.scope == CHANGES_LAST || clock_steady() - tree->seen_whole > WHOLE_INTERVAL;
    survey->is_whole = !has_heard_all || (is_due && !tree->is_still);
    if (survey->is_whole)
        tree->seen_whole = clock_steady();
    if (!tree->watch && tree->watches_max &&
        survey->request.ledger->counts[survey->request.id] >= WATCHED_ENTRIES) {
        tree->watch = watch_new();
        tree->is_still = tree->is_sealed && survey->request.is_first;
    }
}

int survey_changes(const struct survey_request *request, struct crossings *out)
{
    struct far_tree *tree = request->tree;
    AUTO(survey)
    struct survey survey = { *request, tree, clock_wall(), .lock = PTHREAD_MUTEX_INITIALIZER,
                             .out = out };
    choose_dirs(&survey);
    if (!survey.is_whole && !survey.wanted.listed.count)
        return 0;
    tree->walks++;
    /* While the command runs, threads would count against its --pids. */
    int r = tree_walk(tree->root, &tree->roots,
                      &(struct tree_visitor){ note_found, note_barred, &survey, enters, begin_dir,
                                              .is_parallel = request->scope == CHANGES_LAST });
    if (tree->watch && (!watch_complete(tree->watch) || survey.dirs > tree->watches_max)) {
        watch_free(TAKE(tree->watch));
        tree->watches_max = 0;
    }
    if (r < 0)
        return fail_cause(r, "cannot read its copy of the workspace");
    MAP_EACH (slot, &request->ledger->trees[request->id])
        end_dir(&survey, slot);
    if (clock_wall() - survey.newest < CLOCK_TICK)
        usleep(CLOCK_TICK / 1000);
    return 0;
}
