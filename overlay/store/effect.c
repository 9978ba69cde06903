#include "overlay/store/effect.h"

static uint8_t *pack_value(uint8_t *at, struct value value)
{
    if (!value.data)
        return wire_pack(at, 0);
    return mempcpy(wire_pack(at, value.len + 1), value.data, value.len);
}

void effect_add(struct buf *effect, const struct edit *edit)
{
    uint8_t *start =
        (uint8_t *)buf_reserve(effect, 4 * WIRE_NUMBER_MAX + edit->before.len + edit->after.len);
    uint8_t *at = wire_pack(wire_pack(start, edit->key.high), edit->key.low);
    at = pack_value(pack_value(at, edit->before), edit->after);
    *at = '\0';
    effect->len += at - start;
}

static struct value unpack_value(struct wire *in)
{
    uint64_t len = wire_get(in);
    if (!len--)
        return (struct value){ 0 };
    if (len > MIN(in->left, TREE_VALUE_MAX)) {
        *in = (struct wire){ in->at, 0, true };
        return (struct value){ 0 };
    }
    in->at += len;
    in->left -= len;
    return (struct value){ in->at - len, len };
}

bool effect_next(struct wire *in, struct edit *edit)
{
    if (!in->left)
        return false;
    edit->key.high = wire_get(in);
    edit->key.low = wire_get(in);
    edit->before = unpack_value(in);
    edit->after = unpack_value(in);
    return !in->bad;
}

void effect_join(struct buf *effect, size_t *last, struct value more, size_t more_last)
{
    struct wire ours = wire_from(effect->data + *last, effect->len - *last);
    struct wire theirs = wire_from(more.data + more_last, more.len - more_last);
    struct edit first, second;
    if (!effect_next(&ours, &first) || !effect_next(&theirs, &second) ||
        key_compare(first.key, second.key) != 0) {
        *last = effect->len + more_last;
        buf_add(effect, more.data, more.len);
        return;
    }
    uint8_t before[TREE_VALUE_MAX];
    second.before = first.before;
    if (first.before.data)
        second.before.data = memcpy(before, first.before.data, first.before.len);
    effect->len = *last;
    buf_add(effect, more.data, more_last);
    *last = effect->len;
    effect_add(effect, &second);
}
