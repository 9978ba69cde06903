#include "sandbox/launch/proxy_process.h"

#include <signal.h>

#include "sandbox/guest/channel.h"
#include "sandbox/launch/child.h"
#include "sandbox/launch/furnish.h"
#include "util/error.h"

/* Signals are the command's. */
static int serve_proxy(const struct proxy_spec *spec, int channel)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    struct proxy *proxy;
    AUTO(message) struct message ready = { .type = MESSAGE_RESULT };
    TRY(proxy_open(spec, &ready.body, &proxy));
    if (proxy_policy_needs_bundle(spec->policy))
        TRY(channel_send(channel, &ready));
    VEC_EACH (entrance, spec->entrances)
        TRY(furnish_take_entrance(channel, entrance));
    int r = proxy_serve(proxy, channel);
    if (r < 0)
        spec->report(spec->context,
                     &(struct proxy_event){ PROXY_FAILED, 0, "", "", "", "", error_text(r) });
    spec->finish(spec->context);
    return r;
}

int proxy_process_start(const struct proxy_spec *spec, struct process *proxy, struct buf *bundle)
{
    TRY(child_helper(NULL, 0, spec->approvals, proxy));
    if (!proxy->pid)
        channel_exit(proxy->in, serve_proxy(spec, proxy->in));
    AUTO(message) struct message ready = { 0 };
    int r = proxy_policy_needs_bundle(spec->policy)
                ? channel_expect(proxy->in, MESSAGE_RESULT, &ready)
                : 0;
    buf_add(bundle, buf_text(&ready.body), ready.body.len);
    return r < 0 ? fail(r, "cannot start the proxy: %s", error_text(r)) : 0;
}

int proxy_process_open(const struct process *proxy, struct entrances *entrances)
{
    VEC_EACH (entrance, entrances) {
        int r = furnish_pass_entrance(proxy->in, entrance);
        if (r < 0)
            return fail(r, "cannot start the proxy: %s", error_text(r));
    }
    return 0;
}

void proxy_process_drop(struct process *proxy)
{
    if (proxy->pid)
        process_wait(proxy);
}
