/* What answers the calls in routes.c. A handler carries the call to the code that the terminal's
 * commands use, and decides nothing itself. */
#pragma once

#include "cli/ui/comparison.h"

typedef int api_handler(struct api_call *call);
/* For a call whose first word is a comparison's id. It has that comparison to itself. */
typedef int api_comparison_handler(struct api_call *call, struct comparison *comparison);

/* overview.c */
api_handler api_workspaces;
void overview_release(void);

/* attempts.c */
api_handler api_attempt;

/* approvals.c */
api_handler api_requests, api_answer_request;

/* revert.c */
api_handler api_revert;

/* timeline.c */
api_handler api_steps;

/* actions.c */
api_handler api_secrets, api_undo, api_restore, api_fork, api_send;

/* files.c */
api_handler api_compare, api_close;
api_comparison_handler api_counts, api_file, api_file_news, api_file_conflict;
/* The reply to a decision about a file: its count, and the verdicts of its pieces. */
int files_decided(struct comparison *comparison, const struct delta *delta, json_t **out);

/* decisions.c */
api_comparison_handler api_state, api_forecast, api_decide, api_viewed, api_approve, api_leave,
    api_merge, api_branch;

/* remarks.c */
api_comparison_handler api_comments, api_comment, api_reply, api_resolve;
