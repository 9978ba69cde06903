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

void effect_join(struct buf *effect, size_t *tail, struct value more, size_t more_tail)
{
    uint8_t copy[EFFECT_TAIL_EDITS * (4 * WIRE_NUMBER_MAX + 2 * TREE_VALUE_MAX)];
    struct edit earlier[EFFECT_TAIL_EDITS], edit;
    size_t count = 0, len = effect->len - *tail;
    if (len && len <= sizeof copy) {
        struct wire in = wire_from(memcpy(copy, effect->data + *tail, len), len);
        while (count < EFFECT_TAIL_EDITS && effect_next(&in, &earlier[count]))
            count++;
        count = in.left || in.bad ? 0 : count;
    }
    effect->len = count ? *tail : effect->len;

    bool replaced[EFFECT_TAIL_EDITS] = { 0 };
    for (struct wire in = wire_from(more.data, more.len); effect_next(&in, &edit);)
        for (size_t i = 0; i < count; i++)
            replaced[i] |= key_compare(earlier[i].key, edit.key) == 0;
    for (size_t i = 0; i < count; i++)
        if (!replaced[i])
            effect_add(effect, &earlier[i]);

    for (struct wire in = wire_from(more.data, more.len);;) {
        if (more.len - in.left == more_tail)
            *tail = effect->len;
        if (!effect_next(&in, &edit))
            return;
        /* Backwards, so that the oldest value counts. */
        for (size_t i = count; i-- > 0;) {
            if (replaced[i] && key_compare(earlier[i].key, edit.key) == 0) {
                edit.before = earlier[i].before;
                replaced[i] = false;
            }
        }
        if (!value_equal(edit.before, edit.after))
            effect_add(effect, &edit);
    }
}
