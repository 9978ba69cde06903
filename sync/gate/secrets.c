/* The gate's rules on secrets. */
#include "secrets/known/search.h"
#include "secrets/mask/mask.h"
#include "sync/diff/hunks.h"
#include "sync/gate/change.h"
#include "util/text.h"

enum {
    COMPARED_MAX = 64 << 20, /* in a larger file, what it held before counts too */
};

/* Returns what the rules would do with such a file. A masked one with no values passes. */
static enum secret_action judge(const struct gate *gate, const char *path, unsigned facts,
                                const struct buf *bytes)
{
    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    secret_judge(gate->secrets.rules, &gate->secrets.key, path, facts, buf_text(bytes),
                 MIN(bytes->len, SECRET_SIZE_LIMIT + 1), &verdict);
    return verdict.action == SECRET_MASK && !verdict.count ? SECRET_PASS : verdict.action;
}

bool gate_withholds(const struct gate *gate, struct repo_pair *pair, const struct oid *id)
{
    const struct standin *standin = standins_find(&gate->standins, id->hex);
    if (!standin)
        return false;
    AUTO(buf) struct buf real = { 0 };
    AUTO(mem) char *path = path_join(standin->checkout, standin->path);
    if (!standin->masked || quarantine_read(&pair->q, id, SECRET_SIZE_LIMIT, &real) < 0)
        return true;
    /* That the rules now pass it proves nothing: they may have changed, or it is an LFS pointer. */
    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    secret_judge(gate->secrets.rules, &gate->secrets.key, path, SECRET_TRACKED, buf_text(&real),
                 real.len, &verdict);
    return verdict.action != SECRET_MASK || verdict.count;
}

const struct scan_finding *gate_host_secret(const struct gate *gate, const char *path)
{
    const struct scan_finding *found = scan_report_find(&gate->report, path);
    bool secret = found && (found->treatment == TREATED_HIDDEN ||
                            (found->treatment == TREATED_MASKED && found->count));
    return secret ? found : NULL;
}

bool gate_keeps_home(const struct gate *gate, const char *path, const struct buf *bytes)
{
    const struct scan_finding *found = scan_report_find(&gate->report, path);
    return (found && found->treatment == TREATED_VISIBLE && !(found->facts & SECRET_TRACKED)) ||
           judge(gate, path, SECRET_TRACKED, bytes) != SECRET_PASS;
}

int gate_objects(struct gate *gate, struct repo_pair *pair, const struct refs *objects,
                 const char *advice)
{
    VEC_EACH (object, objects) {
        struct object_info info;
        AUTO(secret_search) struct secret_search search = { gate->secrets.known };
        int r = object_stream(&pair->q.objects, object->id.hex, &info, secret_search_feed, &search);
        if (r < 0)
            return r == -ENOENT ? quarantine_lacks(&pair->q, object->id.hex) : r;
        secret_search_end(&search);
        bool is_file = text_equal(info.type, "blob");
        AUTO(mem)
        char *what = is_file ? repo_pair_path(pair, object->name)
                             : xformat("%s %.12s", info.type, object->id.hex);
        if (is_file && info.size &&
            (gate_withholds(gate, pair, &object->id) ||
             gate_keeps_home(gate, what, &search.window)))
            findings_add(gate->findings, FINDING_REFUSED, what,
                         "a commit holds this secret file; %s", advice);
        else if (search.real)
            findings_add(gate->findings, FINDING_REFUSED, what, GATE_REAL_VALUE);
    }
    return 0;
}

/* What a text file held before is none of the change's doing, unless a new line has it too. */
static int keep_new_finds(const struct gate_change *change, struct secret_search *found)
{
    AUTO(buf) struct buf before = { 0 };
    AUTO(buf) struct buf after = { 0 };
    int r = gate_change_read(change, false, COMPARED_MAX, &before);
    if (r == 0)
        r = gate_change_read(change, true, COMPARED_MAX, &after);
    if (r < 0 || hunks_is_binary(&before) || hunks_is_binary(&after))
        return r == -EFBIG ? 0 : r;

    AUTO(hunks) struct hunks hunks = { 0 };
    AUTO(secret_search) struct secret_search old = { found->known };
    AUTO(secret_search) struct secret_search added = { found->known };
    TRY(hunks_make(&before, &after, 0, &hunks));
    secret_search_feed(&old, buf_text(&before), before.len);
    VEC_EACH (hunk, &hunks)
        VEC_EACH (line, &hunk->lines)
            if (line->sign == '+')
                secret_search_feed(&added, line->text, line->len);
    secret_search_end(&old);
    secret_search_end(&added);
    found->real &= added.real || !old.real;
    found->placeholder &= added.placeholder || !old.placeholder;
    return 0;
}

/* A file is held if the next scan would hide it. A commit is for good, so there a value that would
 * only be masked counts too, and so do contents under an ordinary name. */
static bool is_new_secret(const struct gate *gate, const struct gate_change *change,
                          const struct buf *bytes)
{
    unsigned facts = change->committed ? SECRET_TRACKED : 0;
    struct secret_match match = secret_rules_match(gate->secrets.rules, change->path, facts);
    if (match.action != SECRET_INSPECT || (match.sniff && !change->committed))
        return match.action == SECRET_HIDE;
    enum secret_action action = S_ISREG(change->mode) ? judge(gate, change->path, facts, bytes)
                                : match.sniff         ? SECRET_PASS
                                                      : SECRET_HIDE;
    return change->committed ? action != SECRET_PASS : action == SECRET_HIDE;
}

int gate_judge_secrets(struct gate *gate, const struct gate_change *change)
{
    if (!S_ISREG(change->mode) && !S_ISLNK(change->mode))
        return 0;
    const char *path = change->path;
    const struct scan_finding *hosts = scan_report_find(&gate->report, path);
    AUTO(secret_search) struct secret_search found = { gate->secrets.known };
    TRY(change->skim ? change->skim(change->context, SECRET_SIZE_LIMIT + 1,
                                    secret_known_reach(found.known) + 1, secret_search_feed, &found)
                     : change->stream(change->context, true, secret_search_feed, &found));
    secret_search_end(&found);
    /* A merge puts such a file's values back, and a commit cannot. */
    if (change->committed && found.placeholder && hosts && hosts->treatment == TREATED_SCRUBBED)
        gate_hold(gate, path, GATE_PLACEHOLDER);
    if (change->old_mode && (found.real || found.placeholder))
        TRY(keep_new_finds(change, &found));

    if (found.real || (!change->old_mode && secret_known_found(found.known, path, strlen(path)))) {
        gate_hold(gate, path, GATE_REAL_VALUE);
        strings_add(&gate->leaked, path);
    }
    if (found.placeholder && change->committed && map_has(&gate->in_git, path))
        gate_hold(gate, path, GATE_PLACEHOLDER);
    if (found.placeholder && !(hosts && hosts->treatment == TREATED_MASKED))
        findings_add(gate->findings, FINDING_NOTE, path,
                     "it holds the placeholder of a secret, which stays a placeholder");
    if (!change->old_mode && is_new_secret(gate, change, &found.window))
        gate_hold(gate, path, "it is a new file where secrets are kept");
    return 0;
}
