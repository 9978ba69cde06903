/* How the commands of this folder show what they found. */
#pragma once

#include "cli/cli.h"
#include "sync/gitdir/gitdir.h"
#include "sync/model/findings.h"

/* One line on stderr for each. */
void report_findings(const struct findings *findings);
/* Arrays of objects: with kind, path and reason; with id and `label`. */
json_t *report_findings_json(const struct findings *findings);
json_t *report_refs_json(const struct refs *refs, const char *label);
/* JSON null for a zero id. */
json_t *report_id_json(const struct oid *id);
