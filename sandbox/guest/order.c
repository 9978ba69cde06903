#include "sandbox/guest/order.h"

#include "util/error.h"
#include "util/wire.h"

void init_order_encode(const struct init_order *order, struct buf *out)
{
    wire_put_text(out, order->dir);
    wire_put_strings(out, &order->argv);
    wire_put_strings(out, &order->env);
    wire_put_strings(out, &order->home_dirs);
}

int init_order_decode(const struct buf *body, struct init_order *order)
{
    struct wire in = wire_from(body->data, body->len);
    order->dir = wire_get_text(&in);
    wire_get_strings(&in, &order->argv);
    wire_get_strings(&in, &order->env);
    wire_get_strings(&in, &order->home_dirs);
    return in.bad || !order->argv.count ? fail_bare(EPROTO) : 0;
}

void init_order_drop(struct init_order *order)
{
    strings_drop(&order->argv);
    strings_drop(&order->env);
    strings_drop(&order->home_dirs);
}
