/* The one way in which findings are shown. A path or a reason may quote what an agent chose, so
 * known secrets are redacted. */
#pragma once

#include "cli/cli.h"
#include "sync/model/findings.h"
#include "sync/model/known_values.h"

/* One line on stderr for each. */
int cli_say_findings(struct checkout *checkout, const struct findings *findings);
/* Takes the object over, adds "findings" to it, and prints it. */
int cli_print_with_findings(json_t *object, struct checkout *checkout,
                            const struct findings *findings);
/* Sets a member to the redacted text. */
int cli_json_set_redacted(json_t *object, const char *key, struct checkout *checkout,
                          const char *text);

/* Only sets the member. */
int cli_json_set_findings(json_t *object, struct checkout *checkout,
                          const struct findings *findings);
