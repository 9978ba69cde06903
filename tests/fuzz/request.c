/* What a sandbox sends to the proxy. Whatever would be sent on must read back as one request that
 * the rules allow, with the real value in no other place than its own. */
#include "sandbox/proxy/dns.h"
#include "sandbox/proxy/hello.h"
#include "sandbox/proxy/swap.h"
#include "tests/fuzz/fuzz.h"
#include "util/text.h"

static const char real[] = "\xa7the real value\xa7";

static const struct proxy_policy *the_policy(void)
{
    static const char *const rules[] = { "GET,HEAD *.example.com", "POST api.example.com/v1/**",
                                         "example.org", "api.example.com:80" };
    static struct proxy_policy policy;
    if (policy.rules.count)
        return &policy;
    for (size_t i = 0; i < COUNT(rules); i++)
        rules_add(&policy.rules, PROXY_ALLOW, rules[i]);
    rules_add(&policy.rules, PROXY_ASK, "DELETE api.example.com/v1/**");
    VEC_PUSH(&policy.credentials, (struct credential){ .name = "api",
                                                       .header = "X-Key",
                                                       .bound = { "api.example.com", PORT_HTTPS },
                                                       .value = (char *)real,
                                                       .placeholder = "placeholder" });
    return &policy;
}

static void check_forwarded(const struct request *request)
{
    AUTO(buf) struct buf text = { 0 };
    request_put_head(request, NULL, &text);
    AUTO(request) struct request again = { 0 };
    ssize_t size = http_parse_request(text.data, text.len, &again.head);
    if (size == -EMSGSIZE || size == -ENAMETOOLONG)
        return;
    assert(size == (ssize_t)text.len);
    int r = request_locate(&again, the_policy(), &(struct route){ request->host, request->secure });
    assert(r == 0 && again.body.framing == request->body.framing);
    assert(again.body.left == request->body.left);
    assert(buf_equal(&again.path, &request->path) && !strstr(buf_text(&again.path), "/../"));
    assert(request_judge(&again, the_policy()) >= 0);
    VEC_EACH (field, &again.head.fields)
        if (strstr(field->value, real))
            assert(request->secure && text_equal(request->host.host, "api.example.com") &&
                   http_name_in(field->name, (const char *[]){ "Authorization", "X-Key", NULL }));
}

static void check_body(struct http_body body, const char *data, size_t len)
{
    struct http_body slow = body;
    AUTO(buf) struct buf whole = { 0 }, pieces = { 0 };
    ssize_t used = http_body_read(&body, data, len, &whole), at = 0;
    for (size_t end = 0; at >= 0 && end < len;) {
        end = MIN(end + 7, len);
        ssize_t n = http_body_read(&slow, data + at, end - at, &pieces);
        at = n < 0 ? n : at + n;
    }
    assert(at == used && (used < 0 || (slow.done == body.done && buf_equal(&whole, &pieces))));
}

static void serve(const char *data, size_t len, const struct route *route)
{
    AUTO(request) struct request request = { 0 };
    ssize_t size = http_parse_request(data, len, &request.head);
    if (size <= 0 || request_locate(&request, the_policy(), route) < 0)
        return;
    check_body(request.body, data + size, len - size);
    if (request_judge(&request, the_policy()) < 0 || request.connect ||
        swap_check(&request, the_policy()) < 0)
        return;
    struct vault *vault = vault_new(the_policy(), -1);
    if (swap_credentials(&request, the_policy(), vault) == 0 && !memchr(data, *real, size))
        check_forwarded(&request);
    vault_free(vault);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    serve(text, size, &(struct route){ 0 });
    serve(text, size, &(struct route){ { "api.example.com", PORT_HTTPS }, true });
    AUTO(buf) struct buf name = { 0 };
    hello_server_name(text, size, &name);
    struct dns_question question;
    if (dns_parse(data, size, &question)) {
        AUTO(buf) struct buf answer = { 0 };
        dns_answer(data, &question, &LOOPBACK_V4, &answer);
        assert(question.len <= size && answer.len <= question.len + 16);
        assert(!dns_parse((const uint8_t *)answer.data, answer.len, &question));
    }
    return 0;
}
