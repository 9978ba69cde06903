/* Ctrl-C and its kin wait while files are being replaced, so that nobody is left with half. */
#pragma once

#include <signal.h>
#include <stdbool.h>

struct deferral {
    bool active;
    sigset_t before;
};

static inline void deferral_begin(struct deferral *deferral)
{
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    deferral->active = pthread_sigmask(SIG_BLOCK, &endings, &deferral->before) == 0;
}

static inline void deferral_drop(const struct deferral *deferral)
{
    if (deferral->active)
        pthread_sigmask(SIG_SETMASK, &deferral->before, NULL);
}
