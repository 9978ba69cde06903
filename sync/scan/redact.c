#include "sync/scan/redact.h"

#include "sync/scan/stamps.h"
#include "util/map.h"
#include "util/text.h"
#include "util/thread.h"

struct redactor {
    pthread_mutex_t lock;
    struct strings values; /* one that has been rotated out stays */
    struct secret_known *known;
    struct map sources; /* struct stamps by working tree: the files that values came from */
};

struct redactor *redactor_new(void)
{
    struct redactor *redactor = xcalloc(1, sizeof *redactor);
    pthread_mutex_init(&redactor->lock, NULL);
    return redactor;
}

void redactor_free(struct redactor *redactor)
{
    strings_drop(&redactor->values);
    secret_known_free(redactor->known);
    MAP_EACH (slot, &redactor->sources) {
        stamps_drop(slot->value);
        free(slot->value);
    }
    map_drop(&redactor->sources);
    free(redactor);
}

static void stamp_sources(struct redactor *redactor, const char *worktree,
                          const struct scan_report *report)
{
    struct map_slot *slot = map_insert(&redactor->sources, worktree, strlen(worktree));
    if (!slot->value)
        slot->value = xcalloc(1, sizeof(struct stamps));
    stamps_drop(slot->value);
    VEC_EACH (finding, report)
        if (finding->treatment == TREATED_HIDDEN || finding->treatment == TREATED_MASKED)
            stamps_add(slot->value, worktree, finding->path);
}

static void add_values(struct redactor *redactor, const struct secret_key *key,
                       const struct strings *values)
{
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
    LOCKED(&redactor->lock);
    stamp_sources(redactor, worktree, report);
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
static void reload(struct redactor *redactor, struct volume *catalog, const char *worktree,
                   const char *store)
{
    AUTO(scan_report) struct scan_report report = { 0 };
    AUTO(secret_context) struct secret_context secrets = { 0 };
    AUTO(strings) struct strings values = { 0 };
    AUTO(repo) struct repo repo = { 0 };
    AUTO(config) struct config config = { 0 };
    thread_may_block();
    read_reports(catalog, &report);
    stamp_sources(redactor, worktree, &report);
    if (secret_key_load(store, &secrets.key) < 0 ||
        secret_rules_decode(report.rules.data, report.rules.len, &secrets.rules) < 0)
        return;
    if (repo_find(worktree, NULL, &repo) == 0)
        config_load(&repo, &config);
    secret_context_values(&secrets, worktree, &config, &report, &values);
    add_values(redactor, &secrets.key, &values);
}

void redactor_apply(struct redactor *redactor, struct volume *catalog, const char *store,
                    const char *worktree, struct buf *text)
{
    LOCKED(&redactor->lock);
    const struct stamps *sources = map_get(&redactor->sources, worktree);
    if (!sources || !stamps_current(sources))
        reload(redactor, catalog, worktree, store);
    secret_redact_command(redactor->known, text);
}
