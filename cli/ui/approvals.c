/* The calls about requests that wait on an `ask` rule. */
#include "cli/agents/requests.h"
#include "cli/ui/handlers.h"

int api_requests(struct api_call *call)
{
    AUTO(approval_list) struct approval_list waiting = { 0 };
    /* A repository that has never had a workspace is left untouched. */
    if (access(call->repo->store, F_OK) == 0) {
        AUTO(fd) int dir = requests_open_approvals(call->repo);
        TRY(dir);
        TRY(approve_list(dir, &waiting));
    }
    call->reply = requests_json(&waiting);
    return 0;
}

int api_answer_request(struct api_call *call)
{
    bool allow = false;
    TRY(call_flag(call, "allow", &allow));
    AUTO(fd) int dir = requests_open_approvals(call->repo);
    TRY(dir);
    return approve_answer(dir, call->words.items[0], allow);
}
