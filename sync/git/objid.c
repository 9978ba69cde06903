#include "sync/git/objid.h"

#include <inttypes.h>
#include <openssl/evp.h>
#include <stdio.h>

#include "util/error.h"

struct objid_hasher {
    EVP_MD_CTX *context;
    bool good;
};

struct objid_text objid_format(const uint8_t *id, size_t len)
{
    static const char digits[] = "0123456789abcdef";
    struct objid_text out = { 0 };
    for (size_t i = 0; i < len; i++) {
        out.text[2 * i] = digits[id[i] >> 4];
        out.text[2 * i + 1] = digits[id[i] & 15];
    }
    return out;
}

bool objid_parse(const char *text, size_t len, uint8_t *out)
{
    for (size_t i = 0; i < 2 * len; i++) {
        char c = text[i];
        int digit = c >= '0' && c <= '9' ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
        if (digit < 0)
            return false;
        out[i / 2] = i % 2 ? out[i / 2] | digit : digit << 4;
    }
    return true;
}

struct objid_hasher *objid_hasher_new(size_t id_len)
{
    struct objid_hasher *hasher = xcalloc(1, sizeof *hasher);
    hasher->context = EVP_MD_CTX_new();
    hasher->good =
        hasher->context &&
        EVP_DigestInit_ex(hasher->context, id_len == OBJID_MAX ? EVP_sha256() : EVP_sha1(), NULL);
    return hasher;
}

struct objid_hasher *objid_hasher_blob(size_t id_len, uint64_t size)
{
    struct objid_hasher *hasher = objid_hasher_new(id_len);
    char header[32];
    objid_hasher_add(hasher, header, snprintf(header, sizeof header, "blob %" PRIu64, size) + 1);
    return hasher;
}

void objid_hasher_add(struct objid_hasher *hasher, const void *data, size_t len)
{
    hasher->good = hasher->good && EVP_DigestUpdate(hasher->context, data, len);
}

int objid_hasher_end(struct objid_hasher *hasher, uint8_t out[OBJID_MAX])
{
    bool good = hasher->good && EVP_DigestFinal_ex(hasher->context, out, NULL);
    EVP_MD_CTX_free(hasher->context);
    free(hasher);
    return good ? 0 : fail(EIO, "OpenSSL cannot compute git's hash; check its configuration");
}

static struct objid_text of_nothing(const char header[static 7], size_t id_len)
{
    uint8_t id[OBJID_MAX] = { 0 };
    struct objid_hasher *hasher = objid_hasher_new(id_len);
    objid_hasher_add(hasher, header, 7);
    objid_hasher_end(hasher, id); /* after a failure the id is zero, which names no object */
    return objid_format(id, id_len);
}

struct objid_text objid_empty_blob(size_t id_len)
{
    return of_nothing("blob 0", id_len);
}

struct objid_text objid_empty_tree(size_t id_len)
{
    return of_nothing("tree 0", id_len);
}
