#include "sandbox/proxy/authority.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "sandbox/proxy/address.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

enum {
    DAYS_VALID = 365,
};

struct authority {
    EVP_PKEY *key, *leaf_key;
    X509 *certificate;
    SSL_CTX *server;
};

struct extension {
    int id;
    const char *value;
};

static int tls_failure(const char *what)
{
    return fail(EIO, "cannot make %s: %s", what,
                ERR_reason_error_string(ERR_peek_error()) ?: "OpenSSL gives no reason");
}

static bool add_extensions(X509 *certificate, X509 *issuer, const struct extension *rows)
{
    X509V3_CTX context = { 0 };
    X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
    bool good = true;
    for (; good && rows->value; rows++) {
        X509_EXTENSION *made = X509V3_EXT_conf_nid(NULL, &context, rows->id, rows->value);
        good = made && X509_add_ext(certificate, made, -1);
        X509_EXTENSION_free(made);
    }
    return good;
}

/* Until the authority has its own certificate, this makes that one. */
static X509 *issue(const struct authority *authority, EVP_PKEY *key, const char *role,
                   const struct extension *extensions)
{
    uint64_t serial;
    X509 *made = io_random(&serial, sizeof serial) < 0 ? NULL : X509_new();
    if (!made)
        return NULL;
    X509 *issuer = authority->certificate ? authority->certificate : made;
    AUTO(buf) struct buf name = { 0 };
    buf_printf(&name, "wsfs %s ", role);
    text_hex(&name, &serial, sizeof serial);
    if (X509_set_version(made, X509_VERSION_3) &&
        ASN1_INTEGER_set_uint64(X509_get_serialNumber(made), serial | 1) &&
        X509_time_adj_ex(X509_getm_notBefore(made), -1, 0, NULL) &&
        X509_time_adj_ex(X509_getm_notAfter(made), DAYS_VALID, 0, NULL) &&
        X509_NAME_add_entry_by_NID(X509_get_subject_name(made), NID_commonName, MBSTRING_ASC,
                                   (const uint8_t *)name.data, -1, -1, 0) &&
        X509_set_issuer_name(made, X509_get_subject_name(issuer)) && X509_set_pubkey(made, key) &&
        add_extensions(made, issuer, extensions) && X509_sign(made, authority->key, EVP_sha256()))
        return made;
    X509_free(made);
    return NULL;
}

static int choose_protocol(UNUSED SSL *tls, const uint8_t **chosen, uint8_t *chosen_len,
                           const uint8_t *offered, unsigned len, UNUSED void *context)
{
    static const uint8_t only[] = "\x08http/1.1";
    if (!memmem(offered, len, only, sizeof only - 1))
        return SSL_TLSEXT_ERR_NOACK;
    *chosen = only + 1;
    *chosen_len = only[0];
    return SSL_TLSEXT_ERR_OK;
}

int authority_new(struct authority **out)
{
    static const struct extension extensions[] = {
        { NID_basic_constraints, "critical,CA:TRUE,pathlen:0" },
        { NID_key_usage, "critical,keyCertSign,cRLSign" },
        { NID_subject_key_identifier, "hash" },
        { 0 },
    };
    struct authority *authority = *out = xcalloc(1, sizeof *authority);
    authority->key = EVP_EC_gen("P-256");
    authority->leaf_key = EVP_EC_gen("P-256");
    authority->server = SSL_CTX_new(TLS_server_method());
    if (authority->key && authority->leaf_key && authority->server)
        authority->certificate = issue(authority, authority->key, "authority", extensions);
    if (!authority->certificate ||
        !SSL_CTX_set_min_proto_version(authority->server, TLS1_2_VERSION) ||
        !SSL_CTX_set_num_tickets(authority->server, 0))
        return tls_failure("the run's certificate authority");
    SSL_CTX_set_options(authority->server, SSL_OP_NO_TICKET);
    SSL_CTX_set_session_cache_mode(authority->server, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_alpn_select_cb(authority->server, choose_protocol, NULL);
    return 0;
}

int authority_certificate(const struct authority *authority, struct buf *out)
{
    BIO *memory = BIO_new(BIO_s_mem());
    char *text = NULL;
    long len = memory && PEM_write_bio_X509(memory, authority->certificate)
                   ? BIO_get_mem_data(memory, &text)
                   : 0;
    if (len > 0)
        buf_add(out, text, len);
    BIO_free(memory);
    return len > 0 ? 0 : tls_failure("the run's certificate");
}

int authority_pose_as(const struct authority *authority, const char *host, SSL **out)
{
    struct address address;
    bool numeric = address_parse(host, &address);
    /* Through a proxy, npm checks an address's certificate against the name "localhost". */
    AUTO(mem)
    char *name = xformat("%s:%s%s", numeric ? "IP" : "DNS", host, numeric ? ",DNS:localhost" : "");
    const struct extension extensions[] = {
        { NID_subject_alt_name, name },
        { NID_basic_constraints, "critical,CA:FALSE" },
        { NID_key_usage, "critical,digitalSignature" },
        { NID_ext_key_usage, "serverAuth" },
        { NID_subject_key_identifier, "hash" },
        { NID_authority_key_identifier, "keyid:always" },
        { 0 },
    };
    X509 *leaf = issue(authority, authority->leaf_key, "proxy", extensions);
    SSL *tls = leaf ? SSL_new(authority->server) : NULL;
    bool good = tls && SSL_use_cert_and_key(tls, leaf, authority->leaf_key, NULL, 1);
    X509_free(leaf);
    if (!good) {
        SSL_free(tls);
        return tls_failure("a certificate");
    }
    SSL_set_accept_state(tls);
    *out = tls;
    return 0;
}
