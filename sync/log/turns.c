#include "sync/log/turns.h"

#include <inttypes.h>

#include "client/view_ops.h"
#include "util/error.h"
#include "util/text.h"

void turn_drop(struct turn *turn)
{
    free(turn->prompt);
    history_drop(&turn->steps);
    *turn = (struct turn){ 0 };
}

int turn_latest(struct view *view, uint64_t *out)
{
    AUTO(buf) struct buf note = { 0 };
    TRY(view_probe_note(view, NOTE_TURN, &note));
    struct wire in = wire_from(note.data, note.len);
    wire_get(&in);
    *out = wire_get(&in);
    return 0;
}

int turn_read(struct view *view, uint64_t number, bool with_steps, struct turn *out)
{
    AUTO(strings) struct strings remark = { 0 };
    AUTO(numbers) struct numbers steps = { 0 };
    *out = (struct turn){ number };
    strings_adopt(&remark, xformat(REMARK_TURN "%" PRIu64, number));
    TRY(view_find_steps(view, CLUE_REMARK, &remark, 0, &steps));
    if (!steps.count)
        return fail(ENOENT, "turn %" PRIu64 " is not kept", number);
    for (size_t i = 0; i < (with_steps ? steps.count : 1); i++) {
        TRY(step_read(view, steps.items[i], &out->steps));
        struct history_step *step = &out->steps.items[out->steps.count - 1];
        out->time = i ? out->time : step->ops.items[0].time;
        if (!i && text_equal(step->kind, STEP_TURN))
            out->prompt = TAKE(step->command);
        if (!with_steps || (!i && out->prompt))
            history_step_drop(&out->steps.items[--out->steps.count]);
    }
    return 0;
}
