/* The real secrets that must not be printed. The trees hold none, so they are read from the host.
 */
#include "sync/git/checkout_private.h"
#include "sync/model/secret_context.h"
#include "util/error.h"

static int learn_report(struct checkout *checkout, struct view *view)
{
    AUTO(buf) struct buf note = { 0 };
    int r = view_note(view, NOTE_REPORT, &note);
    if (r < 0 || !note.len)
        return r == -ENOENT ? 0 : r;
    checkout->has_secrets &= map_find(&checkout->reports, note.data, note.len) != NULL;
    map_insert(&checkout->reports, note.data, note.len);
    return 0;
}

/* They know of credential files that are younger than the workspace. */
static int learn_latest_reports(struct checkout *checkout, struct client *client)
{
    AUTO(view) struct view *catalog = NULL;
    AUTO(strings) struct strings names = { 0 };
    TRY(view_catalog(client, &catalog));
    TRY(view_names(catalog, "host/", &names));
    VEC_EACH (name, &names) {
        AUTO(view) struct view *scan = NULL;
        int r = view_link(catalog, *name, &scan);
        if (r != -ENOENT)
            TRY(r < 0 ? r : learn_report(checkout, scan));
    }
    return 0;
}

int checkout_learn(struct checkout *checkout, struct view *view)
{
    if (!checkout->has_latest_reports)
        TRY(learn_latest_reports(checkout, view_client(view)));
    checkout->has_latest_reports = true;
    return learn_report(checkout, view);
}

/* Each path once, however many scans name it. */
static int join_reports(const struct checkout *checkout, struct scan_report *out)
{
    AUTO(map) struct map seen = { 0 };
    MAP_EACH (slot, &checkout->reports) {
        AUTO(scan_report) struct scan_report report = { 0 };
        TRY(scan_report_decode(&(struct buf){ slot->key, slot->len }, &report));
        VEC_EACH (finding, &report) {
            bool covered =
                finding->treatment == TREATED_HIDDEN || finding->treatment == TREATED_MASKED;
            if (!covered || map_has(&seen, finding->path))
                continue;
            map_put(&seen, finding->path, NULL);
            scan_report_add(out, finding);
        }
    }
    scan_report_sort(out);
    return 0;
}

static int load_secrets(struct checkout *checkout)
{
    const struct repo *repo = checkout_repo(checkout);
    const struct config *config;
    AUTO(scan_report) struct scan_report report = { 0 };
    AUTO(secret_context) struct secret_context secrets = { 0 };
    AUTO(strings) struct strings values = { 0 };
    TRY(checkout_config(checkout, &config));
    TRY(join_reports(checkout, &report));
    TRY(secret_context_rules(repo, config, &secrets.rules));
    TRY(secret_key_load(repo->store, &secrets.key));
    secret_context_setting_values(&secrets, config, &values);
    secret_context_file_values(&secrets, repo->worktree, &report, &values);
    VEC_PUSH(&checkout->secrets, values.count ? secret_known_new(&secrets.key, &values) : NULL);
    return 0;
}

int checkout_secrets(struct checkout *checkout, const struct secret_known **out)
{
    if (!checkout->has_secrets)
        TRY(load_secrets(checkout));
    checkout->has_secrets = true;
    *out = checkout->secrets.items[checkout->secrets.count - 1];
    return 0;
}
