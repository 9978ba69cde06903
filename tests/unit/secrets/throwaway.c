/* What a program parses at start-up is replaced by something that parses too. */
#define OPENSSL_SUPPRESS_DEPRECATED /* for RAND_set_rand_method */
#include <openssl/pem.h>
#include <openssl/rand.h>

#include "secrets/rules/words.h"
#include "tests/unit/secrets/marked.h"
#include "util/encode.h"
#include "util/text.h"

enum writing {
    RAW,
    ESCAPED,
    WRAPPED,
};

static const struct place {
    const char *path, *before, *after;
    enum writing writing;
} places[] = {
    { ".env", "KEY=\"", "\"\n", RAW },
    { ".env", "KEY=\"", "\"\n", ESCAPED },
    { ".env", "KEY=", "\n", WRAPPED },
    { "sa.json", "{\"type\": \"service_account\", \"private_key\": \"", "\"}\n", ESCAPED },
    { "a.json", "{\"signer\": \"", "\"}\n", ESCAPED },
    { "a.yml", "private_key: ", "\n", WRAPPED },
    { "main.go", "var key = `", "`\n", RAW },
};

/* The caller owns the result: what stands in the value's place. */
static char *mask_value(const struct secret_rules *rules, const struct place *place,
                        const char *value)
{
    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    AUTO(mem) char *text = xformat("%s%s%s", place->before, value, place->after);
    secret_judge(rules, &test_key, place->path, SECRET_SEARCH, text, strlen(text), &verdict);
    assert_int_equal(verdict.action, SECRET_MASK);
    assert_int_equal(verdict.masked.len, strlen(text));
    assert_true(text_starts(verdict.masked.data, place->before) &&
                text_ends(verdict.masked.data, place->after));
    return xmemdup(verdict.masked.data + strlen(place->before), strlen(value));
}

static char *mask_key(const struct secret_rules *rules, const struct place *place, const char *pem)
{
    AUTO(buf) struct buf wrapped = { 0 }, unwrapped = { 0 };
    AUTO(mem) char *escaped = replaced(pem, "\n", "\\n");
    encode_base64(pem, strlen(pem), &wrapped);
    const char *const written[] = { [RAW] = pem, [ESCAPED] = escaped, [WRAPPED] = wrapped.data };
    AUTO(mem) char *masked = mask_value(rules, place, written[place->writing]);
    if (place->writing != WRAPPED)
        return replaced(masked, "\\n", "\n");
    assert_true(decode_base64(masked, strlen(masked), &unwrapped));
    return buf_take(&unwrapped);
}

static EVP_PKEY *read_key(const char *pem)
{
    BIO *in = BIO_new_mem_buf(pem, -1);
    EVP_PKEY *key = PEM_read_bio_PrivateKey(in, NULL, NULL, NULL);
    BIO_free(in);
    return key;
}

static char *write_key(const EVP_PKEY *key, bool traditional)
{
    BIO *out = BIO_new(BIO_s_mem());
    assert_true((traditional ? PEM_write_bio_PrivateKey_traditional
                             : PEM_write_bio_PrivateKey)(out, key, NULL, NULL, 0, NULL, NULL));
    char *data;
    size_t len = BIO_get_mem_data(out, &data);
    char *pem = xmemdup(data, len);
    BIO_free(out);
    return pem;
}

/* Frees the key. */
static void check_key(EVP_PKEY *real, bool traditional)
{
    AUTO(secret_rules)
    struct secret_rules *rules = secret_rules_new(), *released = released_rules();
    AUTO(mem) char *pem = write_key(real, traditional), *first = mask_key(rules, places, pem);
    for (const struct place *place = places; place < places + COUNT(places); place++) {
        AUTO(mem) char *masked = mask_key(rules, place, pem);
        if (!text_equal(masked, first))
            fail_msg("%s has another key in writing %d:\n%s", place->path, place->writing, masked);
    }
    EVP_PKEY *made = read_key(first);
    assert_non_null(made);
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(made, NULL);
    assert_int_equal(EVP_PKEY_check(context), 1);
    assert_int_equal(EVP_PKEY_get_id(made), EVP_PKEY_get_id(real));
    assert_int_equal(EVP_PKEY_get_bits(made), EVP_PKEY_get_bits(real));
    assert_int_equal(EVP_PKEY_eq(made, real), 0);

    AUTO(mem) char *noise = mask_key(released, places, pem);
    assert_null(read_key(noise));
    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(made);
    EVP_PKEY_free(real);
}

static void an_rsa_key_gets_a_sound_one(UNUSED void **state)
{
    check_key(EVP_PKEY_Q_keygen(NULL, NULL, "RSA", (size_t)2048), false);
    check_key(EVP_PKEY_Q_keygen(NULL, NULL, "RSA", (size_t)2048), true);
}

/* About one key in 60 has only 1,189 bytes. With 17 as the exponent, one is soon found. */
static void a_short_rsa_key_gets_a_sound_one(UNUSED void **state)
{
    size_t bits = 2048, exponent = 17;
    const OSSL_PARAM params[] = { OSSL_PARAM_size_t("bits", &bits),
                                  OSSL_PARAM_size_t("e", &exponent), OSSL_PARAM_END };
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "RSA", NULL);
    assert_true(EVP_PKEY_keygen_init(context) > 0 && EVP_PKEY_CTX_set_params(context, params) > 0);
    EVP_PKEY *key = NULL;
    for (int tries = 0; !key || i2d_PrivateKey(key, NULL) != 1189; tries++) {
        EVP_PKEY_free(key);
        key = NULL;
        assert_true(tries < 100 && EVP_PKEY_generate(context, &key) == 1);
    }
    check_key(key, false);
    EVP_PKEY_CTX_free(context);
}

static void a_key_on_a_curve_gets_a_sound_one(UNUSED void **state)
{
    static const char *const curves[] = { "P-256", "P-384", "P-521", "secp256k1" };
    for (size_t i = 0; i < 2 * COUNT(curves); i++)
        check_key(EVP_PKEY_Q_keygen(NULL, NULL, "EC", curves[i / 2]), i % 2);
    check_key(EVP_PKEY_Q_keygen(NULL, NULL, "ED25519"), false);
}

static void a_key_with_no_closing_line_uncovers_nothing_after_it(UNUSED void **state)
{
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new();
    EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
    AUTO(mem) char *pem = write_key(key, false), *password = made_up("x7", 20);
    AUTO(mem)
    char *text = xformat("%.*s\"\nPASSWORD=%s\nOTHER=\"%s", (int)(strstr(pem, "-----END") - pem),
                         pem, password, pem);
    AUTO(mem) char *masked = mask_value(rules, places, text);
    assert_null(strstr(masked, password));
    EVP_PKEY_free(key);
}

static void add_part(const char *json, struct buf *out)
{
    encode_base64(json, strlen(json), out);
    buf_resize(out, strcspn(out->data, "="));
    buf_putc(out, '.');
}

static void a_web_token_keeps_its_header_and_gets_claims_that_parse(UNUSED void **state)
{
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new();
    for (size_t len = 12; len < 18; len++) {
        AUTO(mem) char *user = made_up("", len), *signature = made_up("", 43);
        AUTO(mem) char *claims = xformat("{\"user\":\"%s\"}", user);
        AUTO(buf) struct buf token = { 0 }, json = { 0 };
        add_part("{\"alg\":\"HS256\",\"typ\":\"JWT\"}", &token);
        size_t header = token.len;
        add_part(claims, &token);
        size_t signed_part = token.len;
        buf_puts(&token, signature);

        AUTO(mem)
        char *made = mask_value(rules, &(struct place){ ".env", "TOKEN=", "\n" }, token.data);
        assert_memory_equal(made, token.data, header);
        assert_int_equal(made[signed_part - 1], '.');
        assert_string_not_equal(made + signed_part, signature);
        assert_true(word_all(made + signed_part, strlen(signature), is_alnum));
        assert_true(decode_base64(made + header, signed_part - 1 - header, &json));
        assert_true(text_starts(json.data, "{\"sub\":\"") && text_ends(json.data, "\"}"));
        assert_true(word_all(json.data + strlen("{\"sub\":\""), json.len - strlen("{\"sub\":\"\"}"),
                             is_alnum));
        assert_null(strstr(json.data, user));
    }
}

static int seeded_bytes(unsigned char *out, int len)
{
    static unsigned seed = 1;
    while (len--)
        out[len] = rand_r(&seed);
    return 1;
}

int main(void)
{
    static const RAND_METHOD seeded = { .bytes = seeded_bytes };
    RAND_set_rand_method(&seeded);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_rsa_key_gets_a_sound_one),
        cmocka_unit_test(a_short_rsa_key_gets_a_sound_one),
        cmocka_unit_test(a_key_on_a_curve_gets_a_sound_one),
        cmocka_unit_test(a_key_with_no_closing_line_uncovers_nothing_after_it),
        cmocka_unit_test(a_web_token_keeps_its_header_and_gets_claims_that_parse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
