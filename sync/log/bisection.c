#include "sync/log/bisection.h"

#include "sync/log/steps.h"
#include "util/idmap.h"

struct write {
    uint64_t row;
    const struct history_step *step;
    bool first, last; /* of its step's */
};

DEFINE_ORDER(by_row, struct write, row)

void bisection_make(const struct history *history, uint64_t since, struct bisection *out)
{
    AUTO(vec) VEC(struct write) writes = { 0 };
    VEC_EACH (step, history) {
        size_t before = writes.count;
        VEC_EACH (op, &step->ops) {
            struct write write = { op->row, step, writes.count == before };
            if (op->row > since && step_op_writes(op))
                VEC_PUSH(&writes, write);
        }
        if (writes.count > before)
            writes.items[writes.count - 1].last = true;
    }
    if (!writes.count)
        return;
    VEC_SORT(&writes, by_row);
    VEC_PUSH(out, (struct bisection_point){ since ? since : writes.items[0].row - 1 });
    size_t unfinished = 0;
    VEC_EACH (write, &writes) {
        unfinished += write->first;
        unfinished -= write->last;
        enum point_kind kind = unfinished ? POINT_STEP_END : POINT_QUIET;
        if (write->last || write[1].step != write->step)
            VEC_PUSH(out, (struct bisection_point){ write->row, write->step,
                                                    write->last ? kind : POINT_MIDWAY });
    }
}

void bisection_drop(struct bisection *bisection)
{
    free(bisection->items);
}

/* The points from `begin` up to `end` lie between the first that failed and the last before it that
 * passed. Where there is no such point, the range reaches to that end of the list. */
struct range {
    size_t begin, end;
};

static struct range open_range(const struct bisection *bisection)
{
    struct range range = { 0 };
    for (; range.end < bisection->count; range.end++) {
        enum point_verdict verdict = bisection->items[range.end].verdict;
        if (verdict == CHECK_FAILED)
            break;
        if (verdict == CHECK_PASSED)
            range.begin = range.end + 1;
    }
    return range;
}

/* Spreads them evenly over the unchecked points of the best kind that is left, the ends aside. */
static size_t choose_inner(const struct bisection *bisection, size_t most,
                           struct bisection_point **out)
{
    struct range range = open_range(bisection);
    AUTO(vec) VEC(size_t) open = { 0 };
    for (enum point_kind kind = POINT_QUIET; kind <= POINT_MIDWAY && !open.count; kind++)
        for (size_t i = MAX(range.begin, 1); i < MIN(range.end, bisection->count - 1); i++)
            if (bisection->items[i].kind == kind && !bisection->items[i].verdict)
                VEC_PUSH(&open, i);
    size_t count = MIN(most, open.count);
    for (size_t i = 0; i < count; i++)
        out[i] = &bisection->items[open.items[(i + 1) * (open.count + 1) / (count + 1) - 1]];
    return count;
}

size_t bisection_next(const struct bisection *bisection, size_t most, struct bisection_point **out)
{
    struct bisection_point *start = bisection->items, *last = start + bisection->count - 1;
    if (last->verdict == CHECK_PASSED)
        return 0;
    size_t count = 0;
    if (!last->verdict)
        out[count++] = last;
    if (!start->verdict && count < most)
        out[count++] = start;
    return count + choose_inner(bisection, most - count, out + count);
}

DEFINE_ORDER(
    by_number, struct { uint64_t number; }, number)

static void add_suspect(struct bisection_result *result, struct idmap *seen, uint64_t number)
{
    if (!idmap_find(seen, number))
        VEC_PUSH(&result->suspects, number);
    idmap_insert(seen, number);
}

/* Those with a point before the culprit's last, and with one after its first. */
static void add_overlapping(const struct bisection *bisection, struct bisection_result *result)
{
    const struct history_step *culprit = result->failed->step;
    AUTO(idmap) struct idmap begun = { 0 };
    AUTO(idmap) struct idmap seen = { 0 };
    bool started = false, ended = false;
    VEC_EACH (point, bisection) {
        if (point->step == culprit) {
            started = true;
            ended = point->kind != POINT_MIDWAY;
        } else if (point->step) {
            if (!ended)
                idmap_insert(&begun, point->step->number);
            if (started && idmap_find(&begun, point->step->number))
                add_suspect(result, &seen, point->step->number);
        }
    }
}

void bisection_conclude(const struct bisection *bisection, struct bisection_result *out)
{
    const struct bisection_point *points = bisection->items;
    *out = (struct bisection_result){ BISECTION_PASSES };
    if (points[bisection->count - 1].verdict == CHECK_PASSED) {
        out->passed = &points[bisection->count - 1];
        return;
    }
    struct range range = open_range(bisection);
    out->passed = range.begin ? &points[range.begin - 1] : NULL;
    out->failed = range.end < bisection->count ? &points[range.end] : NULL;
    if (!range.end) {
        out->outcome = BISECTION_FAILS_FROM_START;
    } else if (out->failed && range.begin == range.end) {
        out->outcome = BISECTION_FOUND;
        add_overlapping(bisection, out);
    } else {
        out->outcome = BISECTION_UNCLEAR;
        AUTO(idmap) struct idmap seen = { 0 };
        for (size_t i = MAX(range.begin, 1); out->failed && i <= range.end; i++)
            add_suspect(out, &seen, points[i].step->number);
    }
    VEC_SORT(&out->suspects, by_number);
}

void bisection_result_drop(struct bisection_result *result)
{
    free(result->suspects.items);
}
