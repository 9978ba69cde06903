#include "overlay/store/dedupe.h"

enum {
    SLOTS_MAX = 1 << 21, /* 32 MiB */
    PROBES = 8,
};

struct dedupe_slot {
    uint64_t address;
    uint32_t hash; /* a match is confirmed by comparing bytes, so half of it will do */
    uint32_t len;  /* 0 in an unused slot */
};

/* The slot that holds this chunk, else an unused one, else one to displace. */
static struct dedupe_slot *probe(const struct dedupe *index, uint32_t hash, uint32_t len)
{
    struct dedupe_slot *slot = NULL;
    for (size_t i = 0; i < PROBES; i++) {
        slot = &index->slots[(hash + i) & (index->room - 1)];
        if (!slot->len || (slot->hash == hash && slot->len == len))
            break;
    }
    return slot;
}

static void place(struct dedupe *index, struct dedupe_slot entry)
{
    struct dedupe_slot *slot = probe(index, entry.hash, entry.len);
    index->count += !slot->len;
    *slot = entry;
}

void dedupe_add(struct dedupe *index, const struct chunk *chunk)
{
    if (index->count * 2 >= index->room && index->room < SLOTS_MAX) {
        struct dedupe old = *index;
        *index = (struct dedupe){ .room = old.room ? old.room * 2 : 1024 };
        index->slots = xcalloc(index->room, sizeof *index->slots);
        for (size_t i = 0; i < old.room; i++)
            if (old.slots[i].len)
                place(index, old.slots[i]);
        free(old.slots);
    }
    place(index, (struct dedupe_slot){ chunk->address, (uint32_t)chunk->hash, chunk->len });
}

bool dedupe_find(const struct dedupe *index, struct chunk *chunk)
{
    if (!index->count)
        return false;
    const struct dedupe_slot *slot = probe(index, (uint32_t)chunk->hash, chunk->len);
    chunk->address = slot->address;
    return slot->len == chunk->len && slot->hash == (uint32_t)chunk->hash;
}

void dedupe_drop(struct dedupe *index)
{
    free(index->slots);
    *index = (struct dedupe){ 0 };
}
