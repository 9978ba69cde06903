/* Whether a target can take a run. */
#include "sandbox/guest/channel.h"
#include "sandbox/guest/paths.h"
#include "sandbox/launch/filter.h"
#include "sandbox/remote/connection.h"
#include "sandbox/remote/far_env.h"
#include "sandbox/remote/remote.h"
#include "util/error.h"

/* No workspace has it, so `gc` removes what a probe has left. */
#define PROBE_ID UINT64_MAX

static int refuse_lane(UNUSED void *context, UNUSED uint32_t address)
{
    return fail_bare(ENOENT);
}

static int ask(struct far_connection *connection, struct buf *out)
{
    AUTO(far_setup) struct far_setup setup = { .home = SANDBOX_HOME };
    AUTO(message) struct message request = { .type = MESSAGE_PREPARE }, reply = { 0 };
    AUTO(far_report) struct far_report report = { 0 };
    AUTO(fd) int control = mux_attach_socket(connection->mux, LANE_CONTROL);
    TRY(control);
    TRY(filter_compile(&setup.filter));
    far_setup_encode(&setup, &request.body);
    TRY(connection_open(connection));
    TRY(channel_send(control, &request));
    TRY(channel_expect(control, MESSAGE_PREPARED, &reply));
    TRY(far_report_decode(&reply.body, &report));
    enum target_kind kind = connection->pod.target->kind;
    buf_puts(out, report.is_confined   ? "commands run there in its bubblewrap"
                  : kind == TARGET_SSH ? "commands run there unconfined: the account is the sandbox"
                  : kind == TARGET_COMMAND
                      ? "commands run there; the target is taken to be a sandbox"
                      : "a pod starts and takes commands; its NetworkPolicy holds only if the "
                        "cluster enforces policies");
    connection->is_closing = true;
    TRY(channel_tell(control, MESSAGE_RESULT, 0));
    channel_receive(control, &request);
    return 0;
}

int remote_probe(const char *store, const char *top, const struct config *config,
                 const struct remote_target *target, void (*say)(const char *format, ...),
                 struct buf *out)
{
    static struct far_connection connection;
    static const struct run_limits none;
    connection = (struct far_connection){ { target, NULL, "doctor", top, NULL, &none },
                                          store,
                                          PROBE_ID,
                                          .say = say,
                                          .is_temporary = true };
    far_env_by_settings(target->kind, config, &connection.env);
    TRY(connection_prepare(&connection, refuse_lane, NULL));
    int r = ask(&connection, out);
    if (r < 0)
        r = connection_explain(&connection, r);
    KEEP_ERROR;
    connection_close(&connection, false);
    return r;
}
