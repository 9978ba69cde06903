#include "secrets/rules/words.h"
#include "util/text.h"

#include <strings.h>

/* What marks a value in a credential file as a token, whatever follows. Placeholders depend on it,
 * so new vendors go into secrets/vendors/table.c. The longer of two comes first. */
static const char *const vendor_prefixes[] = {
    "sk-ant-api03-", "sk-ant-oat01-", "sk-ant-",
    "sk-proj-",      "sk-svcacct-",   "sk-or-v1-",
    "sk-",           "sk_live_",      "sk_test_",
    "rk_live_",      "rk_test_",      "pk_live_",
    "pk_test_",      "whsec_",        "github_pat_",
    "ghp_",          "gho_",          "ghu_",
    "ghs_",          "ghr_",          "glpat-",
    "gldt-",         "glrt-",         "xoxb-",
    "xoxp-",         "xoxa-",         "xoxr-",
    "xoxs-",         "xapp-",         "AKIA",
    "ASIA",          "AIza",          "GOCSPX-",
    "ya29.",         "npm_",          "pypi-",
    "hf_",           "SG.",           "shpat_",
    "shpss_",        "dop_v1_",       "dckr_pat_",
    "lin_api_",      "ntn_",          "hvs.",
    "gsk_",          "xai-",          "pplx-",
    "r8_",           "sbp_",          "sb_secret_",
    "sntrys_",       "glsa_",         "sq0atp-",
    "sq0csp-",       "tskey-",        "AGE-SECRET-KEY-1",
    "base64:",       "eyJ",
};

static const char listed_words[] =
    "true false yes no on off y n null nil none enabled disabled always never auto default "
    "production prod development dev test testing staging stage local preview ci sandbox live "
    "trace debug verbose info notice warn warning error fatal critical silent "
    "localhost 127.0.0.1 0.0.0.0 ::1 :: host.docker.internal * / . "
    "http https tcp udp tls ssl starttls smtp require prefer disable strict lax "
    "postgres postgresql pgsql mysql mariadb sqlite sqlite3 mongodb redis memcached "
    "file database memory array sync cookie stack single daily log console stdout stderr s3 "
    "json text pretty utf8 utf-8 utf8mb4 utc en en_us en-us en_us.utf-8 c.utf-8";

static const char host_names[] =
    "host hosts hostname pghost domain domains server servers addr address endpoint broker brokers "
    "ip bind region zone";

static const char secret_words[] =
    "pass pwd key keys pin salt secrets passwords passcode apikey accesskey secretkey privatekey "
    "appkey authkey masterkey dbpass dbpwd smtppass mailpass rootpass adminpass";
static const char *const secret_endings[] = { "password", "passwd", "passphrase", "secret",
                                              "token" };
static const char suggestive_words[] =
    "auth authorization bearer cookie credential credentials creds sig signature pw psw pat jwt "
    "tokens pepper otp";

const char *word_as_ascii(const char *text, size_t *len, struct buf *copy)
{
    if (!memchr(text, 0xc2, *len) && !memchr(text, 0xef, *len))
        return text;
    for (const char *at = text, *end = text + *len; at < end;) {
        size_t size = MAX(text_utf8_length(at, end - at), 1);
        /* The full-width forms are U+FF01 to U+FF5E, in the order of ASCII. */
        int wide = size == 3 && *at == '\xef' ? ((uint8_t)at[1] - 0xbc) * 64 + (at[2] & 63) : 0;
        if (size == 2 && memcmp(at, NO_BREAK_SPACE, size) == 0)
            buf_putc(copy, ' ');
        else if (wide > 0 && wide <= '~' - ' ')
            buf_putc(copy, (char)(' ' + wide));
        else
            buf_add(copy, at, size);
        at += size;
    }
    *len = copy->len;
    return copy->data;
}

bool word_all(const char *word, size_t len, bool (*test)(char))
{
    for (size_t i = 0; i < len; i++)
        if (!test(word[i]))
            return false;
    return true;
}

bool word_only(const char *word, size_t len, const char *set)
{
    while (len && is_among(word[len - 1], set))
        len--;
    return !len;
}

static bool is_listed_under(char first, const char *word, size_t len, const char *list)
{
    for (const char *at = list; (at = strchr(at, first)); at++)
        if ((at == list || at[-1] == ' ') && strncasecmp(at, word, len) == 0 &&
            strcspn(at, " ") == len)
            return true;
    return false;
}

bool word_in(const char *word, size_t len, const char *list)
{
    return len && *word &&
           (is_listed_under(*word, word, len, list) ||
            (is_letter(*word) && is_listed_under((char)(*word ^ ('a' ^ 'A')), word, len, list)));
}

size_t word_vendor_prefix(const char *word, size_t len)
{
    enum {
        LEAST_REST = 8
    };
    for (size_t i = 0; len > LEAST_REST && i < COUNT(vendor_prefixes); i++) {
        if (*word != *vendor_prefixes[i])
            continue;
        size_t size = strlen(vendor_prefixes[i]);
        if (len >= size + LEAST_REST && memcmp(word, vendor_prefixes[i], size) == 0)
            return size;
    }
    return 0;
}

/* "npm_config_registry" and "sk-learn-examples" have a prefix too, but no long run after it. */
bool word_is_vendor_token(const char *word, size_t len)
{
    size_t prefix = word_vendor_prefix(word, len), run = 0;
    bool mixed = false;
    for (size_t i = prefix; prefix && i < MIN(len, 128); i++) {
        run = is_alnum(word[i]) ? run + 1 : 0;
        mixed |= is_digit(word[i]) || is_upper(word[i]);
        if (run >= 16 || (mixed && run >= 8 && i - prefix >= 11))
            return true;
    }
    return false;
}

bool word_is_variable(const char *name)
{
    return *name && !is_digit(*name) && word_all(name, strlen(name), is_identifier);
}

bool word_is_uuid(const char *word, size_t len)
{
    for (size_t i = 0; i < len; i++)
        if (i == 8 || i == 13 || i == 18 || i == 23 ? word[i] != '-' : !is_hex(word[i]))
            return false;
    return len == 36;
}

struct census {
    size_t digits, lower, upper;
    size_t changes; /* between letter and digit, or from lower case to upper */
};

static struct census take_census(const char *word, size_t len)
{
    struct census census = { 0 };
    for (size_t i = 0; i < len; i++) {
        census.digits += is_digit(word[i]);
        census.lower += is_lower(word[i]);
        census.upper += is_upper(word[i]);
        if (i && is_alnum(word[i - 1]) && is_alnum(word[i]))
            census.changes += is_digit(word[i - 1]) != is_digit(word[i]) ||
                              (is_lower(word[i - 1]) && is_upper(word[i]));
    }
    return census;
}

static bool run_is_token(const char *run, size_t len)
{
    if (len < 12 || len >= 24)
        return len >= 24;
    struct census census = take_census(run, len);
    if (census.digits)
        return len >= 16 || census.changes >= 2;
    return census.lower && census.upper * 4 > len;
}

bool word_is_token(const char *word, size_t len)
{
    if (word_is_vendor_token(word, len) || word_is_uuid(word, len))
        return true;
    for (size_t start = 0, end = 0; start < len; start = ++end) {
        while (end < len && is_alnum(word[end]))
            end++;
        if (run_is_token(word + start, end - start))
            return true;
    }
    struct census census = take_census(word, len);
    return len >= 20 && census.changes * 4 >= len;
}

bool word_is_plain(const char *word, size_t len)
{
    if (len < 2 || memcmp(word, word + 1, len - 1) == 0)
        return true;
    if (len < 64 && len > 10 && memcmp(word, "-----BEGIN", 10) == 0) /* a key's first line alone */
        return true;
    if (len <= 12 && is_letter(*word) &&
        (word_all(word + 1, len - 1, is_lower) || word_all(word, len, is_upper)))
        return true;
    size_t first = 0;
    while (first < len && is_letter(word[first]))
        first++;
    bool prompt = (*word == '<' && word[len - 1] == '>') ||
                  word_in(word, first, "your change changeme replace insert placeholder");
    return prompt && !take_census(word, len).digits && !word_is_token(word, len);
}

static bool is_small_number(const char *word, size_t len)
{
    size_t sign = len && *word == '-', digits = take_census(word, len).digits;
    size_t point = memchr(word, '.', len) != NULL;
    return digits && digits <= 5 && sign + digits + point == len;
}

static size_t without_port(const char *word, size_t len)
{
    const char *colon = memrchr(word, ':', len);
    size_t host = colon ? (size_t)(colon - word) : len;
    return colon && is_small_number(colon + 1, len - host - 1) ? host : len;
}

static bool is_host_list(const char *word, size_t len)
{
    for (size_t start = 0; start < len;) {
        const char *host = word + start, *comma = memchr(host, ',', len - start);
        size_t size = comma ? (size_t)(comma - host) : len - start;
        start += size + 1;
        size = without_port(host, size);
        /* Hosting services make up first labels, so only a name with no domain is doubted. */
        bool qualified = memchr(host, '.', size) && name_ends(host, size, "com net org io co dev");
        if (!word_only(host, size, LOWER DIGITS ".-_") || (!qualified && word_is_token(host, size)))
            return false;
    }
    return true;
}

bool word_is_listed(const char *name, const char *word, size_t len)
{
    size_t host = without_port(word, len);
    if (!host || is_small_number(word, len) || word_in(word, len, listed_words) ||
        word_in(word, host, "localhost 127.0.0.1 0.0.0.0 [::1] [::]"))
        return true;
    return name_ends(name, strlen(name), host_names) && is_host_list(word, len);
}

size_t name_previous_word(const char *name, size_t *end)
{
    while (*end && !is_letter(name[*end - 1]))
        --*end;
    size_t start = *end;
    while (start && is_lower(name[start - 1]))
        start--;
    if (start < *end)
        return start - (start && is_upper(name[start - 1]));
    while (start && is_upper(name[start - 1]))
        start--;
    return start;
}

static enum secrecy word_secrecy(const char *word, size_t len)
{
    for (size_t i = 0; i < COUNT(secret_endings); i++) {
        size_t size = strlen(secret_endings[i]);
        if (len >= size && strncasecmp(word + len - size, secret_endings[i], size) == 0)
            return NAME_SECRET;
    }
    if (word_in(word, len, secret_words))
        return NAME_SECRET;
    return word_in(word, len, suggestive_words) ? NAME_SUGGESTIVE : NAME_ORDINARY;
}

bool name_ends(const char *name, size_t len, const char *list)
{
    size_t start = name_previous_word(name, &len);
    return word_in(name + start, len - start, list);
}

bool name_ends_secret(const char *name)
{
    size_t end = strlen(name), start = name_previous_word(name, &end);
    return word_secrecy(name + start, end - start) == NAME_SECRET;
}

enum secrecy name_secrecy(const char *name, size_t len)
{
    enum secrecy most = NAME_ORDINARY;
    if (name_ends(name, len, "enabled ttl url uri"))
        return most;
    while (len && most != NAME_SECRET) {
        size_t start = name_previous_word(name, &len);
        enum secrecy secrecy = word_secrecy(name + start, len - start);
        most = MAX(most, secrecy);
        len = start;
    }
    return most;
}
