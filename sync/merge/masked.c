#include "sync/merge/masked.h"

#include "secrets/mask/restore.h"
#include "sync/apply/renames.h"
#include "sync/diff/hunks.h"
#include "sync/diff/lines.h"
#include "util/error.h"
#include "util/io.h"

void masking_drop(struct masking *masking)
{
    gate_drop(&masking->gate);
    real_files_drop(&masking->real);
    real_files_drop(&masking->kept);
}

/* The path by which a file's rule and format were chosen. */
static const char *ruling_path(const struct scan_finding *finding)
{
    return *finding->alias ? finding->alias : finding->path;
}

/* Rewrites the lines that are keys of `swaps`, whose values are struct line. */
static int swap_lines(struct view *view, const char *path, const struct map *swaps)
{
    struct attr attr;
    TRY(view_probe_file(view, path, &attr));
    if (!S_ISREG(attr.mode) || attr.size > SECRET_TEXT_LIMIT)
        return 0;
    AUTO(buf) struct buf text = { 0 };
    AUTO(buf) struct buf swapped = { 0 };
    AUTO(vec) struct lines lines = { 0 };
    TRY(view_read(view, path, SECRET_TEXT_LIMIT, &text));
    lines_split(&text, &lines);
    VEC_EACH (line, &lines) {
        struct map_slot *slot = map_find(swaps, line->text, line->len);
        const struct line *chosen = slot ? slot->value : line;
        buf_add(&swapped, chosen->text, chosen->len);
    }
    return view_put(view, path, attr.mode, buf_text(&swapped), swapped.len);
}

static int align(const struct masking *masking, const struct plan *plan,
                 const struct scan_finding *finding)
{
    struct attr attr;
    TRY(view_probe_file(plan->views[SIDE_BASE], finding->path, &attr));
    if (!S_ISREG(attr.mode) || attr.size > SECRET_TEXT_LIMIT)
        return 0;
    AUTO(buf) struct buf base = { 0 };
    AUTO(buf) struct buf ours = { 0 };
    TRY(view_read(plan->views[SIDE_BASE], finding->path, SECRET_TEXT_LIMIT, &base));
    TRY(view_read(plan->views[SIDE_OURS], finding->path, CONTENT_MERGE_MAX, &ours));
    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    secret_judge_knowing(masking->gate.secrets.rules, &masking->gate.secrets.key,
                         masking->gate.secrets.known, ruling_path(finding), finding->facts,
                         buf_text(&base), base.len, &verdict);
    AUTO(vec) struct lines plain = { 0 };
    AUTO(vec) struct lines masked = { 0 };
    lines_split(&base, &plain);
    lines_split(&verdict.masked, &masked);
    AUTO(map) struct map swaps = { 0 };
    for (size_t i = 0; plain.count == masked.count && i < plain.count; i++) {
        struct line *line = &masked.items[i];
        if (!line_equal(&plain.items[i], line) &&
            memmem(buf_text(&ours), ours.len, line->text, line->len))
            map_insert(&swaps, plain.items[i].text, plain.items[i].len)->value = line;
    }
    if (!swaps.count)
        return 0;
    TRY(swap_lines(plan->views[SIDE_BASE], finding->path, &swaps));
    return swap_lines(plan->views[SIDE_THEIRS], finding->path, &swaps);
}

int masking_align(const struct masking *masking, const struct plan *plan)
{
    VEC_EACH (finding, &masking->gate.report)
        if (finding->treatment == TREATED_MASKED && map_has(plan->only, finding->path))
            TRY(align(masking, plan, finding));
    return 0;
}

/* One change to a file that has placeholders in the scan. */
struct restoration {
    struct masking *masking;
    const struct changeset *set;
    const struct delta *delta;
    const struct scan_finding *finding;
    struct real_file *file;
    struct buf shown, merged; /* by the scan, and by the plan */
};

static void restoration_drop(struct restoration *job)
{
    buf_drop(&job->shown);
    buf_drop(&job->merged);
}

static int refuse(const struct restoration *job, const char *reason)
{
    findings_add(job->masking->gate.findings, FINDING_REFUSED, job->delta->path, "%s", reason);
    return 0;
}

static void hold(const struct restoration *job, const char *reason)
{
    gate_hold(&job->masking->gate, job->delta->path, reason);
    job->file->keep = true;
}

/* 1 if the host has a symbolic link there, which the scan showed as its target. */
static int read_real(const struct restoration *job)
{
    const char *path = job->delta->path;
    AUTO(fd)
    int top = open(checkout_repo(job->set->checkout)->worktree, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct stat st;
    int r =
        top < 0 ? fail_bare(errno) : io_stat(top, path, &st, CONTENT_MERGE_MAX, &job->file->old);
    if (r < 0)
        return fail_cause(r, "cannot read %s", path);
    job->file->seen = file_version_of(&st);
    if (S_ISLNK(st.st_mode))
        return 1;
    const struct timespec *scanned = &job->delta->before.mtime;
    if (!S_ISREG(st.st_mode) || st.st_mtim.tv_sec != scanned->tv_sec ||
        st.st_mtim.tv_nsec != scanned->tv_nsec)
        return fail(EAGAIN, "%s changed during the merge; nothing was written; try again", path);
    return 0;
}

static int restore_by_key(struct restoration *job, struct view *base)
{
    const char *path = job->delta->path;
    struct attr attr;
    AUTO(buf) struct buf began = { 0 };
    TRY(view_probe_file(base, path, &attr));
    TRY(view_read_probed(base, path, &attr, CONTENT_MERGE_MAX, &began));
    struct secret_edit edit = { .path = ruling_path(job->finding),
                                .facts = job->finding->facts,
                                .real = &job->file->old,
                                .base = S_ISREG(attr.mode) ? &began : NULL,
                                .merged = &job->merged,
                                .known = job->masking->gate.secrets.known };
    AUTO(secret_restored) struct secret_restored restored = { 0 };
    const struct secret_context *secrets = &job->masking->gate.secrets;
    int r = secret_restore(secrets->rules, &secrets->key, &edit, &restored);
    if (r < 0)
        return r == -EINVAL ? refuse(job, error_text(r)) : r;
    buf_add(&job->file->text, buf_text(&restored.text), restored.text.len);
    VEC_EACH (reason, &restored.held)
        hold(job, *reason);
    VEC_EACH (warning, &restored.warnings)
        findings_add(job->masking->gate.findings, FINDING_NOTE, path, "%s", *warning);
    return 0;
}

/* A placeholder is as long as its value, so the lines of the scan and of the host correspond. */
static int restore_by_line(struct restoration *job)
{
    static const char entangled[] = "a line that holds a secret was edited; change it by hand";
    AUTO(vec) struct lines real = { 0 };
    AUTO(vec) struct lines shown = { 0 };
    lines_split(&job->file->old, &real);
    lines_split(&job->shown, &shown);
    if (real.count != shown.count || hunks_is_binary(&job->shown) || hunks_is_binary(&job->merged))
        return refuse(job,
                      "it holds a secret and is no text file, so the two cannot be told apart");
    AUTO(hunks) struct hunks hunks = { 0 };
    TRY(hunks_make(&job->shown, &job->merged, 0, &hunks));
    AUTO(buf) struct buf added = { 0 };
    size_t next = 0;
    bool drops_secret = false;
    VEC_EACH (hunk, &hunks) {
        size_t first = lines_index(hunk->old_start, hunk->old_count);
        lines_copy(&real, next, first, &job->file->text);
        for (next = first; next < first + hunk->old_count; next++)
            drops_secret |= !line_equal(&real.items[next], &shown.items[next]);
        size_t before = added.len;
        VEC_EACH (line, &hunk->lines)
            if (line->sign == '+')
                buf_add(&added, line->text, line->len);
        buf_add(&job->file->text, buf_text(&added) + before, added.len - before);
    }
    lines_copy(&real, next, real.count, &job->file->text);
    if (!drops_secret)
        return 0;
    if (secret_known_placeholder_found(job->masking->gate.secrets.known, buf_text(&added),
                                       added.len))
        return refuse(job, entangled);
    hold(job, "it removes a line that holds a secret");
    return 0;
}

static int restore(struct masking *masking, const struct changeset *set, const struct delta *delta,
                   struct view *base)
{
    AUTO(restoration) struct restoration job = { masking, set, delta };
    job.finding = scan_report_find(&masking->gate.report, delta->path);
    if (!job.finding || MAX(delta->before.size, delta->after.size) > CONTENT_MERGE_MAX)
        return refuse(&job, "it holds secrets, and is too large to put them back into");
    job.file = real_files_add(&masking->real, delta->path);
    int linked = read_real(&job);
    TRY(linked);
    if (linked)
        return refuse(&job, "it is a symbolic link to a credential file; change that by hand");
    if (!S_ISREG(delta->after.mode)) {
        if (job.finding->count)
            hold(&job, "it deletes a file that holds secrets");
        return 0;
    }
    TRY(view_read(set->before, delta->path, CONTENT_MERGE_MAX, &job.shown));
    TRY(view_read(set->after, delta->path, CONTENT_MERGE_MAX, &job.merged));
    return delta->before.marks & MARK_MASKED ? restore_by_key(&job, base) : restore_by_line(&job);
}

/* A revert puts back the very bytes that the merge replaced. */
static int restore_kept(struct masking *masking, const struct changeset *set,
                        const struct delta *delta, const struct real_file *kept)
{
    struct restoration job = { masking, set, delta };
    job.file = real_files_add(&masking->real, delta->path);
    if (delta->before.inode)
        TRY(read_real(&job));
    buf_add(&job.file->text, buf_text(&kept->old), kept->old.len);
    return 0;
}

int masking_restore(struct masking *masking, const struct changeset *set, struct view *base)
{
    VEC_EACH (delta, set) {
        const struct real_file *kept = map_get(&masking->kept.paths, delta->path);
        if (kept && S_ISREG(delta->after.mode))
            TRY(restore_kept(masking, set, delta, kept));
        else if (delta->before.marks & (MARK_MASKED | MARK_SCRUBBED))
            TRY(restore(masking, set, delta, base));
    }
    return 0;
}
