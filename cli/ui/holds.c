#include "cli/ui/holds.h"

void holds_drop(struct holds *holds)
{
    MAP_EACH (slot, &holds->numbers)
        free(slot->value);
    map_drop(&holds->numbers);
    free(holds->approved.items);
}

size_t holds_number(struct holds *holds, const struct path_finding *finding)
{
    AUTO(buf) struct buf key = { 0 };
    buf_add(&key, finding->path, strlen(finding->path) + 1);
    buf_puts(&key, finding->reason);
    struct map_slot *slot = map_insert(&holds->numbers, key.data, key.len);
    if (!slot->value) {
        slot->value = xmemdup(&holds->approved.count, sizeof(size_t));
        VEC_PUSH(&holds->approved, false);
    }
    return *(size_t *)slot->value;
}

bool holds_grant(struct holds *holds, const struct findings *findings, struct gate_approvals *out)
{
    VEC_EACH (finding, findings) {
        size_t number = finding->kind == FINDING_HELD ? holds_number(holds, finding) : SIZE_MAX;
        if (number < holds->approved.count && holds->approved.items[number])
            map_put(&out->exact, finding->path, NULL);
    }
    return out->exact.count;
}
