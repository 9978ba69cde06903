#include "sandbox/proxy/swap.h"

#include <ctype.h>

#include "util/encode.h"
#include "util/error.h"

enum {
    DISTINCT_MIN = 16, /* a shorter placeholder could be part of another word by chance */
};

static bool holds(const char *text, const char *placeholder)
{
    size_t len = strlen(placeholder);
    for (const char *at = text; (at = strstr(at, placeholder)); at++)
        if (len >= DISTINCT_MIN ||
            ((at == text || !isalnum((uint8_t)at[-1])) && !isalnum((uint8_t)at[len])))
            return true;
    return false;
}

/* The base64 in a Basic value, or NULL. */
static const char *decode_basic(const char *value, struct buf *out)
{
    if (strncasecmp(value, "Basic ", strlen("Basic ")) != 0)
        return NULL;
    const char *token = value + strlen("Basic ");
    token += strspn(token, " \t");
    return decode_base64(token, strlen(token), out) && !memchr(buf_text(out), '\0', out->len)
               ? token
               : NULL;
}

static bool travels_in(const struct credential *credential, const char *name)
{
    return strcasecmp(name, "Authorization") == 0 ||
           (credential->header && strcasecmp(name, credential->header) == 0);
}

static bool carries(const struct http_field *field, const struct credential *credential)
{
    AUTO(buf) struct buf login = { 0 };
    return travels_in(credential, field->name) &&
           (holds(field->value, credential->placeholder) ||
            (decode_basic(field->value, &login) &&
             holds(buf_text(&login), credential->placeholder)));
}

/* Credentials may share a placeholder, to send one key to several hosts. */
static bool is_at_home(const struct proxy_policy *policy, const struct credential *credential,
                       const struct endpoint *host)
{
    VEC_EACH (other, &policy->credentials)
        if (endpoint_equal(&other->bound, host) &&
            strcmp(other->placeholder, credential->placeholder) == 0)
            return true;
    return false;
}

/* Another rule may allow the whole host, and then the path has not been read strictly. */
static bool is_for_login(const struct request *request, const struct credential *credential)
{
    AUTO(buf) struct buf strict = { 0 };
    return url_normalise_path(buf_text(&request->path), request->path.len, true, &strict) == 0 &&
           buf_equal(&strict, &request->path) &&
           request_judge(request, &(struct proxy_policy){ .rules = credential->requests }) ==
               VERDICT_ALLOW;
}

static int check_one(const struct request *request, const struct proxy_policy *policy,
                     const struct credential *credential)
{
    if (!is_at_home(policy, credential, &request->host))
        return fail(EPERM, "the credential '%s' is for %s alone", credential->name,
                    endpoint_show(&credential->bound, PORT_HTTPS).text);
    if (!request->secure && !endpoint_is_loopback(&request->host))
        return fail(EPERM, "the credential '%s' is sent only over https", credential->name);
    /* Any other Upgrade, such as to h2c, is an offer that is not passed on. */
    if (request->websocket)
        return fail(EPERM, "a request with the credential '%s' cannot ask for an Upgrade",
                    credential->name);
    if (credential->login && !is_for_login(request, credential))
        return fail(EPERM, "the login '%s' opens a whole account, so it is sent only for inference",
                    credential->name);
    return 0;
}

int swap_check(const struct request *request, const struct proxy_policy *policy)
{
    VEC_EACH (field, &request->head.fields)
        VEC_EACH (credential, &policy->credentials)
            if (carries(field, credential))
                TRY(check_one(request, policy, credential));
    return 0;
}

static void swap_field(struct request *request, const char *value, struct scrub *swaps,
                       struct buf *out)
{
    AUTO(buf) struct buf shown = { 0 }, real = { 0 };
    const char *token = decode_basic(value, &shown);
    if (token)
        scrub_feed(swaps, buf_text(&shown), shown.len, true, &real);
    if (token && !buf_equal(&shown, &real)) {
        buf_add(out, value, token - value);
        encode_base64(buf_text(&real), real.len, out);
        scrub_add(&request->scrub, out->data + (token - value), token);
        return;
    }
    scrub_feed(swaps, value, strlen(value), true, out);
    /* The value itself may be the base64 of user:password, which the host can show decoded. */
    buf_resize(&real, 0);
    const char *password = token && decode_basic(buf_text(out), &real) && real.len == shown.len
                               ? strchr(buf_text(&real), ':')
                               : NULL;
    if (password)
        scrub_add_value(&request->scrub, password + 1, shown.data + (password + 1 - real.data));
}

int swap_credentials(struct request *request, const struct proxy_policy *policy,
                     struct vault *vault)
{
    VEC_EACH (field, &request->head.fields) {
        /* A scrubber in reverse: from placeholders to values. */
        AUTO(scrub) struct scrub swaps = { 0 };
        VEC_EACH (credential, &policy->credentials) {
            if (!endpoint_equal(&credential->bound, &request->host) || !carries(field, credential))
                continue;
            AUTO(buf) struct buf value = { 0 };
            TRY(vault_value(vault, credential, &value));
            scrub_add(&swaps, credential->placeholder, value.data);
            scrub_add_value(&request->scrub, value.data, credential->placeholder);
            request->credential = credential->name;
        }
        AUTO(buf) struct buf value = { 0 };
        if (swaps.pairs.count)
            swap_field(request, field->value, &swaps, &value);
        strings_add(&request->values, swaps.pairs.count ? buf_text(&value) : field->value);
    }
    return 0;
}
