/* Object ids, ref names and paths, as they must be before one from outside is given to git. */
#pragma once

#include <nettle/nettle-meta.h>

#include "util/buf.h"

enum {
    OID_SHA1 = 40, /* the hash functions, by the length of their ids in hex */
    OID_SHA256 = 64,
    GITLINK_MODE = 0160000,
};

/* In hex. Zero is no object. */
struct oid {
    char hex[OID_SHA256 + 1];
};

static inline bool oid_set(const struct oid *id)
{
    return id->hex[0] != '\0';
}

static inline bool oid_equal(const struct oid *a, const struct oid *b)
{
    return strcmp(a->hex, b->hex) == 0;
}

/* Reads the id that `text` begins with, and returns its length, or 0 if there is none. git's null
 * id gives a zero *out. */
size_t oid_parse(const char *text, struct oid *out);
struct oid oid_from_bytes(const void *bytes, size_t len);
void oid_put_bytes(const struct oid *id, struct buf *out);

/* An id in the making. */
struct oid_hash {
    const struct nettle_hash *function;
    void *context;
};

struct oid_hash oid_hash_start(size_t id_len);
void oid_hash_add(struct oid_hash *hash, const void *data, size_t len);
struct oid oid_hash_end(struct oid_hash *hash);
void oid_hash_drop(struct oid_hash *hash);
struct oid oid_of_blob(size_t id_len, const struct buf *bytes);

/* Whether git takes this as the whole name of a ref under refs/. */
bool ref_name_valid(const char *name);
/* Whether git could check this path out: no part is empty, ".", "..", or any spelling of .git. */
bool tree_path_valid(const char *path);
