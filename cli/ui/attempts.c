/* The call that reads what an attempt of a `try` has printed. */
#include "cli/agents/attempt_record.h"
#include "cli/options.h"
#include "cli/ui/handlers.h"

enum {
    OUTPUT_SHOWN = 64 << 10,
};

/* It reads further back than it shows, so that the cut falls in no secret. */
static int add_output(const struct api_call *call, uint64_t id, const struct secret_known *secrets,
                      const char *name)
{
    size_t reach = secret_known_reach(secrets);
    AUTO(buf) struct buf text = { 0 };
    TRY(attempt_read_output(call->repo->store, id, name, OUTPUT_SHOWN + reach, &text));
    bool is_cut = text.len == OUTPUT_SHOWN + reach;
    secret_known_redact(secrets, &text);
    if (is_cut)
        buf_consume(&text, MIN(reach, text.len));
    json_object_set_new(
        call->reply, name,
        json_pack("{so sb}", "text", json_text_bytes(buf_text(&text), text.len), "cut", is_cut));
    return 0;
}

int api_attempt(struct api_call *call)
{
    AUTO(cli) struct cli cli;
    AUTO(workspace) struct workspace workspace = { 0 };
    call_begin_cli(call, &cli);
    TRY(cli_connect_to(&cli, call->words.items[0], &workspace));
    AUTO(checkout) struct checkout *checkout = checkout_new(&cli.repo);
    AUTO(view) struct view *present = NULL;
    const struct secret_known *secrets;
    TRY(view_peek(cli.client, workspace.name, &present));
    TRY(known_values_learn(checkout, present));
    TRY(known_values_get(checkout, &secrets));
    call->reply = json_object();
    TRY(add_output(call, workspace.id, secrets, ATTEMPT_OUTPUT));
    return add_output(call, workspace.id, secrets, ATTEMPT_CHECK_OUTPUT);
}
