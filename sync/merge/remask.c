#include "sync/merge/remask.h"

#include "client/view_ops.h"
#include "secrets/mask/restore.h"
#include "sync/model/scan_notes.h"
#include "sync/model/secret_context.h"
#include "util/error.h"

struct remasking {
    const struct plan *plan;
    struct view *sides[2]; /* the base, and the workspace */
    struct scan_report given, current;
    struct secret_rules *earlier;
    struct secret_context secrets;
    unsigned facts; /* of the file at hand, as the host has it now */
};

static void remasking_drop(struct remasking *job)
{
    scan_report_drop(&job->given);
    scan_report_drop(&job->current);
    secret_rules_free(job->earlier);
    secret_context_drop(&job->secrets);
}

static int load_rules(struct remasking *job)
{
    if (job->earlier)
        return 0;
    TRY(secret_rules_decode(job->given.rules.data, job->given.rules.len, &job->earlier));
    return secret_context_load(checkout_repo(job->plan->checkout), &job->current, &job->secrets);
}

/* `began` is the base's text as the workspace was given it. */
static int translate(struct remasking *job, const struct scan_finding *finding, struct view *side,
                     const struct buf *real, const struct buf *began)
{
    struct attr attr;
    AUTO(buf) struct buf text = { 0 }, translated = { 0 };
    TRY(view_probe_file(side, finding->path, &attr));
    if (!S_ISREG(attr.mode) || attr.size > SECRET_TEXT_LIMIT)
        return 0;
    TRY(view_read(side, finding->path, SECRET_TEXT_LIMIT, &text));
    struct secret_edit edit = { *finding->alias ? finding->alias : finding->path,
                                finding->facts,
                                real,
                                began,
                                &text,
                                job->secrets.known };
    if (secret_translate(job->earlier, job->secrets.rules, &job->secrets.key, &edit, job->facts,
                         &translated) < 0) {
        findings_add(job->plan->findings,
                     job->plan->flags & PLAN_UPDATE ? FINDING_NOTE : FINDING_REFUSED, finding->path,
                     "%s", error_text(EINVAL));
        return 0;
    }
    if (buf_equal(&text, &translated))
        return 0;
    TRY(view_put(side, finding->path, attr.mode, buf_text(&translated), translated.len));
    return view_set_marks(side, finding->path, attr.marks);
}

static int remask_file(struct remasking *job, const struct scan_finding *finding)
{
    AUTO(buf) struct buf real = { 0 }, began = { 0 };
    struct attr attr;
    struct stat st;
    int same = view_same_at(job->sides[0], job->sides[1], finding->path);
    if (same)
        return MIN(same, 0);
    TRY(view_probe_file(job->plan->host, finding->path, &attr));
    job->facts =
        (finding->facts & ~SECRET_TRACKED) | (attr.marks & MARK_TRACKED ? SECRET_TRACKED : 0);
    if (job->facts == finding->facts && buf_equal(&job->given.rules, &job->current.rules))
        return 0;
    TRY(view_probe_file(job->sides[0], finding->path, &attr));
    /* If the host's file has gone, the plan has a conflict. */
    if (!S_ISREG(attr.mode) || attr.size > SECRET_TEXT_LIMIT ||
        secret_context_read(checkout_repo(job->plan->checkout)->worktree, finding->path,
                            finding->facts, &real, &st) < 0)
        return 0;
    TRY(load_rules(job));
    TRY(view_read(job->sides[0], finding->path, SECRET_TEXT_LIMIT, &began));
    for (size_t i = 0; i < COUNT(job->sides); i++)
        TRY(translate(job, finding, job->sides[i], &real, &began));
    return 0;
}

int remask(const struct plan *plan, struct view *base, struct view *work)
{
    AUTO(remasking) struct remasking job = { plan, { base, work } };
    TRY(scan_report_load(base, &job.given));
    TRY(scan_report_load(plan->host, &job.current));
    VEC_EACH (finding, &job.given)
        if (finding->treatment == TREATED_MASKED && finding->count &&
            (!plan->only || map_has(plan->only, finding->path)))
            TRY(remask_file(&job, finding));
    return 0;
}
