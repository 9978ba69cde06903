/* What the sandbox's first process is to run: the body of MESSAGE_RUN. */
#pragma once

#include "util/buf.h"

struct init_order {
    const char *dir;
    struct strings argv, env;
    struct strings home_dirs; /* to make, relative to the home */
};

void init_order_encode(const struct init_order *order, struct buf *out);
/* order->dir points into the body. */
int init_order_decode(const struct buf *body, struct init_order *order);
void init_order_drop(struct init_order *order);
