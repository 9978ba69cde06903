#include "sync/git/oid.h"

#include <stdio.h>
#include <strings.h>

#include "util/text.h"

size_t oid_parse(const char *text, struct oid *out)
{
    *out = (struct oid){ 0 };
    size_t len = strspn(text, "0123456789abcdef");
    if (len != OID_SHA1 && len != OID_SHA256)
        return 0;
    if (strspn(text, "0") < len)
        memcpy(out->hex, text, len);
    return len;
}

struct oid oid_from_bytes(const void *bytes, size_t len)
{
    static const char digits[] = "0123456789abcdef";
    struct oid id = { 0 };
    assert(len * 2 < sizeof id.hex);
    for (size_t i = 0; i < len; i++) {
        uint8_t byte = ((const uint8_t *)bytes)[i];
        id.hex[2 * i] = digits[byte >> 4];
        id.hex[2 * i + 1] = digits[byte & 15];
    }
    return id;
}

void oid_put_bytes(const struct oid *id, struct buf *out)
{
    for (const char *at = id->hex; *at; at += 2)
        buf_putc(out, (char)strtoul((const char[]){ at[0], at[1], '\0' }, NULL, 16));
}

/* nettle's, since OpenSSL and libgit2 each take milliseconds to start. */
struct oid_hash oid_hash_start(size_t id_len)
{
    const struct nettle_hash *function = id_len == OID_SHA256 ? &nettle_sha256 : &nettle_sha1;
    struct oid_hash hash = { function, xmalloc(function->context_size) };
    function->init(hash.context);
    return hash;
}

void oid_hash_add(struct oid_hash *hash, const void *data, size_t len)
{
    hash->function->update(hash->context, len, data);
}

struct oid oid_hash_end(struct oid_hash *hash)
{
    uint8_t digest[OID_SHA256 / 2];
    hash->function->digest(hash->context, hash->function->digest_size, digest);
    return oid_from_bytes(digest, hash->function->digest_size);
}

void oid_hash_drop(struct oid_hash *hash)
{
    free(TAKE(hash->context));
}

struct oid oid_of_blob(size_t id_len, const struct buf *bytes)
{
    AUTO(mem) char *header = xformat("blob %zu", bytes->len);
    AUTO(oid_hash) struct oid_hash hash = oid_hash_start(id_len);
    oid_hash_add(&hash, header, strlen(header) + 1);
    oid_hash_add(&hash, buf_text(bytes), bytes->len);
    return oid_hash_end(&hash);
}

bool ref_name_valid(const char *name)
{
    static const char *const never[] = { "..", "//", "/.", ".lock/", "@{" };
    for (size_t i = 0; i < COUNT(never); i++)
        if (strstr(name, never[i]))
            return false;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        if (*at <= ' ' || *at == 0x7f || strchr("~^:?*[\\", *at))
            return false;
    return text_starts(name, "refs/") && !text_ends(name, "/") && !text_ends(name, ".") &&
           !text_ends(name, ".lock");
}

/* Other systems take "git~1", and a trailing dot, space or stream name, for .git too. */
static bool names_git(const char *part, size_t len)
{
    size_t at = strncasecmp(part, ".git", 4) == 0 ? 4 : strncasecmp(part, "git~1", 5) == 0 ? 5 : 0;
    if (!at)
        return false;
    at += strspn(part + at, ". ");
    return at == len || part[at] == ':' || part[at] == '\\';
}

bool tree_path_valid(const char *path)
{
    for (const char *part = path;; part++) {
        size_t len = strcspn(part, "/");
        if ((len <= 2 && strspn(part, ".") == len) || names_git(part, len))
            return false;
        part += len;
        if (!*part)
            return true;
    }
}
