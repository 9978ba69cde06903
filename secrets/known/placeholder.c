/* The HMAC is nettle's: OpenSSL's takes milliseconds to set up, in every command. */
#include "secrets/known/placeholder.h"

#include <nettle/hmac.h>
#include <sys/file.h>

#include "secrets/known/encoding.h"
#include "secrets/rules/words.h"
#include "secrets/vendors/vendors.h"
#include "util/error.h"
#include "util/io.h"

#define KEY_FILE "secret-key"

static int read_key(int dir, struct secret_key *out)
{
    AUTO(buf) struct buf bytes = { 0 };
    TRY(io_read_file(dir, KEY_FILE, sizeof out->bytes, &bytes));
    if (bytes.len != sizeof out->bytes)
        return fail_bare(EBADMSG);
    memcpy(out->bytes, bytes.data, bytes.len);
    return 0;
}

static int make_key(int dir, struct secret_key *out)
{
    AUTO(fd) int lock = io_open(dir, KEY_FILE ".lock", O_RDWR | O_CREAT, 0600);
    if (lock < 0)
        return lock;
    if (TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) < 0)
        return fail_bare(errno);
    int r = read_key(dir, out);
    if (r != -ENOENT)
        return r;
    TRY(io_random(out->bytes, sizeof out->bytes));
    return io_replace_file(dir, KEY_FILE, out->bytes, sizeof out->bytes, 0600);
}

int secret_key_load(const char *store, struct secret_key *out)
{
    *out = (struct secret_key){ 0 };
    int r = io_make_dirs(AT_FDCWD, store, 0700);
    if (r < 0)
        return fail_cause(r, "cannot make %s", store);
    AUTO(fd) int dir = open(store, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (dir < 0)
        return fail_cause(errno, "cannot open %s", store);
    r = read_key(dir, out);
    if (r == -ENOENT)
        r = make_key(dir, out);
    if (r == -EBADMSG || r == -EFBIG)
        return fail(EBADMSG, "%s/" KEY_FILE " is damaged; delete it to get new placeholders",
                    store);
    return r < 0 ? fail_cause(r, "cannot load %s/" KEY_FILE, store) : 0;
}

void secret_key_digest(const struct secret_key *key, const void *data, size_t len, uint8_t out[32])
{
    struct hmac_sha256_ctx hmac;
    hmac_sha256_set_key(&hmac, sizeof key->bytes, key->bytes);
    hmac_sha256_update(&hmac, len, data);
    hmac_sha256_digest(&hmac, SHA256_DIGEST_SIZE, out);
}

/* As many bytes as are wanted: a counter's HMAC, under the value's own. */
struct stream {
    struct secret_key seed;
    uint8_t block[32];
    uint32_t used;
};

static char draw(struct stream *stream, const char *alphabet)
{
    uint32_t at = stream->used++;
    if (at % sizeof stream->block == 0) {
        uint8_t counter[] = { at >> 24, at >> 16, at >> 8, at };
        secret_key_digest(&stream->seed, counter, sizeof counter, stream->block);
    }
    return alphabet[stream->block[at % sizeof stream->block] % strlen(alphabet)];
}

/* A line break stays, and so does the backslash that joins two lines. */
static bool is_layout(const char *value, size_t len, size_t at)
{
    return is_break(value[at]) || (value[at] == '\\' && at + 1 < len && is_break(value[at + 1]));
}

static const char *choose_alphabet(const char *value, size_t len, bool uuid)
{
    static const char *const narrow[] = {
        DIGITS, DIGITS "abcdef", DIGITS "ABCDEF", UPPER "234567", UPPER DIGITS, LOWER DIGITS,
    };
    for (size_t i = 0; i < COUNT(narrow); i++) {
        size_t at = 0;
        while (at < len && (is_among(value[at], narrow[i]) || is_layout(value, len, at) ||
                            (uuid && value[at] == '-')))
            at++;
        if (at == len)
            return narrow[i];
    }
    return uuid ? DIGITS "abcdef" : UPPER LOWER DIGITS;
}

static size_t base64_padding(const char *value, size_t len)
{
    size_t padding = 0;
    while (padding < 2 && padding < len && value[len - 1 - padding] == '=')
        padding++;
    for (size_t i = 0; i < len - padding; i++)
        if (!is_base64(value[i]) && value[i] != '-' && value[i] != '_')
            return 0;
    return len % 4 ? 0 : padding;
}

static void expand(const struct secret_key *key, const char *value, size_t len, bool padded,
                   struct buf *out)
{
    struct stream stream = { 0 };
    secret_key_digest(key, value, len, stream.seed.bytes);
    size_t prefix = word_vendor_prefix(value, len);
    if (!prefix && !key->is_plain)
        prefix = vendor_token_prefix(value, len);
    size_t padding = padded ? base64_padding(value + prefix, len - prefix) : 0;
    bool uuid = word_is_uuid(value, len), drawn;
    const char *alphabet = choose_alphabet(value + prefix, len - prefix, uuid);
    buf_add(out, value, len);
    char *made = out->data + out->len - len;
    do {
        drawn = false;
        for (size_t i = prefix; i < len - padding; i++) {
            if (is_layout(value, len, i) || (uuid && (value[i] == '-' || i == 14)))
                continue;
            const char *choices = alphabet;
            if (uuid && i == 19)
                choices = "89";
            else if (padding && i == len - padding - 1)
                choices = "AQgw"; /* strict decoders want the spare bits clear */
            else if (i == 0 && *choices == '0')
                choices++; /* a number with a leading zero is octal, or an error */
            made[i] = draw(&stream, choices);
            drawn = true;
        }
    } while (drawn && memcmp(made, value, len) == 0);
}

/* Base64 of "user:password" becomes base64 of their two placeholders. */
static bool expand_login(const struct secret_key *key, const char *value, size_t len,
                         struct buf *out)
{
    AUTO(buf) struct buf login = { 0 }, made = { 0 };
    if (len < 8 || word_vendor_prefix(value, len) || word_all(value, len, is_hex) ||
        !encoding_from_base64(value, len, &login))
        return false;
    size_t user = strcspn(login.data, ":");
    if (user == login.len)
        return false;
    expand(key, login.data, user, true, &made);
    buf_putc(&made, ':');
    expand(key, login.data + user + 1, login.len - user - 1, true, &made);
    encode_base64(made.data, made.len, out);
    return true;
}

/* A JSON Web Token keeps its header, and gets claims that parse and a signature that fails. */
static bool expand_jwt(const struct secret_key *key, const char *value, size_t len, struct buf *out)
{
    static const char frame[] = "{\"sub\":\"\"}";
    const char *first = memchr(value, '.', len), *last = memrchr(value, '.', len);
    size_t size = first != last ? last - first - 1 : 0, claims = size * 3 / 4;
    if (key->is_plain || claims < sizeof frame || size % 4 == 1 || memcmp(value, "eyJ", 3) != 0 ||
        memcmp(first, ".eyJ", 4) != 0 || memchr(first + 1, '.', size) ||
        !word_only(value, len, ALNUM "._-"))
        return false;
    AUTO(buf) struct buf noise = { 0 }, json = { 0 }, encoded = { 0 };
    expand(key, value, len, false, &noise);
    buf_printf(&json, "{\"sub\":\"%.*s\"}", (int)(claims - strlen(frame)),
               noise.data + strlen("eyJ"));
    encode_base64(json.data, json.len, &encoded);
    memcpy(noise.data, value, first + 1 - value);
    memcpy(noise.data + (first + 1 - value), encoded.data, size);
    noise.data[len - 1] = 'A';
    noise.data[last - value] = '.';
    buf_add(out, noise.data, len);
    return true;
}

void secret_placeholder(const struct secret_key *key, const char *value, size_t len,
                        struct buf *out)
{
    if (!expand_jwt(key, value, len, out) && !expand_login(key, value, len, out))
        expand(key, value, len, true, out);
}

void secret_placeholder_unpadded(const struct secret_key *key, const char *value, size_t len,
                                 struct buf *out)
{
    expand(key, value, len, false, out);
}
