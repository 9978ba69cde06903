/* Lock order: a source's `lock`, then the redactor's, which is never held across a system call that
 * may wait. */
#include "sync/scan/redact.h"

#include "sync/scan/stamps.h"
#include "util/map.h"
#include "util/text.h"
#include "util/thread.h"

#define PATIENCE (5 * SECOND)

/* One working tree. */
struct source {
    struct redactor *redactor;
    const char *worktree;
    pthread_mutex_t lock;
    pthread_cond_t loaded;
    bool stamped;
    struct stamps stamps; /* of the files that values came from */
    /* Set while a thread loads the values, which then has `report` to itself. */
    int64_t deadline;
    struct scan_report report;
};

struct redactor {
    char *store;
    pthread_mutex_t lock;
    struct strings values; /* one that has been rotated out stays */
    struct secret_known *known;
    struct map sources; /* by working tree */
};

struct redactor *redactor_new(const char *store)
{
    struct redactor fields = { xstrdup(store), PTHREAD_MUTEX_INITIALIZER };
    return xmemdup(&fields, sizeof fields);
}

/* The caller holds the source's lock. False if the load is overdue. */
static bool await_load(struct source *source)
{
    while (source->deadline && thread_wait_until(&source->loaded, &source->lock, source->deadline))
        continue;
    return !source->deadline;
}

void redactor_free(struct redactor *redactor)
{
    MAP_EACH (slot, &redactor->sources) {
        struct source *source = slot->value;
        LOCKED(&source->lock);
        if (!await_load(source))
            return; /* its thread keeps the redactor until the process ends */
        stamps_drop(&source->stamps);
    }
    MAP_EACH (slot, &redactor->sources)
        free(slot->value);
    map_drop(&redactor->sources);
    strings_drop(&redactor->values);
    secret_known_free(redactor->known);
    free(redactor->store);
    free(redactor);
}

static struct source *find_source(struct redactor *redactor, const char *worktree)
{
    LOCKED(&redactor->lock);
    struct map_slot *slot = map_insert(&redactor->sources, worktree, strlen(worktree));
    struct source fields = { redactor, slot->key, PTHREAD_MUTEX_INITIALIZER,
                             PTHREAD_COND_INITIALIZER };
    if (!slot->value)
        slot->value = xmemdup(&fields, sizeof fields);
    return slot->value;
}

static void stamp_files(struct source *source, const struct scan_report *report)
{
    source->stamped = true;
    stamps_drop(&source->stamps);
    VEC_EACH (finding, report)
        if (finding->treatment == TREATED_HIDDEN || finding->treatment == TREATED_MASKED)
            stamps_add(&source->stamps, source->worktree, finding->path);
}

static void add_values(struct redactor *redactor, const struct secret_key *key,
                       const struct strings *values)
{
    LOCKED(&redactor->lock);
    size_t count = redactor->values.count;
    VEC_EACH (value, values)
        strings_add(&redactor->values, *value);
    strings_sort(&redactor->values);
    if (redactor->values.count == count)
        return;
    secret_known_free(redactor->known);
    redactor->known = secret_known_new(key, &redactor->values);
}

void redactor_learn(struct redactor *redactor, const char *worktree, const struct secret_key *key,
                    const struct strings *values, const struct scan_report *report)
{
    struct source *source = find_source(redactor, worktree);
    LOCKED(&source->lock);
    stamp_files(source, report);
    add_values(redactor, key, values);
}

static void read_reports(struct volume *catalog, struct scan_report *out)
{
    AUTO(strings) struct strings names = { 0 };
    volume_names(catalog, "host/", &names);
    VEC_EACH (name, &names) {
        AUTO(volume) struct volume *scan = NULL;
        AUTO(buf) struct buf note = { 0 };
        if (volume_link(catalog, *name, &scan) < 0 || volume_note(scan, NOTE_REPORT, &note) < 0)
            continue;
        buf_resize(&out->rules, 0);
        scan_report_decode(&note, out); /* what can be read of it still helps */
    }
}

/* The stored rules serve even if the settings have since become invalid, or git is gone. */
static void *load(void *context)
{
    struct source *source = context;
    const struct buf *rules = &source->report.rules;
    AUTO(secret_context) struct secret_context secrets = { 0 };
    AUTO(strings) struct strings values = { 0 };
    AUTO(repo) struct repo repo = { 0 };
    AUTO(config) struct config config = { 0 };
    if (repo_find(source->worktree, NULL, &repo) == 0)
        config_load(&repo, &config);
    if (secret_key_load(source->redactor->store, &secrets.key) == 0 &&
        secret_rules_decode(rules->data, rules->len, &secrets.rules) == 0)
        secret_context_values(&secrets, source->worktree, &config, &source->report, &values);
    add_values(source->redactor, &secrets.key, &values);
    LOCKED(&source->lock);
    scan_report_drop(&source->report);
    source->deadline = 0;
    pthread_cond_broadcast(&source->loaded);
    return NULL;
}

/* Whether the values are those that the working tree has now. */
static bool refresh(struct source *source, struct volume *catalog)
{
    LOCKED(&source->lock);
    if (!await_load(source))
        return false;
    if (source->stamped && stamps_current(&source->stamps))
        return true;
    thread_may_block();
    read_reports(catalog, &source->report);
    stamp_files(source, &source->report);
    if (thread_start(NULL, "redact", load, source) < 0) {
        scan_report_drop(&source->report);
        return source->stamped = false;
    }
    source->deadline = clock_steady() + PATIENCE;
    return await_load(source);
}

void redactor_apply(struct redactor *redactor, struct volume *catalog, const char *worktree,
                    struct buf *text)
{
    if (!refresh(find_source(redactor, worktree), catalog)) {
        buf_resize(text, 0);
        buf_puts(text, SECRET_REDACTED);
    }
    LOCKED(&redactor->lock);
    secret_redact_command(redactor->known, text);
}
