#include "cli/setup/sieve.h"

#include <xxhash.h>

#include "secrets/judge/names.h"
#include "secrets/mask/mask.h"
#include "secrets/rules/words.h"
#include "util/error.h"
#include "util/text.h"

struct sieve {
    struct secret_rules *rules;
    struct secret_key key;
    struct secret_known *known;
    uint64_t values; /* a hash of those, whatever their order */
};

int sieve_new(const struct config *config, const struct secret_key *key,
              const struct strings *values, struct sieve **out)
{
    AUTO(sieve) struct sieve *sieve = xmalloc(sizeof *sieve);
    *sieve = (struct sieve){ secret_rules_new(), *key, secret_known_new(key, values) };
    VEC_EACH (value, values)
        sieve->values += XXH3_64bits(*value, strlen(*value));
    /* These are the names of variables. */
    TRY(secret_rules_configure(sieve->rules, SECRET_FROM_USER, "wsfs.revealkey",
                               "~/.codex/*.toml:*.env_http_headers.*"));
    VEC_EACH (entry, config)
        if (!text_starts(entry->key, "wsfs.reveal") || text_starts(entry->value ?: "", "~/"))
            TRY(secret_rules_configure(sieve->rules, SECRET_FROM_USER, entry->key, entry->value));
    *out = TAKE(sieve);
    return 0;
}

void sieve_free(struct sieve *sieve)
{
    if (!sieve)
        return;
    secret_rules_free(sieve->rules);
    secret_known_free(sieve->known);
    free(sieve);
}

uint64_t sieve_stamp(const struct sieve *sieve)
{
    AUTO(buf) struct buf encoded = { 0 };
    secret_rules_encode(sieve->rules, &encoded);
    return XXH3_64bits_withSeed(
        encoded.data, encoded.len,
        XXH3_64bits_withSeed(sieve->key.bytes, sizeof sieve->key.bytes, sieve->values));
}

/* A placeholder is as long as its value, so the masks of two names can be laid over each other. */
static int mask(const struct sieve *sieve, const char *name, const struct buf *real,
                struct buf *shown)
{
    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    secret_judge(sieve->rules, &sieve->key, name, SECRET_SEARCH, buf_text(real), real->len,
                 &verdict);
    if (verdict.action == SECRET_HIDE && verdict.reason)
        return fail(EPERM, "it may hold a secret, and cannot be masked: %s", verdict.reason);
    if (verdict.action == SECRET_HIDE)
        return fail(EPERM, "it is a secret (%s)", verdict.rule ?: "by its contents");
    if (verdict.action == SECRET_MASK && verdict.masked.len != real->len)
        return fail(EPERM, "it holds a secret that cannot be masked");
    for (size_t i = 0; i < verdict.masked.len; i++)
        if (shown->data[i] == real->data[i])
            shown->data[i] = verdict.masked.data[i];
    return 0;
}

int sieve_pass(const struct sieve *sieve, const char *name, const char *alias, struct buf *text)
{
    AUTO(buf) struct buf real = { 0 };
    buf_add(&real, buf_text(text), text->len);
    TRY(mask(sieve, name, &real, text));
    if (alias)
        TRY(mask(sieve, alias, &real, text));
    size_t count = 0;
    if (text->len)
        secret_known_replace(sieve->known, text->data, text->len, true, true, &count);
    return 0;
}

void sieve_find_values(const struct sieve *sieve, const char *name, const struct buf *text,
                       struct strings *out)
{
    secret_read_values(sieve->rules, name, SECRET_SEARCH, text, out);
}
