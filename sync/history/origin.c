#include "sync/history/origin.h"

#include "util/error.h"

void origin_encode(const struct origin *origin, struct buf *out)
{
    buf_resize(out, 0);
    wire_put(out, origin->kind);
    wire_put(out, origin->set.pack_repo);
    wire_put(out, origin->set.set);
    wire_put(out, origin->host);
    wire_put(out, origin->stamp);
    wire_put_text(out, origin->path);
    wire_put_bytes(out, origin->id ? origin->id : (const uint8_t *)"", origin->id_len);
}

int origin_decode(const struct buf *bytes, struct origin *out)
{
    struct wire in = wire_from(bytes->data, bytes->len);
    uint64_t kind = wire_get(&in);
    out->kind = (enum origin_kind)kind;
    out->set.pack_repo = wire_get(&in);
    out->set.set = wire_get(&in);
    out->host = wire_get(&in);
    out->stamp = wire_get(&in);
    out->path = wire_get_text(&in);
    out->id = wire_get_bytes(&in, &out->id_len);
    if (in.bad || kind > ORIGIN_LFS || out->id_len > OID_SHA256)
        return fail(EIO, "the record of where a file comes from is damaged; run 'wsfs fsck'");
    return 0;
}
