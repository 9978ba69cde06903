/* One target for each scanner of credential files; the program's name says which. It masks the
 * input, checks that nothing outside the spans changed, then merges an edit of it back. Files that
 * no rule names are searched, both as tracked and as untracked. */
#include <stdio.h>

#include "secrets/mask/reading.h"
#include "secrets/mask/report.h"
#include "secrets/mask/restore.h"
#include "tests/fuzz/fuzz.h"
#include "util/text.h"

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), abort()))

/* Paths that begin with "any" are named by wsfs.mask. */
static const struct target {
    const char *name;
    const char *paths[6];
    unsigned facts;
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
    { "fuzz-xml", { "a.xml", "any.xml", ".env.xml" }, SECRET_SEARCH },
    { "fuzz-pairs", { "a.properties", "a.sh", "keyed.ini" }, SECRET_SEARCH },
    { "fuzz-code", { "settings.py", "a.js", ".env.php" }, SECRET_SEARCH },
    { "fuzz-text", { "a.md", "token.txt", "a.json", "a.yml", "a.toml" }, SECRET_SEARCH },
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

static void check_restore(const char *path, unsigned facts, const struct buf *real,
                          const struct buf *masked)
{
    AUTO(secret_restored) struct secret_restored same = { 0 }, changed = { 0 };
    CHECK(secret_restore(rules, &key, &(struct secret_edit){ path, facts, real, masked, masked },
                         &same) == 0);
    CHECK(buf_equal(&same.text, real));

    /* Any edit may be refused, but none may crash. */
    AUTO(buf) struct buf edited = { 0 };
    size_t cut = masked->len ? (uint8_t)real->data[real->len - 1] * 31U % masked->len : 0;
    size_t resume = MIN(masked->len, cut + masked->len % 7 - MIN(cut, 3));
    buf_add(&edited, masked->data, cut);
    buf_add(&edited, buf_text(masked) + resume, masked->len - resume);
    int r = secret_restore(rules, &key, &(struct secret_edit){ path, facts, real, masked, &edited },
                           &changed);
    CHECK(r == 0 || (r == -EINVAL && !changed.text.len));
}

static void check_report(const char *path, unsigned facts, const struct buf *real)
{
    AUTO(secret_key_notes) struct secret_key_notes notes = { 0 };
    AUTO(vec) struct secret_signs signs = { 0 };
    secret_explain(rules, &key, NULL, path, facts, real, &notes);
    VEC_EACH (note, &notes)
        CHECK(note->why && note->line && note->line <= real->len + 1);
    /* The report decodes UTF-16 before it asks for signs. */
    if (memchr(buf_text(real), 0, real->len) || (uint8_t)*buf_text(real) >= 0xfe)
        return;
    secret_find_signs(rules, path, facts, buf_text(real), real->len, &signs);
    VEC_EACH (sign, &signs)
        CHECK(sign->kind && sign->start < sign->end && sign->end <= real->len);
}

static void check(const char *path, unsigned facts, const struct buf *real)
{
    AUTO(reading) struct reading reading = { 0 };
    reading_open(&reading, rules_decide(rules, path, facts), &key, path, buf_text(real), real->len);
    if (facts)
        check_report(path, facts, real);
    if (reading.by_contents && reading.action != SECRET_PASS)
        CHECK(reading.doc.spans.count &&
              (reading.action == SECRET_MASK || !(facts & SECRET_TRACKED)));
    if (reading.action == SECRET_PASS && !facts)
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
        check_restore(path, facts, real, &served);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct target *target = targets;
    while (!text_equal(target->name, program_invocation_short_name))
        CHECK(++target < targets + COUNT(targets));
    if (!rules) {
        rules = secret_rules_new();
        /* Any rule for keys turns a prefilter off, so only one target has them. */
        if (text_equal(target->name, "fuzz-pairs")) {
            CHECK(secret_rules_configure(rules, SECRET_FROM_USER, "wsfs.maskkey", "keyed*:m*") ==
                  0);
            CHECK(secret_rules_configure(rules, SECRET_FROM_USER, "wsfs.revealkey", "keyed*:r*") ==
                  0);
        }
        CHECK(secret_rules_configure(rules, SECRET_FROM_USER, "wsfs.mask", "any*") == 0);
    }
    AUTO(buf) struct buf real = { 0 };
    buf_add(&real, data, size);
    for (const char *const *path = target->paths; *path; path++) {
        check(*path, target->facts, &real);
        if (target->facts)
            check(*path, target->facts | SECRET_TRACKED, &real);
    }
    return 0;
}
