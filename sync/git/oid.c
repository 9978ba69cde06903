#include "sync/git/oid.h"

#include <inttypes.h>
#include <nettle/base16.h>
#include <stdio.h>

size_t oid_parse(const char *text, struct oid *out)
{
    *out = (struct oid){ 0 };
    size_t len = strspn(text, "0123456789abcdef");
    if (len != 2 * OID_SHA1 && len != 2 * OID_SHA256)
        return 0;
    if (strspn(text, "0") < len)
        memcpy(out->hex, text, len);
    return len;
}

struct oid oid_from_bytes(const void *bytes, size_t id_len)
{
    struct oid id = { 0 };
    assert(id_len <= OID_SHA256);
    base16_encode_update(id.hex, id_len, bytes);
    return id;
}

bool oid_to_bytes(const char *hex, size_t id_len, uint8_t *out)
{
    struct base16_decode_ctx decoder = { 0 };
    size_t len = 0;
    return base16_decode_update(&decoder, &len, out, strnlen(hex, 2 * id_len), hex) &&
           len == id_len;
}

struct oid_hash oid_hash_start(size_t id_len, const char *type, uint64_t size)
{
    struct oid_hash hash = { id_len == OID_SHA256 ? &nettle_sha256 : &nettle_sha1 };
    char header[32];
    hash.function->init(&hash.context);
    if (type)
        oid_hash_add(&hash, header, snprintf(header, sizeof header, "%s %" PRIu64, type, size) + 1);
    return hash;
}

void oid_hash_add(struct oid_hash *hash, const void *data, size_t len)
{
    hash->function->update(&hash->context, len, data);
}

struct oid oid_hash_end(struct oid_hash *hash)
{
    uint8_t digest[OID_SHA256];
    hash->function->digest(&hash->context, hash->function->digest_size, digest);
    return oid_from_bytes(digest, hash->function->digest_size);
}

struct oid oid_of(size_t id_len, const char *type, const struct buf *bytes)
{
    struct oid_hash hash = oid_hash_start(id_len, type, bytes ? bytes->len : 0);
    if (bytes)
        oid_hash_add(&hash, buf_text(bytes), bytes->len);
    return oid_hash_end(&hash);
}

bool oids_has(const struct oids *set, const struct oid *id)
{
    VEC_EACH (member, set)
        if (oid_equal(member, id))
            return true;
    return false;
}

void oids_add(struct oids *set, const struct oid *id)
{
    if (oid_set(id) && !oids_has(set, id))
        VEC_PUSH(set, *id);
}

void oids_add_all(struct oids *set, const struct oids *more)
{
    VEC_EACH (id, more)
        oids_add(set, id);
}

void oids_assign(struct oids *set, const struct oids *source)
{
    set->count = 0;
    if (source)
        oids_add_all(set, source);
}

bool oids_equal(const struct oids *a, const struct oids *b)
{
    VEC_EACH (id, a)
        if (!oids_has(b, id))
            return false;
    return a->count == b->count;
}
