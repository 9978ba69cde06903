/* What answers the calls in routes.c. A handler carries the call to the code that the terminal's
 * commands use, and decides nothing itself. */
#pragma once

#include "cli/ui/comparison.h"

typedef int api_handler(struct api_call *call);
/* For a call whose first word is a comparison's id. It has that comparison to itself. */
typedef int api_comparison_handler(struct api_call *call, struct comparison *comparison);

/* overview.c */
api_handler api_workspaces, api_attempt, api_requests, api_answer_request;
void overview_release(void);

/* timeline.c */
api_handler api_steps;

/* actions.c */
api_handler api_secrets, api_undo, api_restore, api_fork, api_revert, api_send;

/* files.c */
api_handler api_compare, api_close;
api_comparison_handler api_counts, api_file, api_file_news, api_file_conflict;
/* One element of what api_counts gives. */
int files_count(struct comparison *comparison, const struct delta *delta, json_t **out);

/* decisions.c */
api_comparison_handler api_state, api_forecast, api_decide, api_viewed, api_approve, api_leave,
    api_merge, api_branch;

/* remarks.c */
api_comparison_handler api_comments, api_comment, api_reply, api_resolve;
