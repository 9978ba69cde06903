#include "sync/gate/secrets.h"

#include "secrets/mask/mask.h"
#include "util/error.h"
#include "util/text.h"

int guard_load(const struct repo *repo, struct client *client, struct view *inherited,
               struct guard *out)
{
    *out = (struct guard){ 0 };
    AUTO(view) struct view *host = NULL;
    AUTO(buf) struct buf note = { 0 };
    TRY(view_host(client, NULL, &host));
    int r = view_note(host, NOTE_REPORT, &note);
    if (r != -ENOENT)
        TRY(r);
    TRY(scan_report_decode(&note, &out->report));
    TRY(standins_load(host, &out->standins));
    if (inherited)
        TRY(standins_load(inherited, &out->standins));
    standins_sort(&out->standins);
    return secret_context_load(repo, &out->report, &out->secrets);
}

void guard_drop(struct guard *guard)
{
    secret_context_drop(&guard->secrets);
    scan_report_drop(&guard->report);
    standins_drop(&guard->standins);
}

static enum secret_action judge(const struct guard *guard, const char *path,
                                const struct buf *bytes, size_t *values)
{
    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    secret_judge(guard->secrets.rules, &guard->secrets.key, path, SECRET_TRACKED, buf_text(bytes),
                 MIN(bytes->len, SECRET_SIZE_LIMIT + 1), &verdict);
    *values = verdict.count;
    return verdict.action;
}

bool guard_covers(const struct guard *guard, const char *path, const struct buf *bytes)
{
    size_t values;
    return judge(guard, path, bytes, &values) == SECRET_HIDE || values;
}

bool guard_withholds(const struct guard *guard, struct repo_pair *pair, const struct oid *id)
{
    const struct standin *standin = standins_find(&guard->standins, id->hex);
    if (!standin)
        return false;
    AUTO(buf) struct buf real = { 0 };
    AUTO(mem) char *path = path_join(standin->checkout, standin->path);
    size_t values;
    return !standin->masked || quarantine_read(&pair->q, id, SECRET_SIZE_LIMIT, &real) < 0 ||
           judge(guard, path, &real, &values) != SECRET_MASK || values;
}

const struct scan_finding *guard_host_secret(const struct guard *guard, const char *path)
{
    const struct scan_finding *found = scan_report_find(&guard->report, path);
    bool secret = found && (found->treatment == TREATED_HIDDEN ||
                            (found->treatment == TREATED_MASKED && found->count));
    return secret ? found : NULL;
}

bool guard_reveals(const struct guard *guard, const char *path)
{
    const struct scan_finding *found = scan_report_find(&guard->report, path);
    return found && found->treatment == TREATED_VISIBLE && !(found->facts & SECRET_TRACKED);
}

int sniffer_read(struct secret_search *sniffer, struct quarantine *q, const struct oid *id)
{
    TRY(quarantine_stream(q, id, secret_search_feed, sniffer));
    secret_search_end(sniffer);
    return 0;
}

int guard_objects(const struct guard *guard, struct repo_pair *pair, const struct refs *objects,
                  const char *advice, struct findings *findings)
{
    VEC_EACH (object, objects) {
        struct object_info info;
        AUTO(secret_search) struct secret_search sniffer = { guard->secrets.known };
        TRY(sniffer_read(&sniffer, &pair->q, &object->id));
        TRY(quarantine_stat(&pair->q, object->id.hex, &info));
        bool is_file = text_equal(info.type, "blob");
        AUTO(mem)
        char *what = is_file ? repo_pair_path(pair, object->name)
                             : xformat("%s %.12s", info.type, object->id.hex);
        if (is_file && info.size &&
            (guard_withholds(guard, pair, &object->id) || guard_reveals(guard, what) ||
             guard_covers(guard, what, &sniffer.window)))
            findings_add(findings, FINDING_REFUSED, what, "a commit holds this secret file; %s",
                         advice);
        else if (sniffer.real)
            findings_add(findings, FINDING_REFUSED, what,
                         "it holds the real value of a secret; take that out, and rotate it");
    }
    return 0;
}
