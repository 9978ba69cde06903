#include "util/tape.h"

#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "util/error.h"

enum {
    ROOM_LEAST = 16 << 10,
    ROOM_KEPT = 1 << 20,
};

/* Positions. `origin` is that of data[0]. */
struct stretch {
    uint64_t origin;
    _Atomic uint64_t start, end;
};

/* The file. When the bytes move, the other stretch describes them, and one store turns to it. */
struct reel {
    struct stretch stretches[2];
    atomic_uint current, is_torn;
    uint8_t data[];
};

struct tape {
    int fd; /* -1 once the reel is this process's own */
    struct reel *reel;
    size_t room, unpublished;
};

static atomic_bool has_torn_any;

static struct stretch *stretch_of(const struct tape *tape)
{
    return &tape->reel->stretches[tape->reel->current % 2];
}

static size_t used(const struct tape *tape)
{
    return sizeof *tape->reel + (tape_end(tape) - stretch_of(tape)->origin);
}

int tape_open(int fd, struct tape **out)
{
    struct stat st;
    if (fstat(fd, &st) < 0 || (st.st_size < ROOM_LEAST && ftruncate(fd, ROOM_LEAST) < 0))
        return fail_cause(errno, "cannot make shared memory");
    size_t room = MAX(st.st_size, ROOM_LEAST);
    struct reel *reel = mmap(NULL, room, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (reel == MAP_FAILED)
        return fail_cause(errno, "cannot map shared memory");
    *out = xmemdup(&(struct tape){ fd, reel, room }, sizeof **out);
    return 0;
}

void tape_close(struct tape *tape)
{
    if (tape && tape->fd >= 0)
        munmap(tape->reel, tape->room);
    else if (tape)
        free(tape->reel);
    free(tape);
}

static void tear(struct tape *tape)
{
    fprintf(stderr, "shared memory cannot grow (%s), so mounts may not outlive this process\n",
            strerror(errno));
    struct reel *own = xmemdup(tape->reel, used(tape));
    tape_give_up(tape);
    munmap(tape->reel, tape->room);
    tape->reel = own;
    tape->fd = -1;
}

static void resize(struct tape *tape, size_t room)
{
    void *moved = tape->fd < 0 || ftruncate(tape->fd, (off_t)room) < 0
                      ? MAP_FAILED
                      : mremap(tape->reel, tape->room, room, MREMAP_MAYMOVE);
    if (moved == MAP_FAILED && tape->fd >= 0)
        tear(tape);
    tape->reel = moved == MAP_FAILED ? xrealloc(tape->reel, room, 1) : moved;
    tape->room = room;
}

static uint8_t *reserve(struct tape *tape, size_t len)
{
    size_t at = used(tape), room = tape->room;
    while (room < at + len)
        room *= 2;
    if (room > tape->room)
        resize(tape, room);
    return (uint8_t *)tape->reel + at;
}

void tape_put(struct tape *tape, uint64_t number)
{
    uint8_t *at = reserve(tape, WIRE_NUMBER_MAX);
    tape->unpublished += wire_pack(at, number) - at;
}

void tape_put_bytes(struct tape *tape, const void *data, size_t len)
{
    tape_put(tape, len);
    if (len)
        memcpy(reserve(tape, len), data, len);
    tape->unpublished += len;
}

void tape_put_text(struct tape *tape, const char *text)
{
    tape_put_bytes(tape, text, strlen(text) + 1);
}

void tape_publish(struct tape *tape)
{
    atomic_store_explicit(&stretch_of(tape)->end, tape_end(tape), memory_order_release);
    tape->unpublished = 0;
}

uint64_t tape_start(const struct tape *tape)
{
    return stretch_of(tape)->start;
}

uint64_t tape_end(const struct tape *tape)
{
    return stretch_of(tape)->end + tape->unpublished;
}

struct wire tape_read(const struct tape *tape, uint64_t position)
{
    const struct stretch *stretch = stretch_of(tape);
    return wire_from(tape->reel->data + (position - stretch->origin), stretch->end - position);
}

void tape_forget(struct tape *tape, uint64_t position)
{
    assert(!tape->unpublished);
    struct reel *reel = tape->reel;
    struct stretch *now = stretch_of(tape), *next = &reel->stretches[(reel->current + 1) % 2];
    now->start = position;
    struct wire rest = tape_read(tape, position);
    if (rest.left > position - now->origin)
        return;
    memcpy(reel->data, rest.at, rest.left);
    next->origin = position;
    next->start = position;
    next->end = now->end;
    reel->current++;
    size_t room = tape->room;
    while (room > ROOM_KEPT && room > 8 * used(tape))
        room /= 2;
    if (room < tape->room)
        resize(tape, room);
}

void tape_give_up(struct tape *tape)
{
    tape->reel->is_torn = true;
    has_torn_any = true;
}

bool tapes_are_whole(void)
{
    return !has_torn_any;
}

bool tape_is_torn(const struct tape *tape)
{
    return tape->reel->is_torn;
}

void tape_clear(struct tape *tape)
{
    tape_forget(tape, tape_end(tape));
    tape->reel->is_torn = false;
}
