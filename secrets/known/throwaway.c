/* Every number comes from the repository's key, so a key has the same stand-in each time. */
#include "secrets/known/throwaway.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/param_build.h>
#include <openssl/x509.h>
#include <pthread.h>

#include "secrets/rules/words.h"
#include "util/encode.h"
#include "util/map.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    RSA_BITS_MAX = 4096,
    EXPONENT = 65537,
    /* The length of an RSA key varies by a few bytes, so several pairs of primes are tried. */
    PRIMES_TRIED = 7,
    SIEVE = 4096,
    POINT_MAX = 160,
};

static void pkey_drop(EVP_PKEY **pkey)
{
    EVP_PKEY_free(*pkey);
}

/* The numbers of one calculation, which are freed together. */
static void bignums_drop(BN_CTX **numbers)
{
    BN_CTX_end(*numbers);
    BN_CTX_free(*numbers);
}

static BN_CTX *numbers_new(void)
{
    BN_CTX *numbers = BN_CTX_new();
    if (!numbers)
        abort();
    BN_CTX_start(numbers);
    return numbers;
}

static void draw(const struct secret_key *key, const char *purpose, const struct buf *seed,
                 uint8_t *out, size_t len)
{
    for (size_t at = 0; at < len; at += sizeof key->bytes) {
        AUTO(buf) struct buf input = { 0 };
        uint8_t block[sizeof key->bytes];
        buf_printf(&input, "%c%s %zu%c", '\0', purpose, at, '\0');
        buf_add(&input, buf_text(seed), seed->len);
        secret_key_digest(key, input.data, input.len, block);
        memcpy(out + at, block, MIN(sizeof block, len - at));
    }
}

/* Fermat's test is enough for a key that guards nothing. */
static void next_prime(BIGNUM *number)
{
    AUTO(bignums) BN_CTX *numbers = numbers_new();
    BIGNUM *power = BN_CTX_get(numbers);
    for (;; BN_add_word(number, 2)) {
        BN_ULONG divisor = 3;
        while (divisor < SIEVE && BN_mod_word(number, divisor))
            divisor += 2;
        if (divisor < SIEVE || BN_mod_word(number, EXPONENT) == 1)
            continue;
        if (!BN_mod_exp_mont_word(power, 2, number, number, numbers, NULL) || BN_is_word(power, 2))
            return;
    }
}

/* A prime takes up to a second to find, so all keys of one size share them, and they are kept. */
static const BIGNUM *prime(const struct secret_key *key, int bits, int number)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct map found;
    uint8_t start[RSA_BITS_MAX / 16] = { 0 };
    AUTO(mem) char *purpose = xformat("prime %d %d", bits, number);
    draw(key, purpose, &(struct buf){ 0 }, start, bits / 8);
    start[0] |= 0xc0;
    start[bits / 8 - 1] |= 1;
    LOCKED(&lock);
    struct map_slot *slot = map_insert(&found, start, bits / 8);
    if (!slot->value && (slot->value = BN_bin2bn(start, bits / 8, NULL)))
        next_prime(slot->value);
    return slot->value;
}

static EVP_PKEY *make_rsa(const BIGNUM *p, const BIGNUM *q, BN_ULONG exponent)
{
    static const char *const names[] = {
        OSSL_PKEY_PARAM_RSA_N,         OSSL_PKEY_PARAM_RSA_E,
        OSSL_PKEY_PARAM_RSA_D,         OSSL_PKEY_PARAM_RSA_FACTOR1,
        OSSL_PKEY_PARAM_RSA_FACTOR2,   OSSL_PKEY_PARAM_RSA_EXPONENT1,
        OSSL_PKEY_PARAM_RSA_EXPONENT2, OSSL_PKEY_PARAM_RSA_COEFFICIENT1,
    };
    AUTO(bignums) BN_CTX *c = numbers_new();
    BIGNUM *n = BN_CTX_get(c), *e = BN_CTX_get(c), *d = BN_CTX_get(c), *dp = BN_CTX_get(c),
           *dq = BN_CTX_get(c), *inverse = BN_CTX_get(c), *order = BN_CTX_get(c);
    bool made = p && q && order && BN_mul(n, p, q, c) && BN_set_word(e, exponent) &&
                BN_sub(dp, p, BN_value_one()) && BN_sub(dq, q, BN_value_one()) &&
                BN_mul(order, dp, dq, c) && BN_mod_inverse(d, e, order, c) &&
                BN_mod(dp, d, dp, c) && BN_mod(dq, d, dq, c) && BN_mod_inverse(inverse, q, p, c);
    const BIGNUM *const values[] = { n, e, d, p, q, dp, dq, inverse };
    OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
    for (size_t i = 0; i < COUNT(names); i++)
        made = made && builder && OSSL_PARAM_BLD_push_BN(builder, names[i], values[i]);
    OSSL_PARAM *params = made ? OSSL_PARAM_BLD_to_param(builder) : NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "RSA", NULL);
    EVP_PKEY *pkey = NULL;
    if (params && context && EVP_PKEY_fromdata_init(context) > 0)
        EVP_PKEY_fromdata(context, &pkey, EVP_PKEY_KEYPAIR, params);
    EVP_PKEY_CTX_free(context);
    OSSL_PARAM_free(params);
    OSSL_PARAM_BLD_free(builder);
    return pkey;
}

static void encode_key(const EVP_PKEY *pkey, bool wrapped, struct buf *out)
{
    unsigned char *der = NULL;
    PKCS8_PRIV_KEY_INFO *info = wrapped ? EVP_PKEY2PKCS8(pkey) : NULL;
    int len = wrapped ? i2d_PKCS8_PRIV_KEY_INFO(info, &der) : i2d_PrivateKey(pkey, &der);
    buf_resize(out, 0);
    buf_add(out, der ?: (unsigned char *)"", MAX(len, 0));
    OPENSSL_free(der);
    PKCS8_PRIV_KEY_INFO_free(info);
}

static bool fit_rsa(const struct secret_key *key, int bits, BN_ULONG exponent, bool wrapped,
                    struct buf *der)
{
    AUTO(buf) struct buf tried = { 0 };
    for (int i = 1; i < PRIMES_TRIED; i++) {
        for (int j = 0; j < 2 * i; j++) {
            const BIGNUM *pair[] = { prime(key, bits / 2, i), prime(key, bits / 2, j / 2) };
            AUTO(pkey) EVP_PKEY *made = make_rsa(pair[j % 2], pair[!(j % 2)], exponent);
            if (!made)
                continue;
            encode_key(made, wrapped, &tried);
            if ((tried.len + 2) / 3 == (der->len + 2) / 3) {
                buf_resize(der, 0);
                buf_add(der, tried.data, tried.len);
                return true;
            }
        }
    }
    return false;
}

/* Each of these turns *der, the real key, into another whose base64 is as long. */
static bool replace_rsa(const struct secret_key *key, int bits, bool wrapped, struct buf *der)
{
    /* Some libraries take only the usual exponent. The others have 2, 1 and 4 bytes, for the few
     * keys that are shorter or longer than any pair of primes makes it. */
    static const BN_ULONG exponents[] = { EXPONENT, 257, 17, 16777259 };
    if (bits > RSA_BITS_MAX || bits < 512 || bits % 16)
        return false;
    for (size_t i = 0; i < COUNT(exponents); i++)
        if (fit_rsa(key, bits, exponents[i], wrapped, der))
            return true;
    return false;
}

static bool overwrite(struct buf *der, const uint8_t *old, const uint8_t *new, size_t len)
{
    char *at = len ? memmem(der->data, der->len, old, len) : NULL;
    if (at)
        memcpy(at, new, len);
    return at;
}

static bool replace_ec(const struct secret_key *key, const EVP_PKEY *real, struct buf *der)
{
    char name[POINT_MAX];
    uint8_t old[POINT_MAX], new[POINT_MAX];
    AUTO(bignums) BN_CTX *numbers = numbers_new();
    BIGNUM *scalar = BN_CTX_get(numbers);
    size_t len = (EVP_PKEY_get_bits(real) + 7) / 8;
    if (!scalar || 2 * len >= POINT_MAX ||
        !EVP_PKEY_get_group_name(real, name, sizeof name, NULL) ||
        !EVP_PKEY_get_bn_param(real, OSSL_PKEY_PARAM_PRIV_KEY, &scalar) ||
        BN_bn2binpad(scalar, old, (int)len) < 0)
        return false;
    draw(key, "scalar", der, new, len);
    new[0] = 0; /* so that it is below the group's order */
    if (!overwrite(der, old, new, len) || !BN_bin2bn(new, (int)len, scalar))
        return false;
    EC_GROUP *group = EC_GROUP_new_by_curve_name(OBJ_txt2nid(name));
    EC_POINT *point = group ? EC_POINT_new(group) : NULL;
    bool made =
        point && EC_POINT_mul(group, point, scalar, NULL, NULL, numbers) &&
        EVP_PKEY_get_octet_string_param(real, OSSL_PKEY_PARAM_PUB_KEY, old, sizeof old, &len) &&
        EC_POINT_point2oct(group, point, *old & ~1, new, sizeof new, numbers) == len;
    if (made)
        overwrite(der, old, new, len); /* a file need not have the public point */
    EC_POINT_free(point);
    EC_GROUP_free(group);
    return made;
}

static bool replace_raw(const struct secret_key *key, const EVP_PKEY *real, struct buf *der)
{
    uint8_t old[POINT_MAX], new[POINT_MAX];
    size_t len = sizeof old;
    if (!EVP_PKEY_get_raw_private_key(real, old, &len))
        return false;
    draw(key, "seed", der, new, len);
    return overwrite(der, old, new, len);
}

static bool replace(const struct secret_key *key, bool wrapped, struct buf *der)
{
    const unsigned char *at = (unsigned char *)der->data;
    AUTO(pkey) EVP_PKEY *real = d2i_AutoPrivateKey(NULL, &at, (long)der->len);
    bool replaced =
        real && at == (unsigned char *)der->data + der->len &&
        (EVP_PKEY_is_a(real, "RSA")  ? replace_rsa(key, EVP_PKEY_get_bits(real), wrapped, der)
         : EVP_PKEY_is_a(real, "EC") ? replace_ec(key, real, der)
                                     : replace_raw(key, real, der));
    ERR_clear_error();
    return replaced;
}

/* The length of the line break at `at`, real or escaped. */
static size_t break_length(const char *text, size_t at, size_t len)
{
    return at < len && is_break(text[at])                                     ? 1
           : at + 1 < len && text[at] == '\\' && is_among(text[at + 1], "nr") ? 2
                                                                              : 0;
}

bool throwaway_write(const struct secret_key *key, const char *real, size_t len,
                     const struct vendor_token *token, char *masked)
{
    enum {
        ARMOUR_MAX = 200
    };
    static const char closing[] = " KEY-----";
    size_t start = token->start;
    while (start && start + ARMOUR_MAX > token->start && !text_starts(real + start, "-----BEGIN "))
        start--;
    const char *opened = memmem(real + start, token->start - start, closing, strlen(closing));
    const char *limit = real + MIN(len, token->end + ARMOUR_MAX);
    /* All up to the closing line is copied, so that line must be this key's own. */
    const char *dashes = memmem(real + token->end, limit - real - token->end, "-----", 5);
    const char *closed = dashes && text_starts(dashes, "-----END ")
                             ? memmem(dashes, limit - dashes, closing, strlen(closing))
                             : NULL;
    size_t first = opened ? opened + strlen(closing) - real : 0;
    if (!opened || !closed || !text_starts(real + start, "-----BEGIN ") ||
        !vendor_key_run(real, &first, token->end) || first != token->start)
        return false;

    AUTO(buf) struct buf body = { 0 }, der = { 0 }, made = { 0 };
    for (size_t at = first, run; (run = vendor_key_run(real, &at, token->end)); at += run)
        buf_add(&body, real + at, run);
    if (!decode_base64(body.data, body.len, &der) ||
        !replace(key, text_starts(real + start, "-----BEGIN PRIVATE"), &der))
        return false;
    encode_base64(der.data, der.len, &made);
    if (made.len != body.len)
        return false;

    size_t end = closed + strlen(closing) - real;
    for (size_t size; (size = break_length(real, end, len));)
        end += size;
    memcpy(masked + start, real + start, end - start);
    for (size_t at = first, done = 0, run; (run = vendor_key_run(real, &at, token->end));
         at += run, done += run)
        memcpy(masked + at, made.data + done, run);
    return true;
}
