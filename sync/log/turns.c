#include "sync/log/turns.h"

#include "util/idmap.h"
#include "util/text.h"

DEFINE_ORDER(by_number, struct turn, number)
DEFINE_LIST_DROP(turns, turn, free(turn->steps.items))

void turns_list(const struct step_log *log, struct turns *out)
{
    AUTO(idmap) struct idmap places = { 0 };
    VEC_EACH (step, &log->history) {
        uint64_t number = step_turn(step);
        if (!number)
            continue;
        uint64_t *place = idmap_insert(&places, number);
        if (!out->count || !*place) {
            VEC_PUSH(out, (struct turn){ number, step->ops.items[0].time });
            *place = out->count;
        }
        struct turn *turn = &out->items[*place - 1];
        if (text_equal(step->kind, STEP_TURN))
            turn->prompt = step->command;
        else
            VEC_PUSH(&turn->steps, step);
    }
    VEC_SORT(out, by_number);
}

const struct turn *turns_find(const struct turns *turns, uint64_t number)
{
    return turns->count ? bsearch(&(struct turn){ number }, turns->items, turns->count,
                                  sizeof *turns->items, by_number)
                        : NULL;
}
