#include "sandbox/launch/gateway.h"

#include <poll.h>

#include "sandbox/launch/channel.h"
#include "sandbox/launch/child.h"
#include "util/error.h"

/* Many runs make no request, and need never pay for a proxy. */
static bool await_first_client(const int *listeners, size_t count, int channel)
{
    AUTO(vec) VEC(struct pollfd) fds = { 0 };
    VEC_PUSH(&fds, (struct pollfd){ channel, POLLIN, 0 });
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&fds, (struct pollfd){ listeners[i], POLLIN, 0 });
    return TEMP_FAILURE_RETRY(poll(fds.items, fds.count, -1)) < 0 || !fds.items[0].revents;
}

static int serve(const struct gateway_spec *spec, const int *listeners, int channel)
{
    AUTO(proxy) struct proxy *proxy = NULL;
    if (proxy_policy_needs_bundle(spec->proxy.policy)) {
        AUTO(message) struct message ready = { .type = MESSAGE_RESULT };
        TRY(proxy_open(&spec->proxy, &proxy));
        TRY(proxy_bundle(proxy, &ready.body));
        TRY(channel_send(channel, &ready));
    }
    if (!await_first_client(listeners, proxy_policy_listeners(spec->proxy.policy), channel))
        return 0;
    int r = proxy ? 0 : proxy_open(&spec->proxy, &proxy);
    if (r >= 0)
        r = proxy_serve(proxy, listeners, channel);
    if (r < 0)
        spec->proxy.report(spec->proxy.context,
                           &(struct proxy_event){ PROXY_FAILED, 0, "", "", "", "", error_text(r) });
    spec->finish(spec->proxy.context);
    return r;
}

int gateway_start(const struct gateway_spec *spec, const int *listeners, struct gateway *gateway,
                  struct buf *bundle)
{
    int ends[2];
    TRY(channel_pair(ends));
    AUTO(fd) int channel = ends[0];
    AUTO(vec) VEC(int) keep = { 0 };
    VEC_PUSH(&keep, ends[1]);
    VEC_PUSH(&keep, spec->proxy.approvals);
    for (size_t i = 0; i < proxy_policy_listeners(spec->proxy.policy); i++)
        VEC_PUSH(&keep, listeners[i]);
    int r = child_helper(keep.items, keep.count, &gateway->process);
    if (r > 0) {
        r = serve(spec, listeners, ends[1]);
        if (r < 0)
            channel_fail(ends[1], r);
        _exit(r < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
    }
    close(ends[1]);
    TRY(r);
    gateway->channel = fd_take(&channel);
    if (!proxy_policy_needs_bundle(spec->proxy.policy))
        return 0;
    AUTO(message) struct message ready = { 0 };
    r = channel_expect(gateway->channel, MESSAGE_RESULT, &ready);
    if (r < 0)
        return fail(r, "cannot start the proxy: %s", error_text(r));
    buf_add(bundle, ready.body.data, ready.body.len);
    return 0;
}

void gateway_drop(struct gateway *gateway)
{
    if (!gateway->process.pid)
        return;
    close(gateway->channel);
    process_wait(&gateway->process);
}
