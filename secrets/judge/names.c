#include "secrets/judge/names.h"

#include <pthread.h>
#include <strings.h>

#include "secrets/rules/words.h"
#include "util/base.h"

/* What may follow the word that names a secret: DB_PASSWORD_PROD. */
static const char suffixes[] =
    "prod production dev development test staging stage local live sandbox old new next prev "
    "previous current primary secondary backup b base hex value val plain plaintext raw str";
static const char password_words[] = "pass pwd pw psw pswd passcode";
static const char other_passes[] = "bypass compass surpass overpass subpass multipass renderpass "
                                   "lowpass highpass bandpass askpass";
static const char secret_words[] =
    "apikey apikeys accesskey secretkey privatekey privkey appkey "
    "authkey masterkey accountkey licensekey authorization pepper pat psk mnemonic";
/* Words that make "key" a credential, and those that make it mean something else. */
static const char key_owners[] =
    "api secret private access auth master encryption encrypt crypt app application license "
    "licence account shared subscription admin service jwt hmac aes consumer webhook";
static const char disclaimers[] =
    "public pub publishable site cache sort foreign partition idempotency row object project "
    "translation lookup unique group gpg host range topology label routing record "
    "hot short shortcut index field column config setting meta query route message map name "
    "existing max min start stop end color page";

struct word {
    const char *text;
    size_t len;
};

static struct word previous(const char *name, size_t *end)
{
    size_t stop = *end;
    *end = name_previous_word(name, &stop);
    return (struct word){ name + *end, stop - *end };
}

static bool is(struct word word, const char *list)
{
    return word_in(word.text, word.len, list);
}

static bool ends(struct word word, const char *ending)
{
    size_t len = strlen(ending);
    return word.len >= len && strncasecmp(word.text + word.len - len, ending, len) == 0;
}

static enum key_class classify_word(struct word word, struct word before)
{
    if (ends(word, "password") || ends(word, "passwd") || ends(word, "passphrase"))
        return KEY_PASSWORD;
    if (is(word, password_words) || ends(word, "pwd") ||
        (ends(word, "pass") && !is(word, other_passes)))
        return is(before, "fastcgi uwsgi grpc render first second single two per") ? KEY_ORDINARY
                                                                                   : KEY_PASSWORD;
    enum key_class class = KEY_ORDINARY;
    if (ends(word, "secret") || ends(word, "token") || ends(word, "apikey") ||
        is(word, secret_words))
        class = KEY_SECRET;
    else if (is(word, "key keys"))
        class = is(before, key_owners) ? KEY_SECRET : KEY_WEAK;
    else if (is(word, "salt pin passwords secrets credential credentials creds"))
        class = KEY_WEAK;
    else if (ends(word, "auth") || is(word, "bearer cookie jwt otp dockerconfigjson dockercfg"))
        class = KEY_SUGGESTS;
    /* A dot parts a key from its parent, whose name disclaims nothing: proxy.token. */
    bool joined = before.len && !memchr(before.text, '.', word.text - before.text);
    if (class == KEY_WEAK
            ? is(before, disclaimers)
            : joined && is(before, "existing pull tls max min per bos eos pad unk sep cls "
                                   "mask cancellation design page continuation"))
        return KEY_ORDINARY;
    return class;
}

enum key_class key_classify(const char *name, size_t len)
{
    AUTO(buf) struct buf copy = { 0 };
    name = word_as_ascii(name, &len, &copy);
    size_t at = len;
    struct word word = previous(name, &at), before = previous(name, &at);
    for (int i = 0; i < 2 && before.len && is(word, suffixes); i++) {
        word = before;
        before = previous(name, &at);
    }
    if (is(before, "key") && is(previous(name, &(size_t){ at }), "public"))
        return KEY_ORDINARY; /* .NET's PublicKeyToken */
    enum key_class class = classify_word(word, before);
    if (class || is(word, "id ids name url uri path file address type version sha checksum ref"))
        return class;
    const char *dot = memrchr(name, '.', word.text - name), *own = dot ? dot + 1 : name;
    while (before.len && before.text >= own) {
        word = before;
        before = previous(name, &at);
        if (classify_word(word, before) >= KEY_SECRET ||
            (is(word, "key") && is(before, "client")) || is(word, "tokens"))
            return KEY_MENTIONS;
    }
    return KEY_ORDINARY;
}

/* The stems of all the words above, sought at once: a bit of the state for each of their letters.
 */
static struct {
    uint64_t of_byte[256], firsts, lasts;
} stems;

static void build_stems(void)
{
    static const char all[] =
        "pass secre token auth cred salt pepp bear cook kerc key pw ps jwt otp pat mnem";
    uint64_t bit = 1;
    for (const char *at = all; *at; at++) {
        if (*at == ' ')
            continue;
        stems.of_byte[(uint8_t)*at] |= bit;
        stems.of_byte[*at - 'a' + 'A'] |= bit;
        stems.firsts |= at == all || at[-1] == ' ' ? bit : 0;
        stems.lasts |= !at[1] || at[1] == ' ' ? bit : 0;
        bit <<= 1;
    }
}

static bool is_name_byte(char c)
{
    return is_identifier(c) || c == '-';
}

/* Prose goes on with another word. A key does so only where it begins a line, or is an option. */
static bool stands_as_key(const char *text, size_t start, size_t end, size_t len)
{
    if (end + 1 >= len || text[end] != ' ' || !is_letter(text[end + 1]) || text[start] == '-' ||
        is_upper(text[end - 1]))
        return true;
    while (start && is_blank(text[start - 1]))
        start--;
    return !start || is_break(text[start - 1]);
}

bool key_may_occur(const char *text, size_t len)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_stems);
    AUTO(buf) struct buf copy = { 0 };
    text = word_as_ascii(text, &len, &copy);
    uint64_t state = 0, firsts = stems.firsts, lasts = stems.lasts;
    for (size_t at = 0; at < len; at++) {
        state = (state << 1 | firsts) & stems.of_byte[(uint8_t)text[at]];
        /* "pat" is a word by itself, and a part of many more. */
        if (!(state & lasts) ||
            (at + 1 < len && is_lower(text[at + 1]) && memcmp(text + at - 1, "at", 2) == 0) ||
            ((text[at] | 0x20) == 's' && (text[at - 1] | 0x20) == 'p' && at + 1 < len &&
             !is_among(text[at + 1], "wWkK")))
            continue;
        size_t start = at;
        while (start && is_name_byte(text[start - 1]))
            start--;
        while (at < len && is_name_byte(text[at]))
            at++;
        if (stands_as_key(text, start, at, len) && key_classify(text + start, at - start))
            return true;
        state = 0;
    }
    return false;
}
