/* Ctrl-C and its kin wait while files are being replaced, so that nobody is left with half. */
#pragma once

#include <signal.h>
#include <stdbool.h>

struct signal_block {
    bool active;
    sigset_t before;
};

static inline void signal_block_begin(struct signal_block *signal_block)
{
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    signal_block->active = pthread_sigmask(SIG_BLOCK, &endings, &signal_block->before) == 0;
}

static inline void signal_block_drop(const struct signal_block *signal_block)
{
    if (signal_block->active)
        pthread_sigmask(SIG_SETMASK, &signal_block->before, NULL);
}
