#include "sandbox/far/mirror.h"

#include "util/error.h"
#include "util/io.h"
#include "util/thread.h"

/* A file's times tell no two writes apart within this. */
#define CLOCK_TICK (12 * MILLISECOND)
/* A file as large as this waits until nothing has written it for so long, or the run's end. */
#define LARGE_FILE_REST (10 * SECOND)

enum {
    LARGE_FILE = 8 << 20,
};

struct survey {
    struct mirror *mirror;
    enum file_tree tree;
    enum change_scope scope;
    struct crossings *out;
    struct map barred;
    int64_t began, newest;
};

static void survey_drop(struct survey *survey)
{
    map_drop(&survey->barred);
}

static bool is_declined(const struct survey *survey, const char *path, uint64_t stamp)
{
    const uint64_t *declined = map_get(&survey->mirror->trees[survey->tree].declined, path);
    return survey->scope == CHANGES_NEW && declined && *declined == stamp;
}

static void note_found(void *context, const char *path, const struct stat *st)
{
    struct survey *survey = context;
    struct far_entry *entry = map_get(&survey->mirror->ledger.trees[survey->tree], path);
    uint64_t stamp = file_stamp_of(st);
    int64_t changed = st->st_ctim.tv_sec * SECOND + st->st_ctim.tv_nsec;
    if (entry)
        entry->walk = survey->mirror->walks;
    bool waits = survey->scope != CHANGES_LAST && st->st_size > LARGE_FILE &&
                 !strstr(path, ".git/") && survey->began - changed < LARGE_FILE_REST;
    if ((entry && entry->stamp == stamp) || waits || is_declined(survey, path, stamp))
        return;
    survey->newest = MAX(survey->newest, changed);
    VEC_PUSH(survey->out, (struct crossing){ xstrdup(path), stamp, S_ISDIR(st->st_mode) });
}

static void note_barred(void *context, const char *path, int code)
{
    struct survey *survey = context;
    map_put(&survey->barred, path, NULL);
    files_put_fact(&survey->mirror->stream, FILES_TROUBLE, path, -code);
}

static int find_changes(struct mirror *mirror, enum file_tree id, enum change_scope scope,
                        struct crossings *out)
{
    struct mirror_tree *tree = &mirror->trees[id];
    AUTO(survey) struct survey survey = { mirror, id, scope, out, .began = clock_wall() };
    mirror->walks++;
    int r = tree_walk(tree->root, &tree->roots,
                      &(struct tree_visitor){ note_found, note_barred, &survey });
    if (r < 0)
        return fail_cause(r, "cannot read its copy of the workspace");
    MAP_EACH (slot, &mirror->ledger.trees[id]) {
        const struct far_entry *entry = slot->value;
        if (entry->walk != mirror->walks && tree_path_travels(&tree->roots, slot->key) &&
            !map_nearest_parent(&survey.barred, slot->key) && !is_declined(&survey, slot->key, 0))
            VEC_PUSH(out, (struct crossing){ xstrdup(slot->key) });
    }
    if (clock_wall() - survey.newest < CLOCK_TICK)
        usleep(CLOCK_TICK / 1000);
    return 0;
}

/* Whether what is missing is a command's deletion, and not the work of whoever cleans the disk. */
static bool has_deletions(const struct mirror *mirror, enum file_tree id)
{
    struct stat st;
    return id == TREE_WORKSPACE && mirror->ledger.has_strays &&
           io_stat(mirror->trees[id].root, ".git/HEAD", &st, 0, NULL) == 0;
}

/* After a run whose work all came home, no difference is work, and home is to write over it. */
static int list(struct mirror *mirror, enum file_tree id, struct wire *fields)
{
    struct mirror_tree *tree = &mirror->trees[id];
    AUTO(crossings) struct crossings changes = { 0 };
    wire_get_strings(fields, &tree->roots);
    TRY(find_changes(mirror, id, CHANGES_LAST, &changes));
    bool deletes = has_deletions(mirror, id);
    VEC_EACH (change, &changes) {
        if (change->stamp ? mirror->ledger.has_strays : deletes)
            VEC_PUSH(&tree->found,
                     (struct crossing){ TAKE(change->path), change->stamp, change->is_dir });
        else
            ledger_set(&mirror->ledger, id, change->path, change->stamp, STAMP_UNKNOWN);
    }
    tree->has_found = true;
    MAP_EACH (slot, &mirror->ledger.trees[id])
        if (tree_path_travels(&tree->roots, slot->key))
            files_put_fact(&mirror->stream, FILES_VERSION, slot->key,
                           ((const struct far_entry *)slot->value)->version);
    files_put(&mirror->stream, FILES_DONE);
    return 0;
}

static int note_answers(struct mirror *mirror, enum file_tree id, struct map *sent)
{
    struct map *declined = &mirror->trees[id].declined;
    struct wire fields;
    int kind;
    while ((kind = files_get(&mirror->stream, &fields)) == FILES_VERSION) {
        const char *path;
        uint64_t version;
        TRY(files_get_fact(&fields, &path, &version));
        const struct crossing *change = map_remove(sent, path, strlen(path));
        free(map_remove(declined, path, strlen(path)));
        if (change)
            ledger_set(&mirror->ledger, id, path, change->stamp, version);
    }
    TRY(kind);
    MAP_EACH (slot, sent) {
        const struct crossing *change = slot->value;
        free(map_get(declined, slot->key));
        map_put(declined, slot->key, xmemdup(&change->stamp, sizeof change->stamp));
    }
    return 0;
}

static int send_changes(struct mirror *mirror, enum file_tree id, enum change_scope scope)
{
    struct mirror_tree *tree = &mirror->trees[id];
    AUTO(crossings) struct crossings changes = tree->found;
    AUTO(map) struct map sent = { 0 };
    tree->found = (struct crossings){ 0 };
    TRY(tree->has_found ? 0 : find_changes(mirror, id, scope, &changes));
    tree->has_found = false;
    crossings_sort(&changes);
    VEC_EACH (change, &changes) {
        const struct far_entry *entry = map_get(&mirror->ledger.trees[id], change->path);
        int r = files_put_file(&mirror->stream, tree->root, change->path, change->stamp,
                               entry ? entry->version : 0);
        TRY(mirror->stream.error);
        if (r > 0)
            map_put(&sent, change->path, change);
        else if (r < 0 || scope == CHANGES_LAST)
            files_put_fact(&mirror->stream, FILES_TROUBLE, change->path, r ? -r : EBUSY);
    }
    files_put(&mirror->stream, FILES_DONE);
    return note_answers(mirror, id, &sent);
}

struct refusal {
    char *path;
    int code;
};

struct refusals {
    struct refusal *items;
    size_t count, room;
};

static void refusals_drop(struct refusals *refusals)
{
    VEC_FREE(refusals, refusal, free(refusal->path));
}

/* Home does not read until it has sent all. */
static int take_files(struct mirror *mirror, enum file_tree id)
{
    AUTO(refusals) struct refusals refusals = { 0 };
    struct wire fields;
    int kind;
    while ((kind = files_get(&mirror->stream, &fields)) == FILES_FILE) {
        AUTO(file_head) struct file_head head = { 0 };
        TRY(files_get_head(&fields, &head));
        int r = mirror_receive(mirror, id, &head);
        TRY(mirror->stream.error);
        if (r < 0)
            VEC_PUSH(&refusals, (struct refusal){ TAKE(head.path), -r });
    }
    TRY(kind);
    VEC_EACH (refusal, &refusals)
        files_put_fact(&mirror->stream, FILES_TROUBLE, refusal->path, refusal->code);
    files_put(&mirror->stream, FILES_DONE);
    return 0;
}

int mirror_serve(struct mirror *mirror)
{
    for (;;) {
        struct wire fields;
        int kind = files_get(&mirror->stream, &fields);
        TRY(kind);
        enum file_tree id = wire_get(&fields) % TREES;
        int r = kind == FILES_ASK_LIST      ? list(mirror, id, &fields)
                : kind == FILES_ASK_CHANGES ? send_changes(mirror, id, wire_get(&fields))
                : kind == FILES_ASK_TAKE    ? take_files(mirror, id)
                                            : fail_bare(EPROTO);
        if (r < 0) {
            wire_put_text(files_put(&mirror->stream, FILES_FAILED), error_text(r));
            return files_flush(&mirror->stream);
        }
        ledger_save(&mirror->ledger);
    }
}
