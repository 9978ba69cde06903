/* The call that takes a workspace's merge back. */
#include "cli/merge/commands.h"
#include "cli/options.h"
#include "cli/ui/handlers.h"
#include "util/text.h"

/* Only the last merge can be taken back, and the page may not know of a later one. */
static int check_last(const struct merge_lock *lock, struct checkout *checkout, const char *name)
{
    AUTO(outcome) struct outcome outcome = { 0 };
    AUTO(buf) struct buf last = { 0 };
    TRY(merge_revert(lock, checkout, &(struct merge_options){ .dry_run = true }, &outcome, &last));
    return text_equal(buf_text(&last), name)
               ? 0
               : fail(EAGAIN, "only the last merge can be taken back, and that was of '%s'",
                      buf_text(&last));
}

int api_revert(struct api_call *call)
{
    const char *name = *call->words.items;
    struct merge_options options = { 0 };
    AUTO(cli) struct cli cli;
    call_begin_cli(call, &cli);
    TRY(call_flag(call, "dry_run", &options.dry_run));
    TRY(call_flag(call, "markers", &options.markers));
    TRY(cli_connect_to(&cli, name, NULL));
    AUTO(checkout) struct checkout *checkout = checkout_new(&cli.repo);
    AUTO(merge_lock) struct merge_lock lock = { 0 };
    AUTO(outcome) struct outcome outcome = { 0 };
    AUTO(buf) struct buf reverted = { 0 };
    TRY(cli_take_merge_lock(&cli, &lock));
    TRY(check_last(&lock, checkout, name));
    TRY(merge_revert(&lock, checkout, &options, &outcome, &reverted));
    return call_reply_summary(call, (struct summary){ &cli, checkout, &options, name }, &outcome);
}
