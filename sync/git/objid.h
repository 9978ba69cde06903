/* git's object ids, of 20 or 32 bytes. */
#pragma once

#include "util/buf.h"

enum {
    OBJID_MAX = 32
};

struct objid_text {
    char text[2 * OBJID_MAX + 1];
};

struct objid_text objid_format(const uint8_t *id, size_t len);
/* Reads the first 2 * len characters; false if they are not hexadecimal. */
bool objid_parse(const char *text, size_t len, uint8_t *out);

struct objid_hasher;
struct objid_hasher *objid_hasher_new(size_t id_len);
/* The same, with the header of a blob of this size already added. */
struct objid_hasher *objid_hasher_blob(size_t id_len, uint64_t size);
void objid_hasher_add(struct objid_hasher *hasher, const void *data, size_t len);
/* Frees the hasher. */
int objid_hasher_end(struct objid_hasher *hasher, uint8_t out[OBJID_MAX]);

struct objid_text objid_empty_blob(size_t id_len);
struct objid_text objid_empty_tree(size_t id_len);
