/* URLs lose a password, a lone user name, secret-named query values and token-like path segments.
 * People paste passwords in without escaping them, so no delimiter can be trusted to end one. */
#include "secrets/mask/values.h"

enum {
    SCHEME_MAX = 40
};

/* A URL in which references are filled with '$', so that their punctuation does not count. */
struct url {
    struct document *doc;
    const char *shape;
    size_t base; /* where it begins in the document */
};

static size_t scheme_length(const char *text, size_t len)
{
    if (!len || !is_letter(*text))
        return 0;
    for (size_t at = 1; at < MIN(len, SCHEME_MAX); at++) {
        if (len - at >= 3 && memcmp(text + at, "://", 3) == 0)
            return at + 3;
        if (len - at >= 5 && memcmp(text + at, ":\\/\\/", 5) == 0)
            return at + 5;
        bool jdbc = text[at] == ':' && word_in(text, at, "jdbc r2dbc");
        if (!is_alnum(text[at]) && !is_among(text[at], "+.-") && !jdbc)
            break;
    }
    return 0;
}

size_t url_scheme(const struct document *doc, size_t at, size_t end)
{
    return scheme_length(doc->text + at, end - at);
}

static size_t find(const struct url *url, size_t at, size_t end, const char *set)
{
    while (at < end && !is_among(url->shape[at], set))
        at++;
    return at;
}

static void hide(const struct url *url, size_t start, size_t end, unsigned flags)
{
    /* The backslash of JSON's "\/" belongs to the delimiter. */
    end -= end > start && url->shape[end - 1] == '\\' && url->shape[end] == '/';
    value_hide(url->doc, (struct range){ url->base + start, url->base + end }, flags | SPAN_IN_URL);
}

static bool is_token(const struct url *url, size_t start, size_t end)
{
    return word_is_token(url->shape + start, end - start);
}

static bool is_port(const struct url *url, size_t start, size_t end)
{
    return word_only(url->shape + start, end - start, DIGITS "$\\") &&
           (end - start <= 6 || url->shape[start] == '$');
}

/* The last '@' that could end a password, or `end`. One that begins a path segment, or follows a
 * well-formed authority in a query, is an npm scope or an e-mail address. */
static size_t userinfo_end(const struct url *url, size_t start, size_t end)
{
    size_t authority = find(url, start, end, "/?#"), colon = find(url, start, authority, ":");
    bool has_user = find(url, start, authority, "@") < authority;
    bool doubtful = colon < authority && url->shape[start] != '[';
    bool well_formed = doubtful && (has_user || is_port(url, colon + 1, authority));
    size_t query = find(url, find(url, authority, end, "?"), end, "=");
    for (size_t at = end; at-- > start;) {
        if (url->shape[at] != '@')
            continue;
        bool innocent = well_formed && (url->shape[at - 1] == '/' || at > query);
        if (at < authority || (doubtful && !innocent))
            return at;
    }
    return end;
}

struct range url_password(struct document *doc, struct range rest)
{
    struct url url = { doc, doc->text + rest.start, rest.start };
    size_t end = range_len(rest), sign = userinfo_end(&url, 0, end),
           colon = find(&url, 0, sign, ":");
    size_t port = find(&url, colon, sign, "/");
    if (sign == end || colon == sign ||
        (port < sign && port > colon + 1 && is_port(&url, colon + 1, port)) ||
        find(&url, 0, colon, "/'") < colon)
        return (struct range){ rest.end, rest.end };
    return (struct range){ rest.start + colon + 1, rest.start + sign };
}

static void mask_userinfo(const struct url *url, size_t start, size_t end)
{
    size_t colon = find(url, start, end, ":");
    bool token = is_token(url, start, colon);
    bool lone =
        colon + 1 >= end || word_in(url->shape + colon + 1, end - colon - 1, "x-oauth-basic");
    if (token || (lone && !word_in(url->shape + start, colon - start, "git")))
        hide(url, start, colon, token ? SPAN_KNOWN : 0);
    if (colon < end)
        hide(url, colon + 1, end, SPAN_KNOWN);
}

/* What follows a colon and is no port may be a password whose '@' is missing. */
static void mask_hosts(const struct url *url, size_t at, size_t end)
{
    while ((at = find(url, at, end, "[:")) < end) {
        size_t stop = find(url, at, end, url->shape[at] == '[' ? "]" : ",");
        bool prompt =
            url->doc->policy == POLICY_EVIDENCE && url->shape[at] == ':' &&
            word_in(url->shape + at + 1, stop - at - 1, "port <port> <port [port] [port {port}");
        if (url->shape[at] == ':' && !prompt && !is_port(url, at + 1, stop))
            hide(url, at + 1, stop, 0);
        at = stop;
    }
}

/* `at` is a delimiter. Masks the segment or parameter after it, and returns the next delimiter. */
static size_t mask_part(const struct url *url, size_t at, size_t end, bool in_path)
{
    size_t start = at + 1, stop = find(url, start, end, in_path ? "/?#&;,=" : "?#&;,=");
    if (is_token(url, start, stop))
        hide(url, start, stop, 0);
    if (stop == end || url->shape[stop] != '=')
        return stop;
    const char *name = url->shape + start;
    if (!name_secrecy(name, stop - start) && !word_in(name, stop - start, "code appid hmac"))
        return stop;
    size_t last = find(url, stop, end, url->shape[at] == ';' ? ";" : "&");
    /* auth_mode=login */
    if (url->doc->policy == POLICY_EVIDENCE &&
        name_ends(name, stop - start, "mode type method source mechanism plugin") &&
        shape_is_harmless(url->shape + stop + 1, last - stop - 1))
        return last;
    bool known = name_secrecy(name, stop - start) == NAME_SECRET || is_token(url, stop + 1, last);
    hide(url, stop + 1, last, known ? SPAN_KNOWN : 0);
    return last;
}

static void mask_one(const struct url *url, size_t at, size_t end)
{
    size_t user = userinfo_end(url, at, end);
    if (user < end) {
        mask_userinfo(url, at, user);
        at = user + 1;
    }
    size_t hosts = find(url, at, end, "/?#;&"), equals = find(url, at, hosts, "=");
    if (equals < hosts) { /* host,password=x */
        for (hosts = equals; hosts > at && url->shape[hosts] != ',';)
            hosts--;
        hosts -= url->shape[hosts] != ',';
    }
    mask_hosts(url, at, hosts);
    bool in_path = true;
    for (at = hosts; at < end; at = mask_part(url, at, end, in_path))
        in_path &= !is_among(url->shape[at], "?#");
}

/* Where the next URL of a list, or one inside a query, begins; or `end`. */
static size_t next_url(const char *shape, size_t at, size_t end)
{
    while (++at < end)
        if (is_among(shape[at - 1], ",;=|/") && scheme_length(shape + at, end - at))
            return at;
    return end;
}

bool url_mask(struct document *doc, struct range range)
{
    const char *text = doc->text + range.start;
    size_t len = range_len(range), scheme = scheme_length(text, len);
    const char *colon = memchr(text, ':', MIN(len, SCHEME_MAX));
    if (!scheme && colon && word_in(text, colon - text, "file sqlite"))
        scheme = colon - text + 1;
    if (!scheme)
        return false;
    AUTO(mem) char *shape = xmemdup(text, len);
    for (size_t at = 0; at < len; at++) {
        size_t end = value_reference_end(doc, range.start + at, range.end) - range.start;
        memset(shape + at, '$', end - at);
        at = MAX(at + 1, end) - 1;
        if (is_space(shape[at]))
            return false;
    }
    struct url url = { doc, shape, range.start };
    for (size_t at = scheme; at < len;) {
        size_t next = next_url(shape, at, len);
        mask_one(&url, at, next < len ? next - 1 : len);
        /* The inner URL may itself be the secret: ?token=https://... */
        size_t name = next - 1;
        while (next < len && name > at && !is_among(shape[name - 1], "?&;"))
            name--;
        if (next < len && shape[next - 1] == '=' && name_secrecy(shape + name, next - name))
            hide(&url, next, len, 0);
        at = next + scheme_length(shape + next, len - next);
    }
    return true;
}
