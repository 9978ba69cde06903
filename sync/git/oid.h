/* git's object ids. They pass to and from git as text, and are kept so. An `id_len` is in bytes. */
#pragma once

#include <nettle/nettle-meta.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>

#include "util/buf.h"

enum {
    OID_SHA1 = 20,
    OID_SHA256 = 32,
    GITLINK_MODE = 0160000,
};

/* Zero is no object. */
struct oid {
    char hex[2 * OID_SHA256 + 1];
};

static inline bool oid_set(const struct oid *id)
{
    return id->hex[0] != '\0';
}

static inline bool oid_equal(const struct oid *a, const struct oid *b)
{
    return strcmp(a->hex, b->hex) == 0;
}

/* Reads the id that `text` begins with, and returns its number of digits, or 0 if there is none.
 * git's null id gives a zero *out. */
size_t oid_parse(const char *text, struct oid *out);
struct oid oid_from_bytes(const void *bytes, size_t id_len);
/* From the first digits of `hex`. False if they are none. */
bool oid_to_bytes(const char *hex, size_t id_len, uint8_t *out);

/* An id in the making. The hashes are nettle's: OpenSSL and libgit2 take milliseconds to start. */
struct oid_hash {
    const struct nettle_hash *function;
    union {
        struct sha1_ctx sha1;
        struct sha256_ctx sha256;
    } context;
};

/* With a `type`, it is the id of such an object of this size; with NULL, a plain hash. */
struct oid_hash oid_hash_start(size_t id_len, const char *type, uint64_t size);
void oid_hash_add(struct oid_hash *hash, const void *data, size_t len);
struct oid oid_hash_end(struct oid_hash *hash);
/* All three at once. NULL bytes are none. */
struct oid oid_of(size_t id_len, const char *type, const struct buf *bytes);

/* A few commits, in no order. Zero is empty, and AUTO(vec) releases it. */
struct oids {
    struct oid *items;
    size_t count, room;
};

/* Zero ids and repeats are dropped. */
void oids_add(struct oids *set, const struct oid *id);
void oids_add_all(struct oids *set, const struct oids *more);
/* Makes *set a copy of `source`, or with NULL empty. */
void oids_assign(struct oids *set, const struct oids *source);
bool oids_has(const struct oids *set, const struct oid *id);
bool oids_equal(const struct oids *a, const struct oids *b);
/* A set of this one id, or none, that borrows it. */
#define OIDS_OF(id) (&(const struct oids){ (struct oid *)(id), oid_set(id) })
