#include "sync/model/known_values.h"

#include "client/view_ops.h"
#include "sync/model/secret_context.h"
#include "util/map.h"

struct known_values {
    struct map reports;              /* the keys are the scan reports that have been seen */
    VEC(struct secret_known *) sets; /* the last is the fullest; earlier ones are lent out */
    bool is_current, has_latest_reports;
};

static void known_values_free(void *attachment)
{
    struct known_values *known = attachment;
    map_drop(&known->reports);
    VEC_FREE(&known->sets, set, secret_known_free(*set));
    free(known);
}

static struct known_values *values_of(struct checkout *checkout)
{
    void **attachment = checkout_attachment(checkout, known_values_free);
    return *attachment ?: (*attachment = xcalloc(1, sizeof(struct known_values)));
}

static int learn_report(struct known_values *known, struct view *view)
{
    AUTO(buf) struct buf note = { 0 };
    TRY(view_probe_note(view, NOTE_REPORT, &note));
    if (note.len && !map_find(&known->reports, note.data, note.len)) {
        map_insert(&known->reports, note.data, note.len);
        known->is_current = false;
    }
    return 0;
}

/* The latest scans know of credential files that are younger than the workspace. */
int known_values_learn(struct checkout *checkout, struct view *view)
{
    struct known_values *known = values_of(checkout);
    AUTO(view) struct view *catalog = NULL;
    AUTO(strings) struct strings names = { 0 };
    if (!known->has_latest_reports) {
        TRY(view_catalog(view_client(view), &catalog));
        TRY(view_names(catalog, "host/", &names));
    }
    VEC_EACH (name, &names) {
        AUTO(view) struct view *scan = NULL;
        TRY(view_probe_link(catalog, *name, &scan));
        TRY(scan ? learn_report(known, scan) : 0);
    }
    known->has_latest_reports = true;
    return learn_report(known, view);
}

static int load(struct checkout *checkout, struct known_values *known)
{
    const struct repo *repo = checkout_repo(checkout);
    const struct config *config;
    AUTO(scan_report) struct scan_report report = { 0 };
    AUTO(secret_context) struct secret_context secrets = { 0 };
    TRY(checkout_config(checkout, &config));
    MAP_EACH (slot, &known->reports)
        TRY(scan_report_decode(&(struct buf){ slot->key, slot->len }, &report));
    TRY(secret_context_load_with(repo, config, &report, &secrets));
    VEC_PUSH(&known->sets, TAKE(secrets.known));
    known->is_current = true;
    return 0;
}

int known_values_get(struct checkout *checkout, const struct secret_known **out)
{
    struct known_values *known = values_of(checkout);
    TRY(known->is_current ? 0 : load(checkout, known));
    *out = known->sets.items[known->sets.count - 1];
    return 0;
}

int known_values_redact(struct checkout *checkout, const char *text, struct buf *out)
{
    const struct secret_known *secrets;
    AUTO(buf) struct buf shown = { 0 };
    TRY(known_values_get(checkout, &secrets));
    buf_puts(&shown, text);
    bool found = secret_known_redact(secrets, &shown);
    buf_add(out, buf_text(&shown), shown.len);
    return found;
}
