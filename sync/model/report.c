#include "sync/model/report.h"

#include "secrets/rules/rules.h"
#include "util/error.h"
#include "util/text.h"
#include "util/wire.h"

enum {
    REPORT_VERSION = 1
};

static char *text_or_empty(const char *text)
{
    return xstrdup(text ? text : "");
}

void scan_report_add(struct scan_report *report, const struct scan_finding *finding)
{
    struct scan_finding copy = *finding;
    copy.path = xstrdup(finding->path);
    copy.rule = text_or_empty(finding->rule);
    copy.format = text_or_empty(finding->format);
    copy.reason = text_or_empty(finding->reason);
    copy.alias = text_or_empty(finding->alias);
    VEC_PUSH(report, copy);
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct scan_finding *)a)->path, ((const struct scan_finding *)b)->path);
}

void scan_report_sort(struct scan_report *report)
{
    VEC_SORT(report, by_path);
}

void scan_report_encode(const struct scan_report *report, struct buf *out)
{
    wire_put(out, REPORT_VERSION);
    wire_put_bytes(out, buf_text(&report->rules), report->rules.len);
    wire_put(out, report->count);
    VEC_EACH (finding, report) {
        wire_put_text(out, finding->path);
        wire_put_text(out, finding->rule);
        wire_put_text(out, finding->format);
        wire_put_text(out, finding->reason);
        wire_put_text(out, finding->alias);
        wire_put(out, finding->treatment);
        wire_put(out, finding->facts);
        wire_put(out, finding->count);
        wire_put(out, finding->stamp);
    }
}

int scan_report_decode(const struct buf *note, struct scan_report *out)
{
    if (!note->len)
        return 0;
    struct wire in = wire_from(note->data, note->len);
    in.bad = wire_get(&in) != REPORT_VERSION;
    size_t len;
    const void *rules = wire_get_bytes(&in, &len);
    buf_add(&out->rules, rules, len);
    for (uint64_t left = wire_get(&in); left && !in.bad; left--) {
        struct scan_finding finding;
        finding.path = (char *)wire_get_text(&in);
        finding.rule = (char *)wire_get_text(&in);
        finding.format = (char *)wire_get_text(&in);
        finding.reason = (char *)wire_get_text(&in);
        finding.alias = (char *)wire_get_text(&in);
        uint64_t treatment = wire_get(&in);
        in.bad |= treatment > TREATED_VISIBLE;
        finding.treatment = (enum treatment)treatment;
        finding.facts = wire_get(&in);
        finding.count = wire_get(&in);
        finding.stamp = wire_get(&in);
        scan_report_add(out, &finding);
    }
    return in.bad ? fail(EIO, "cannot read the scan's report of secrets; run 'wsfs fsck'") : 0;
}

void scan_report_drop(struct scan_report *report)
{
    VEC_FREE(report, finding, free(finding->path), free(finding->rule), free(finding->format),
             free(finding->reason), free(finding->alias));
    buf_drop(&report->rules);
    *report = (struct scan_report){ 0 };
}

static const struct scan_finding *find_exactly(const struct scan_report *report, const char *path)
{
    struct scan_finding key = { .path = (char *)path };
    return report->count ? bsearch(&key, report->items, report->count, sizeof key, by_path) : NULL;
}

const struct scan_finding *scan_report_find(const struct scan_report *report, const char *path)
{
    const struct scan_finding *found = find_exactly(report, path);
    if (found || !report->count)
        return found;
    AUTO(mem) char *parent = xstrdup(path);
    for (char *slash; (slash = strrchr(parent, '/'));) {
        *slash = '\0';
        found = find_exactly(report, parent);
        if (found && found->treatment == TREATED_HIDDEN)
            return found;
    }
    return NULL;
}

bool scan_finding_is_in_git(const struct scan_finding *finding)
{
    return finding->treatment == TREATED_MASKED && finding->facts & SECRET_SEARCH &&
           finding->facts & SECRET_TRACKED;
}

void scan_report_summary(const struct scan_report *report, struct buf *out)
{
    static const struct {
        enum treatment treatment;
        const char *word;
    } parts[] = {
        { TREATED_MASKED, "masked" },
        { TREATED_HIDDEN, "hidden" },
        { TREATED_SCRUBBED, "scrubbed of known values" },
    };
    size_t start = out->len;
    for (size_t i = 0; i < COUNT(parts); i++) {
        size_t count = 0;
        VEC_EACH (finding, report)
            count += finding->treatment == parts[i].treatment;
        if (count && out->len == start)
            buf_printf(out, "%zu file%s %s", count, plural(count), parts[i].word);
        else if (count)
            buf_printf(out, ", %zu %s", count, parts[i].word);
    }
}
