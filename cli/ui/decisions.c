/* The calls that decide a review's pieces, and carry the decisions out. */
#include "cli/merge/branch.h"
#include "cli/merge/commands.h"
#include "cli/ui/file_json.h"
#include "cli/ui/handlers.h"
#include "sync/review/standing.h"
#include "util/text.h"
#include "util/thread.h"

/* The count of this server's decisions tells a review when another tab may have made one. */
static pthread_mutex_t deciding = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint64_t decisions_made;

static int take_up_decisions(struct comparison *comparison)
{
    uint64_t made = decisions_made;
    int changed = standing_refresh(&comparison->review);
    TRY(changed);
    comparison->decisions_known = made;
    comparison->revision += changed;
    return 0;
}

static void count_decision(struct comparison *comparison)
{
    comparison->decisions_known += decisions_made++ == comparison->decisions_known;
}

static int count_later(struct comparison *comparison)
{
    AUTO(view) struct view *now = NULL;
    size_t later;
    TRY(view_peek(comparison->cli.client, comparison->workspace.name, &now));
    if (view_moment(now) == comparison->later_moment)
        return 0;
    TRY(review_count_later(&comparison->review, now, &later));
    comparison->later = later;
    comparison->later_moment = view_moment(now);
    return 0;
}

int api_state(struct api_call *call, struct comparison *comparison)
{
    int overtaken = review_is_overtaken(&comparison->review);
    TRY(overtaken);
    TRY(overtaken ? 0 : count_later(comparison));
    if (!overtaken && comparison->decisions_known != decisions_made)
        TRY(take_up_decisions(comparison));
    call->reply =
        json_pack("{sb sI sI}", "overtaken", overtaken, "later", (json_int_t)comparison->later,
                  "revision", (json_int_t)comparison->revision);
    return 0;
}

static int check_current(const struct comparison *comparison)
{
    int overtaken = review_is_overtaken(&comparison->review);
    return overtaken <= 0 ? overtaken
                          : fail(EAGAIN,
                                 "'%s' was merged or updated since this page showed it; look at it "
                                 "again, and your decisions will still be there",
                                 comparison->workspace.name);
}

/* The reply's findings gain the indexes of their files, and those that hold, a number to approve
 * them by. */
static void link_findings(struct comparison *comparison, const struct findings *findings,
                          json_t *reply)
{
    const struct changeset *set = comparison->set;
    for (size_t i = 0; i < findings->count; i++) {
        const struct path_finding *finding = &findings->items[i];
        json_t *item = json_array_get(json_object_get(reply, "findings"), i), *files = json_array();
        for (size_t file = 0; file < set->count; file++)
            if (review_finding_concerns(finding, &set->items[file]))
                json_array_append_new(files, json_integer((json_int_t)file));
        json_object_set_new(item, "files", files);
        json_object_set_new(item, "hold",
                            finding->kind == FINDING_HELD ? json_integer((json_int_t)holds_number(
                                                                &comparison->holds, finding))
                                                          : json_null());
    }
}

static int add_findings(struct api_call *call, struct comparison *comparison,
                        const struct findings *findings)
{
    TRY(cli_json_set_findings(call->reply, comparison->checkout, findings));
    link_findings(comparison, findings, call->reply);
    return 0;
}

int api_forecast(struct api_call *call, struct comparison *comparison)
{
    struct review *review = &comparison->review;
    AUTO(merge_lock) struct merge_lock lock = { 0 };
    outcome_drop(&review->forecast);
    review->forecast = (struct outcome){ 0 };
    /* To wait would hold up the page's other calls. It asks again. */
    AUTO(buf) struct buf notice = { 0 };
    int r = merge_lock_take(&comparison->cli.repo, comparison->cli.client, false, &lock, &notice);
    if (notice.len)
        cli_say("%s", notice.data);
    if (r < 0)
        return r == -EWOULDBLOCK && !lock.repo ? fail(EBUSY, "another merge is under way") : r;
    TRY(check_current(comparison));
    TRY(review_forecast(review, &lock));
    call->reply = json_object();
    return add_findings(call, comparison, &review->forecast.findings);
}

static int read_verdict(const struct api_call *call, enum review_verdict *out)
{
    const char *name;
    TRY(call_needed_text(call, "verdict", &name));
    for (*out = UNDECIDED; *out <= REJECTED; ++*out)
        if (text_equal(name, verdict_names[*out]))
            return 0;
    return fail(EINVAL, "\"verdict\" must be accepted, rejected or undecided");
}

static int read_file(const struct api_call *call, const struct comparison *comparison,
                     const struct delta **out)
{
    uint64_t index = UINT64_MAX;
    TRY(call_number(call, "file", &index));
    return index == UINT64_MAX ? fail(EINVAL, "the request lacks \"file\"")
                               : comparison_file(comparison, index, out);
}

int api_decide(struct api_call *call, struct comparison *comparison)
{
    enum review_verdict verdict;
    const struct delta *delta = NULL;
    uint64_t first = 0, last = UINT64_MAX;
    bool rest = false;
    TRY(read_verdict(call, &verdict));
    TRY(call_flag(call, "rest", &rest));
    TRY(rest ? 0 : read_file(call, comparison, &delta));
    TRY(call_number(call, "first", &first));
    TRY(call_number(call, "last", &last));
    TRY(check_current(comparison));
    LOCKED(&deciding);
    /* What another tab has decided is neither the rest, nor as this one remembers it. */
    TRY(rest || comparison->decisions_known != decisions_made ? take_up_decisions(comparison) : 0);
    int r = delta ? standing_decide(&comparison->review, delta, first, last, verdict)
                  : standing_decide_rest(&comparison->review, verdict);
    count_decision(comparison);
    return r < 0 || !delta ? r : files_decided(comparison, delta, &call->reply);
}

int api_viewed(struct api_call *call, struct comparison *comparison)
{
    const struct delta *delta;
    bool viewed = true;
    TRY(read_file(call, comparison, &delta));
    TRY(call_flag(call, "viewed", &viewed));
    TRY(check_current(comparison));
    TRY(standing_set_viewed(&comparison->review, delta, viewed));
    count_decision(comparison);
    return files_decided(comparison, delta, &call->reply);
}

int api_approve(struct api_call *call, struct comparison *comparison)
{
    uint64_t hold = UINT64_MAX;
    bool approved = true;
    TRY(call_number(call, "hold", &hold));
    TRY(call_flag(call, "approved", &approved));
    if (hold >= comparison->holds.approved.count)
        return fail(EINVAL, "\"hold\" must be the number of a finding that holds a file");
    comparison->holds.approved.items[hold] = approved;
    return 0;
}

int api_leave(UNUSED struct api_call *call, struct comparison *comparison)
{
    TRY(check_current(comparison));
    LOCKED(&deciding);
    TRY(take_up_decisions(comparison));
    return review_leave(&comparison->review);
}

/* Only the decisions that the person has seen are carried out. */
static int conclude(const struct api_call *call, struct comparison *comparison)
{
    uint64_t revision = 0;
    TRY(call_number(call, "revision", &revision));
    TRY(check_current(comparison));
    LOCKED(&deciding);
    TRY(take_up_decisions(comparison));
    if (revision != comparison->revision)
        return fail(EAGAIN, "decisions have changed in another tab or a terminal; look at them, "
                            "and try again");
    return review_conclude(&comparison->review);
}

/* The first try has no approvals, so that the gate gives its reasons as they are now. */
static int merge_approved(struct comparison *comparison, const struct merge_lock *lock,
                          struct merge_options options, struct outcome *out)
{
    struct review *review = &comparison->review;
    TRY(review_merge(review, lock, options, out));
    if (!holds_grant(&comparison->holds, &out->findings, &review->approvals))
        return 0;
    outcome_drop(out);
    *out = (struct outcome){ 0 };
    int r = review_merge(review, lock, options, out);
    gate_approvals_drop(&review->approvals);
    review->approvals = (struct gate_approvals){ 0 };
    return r;
}

int api_merge(struct api_call *call, struct comparison *comparison)
{
    struct merge_options options = { 0 };
    AUTO(merge_lock) struct merge_lock lock = { 0 };
    AUTO(outcome) struct outcome outcome = { 0 };
    TRY(call_flag(call, "markers", &options.markers));
    TRY(cli_take_merge_lock(&comparison->cli, &lock));
    TRY(conclude(call, comparison));
    TRY(merge_approved(comparison, &lock, options, &outcome));
    TRY(call_reply_summary(call,
                           (struct summary){ &comparison->cli, comparison->checkout, &options,
                                             comparison->workspace.name },
                           &outcome));
    link_findings(comparison, &outcome.findings, call->reply);
    return 0;
}

int api_branch(struct api_call *call, struct comparison *comparison)
{
    AUTO(gate_approvals) struct gate_approvals approvals = { 0 };
    struct branch_request request = { comparison->checkout, &comparison->workspace,
                                      .approvals = &approvals,
                                      .selection = &comparison->review.selection };
    AUTO(branch_result) struct branch_result result = { 0 };
    TRY(call_needed_text(call, "branch", &request.branch));
    TRY(call_text(call, "message", &request.message));
    TRY(conclude(call, comparison));
    TRY(branch_merge(comparison->cli.client, &request, &result));
    if (holds_grant(&comparison->holds, &result.findings, &approvals)) {
        branch_result_drop(&result);
        TRY(branch_merge(comparison->cli.client, &request, &result));
    }
    call->reply = cli_branch_json(&request, &result);
    return add_findings(call, comparison, &result.findings);
}
