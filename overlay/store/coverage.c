#include "overlay/store/coverage.h"

enum {
    GRAIN = 64,
    WORD_BYTES = 64 * GRAIN,
    SPAN_WORDS = 64,
};

/* The grains of one word that a range touches. */
struct part {
    uint64_t span; /* from 1 */
    size_t word;
    uint64_t bits;
};

/* Takes the first part off the range. */
static struct part take_part(uint64_t *address, uint64_t *len)
{
    uint64_t word = *address / WORD_BYTES, start = *address % WORD_BYTES;
    uint64_t taken = MIN(*len, WORD_BYTES - start);
    *address += taken;
    *len -= taken;
    uint64_t from_first = UINT64_MAX << start / GRAIN;
    uint64_t to_last = UINT64_MAX >> (63 - (start + taken - 1) / GRAIN);
    return (struct part){ word / SPAN_WORDS + 1, word % SPAN_WORDS, from_first & to_last };
}

void coverage_add(struct coverage *coverage, uint64_t address, uint64_t len)
{
    while (len) {
        struct part part = take_part(&address, &len);
        if (!idmap_find(&coverage->places, part.span)) {
            *idmap_insert(&coverage->places, part.span) = coverage->words.count;
            for (size_t i = 0; i < SPAN_WORDS; i++)
                VEC_PUSH(&coverage->words, 0);
        }
        coverage->words.items[*idmap_find(&coverage->places, part.span) + part.word] |= part.bits;
    }
}

static uint64_t bits_present(const struct coverage *coverage, struct part part)
{
    const uint64_t *place = idmap_find(&coverage->places, part.span);
    return place ? coverage->words.items[*place + part.word] & part.bits : 0;
}

bool coverage_has_all(const struct coverage *coverage, uint64_t address, uint64_t len)
{
    while (len) {
        struct part part = take_part(&address, &len);
        if (bits_present(coverage, part) != part.bits)
            return false;
    }
    return true;
}

bool coverage_has_any(const struct coverage *coverage, uint64_t address, uint64_t len)
{
    while (len)
        if (bits_present(coverage, take_part(&address, &len)))
            return true;
    return false;
}

void coverage_drop(struct coverage *coverage)
{
    idmap_drop(&coverage->places);
    free(coverage->words.items);
}
