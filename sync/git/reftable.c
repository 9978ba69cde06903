/* The format is that of git's technical/reftable: a header, then blocks of refs, then others. */
#include "sync/git/reftable.h"

#include <limits.h>

#include "sync/git/oid.h"
#include "util/error.h"
#include "util/wire.h"

enum {
    HEADER_LEN = 24, /* version 2 adds four bytes that name the hash */
    BLOCK_HEADER_LEN = 4,
};

enum value_type {
    DELETED,
    ID,
    ID_AND_PEELED,
    SYMBOLIC
};

/* NULL, and `bad`, past the end. */
static const char *take(struct wire *in, size_t len)
{
    in->bad |= len > in->left;
    if (in->bad)
        return NULL;
    in->at += len;
    in->left -= len;
    return (const char *)in->at - len;
}

/* The highest seven bits come first, and each byte but the last counts one more. */
static uint64_t take_number(struct wire *in)
{
    uint64_t number = 0;
    for (const char *byte; (byte = take(in, 1)); number++) {
        number = number << 7 | (*byte & 0x7f);
        if (!(*byte & 0x80))
            break;
    }
    return number;
}

static size_t big_endian(const uint8_t *at, size_t len)
{
    size_t number = 0;
    while (len--)
        number = number << 8 | *at++;
    return number;
}

/* A record says how much of the name before it to keep, and gives the rest. */
static bool add_record(struct reftable *stack, struct wire *in, size_t id_len, struct buf *name)
{
    uint64_t kept = take_number(in), sized = take_number(in), type = sized & 7;
    const char *rest = take(in, sized >> 3);
    take_number(in); /* when it was set */
    size_t len = type == SYMBOLIC ? take_number(in) : type * id_len;
    const char *value = take(in, len);
    if (!rest || !value || type > SYMBOLIC || kept > name->len || kept + (sized >> 3) >= PATH_MAX ||
        len >= PATH_MAX)
        return false;
    buf_resize(name, kept);
    buf_add(name, rest, sized >> 3);
    free(map_remove(&stack->refs, name->data, name->len));
    if (type != DELETED)
        map_insert(&stack->refs, name->data, name->len)->value =
            type == SYMBOLIC ? xformat("ref: %.*s", (int)len, value)
                             : xstrdup(oid_from_bytes(value, id_len).hex);
    return true;
}

/* A block is its type and length, records, the offsets of some of those, and the number of these.
 * The first block's length takes in the file's header. NULs may pad it. */
bool reftable_add(struct reftable *stack, const struct buf *table, size_t most)
{
    const uint8_t *data = (const uint8_t *)table->data;
    if (table->len < 2 * HEADER_LEN || memcmp(data, "REFT", 4) != 0 || data[4] < 1 || data[4] > 2)
        return false;
    bool sha256 = data[4] == 2 && memcmp(data + HEADER_LEN, "s256", 4) == 0;
    for (size_t start = 0, at = HEADER_LEN + 4 * (data[4] - 1); at < table->len; start = at) {
        if (data[at] != 'r')
            return true;
        if (at + BLOCK_HEADER_LEN > table->len)
            return false;
        size_t end = start + big_endian(data + at + 1, 3), first = at + BLOCK_HEADER_LEN;
        size_t trailer =
            end <= table->len && end >= first + 2 ? 2 + 3 * big_endian(data + end - 2, 2) : 0;
        if (!trailer || trailer > end - first)
            return false;
        AUTO(buf) struct buf name = { 0 };
        for (struct wire in = wire_from(data + first, end - first - trailer); in.left;)
            if (!add_record(stack, &in, sha256 ? OID_SHA256 : OID_SHA1, &name) ||
                stack->refs.count > most)
                return false;
        for (at = end; at < table->len && !data[at];)
            at++;
    }
    return false; /* it has no footer */
}

int reftable_read(void *stack, const char *name, struct buf *out)
{
    const char *text = map_get(&((struct reftable *)stack)->refs, name);
    buf_puts(out, text ?: "");
    return text ? 0 : fail_bare(ENOENT);
}

void reftable_drop(struct reftable *stack)
{
    MAP_EACH (slot, &stack->refs)
        free(slot->value);
    map_drop(&stack->refs);
}
