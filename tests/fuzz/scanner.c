/* One target for each scanner of credential files; the program's name says which. It masks the
 * input, checks that nothing outside the spans changed, then merges an edit of it back. */
#include <stdio.h>

#include "secrets/mask/reading.h"
#include "secrets/mask/restore.h"
#include "tests/fuzz/fuzz.h"
#include "util/text.h"

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), abort()))

/* Paths that begin with "any" are named by wsfs.mask. */
static const struct target {
    const char *name;
    const char *paths[5];
} targets[] = {
    { "fuzz-dotenv", { ".env", "any" } },
    { "fuzz-shell", { ".envrc" } },
    { "fuzz-ini", { ".npmrc", ".pypirc", ".gitconfig", "any.ini" } },
    { "fuzz-netrc", { ".netrc" } },
    { "fuzz-pgpass", { ".pgpass" } },
    { "fuzz-urls", { ".git-credentials" } },
    { "fuzz-json", { ".mcp.json", "auth.json", "a.json", "a.tfvars.json" } },
    { "fuzz-yaml", { "kubeconfig", ".yarnrc.yml", "any.yml" } },
    { "fuzz-toml", { ".cargo/credentials", "any.toml" } },
    { "fuzz-hcl", { "a.tfvars" } },
    { "fuzz-pem", { "a.pem", "id_rsa" } },
};

static const struct secret_key key = { { 1 } };
static struct secret_rules *rules;

static void check_fields(const struct document *doc)
{
    size_t at = 0;
    VEC_EACH (field, &doc->fields) {
        CHECK(at <= field->whole.start && field->whole.start <= field->inner.start);
        CHECK(field->inner.start <= field->inner.end && field->inner.end <= field->whole.end);
        at = field->whole.end;
    }
    CHECK(at <= doc->len);
}

static void check_spans(const struct document *doc, const struct buf *masked)
{
    size_t at = 0;
    CHECK(masked->len == doc->len);
    VEC_EACH (span, &doc->spans) {
        CHECK(at <= span->start && span->start < span->end && span->end <= doc->len);
        CHECK(memcmp(doc->text + at, masked->data + at, span->start - at) == 0);
        for (at = span->start; at < span->end; at++)
            CHECK(!is_break(doc->text[at]) || doc->text[at] == masked->data[at]);
    }
    CHECK(memcmp(doc->text + at, buf_text(masked) + at, doc->len - at) == 0);
}

static void check_restore(const char *path, const struct buf *real, const struct buf *masked)
{
    AUTO(secret_restored) struct secret_restored same = { 0 }, changed = { 0 };
    CHECK(secret_restore(rules, &key, &(struct secret_edit){ path, 0, real, masked, masked },
                         &same) == 0);
    CHECK(buf_equal(&same.text, real));

    /* Any edit may be refused, but none may crash. */
    AUTO(buf) struct buf edited = { 0 };
    size_t cut = masked->len ? (uint8_t)real->data[real->len - 1] * 31U % masked->len : 0;
    size_t resume = MIN(masked->len, cut + masked->len % 7 - MIN(cut, 3));
    buf_add(&edited, masked->data, cut);
    buf_add(&edited, buf_text(masked) + resume, masked->len - resume);
    int r = secret_restore(rules, &key, &(struct secret_edit){ path, 0, real, masked, &edited },
                           &changed);
    CHECK(r == 0 || (r == -EINVAL && !changed.text.len));
}

static void check(const char *path, const struct buf *real)
{
    AUTO(reading) struct reading reading = { 0 };
    reading_open(&reading, rules_decide(rules, path, 0), &key, path, buf_text(real), real->len);
    if (reading.action == SECRET_PASS)
        CHECK(!memmem(buf_text(real), real->len, "PRIVATE KEY", 11) || text_ends(path, ".json"));
    if (reading.action != SECRET_MASK)
        return;
    check_fields(&reading.doc);
    check_fields(&reading.view);
    check_spans(&reading.doc, &reading.masked);

    AUTO(buf) struct buf again = { 0 }, served = { 0 };
    CHECK(encoding_write(reading.doc.encoding, reading.doc.text, reading.doc.len, &again));
    CHECK(buf_equal(&again, real));
    if (encoding_write(reading.doc.encoding, reading.masked.data, reading.masked.len, &served))
        check_restore(path, real, &served);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct target *target = targets;
    while (!text_equal(target->name, program_invocation_short_name))
        CHECK(++target < targets + COUNT(targets));
    if (!rules) {
        rules = secret_rules_new();
        CHECK(secret_rules_configure(rules, SECRET_FROM_USER, "wsfs.mask", "any*") == 0);
    }
    AUTO(buf) struct buf real = { 0 };
    buf_add(&real, data, size);
    for (const char *const *path = target->paths; *path; path++)
        check(*path, &real);
    return 0;
}
