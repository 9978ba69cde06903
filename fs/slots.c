#include "fs/slots.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "util/error.h"
#include "util/thread.h"

enum {
    SLOT_BYTES = TRANSFER_MAX + (64 << 10), /* whole pages, of any size */
};

static_assert(sizeof(struct request_slot) <= SLOT_BYTES, "a slot must fit its place");

struct slot_list {
    struct request_slot **items;
    size_t count, room;
};

struct slots {
    struct slots_options options;
    atomic_bool has_answered;

    pthread_mutex_t lock;        /* over the rest */
    size_t count;                /* in the file */
    struct slot_list warm, cold; /* the free ones, with their memory and without */
    struct slot_list left;
};

static struct request_slot *map_next(struct slots *slots)
{
    struct request_slot *slot = mmap(NULL, SLOT_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED,
                                     slots->options.fd, (off_t)slots->count * SLOT_BYTES);
    slots->count += slot != MAP_FAILED;
    return slot == MAP_FAILED ? NULL : slot;
}

DEFINE_DROP(slots, slots_close)

int slots_open(const struct slots_options *options, struct slots **out)
{
    struct stat st;
    if (fstat(options->fd, &st) < 0 || (!st.st_size && ftruncate(options->fd, SLOT_BYTES) < 0))
        return fail_cause(errno, "cannot make shared memory; see 'ulimit -f'");
    AUTO(slots) struct slots *slots = xmalloc(sizeof *slots);
    *slots = (struct slots){ .options = *options, .lock = PTHREAD_MUTEX_INITIALIZER };
    while (slots->count < MAX((size_t)st.st_size / SLOT_BYTES, 1)) {
        struct request_slot *slot = map_next(slots);
        if (!slot)
            return fail_cause(errno, "cannot map shared memory");
        if (slot->receipt.position > options->tape_end)
            slot->receipt.position = 0;
        struct slot_list *list = slot->request.opcode ? &slots->left : &slots->cold;
        VEC_PUSH(list, slot);
    }
    *out = TAKE(slots);
    return 0;
}

void slots_close(struct slots *slots)
{
    if (!slots)
        return;
    VEC_FREE(&slots->warm, slot, munmap(*slot, SLOT_BYTES));
    VEC_FREE(&slots->cold, slot, munmap(*slot, SLOT_BYTES));
    VEC_FREE(&slots->left, slot, munmap(*slot, SLOT_BYTES));
    free(slots);
}

static struct request_slot *pop(struct slots *slots, struct slot_list *list)
{
    LOCKED(&slots->lock);
    return list->count ? list->items[--list->count] : NULL;
}

static struct request_slot *add(struct slots *slots)
{
    LOCKED(&slots->lock);
    off_t size = (off_t)(slots->count + 1) * SLOT_BYTES;
    return ftruncate(slots->options.fd, size) < 0 ? NULL : map_next(slots);
}

/* The kernel takes no page fault for a process that is being killed. It would fail the request that
 * it was copying, so every page must be there before a read. */
static struct request_slot *warm_up(struct request_slot *slot)
{
    if (slot)
        madvise(slot, SLOT_BYTES, MADV_POPULATE_WRITE);
    return slot;
}

/* In this order, no request is ever seen without its receipt. */
static void empty(struct request_slot *slot)
{
    slot->request.opcode = 0;
    atomic_store_explicit(&slot->receipt.position, 0, memory_order_release);
    atomic_store_explicit(&slot->retries, 0, memory_order_release);
}

struct request_slot *slots_take(struct slots *slots, uint64_t mount)
{
    struct request_slot *slot =
        pop(slots, &slots->warm) ?: warm_up(pop(slots, &slots->cold) ?: add(slots));
    if (slot) {
        empty(slot);
        slot->mount = mount;
    }
    return slot;
}

struct request_slot *slots_take_left(struct slots *slots)
{
    return warm_up(pop(slots, &slots->left));
}

void slots_finish(struct slots *slots, struct request_slot *slot)
{
    empty(slot);
    if (!slots->has_answered && !atomic_exchange(&slots->has_answered, true))
        slots->options.answered(slots->options.context);
}

void slots_give_back(struct slots *slots, struct request_slot *slot)
{
    empty(slot);
    LOCKED(&slots->lock);
    VEC_PUSH(&slots->warm, slot);
}

/* One stays warm, for the next request. */
void slots_trim(struct slots *slots)
{
    LOCKED(&slots->lock);
    while (slots->warm.count > 1) {
        struct request_slot *slot = slots->warm.items[--slots->warm.count];
        madvise(slot, SLOT_BYTES, MADV_REMOVE);
        VEC_PUSH(&slots->cold, slot);
    }
}
