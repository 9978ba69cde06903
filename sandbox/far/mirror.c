#include "sandbox/far/mirror.h"

#include "util/error.h"
#include "util/io.h"

/* Whether what is missing is a command's deletion, and not the work of whoever cleans the disk. */
static bool has_deletions(const struct mirror *mirror, enum file_tree id)
{
    struct stat st;
    return id == TREE_WORKSPACE && mirror->ledger.has_strays &&
           io_stat(mirror->trees[id].root, ".git/HEAD", &st, 0, NULL) == 0;
}

struct comparison {
    const struct strings *roots;
    struct file_stream *stream;
    uint64_t sums[VERSION_BUCKETS];
    bool agreed[VERSION_BUCKETS];
};

static void add_version(void *context, const char *path, const struct far_entry *entry)
{
    struct comparison *comparison = context;
    if (tree_path_travels(comparison->roots, path))
        version_sums_add(comparison->sums, path, entry->version);
}

static void send_version(void *context, const char *path, const struct far_entry *entry)
{
    struct comparison *comparison = context;
    if (!comparison->agreed[version_bucket(path)] && tree_path_travels(comparison->roots, path))
        files_put_fact(comparison->stream, FILES_VERSION, path, entry->version);
}

static int send_versions(struct mirror *mirror, enum file_tree id)
{
    struct comparison comparison = { &mirror->trees[id].roots, &mirror->stream };
    bool all_agree = true;
    MAP_EACH (dir, &mirror->ledger.trees[id])
        ledger_each_in(dir, add_version, &comparison);
    struct wire homes;
    int kind = files_get(&mirror->stream, &homes);
    TRY(kind < 0 || kind == FILES_BUCKETS ? kind : fail_bare(EPROTO));
    for (size_t i = 0; i < VERSION_BUCKETS; i++)
        all_agree &= comparison.agreed[i] = comparison.sums[i] == wire_get(&homes);
    wire_put_bytes(files_put(&mirror->stream, FILES_BUCKETS), comparison.agreed,
                   sizeof comparison.agreed);
    if (all_agree)
        return 0;
    MAP_EACH (dir, &mirror->ledger.trees[id])
        ledger_each_in(dir, send_version, &comparison);
    return 0;
}

/* After a run whose work all came home, no difference is work, and home is to write over it. */
static int list(struct mirror *mirror, enum file_tree id, struct wire *fields)
{
    struct far_tree *tree = &mirror->trees[id];
    AUTO(crossings) struct crossings changes = { 0 };
    wire_get_strings(fields, &tree->roots);
    TRY(survey_changes(
        &(struct survey_request){ tree, &mirror->ledger, id, CHANGES_LAST, true, &mirror->stream },
        &changes));
    bool deletes = has_deletions(mirror, id);
    VEC_EACH (change, &changes) {
        if (change->stamp ? mirror->ledger.has_strays : deletes)
            VEC_PUSH(&mirror->found,
                     (struct crossing){ TAKE(change->path), change->stamp, change->is_dir });
        else
            ledger_set(&mirror->ledger, id, change->path, change->stamp, STAMP_UNKNOWN);
    }
    mirror->has_found = true;
    TRY(send_versions(mirror, id));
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
    struct far_tree *tree = &mirror->trees[id];
    AUTO(crossings) struct crossings changes = mirror->found;
    AUTO(map) struct map sent = { 0 };
    mirror->found = (struct crossings){ 0 };
    if (!mirror->has_found)
        TRY(survey_changes(
            &(struct survey_request){ tree, &mirror->ledger, id, scope, .stream = &mirror->stream },
            &changes));
    mirror->has_found = false;
    crossings_sort(&changes);
    VEC_EACH (change, &changes) {
        const struct far_entry *entry = ledger_get(&mirror->ledger, id, change->path);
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
        if (r == -EBUSY)
            touched_dirs_add_parent(&mirror->trees[id].touched, head.path);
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
