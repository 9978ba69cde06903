/* As much of DNS as answers one question about an address. Bytes in, bytes out. */
#pragma once

#include "sandbox/proxy/address.h"
#include "util/buf.h"

struct dns_question {
    char name[256]; /* with dots; a byte that no host's name has is '?' */
    bool wants_v4;
    size_t len; /* of the query, up to the end of its question */
};

/* False for what is no query with one question. */
bool dns_parse(const uint8_t *query, size_t len, struct dns_question *out);
/* Appends the answer that the name has this IPv4 address and nothing else; with NULL, that there is
 * no such name. */
void dns_answer(const uint8_t *query, const struct dns_question *question,
                const struct address *address, struct buf *out);
