#include "sync/merge/outcome.h"

int outcome_list(struct outcome *outcome, struct checkout *checkout, struct view *before,
                 struct view *after, struct changeset *set)
{
    struct changeset_request request = { .checkout = checkout,
                                         .before = before,
                                         .after = after,
                                         .flags = CHANGESET_IGNORED | CHANGESET_PERMISSIONS };
    TRY(changeset_make(&request, set));
    VEC_EACH (delta, set)
        VEC_PUSH(&outcome->files, (struct outcome_file){ delta->status, xstrdup(delta->path),
                                                         delta->ignored && !delta->masked });
    return 0;
}

bool outcome_decide(struct outcome *outcome, const struct merge_options *options)
{
    outcome->refused = findings_count(&outcome->findings, FINDING_REFUSED) ||
                       findings_count(&outcome->findings, FINDING_HELD) ||
                       (!options->markers && findings_count(&outcome->findings, FINDING_CONFLICT));
    return !outcome->refused && !options->dry_run;
}

void outcome_drop(struct outcome *outcome)
{
    VEC_FREE(&outcome->files, file, free(file->path));
    findings_drop(&outcome->findings);
    strings_drop(&outcome->redacted);
}
