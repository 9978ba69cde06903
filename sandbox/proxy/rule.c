#include "sandbox/proxy/rule.h"

#include "util/encode.h"
#include "util/error.h"
#include "util/ignore.h"
#include "util/text.h"

/* A rule may list only these: a misspelt method in an `ask` rule would let requests through. */
static const char *const methods[] = {
    "GET",       "HEAD",  "POST", "PUT",  "PATCH", "DELETE", "OPTIONS", "QUERY",  "PROPFIND",
    "PROPPATCH", "MKCOL", "COPY", "MOVE", "LOCK",  "UNLOCK", "REPORT",  "SEARCH", "PURGE",
};

static uint32_t method_bit(const char *name, size_t len)
{
    for (size_t i = 0; i < COUNT(methods); i++)
        if (strlen(methods[i]) == len && strncasecmp(methods[i], name, len) == 0)
            return 1U << i;
    return 0;
}

static int parse_methods(const char *text, struct rule *rule)
{
    for (;;) {
        size_t len = strcspn(text, ", \t");
        uint32_t bit = method_bit(text, len);
        if (!bit)
            return fail(EINVAL, "what stands before the host is not a list of methods");
        rule->methods |= bit;
        text += len + strspn(text + len, " \t");
        if (!*text)
            return 0;
        if (*text != ',')
            return fail(EINVAL, "methods are joined by commas");
        text += 1 + strspn(text + 1, " \t");
    }
}

static int parse_host(const char *text, size_t len, struct rule *rule)
{
    if (method_bit(text, strcspn(text, ",/")))
        return fail(EINVAL, "the host is missing");
    if (*text == '*' && (len == 1 || text[1] == ':')) {
        AUTO(mem) char *named = xformat("any%.*s", (int)len - 1, text + 1);
        TRY(endpoint_parse(named, strlen(named), PORT_HTTPS, &rule->host));
        rule->host.host[0] = '\0';
        rule->wildcard = true;
        return 0;
    }
    rule->wildcard = text_starts(text, "*.");
    size_t skip = rule->wildcard ? 2 : 0;
    if (memchr(text + skip, '*', len - skip))
        return fail(EINVAL, "a '*' can only be the first part of a host's name");
    TRY(endpoint_parse(text + skip, len - skip, PORT_HTTPS, &rule->host));
    struct address address;
    if (rule->wildcard && address_parse(rule->host.host, &address))
        return fail(EINVAL, "an address takes no '*'");
    return 0;
}

static int parse_path(const char *text, struct rule *rule)
{
    if (strpbrk(text, "?#"))
        return fail(EINVAL, "a rule matches the path alone, without a query");
    AUTO(buf) struct buf path = { 0 }, glob = { 0 };
    TRY(url_normalise_path(text, strlen(text), true, &path));
    for (size_t i = 1; i < path.len; i++) {
        int escaped = decode_percent_byte(path.data + i, path.len - i);
        char c = (char)(escaped < 0 ? path.data[i] : escaped);
        if (c == '?' || c == '[' || (c == '*' && escaped >= 0))
            buf_putc(&glob, '\\');
        buf_putc(&glob, c);
        i += escaped < 0 ? 0 : 2;
    }
    if (!text_equal(buf_text(&glob), "**"))
        rule->glob = buf_take(&glob);
    return 0;
}

static int parse_rule(char *text, struct rule *rule)
{
    text += strspn(text, " \t");
    char *end = text + strlen(text);
    while (end > text && (end[-1] == ' ' || end[-1] == '\t'))
        *--end = '\0';
    char *host = end;
    while (host > text && host[-1] != ' ' && host[-1] != '\t')
        if ((uint8_t)(*--host) < ' ')
            return fail(EINVAL, "it holds a control character");
    if (host == end)
        return fail(EINVAL, "it is empty");
    size_t len = strcspn(host, "/");
    if (len && text_starts(host + len - 1, "://"))
        return fail(EINVAL, "it takes no scheme (the port is 443, or ':80' for plain HTTP)");
    if (host > text) {
        host[-1] = '\0';
        TRY(parse_methods(text, rule));
    }
    TRY(parse_host(host, len, rule));
    return host[len] ? parse_path(host + len, rule) : 0;
}

int rules_add(struct rules *rules, enum proxy_grant grant, const char *text)
{
    AUTO(mem) char *copy = xstrdup(text);
    struct rule rule = { .grant = grant };
    int r = parse_rule(copy, &rule);
    if (r < 0) {
        /* A URL that was pasted in may have a password before its '@'. */
        const char *at = strrchr(text, '@');
        AUTO(mem) char *shown = text_safe(at ? at : text);
        return fail(r,
                    "bad network rule '%s%s': %s; write [METHODS] HOST[:PORT][/PATH], "
                    "as in 'GET,HEAD example.com/docs/**'",
                    at ? "..." : "", shown, error_text(r));
    }
    VEC_PUSH(rules, rule);
    return 0;
}

DEFINE_LIST_DROP(rules, rule, free(rule->glob))

static bool covers_host(const struct rule *rule, const struct endpoint *host)
{
    if (!rule->wildcard)
        return endpoint_equal(&rule->host, host);
    size_t len = strlen(host->host), tail = strlen(rule->host.host);
    return rule->host.port == host->port &&
           (!tail || (len > tail && host->host[len - tail - 1] == '.' &&
                      text_ends(host->host, rule->host.host)));
}

static bool covers(const struct rule *rule, const struct endpoint *host, const char *method)
{
    return covers_host(rule, host) &&
           (!rule->methods || (rule->methods & method_bit(method, strlen(method))));
}

static bool matches(const char *glob, const char *path, size_t len, bool fold_case)
{
    if (glob_match(glob, path, len, fold_case))
        return true;
    if (!text_ends(glob, "/**") || !len || path[len - 1] != '/')
        return false;
    AUTO(mem) char *top = xmemdup(glob, strlen(glob) - 3);
    return glob_match(top, path, len - 1, fold_case);
}

/* An `ask` rule also covers the spellings that many servers take for the same path: in another
 * letter case, with or without a last slash, and with parameters after a semicolon. */
static bool covers_path(const struct rule *rule, const char *path)
{
    if (!rule->glob)
        return true;
    AUTO(buf) struct buf plain = { 0 };
    decode_percent(path + 1, strlen(path + 1), &plain);
    bool loose = rule->grant == PROXY_ASK;
    if (matches(rule->glob, buf_text(&plain), plain.len, loose))
        return true;
    if (!loose)
        return false;
    AUTO(buf) struct buf bare = { 0 };
    for (const char *at = buf_text(&plain); *at; at += strcspn(at, "/"), at += *at == '/') {
        size_t len = strcspn(at, ";/");
        buf_add(&bare, at, len);
        if (len)
            buf_putc(&bare, '/');
    }
    return matches(rule->glob, buf_text(&bare), bare.len, true) ||
           (bare.len && matches(rule->glob, bare.data, bare.len - 1, true));
}

enum reach rules_reach(const struct rules *rules, const struct endpoint *host)
{
    enum reach reach = REACH_NONE;
    VEC_EACH (rule, rules) {
        if (!covers_host(rule, host))
            continue;
        if (rule->grant == PROXY_ASK)
            return REACH_SOME;
        reach = MAX(reach, rule->methods || rule->glob ? REACH_SOME : REACH_ALL);
    }
    return reach;
}

bool rules_cover_name(const struct rules *rules, const struct endpoint *name, bool any)
{
    struct endpoint host = *name;
    VEC_EACH (rule, rules) {
        host.port = rule->host.port;
        if ((any || *rule->host.host) && covers_host(rule, &host))
            return true;
    }
    return false;
}

bool rules_need_path(const struct rules *rules, const struct endpoint *host, const char *method)
{
    bool some_paths = false, every_path = false;
    VEC_EACH (rule, rules) {
        if (!covers(rule, host, method))
            continue;
        if (rule->glob && rule->grant == PROXY_ASK)
            return true;
        *(rule->glob ? &some_paths : &every_path) = true;
    }
    return some_paths && !every_path;
}

enum verdict rules_judge(const struct rules *rules, const struct endpoint *host, const char *method,
                         const char *path)
{
    enum verdict verdict = VERDICT_DENY;
    VEC_EACH (rule, rules) {
        if (!covers(rule, host, method) || !covers_path(rule, path))
            continue;
        if (rule->grant == PROXY_ASK)
            return VERDICT_ASK;
        verdict = VERDICT_ALLOW;
    }
    return verdict;
}

bool rules_admit(const struct rules *rules, const struct address *address, uint16_t port)
{
    struct address_text shown = address_show(address);
    bool localhost = text_equal(shown.text, "127.0.0.1") || text_equal(shown.text, "::1");
    VEC_EACH (rule, rules)
        if (!rule->wildcard && rule->host.port == port &&
            (text_equal(rule->host.host, shown.text) ||
             (localhost && text_equal(rule->host.host, "localhost"))))
            return true;
    return address_is_public(address);
}

void rule_suggest(struct buf *out, const struct endpoint *host, const char *method,
                  const char *path)
{
    bool listed = method_bit(method, strlen(method));
    if (listed)
        buf_printf(out, "%s ", method);
    buf_puts(out, endpoint_show(host, PORT_HTTPS).text);
    AUTO(buf) struct buf strict = { 0 };
    if (!*path || strlen(path) > 200 || url_normalise_path(path, strlen(path), true, &strict) < 0)
        return;
    /* The rule is shown in quotes, for a person to paste into a shell. */
    for (const char *at = buf_text(&strict); *at; at++)
        if (strchr("*'\"`$!", *at))
            encode_percent(*at, out);
        else
            buf_putc(out, *at);
}
