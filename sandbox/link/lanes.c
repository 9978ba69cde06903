#include "sandbox/link/lanes.h"

#include <endian.h>
#include <fcntl.h>
#include <sys/socket.h>

#include "util/error.h"

enum packet_kind {
    PACKET_ACKNOWLEDGE = 0xf1, /* 64 bits. No text has these bytes. */
    PACKET_OPEN,               /* 32 bits: the address */
    PACKET_DATA,
    PACKET_CREDIT, /* 32 bits: that many more bytes may follow */
    PACKET_END,
    PACKET_UNWANTED, /* nobody reads this lane any more */
};

enum {
    FIXED_WINDOW = 4 << 20,
    OPENED_WINDOW = 256 << 10,
    LOG_ENOUGH = 16 << 20,
    LOG_MAX = 64 << 20,
};

static void queue_take(struct byte_queue *queue, size_t len)
{
    queue->start += len;
    if (queue->start < byte_queue_len(queue))
        return;
    buf_consume(&queue->bytes, queue->start);
    queue->start = 0;
}

static size_t window(uint32_t id)
{
    return id < LANES_FIXED ? FIXED_WINDOW : OPENED_WINDOW;
}

static void write_head(char *at, enum packet_kind kind, uint32_t id, size_t len)
{
    *at = (char)kind;
    memcpy(at + 1, (uint32_t[]){ htole32(id), htole32(len) }, PACKET_HEAD - 1);
}

static void put_packet(struct buf *out, enum packet_kind kind, uint32_t id, const void *body,
                       size_t len)
{
    char head[PACKET_HEAD];
    write_head(head, kind, id, len);
    buf_add(out, head, sizeof head);
    buf_add(out, body, len);
}

static void put_number(struct lanes *lanes, enum packet_kind kind, uint32_t id, uint32_t number)
{
    put_packet(&lanes->log.bytes, kind, id, &(uint32_t){ htole32(number) }, sizeof number);
}

void lanes_put_acknowledgement(const struct lanes *lanes, struct buf *out)
{
    put_packet(out, PACKET_ACKNOWLEDGE, 0, &(uint64_t){ htole64(lanes->received) },
               sizeof(uint64_t));
}

static struct lane *find_lane(const struct lanes *lanes, uint32_t id)
{
    VEC_EACH (lane, &lanes->all)
        if ((*lane)->id == id)
            return *lane;
    return NULL;
}

static struct lane *add_lane(struct lanes *lanes, uint32_t id)
{
    struct lane *lane = xmemdup(&(struct lane){ id, -1, -1, .credit = window(id) }, sizeof *lane);
    VEC_PUSH(&lanes->all, lane);
    return lane;
}

/* A socket stands under two descriptors, so closing one would tell its peer nothing. */
static void close_half(int *fd, int how)
{
    if (*fd < 0)
        return;
    shutdown(*fd, how);
    close(fd_take(fd));
}

static void lane_free(struct lane *lane)
{
    close_half(&lane->source, SHUT_RD);
    close_half(&lane->sink, SHUT_WR);
    buf_drop(&lane->arrived.bytes);
    free(lane);
}

void lanes_begin(struct lanes *lanes)
{
    for (uint32_t id = 0; id < LANES_FIXED; id++)
        add_lane(lanes, id);
}

void lanes_drop(struct lanes *lanes)
{
    VEC_FREE(&lanes->all, lane, lane_free(*lane));
    buf_drop(&lanes->log.bytes);
    buf_drop(&lanes->input.bytes);
    *lanes = (struct lanes){ 0 };
}

static void end_source(struct lanes *lanes, struct lane *lane)
{
    close_half(&lane->source, SHUT_RD);
    if (!lane->has_ended)
        put_packet(&lanes->log.bytes, PACKET_END, lane->id, "", 0);
    lane->has_ended = true;
}

static void attach(struct lanes *lanes, struct lane *lane, int source, int sink)
{
    lane->source = source;
    lane->sink = sink == source && sink >= 0 ? fcntl(sink, F_DUPFD_CLOEXEC, 0) : sink;
    lane->is_attached = true;
    if (source < 0 || lane->has_ended || fcntl(source, F_SETFL, O_NONBLOCK) < 0)
        end_source(lanes, lane);
    if (lane->sink < 0 || fcntl(lane->sink, F_SETFL, O_NONBLOCK) < 0)
        put_packet(&lanes->log.bytes, PACKET_UNWANTED, lane->id, "", 0);
    lane_deliver(lanes, lane);
}

static void refuse(int source, int sink)
{
    fd_drop(&source);
    if (sink != source)
        fd_drop(&sink);
}

void lanes_attach(struct lanes *lanes, enum lane_id id, int source, int sink)
{
    struct lane *lane = find_lane(lanes, id);
    if (lane && !lane->is_attached)
        attach(lanes, lane, source, sink);
    else
        refuse(source, sink);
}

/* The lanes that home opens have even numbers. */
void lanes_open(struct lanes *lanes, int socket, uint32_t address)
{
    /* Both ends may open one at the same time. */
    if (!lanes->all.count || lanes->all.count >= LANES_MAX / 2) {
        refuse(socket, socket);
        return;
    }
    struct lane *lane = add_lane(lanes, 2 * (LANES_FIXED + lanes->opened++) + !lanes->is_home);
    put_number(lanes, PACKET_OPEN, lane->id, address);
    attach(lanes, lane, socket, socket);
}

bool lane_can_send(const struct lanes *lanes, const struct lane *lane)
{
    return lane->source >= 0 && lane->credit && byte_queue_len(&lanes->log) < LOG_ENOUGH;
}

void lane_send(struct lanes *lanes, struct lane *lane)
{
    if (!lane_can_send(lanes, lane))
        return;
    struct buf *log = &lanes->log.bytes;
    size_t most = MIN(lane->credit, PACKET_BODY_MAX);
    char *packet = buf_reserve(log, PACKET_HEAD + most);
    ssize_t len = read(lane->source, packet + PACKET_HEAD, most);
    if (len <= 0) {
        if (!len || (errno != EAGAIN && errno != EINTR))
            end_source(lanes, lane);
        return;
    }
    write_head(packet, PACKET_DATA, lane->id, len);
    buf_resize(log, log->len + PACKET_HEAD + len);
    lane->credit -= len;
}

/* Returns how much is dealt with. */
static size_t pass_on(struct lanes *lanes, struct lane *lane, const char *data, size_t len)
{
    if (!lane->is_attached || !len)
        return 0;
    ssize_t done = lane->sink < 0 ? (ssize_t)len : write(lane->sink, data, len);
    if (done < 0 && errno != EAGAIN && errno != EINTR) {
        close_half(&lane->sink, SHUT_WR);
        put_packet(&lanes->log.bytes, PACKET_UNWANTED, lane->id, "", 0);
        done = (ssize_t)len;
    }
    lane->owed += MAX(done, 0);
    if (lane->owed >= window(lane->id) / 4) {
        put_number(lanes, PACKET_CREDIT, lane->id, lane->owed);
        lane->owed = 0;
    }
    return MAX(done, 0);
}

void lane_deliver(struct lanes *lanes, struct lane *lane)
{
    struct byte_queue *arrived = &lane->arrived;
    queue_take(arrived, pass_on(lanes, lane, byte_queue_front(arrived), byte_queue_len(arrived)));
    if (lane->other_has_ended && !byte_queue_len(arrived))
        close_half(&lane->sink, SHUT_WR);
}

void lanes_sweep(struct lanes *lanes)
{
    size_t kept = 0;
    VEC_EACH (item, &lanes->all) {
        struct lane *lane = *item;
        if (lane->id >= LANES_FIXED && lane->has_ended && lane->other_has_ended && lane->sink < 0)
            lane_free(lane);
        else
            lanes->all.items[kept++] = lane;
    }
    lanes->all.count = kept;
}

static int take_data(struct lanes *lanes, struct lane *lane, const char *body, size_t len)
{
    if (!lane || lane->other_has_ended)
        return fail(EPROTO, "data for a stream that is not open");
    if (byte_queue_len(&lane->arrived) + lane->owed + len > window(lane->id))
        return fail(EPROTO, "more data than there was room for");
    size_t done = byte_queue_len(&lane->arrived) ? 0 : pass_on(lanes, lane, body, len);
    buf_add(&lane->arrived.bytes, body + done, len - done);
    return 0;
}

static int take_opening(struct lanes *lanes, uint32_t id, uint32_t address)
{
    lanes_sweep(lanes);
    if (id < LANES_FIXED || id % 2 != lanes->is_home || find_lane(lanes, id))
        return fail(EPROTO, "a stream under a number that it may not use");
    if (lanes->all.count >= LANES_MAX)
        return fail(EPROTO, "more than %d streams", LANES_MAX);
    int socket = lanes->dial(lanes->context, address);
    attach(lanes, add_lane(lanes, id), MAX(socket, -1), MAX(socket, -1));
    return 0;
}

static int take_acknowledgement(struct lanes *lanes, uint64_t position)
{
    if (position < lanes->acknowledged ||
        position - lanes->acknowledged > byte_queue_len(&lanes->log))
        return fail(EPROTO, "an acknowledgement of what was never sent");
    queue_take(&lanes->log, position - lanes->acknowledged);
    lanes->acknowledged = position;
    lanes->is_greeted = true;
    return 0;
}

static int take_packet(struct lanes *lanes, enum packet_kind kind, uint32_t id, const char *body,
                       size_t len)
{
    uint64_t number = 0;
    memcpy(&number, body, MIN(len, sizeof number));
    number = le64toh(number);
    if (kind == PACKET_ACKNOWLEDGE)
        return take_acknowledgement(lanes, number);
    lanes->received += PACKET_HEAD + len;
    if (kind == PACKET_OPEN)
        return take_opening(lanes, id, number);
    struct lane *lane = find_lane(lanes, id);
    if (kind == PACKET_DATA)
        return take_data(lanes, lane, body, len);
    if (!lane)
        return 0;
    if (kind == PACKET_CREDIT)
        lane->credit = MIN(lane->credit + (uint32_t)number, window(id));
    else if (kind == PACKET_UNWANTED)
        end_source(lanes, lane);
    else
        lane->other_has_ended = true;
    lane_deliver(lanes, lane);
    return 0;
}

int lanes_receive(struct lanes *lanes)
{
    struct byte_queue *input = &lanes->input;
    while (byte_queue_len(input)) {
        const char *packet = byte_queue_front(input);
        uint8_t kind = *packet;
        uint32_t numbers[2];
        if (kind < PACKET_ACKNOWLEDGE || kind > PACKET_UNWANTED)
            return fail(EPROTO, "bytes that are no part of wsfs's stream");
        if (byte_queue_len(input) < PACKET_HEAD)
            break;
        memcpy(numbers, packet + 1, sizeof numbers);
        size_t len = le32toh(numbers[1]);
        if (len > PACKET_BODY_MAX)
            return fail(EPROTO, "a length of %zu bytes, where %d is the most", len,
                        PACKET_BODY_MAX);
        if (byte_queue_len(input) < PACKET_HEAD + len)
            break;
        TRY(take_packet(lanes, kind, le32toh(numbers[0]), packet + PACKET_HEAD, len));
        queue_take(input, PACKET_HEAD + len);
        if (byte_queue_len(&lanes->log) > LOG_MAX)
            return fail(EPROTO, "requests without end, and no acknowledgement");
    }
    return 0;
}
