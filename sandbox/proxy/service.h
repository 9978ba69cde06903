/* What all that a proxy serves has in common. */
#pragma once

#include "sandbox/proxy/authority.h"
#include "sandbox/proxy/proxy.h"
#include "sandbox/proxy/upstream.h"
#include "sandbox/proxy/vault.h"
#include "util/thread.h"

struct service {
    struct proxy_spec spec;
    struct authority *authority; /* NULL unless the policy decrypts */
    struct vault *vault;
    struct dialer dialer;
    pthread_mutex_t reporting;
};

static inline void service_report(struct service *service, const struct proxy_event *event)
{
    LOCKED(&service->reporting);
    service->spec.report(service->spec.context, event);
}
