#include "sandbox/proxy/dns.h"

#include <arpa/nameser.h>
#include <ctype.h>

enum {
    /* In the third and fourth bytes of a header. */
    IS_ANSWER = 0x80,
    OPCODE = 0x78,
    IS_AUTHORITATIVE = 0x04,
    WANTS_RECURSION = 0x01,
    HAS_RECURSION = 0x80,

    SECONDS_VALID = 60,
};

static unsigned number_at(const uint8_t *at)
{
    return at[0] << 8 | at[1];
}

bool dns_parse(const uint8_t *query, size_t len, struct dns_question *out)
{
    *out = (struct dns_question){ 0 };
    if (len < NS_HFIXEDSZ || query[2] & (IS_ANSWER | OPCODE) || number_at(query + 4) != 1)
        return false;
    size_t at = NS_HFIXEDSZ, used = 0;
    while (at < len && query[at]) {
        size_t size = query[at++];
        if (size > NS_MAXLABEL || size > len - at || used + size + 1 >= sizeof out->name)
            return false;
        if (used)
            out->name[used++] = '.';
        for (; size; size--, at++)
            out->name[used++] =
                (char)(isalnum(query[at]) || query[at] == '-' || query[at] == '_' ? query[at]
                                                                                  : '?');
    }
    out->len = at + 1 + NS_QFIXEDSZ;
    if (out->len > len)
        return false;
    out->wants_v4 = number_at(query + at + 1) == ns_t_a;
    return number_at(query + at + 3) == ns_c_in;
}

void dns_answer(const uint8_t *query, const struct dns_question *question,
                const struct address *address, struct buf *out)
{
    bool has_record = address && question->wants_v4;
    const uint8_t head[NS_HFIXEDSZ] = {
        query[0],
        query[1],
        IS_ANSWER | IS_AUTHORITATIVE | (query[2] & WANTS_RECURSION),
        HAS_RECURSION | (address ? ns_r_noerror : ns_r_nxdomain),
        [5] = 1,
        [7] = has_record,
    };
    /* It begins with a pointer to the question's name. */
    static const uint8_t record[] = {
        NS_CMPRSFLGS, NS_HFIXEDSZ, 0, ns_t_a, 0, ns_c_in, 0, 0, 0, SECONDS_VALID, 0, NS_INADDRSZ
    };
    buf_add(out, head, sizeof head);
    buf_add(out, query + NS_HFIXEDSZ, question->len - NS_HFIXEDSZ);
    if (has_record) {
        buf_add(out, record, sizeof record);
        buf_add(out, address->bytes + 12, NS_INADDRSZ);
    }
}
