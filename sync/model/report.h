/* What a scan did about secrets. It is a note in the scanned tree, so every workspace carries the
 * report of the scan that it came from. It holds no value. For what history held, see standins.h.
 */
#pragma once

#include "util/buf.h"

#define NOTE_REPORT "scan/report"

/* Stored: never renumber one. */
enum treatment {
    TREATED_HIDDEN,   /* a hidden directory is one finding, for all that is under it */
    TREATED_MASKED,   /* also where there was no value to replace */
    TREATED_SCRUBBED, /* an ordinary file in which known values became placeholders */
    TREATED_VISIBLE,  /* a rule would cover it, but it is revealed, a dependency or a fixture */
};

/* Text that does not apply is "". */
struct scan_finding {
    char *path;   /* from the top of the working tree */
    char *rule;   /* as people read it: ".env.*", "wsfs.hide *.db" */
    char *format; /* "dotenv" */
    char *reason; /* why a file that would be masked is hidden instead */
    char *alias;  /* the secret path that this is another name for; its rule is the one applied */
    enum treatment treatment;
    unsigned facts; /* SECRET_TRACKED and the rest, from secrets/rules/rules.h */
    uint64_t count; /* values replaced */
    uint64_t stamp; /* changes whenever the host's file does */
};

struct scan_report {
    struct scan_finding *items; /* sorted by path */
    size_t count, room;
    struct buf rules; /* as secret_rules_encode gave them */
};

/* `note` is NOTE_REPORT of a view or a volume. An empty note gives an empty report. */
int scan_report_decode(const struct buf *note, struct scan_report *out);
void scan_report_encode(const struct scan_report *report, struct buf *out);
/* Copies the finding, in which NULL stands for "". Call scan_report_sort after the last. */
void scan_report_add(struct scan_report *report, const struct scan_finding *finding);
void scan_report_sort(struct scan_report *report);
void scan_report_drop(struct scan_report *report);

/* The finding for this path, or for a hidden directory above it, or NULL. */
const struct scan_finding *scan_report_find(const struct scan_report *report, const char *path);
/* Whether it is a tracked file that is masked by its contents. The agent's git works on those, and
 * leaves all other secret files alone. */
bool scan_finding_is_in_git(const struct scan_finding *finding);
/* Appends one line, such as "2 files masked, 1 hidden", or nothing if all is visible. */
void scan_report_summary(const struct scan_report *report, struct buf *out);
