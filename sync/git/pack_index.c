#include "sync/git/pack_index.h"

#include <endian.h>
#include <sys/mman.h>

#include "util/error.h"
#include "util/io.h"

enum {
    /* Magic and version, 256 running counts by first byte, then the sorted ids. */
    IDX_COUNTS = 8,
    IDX_IDS = IDX_COUNTS + 256 * 4,
};

void packed_drop(struct packed *packed)
{
    VEC_FREE(packed, pack, munmap((void *)pack->data, pack->len));
    *packed = (struct packed){ .id_len = packed->id_len };
}

static uint32_t count_up_to(const uint8_t *data, uint8_t first_byte)
{
    uint32_t count;
    memcpy(&count, data + IDX_COUNTS + first_byte * sizeof count, sizeof count);
    return be32toh(count);
}

int packed_add(struct packed *packed, int at, const char *dir, const char *name)
{
    AUTO(mem) char *path = xformat("%s/%s.idx", dir, name);
    AUTO(fd) int fd = openat(at, path, O_RDONLY | O_CLOEXEC);
    struct stat st;
    if (fd < 0 || fstat(fd, &st) < 0 || st.st_size < IDX_IDS)
        return fail(EIO, "cannot read %s", path);
    const uint8_t *data = mmap(NULL, st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (data == MAP_FAILED)
        return fail_cause(errno, "cannot read %s", path);
    uint32_t count = count_up_to(data, UINT8_MAX);
    VEC_PUSH(packed, (struct pack_index){ data, st.st_size, count });
    if (memcmp(data, "\377tOc\0\0\0\2", IDX_COUNTS) != 0 ||
        count > (st.st_size - IDX_IDS) / packed->id_len)
        return fail(EIO, "%s is damaged", path);
    return 0;
}

static const uint8_t *id_at(const struct packed *packed, const struct pack_index *pack,
                            size_t place)
{
    return pack->data + IDX_IDS + place * packed->id_len;
}

static ssize_t find(const struct packed *packed, const uint8_t *id)
{
    VEC_EACH (pack, packed) {
        size_t low = id[0] ? count_up_to(pack->data, id[0] - 1) : 0;
        for (size_t high = MIN(count_up_to(pack->data, id[0]), pack->count); low < high;) {
            size_t middle = low + (high - low) / 2;
            int order = memcmp(id_at(packed, pack, middle), id, packed->id_len);
            if (!order)
                return (ssize_t)middle;
            if (order < 0)
                low = middle + 1;
            else
                high = middle;
        }
    }
    return -1;
}

ssize_t packed_find(const struct packed *packed, const char *hex)
{
    uint8_t id[OID_SHA256];
    return packed->count && oid_to_bytes(hex, packed->id_len, id) ? find(packed, id) : -1;
}

void packed_list(const struct packed *packed, size_t which, struct buf *out)
{
    const struct pack_index *pack = &packed->items[which];
    for (size_t i = 0; i < pack->count; i++)
        buf_printf(out, "%s\n", oid_from_bytes(id_at(packed, pack, i), packed->id_len).hex);
}

bool packed_covers(const struct packed *all, const struct packed *some)
{
    VEC_EACH (pack, some)
        for (size_t i = 0; i < pack->count; i++)
            if (find(all, id_at(some, pack, i)) < 0)
                return false;
    return true;
}
