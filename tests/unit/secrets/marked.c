#include "tests/unit/secrets/marked.h"

#include <iconv.h>

#include "secrets/mask/reading.h"
#include "secrets/mask/restore.h"
#include "util/text.h"

#define OPEN "«"
#define CLOSE "»"

char *replaced(const char *text, const char *from, const char *to)
{
    struct buf out = { 0 };
    for (const char *at; (at = strstr(text, from)); text = at + strlen(from))
        buf_printf(&out, "%.*s%s", (int)(at - text), text, to);
    buf_puts(&out, text);
    return buf_take(&out);
}

char *unmarked(const char *text, const char *token)
{
    AUTO(mem) char *opened = replaced(text, OPEN, ""), *closed = replaced(opened, CLOSE, "");
    return replaced(closed, "§", token);
}

static void convert(const char *from, const char *to, const struct buf *text, struct buf *out)
{
    iconv_t converter = iconv_open(to, from);
    size_t left = text->len, room = 4 * left + 4, all = room;
    char *in = text->data, *end = buf_reserve(out, room);
    assert_int_equal(iconv(converter, &in, &left, &end, &room), 0);
    buf_resize(out, out->len + all - room);
    iconv_close(converter);
}

static char *with_marks(const struct document *doc)
{
    struct buf out = { 0 };
    size_t at = 0;
    VEC_EACH (span, &doc->spans) {
        buf_printf(&out, "%.*s\1%.*s\2", (int)(span->start - at), doc->text + at,
                   (int)(span->end - span->start), doc->text + span->start);
        at = span->end;
    }
    buf_puts(&out, doc->text + at);
    return buf_take(&out);
}

/* The served bytes, read without wsfs: the same outside the marks, and different inside. */
static void check_served(const char *marked, const char *served)
{
    for (const char *open; (open = strchr(marked, '\1'));) {
        size_t before = open - marked, len = strcspn(open + 1, "\2");
        assert_true(strlen(served) >= before + len);
        assert_memory_equal(marked, served, before);
        assert_memory_not_equal(open + 1, served + before, len);
        served += before + len;
        marked = open + len + 2;
    }
    assert_string_equal(marked, served);
}

void check_sample(const struct secret_rules *rules, unsigned facts, const struct sample *sample,
                  const struct form *form)
{
    AUTO(mem) char *token = made_up("x7", 30), *filled = replaced(sample->text, "§", token);
    AUTO(mem) char *opened = replaced(filled, OPEN, "\1"), *closed = replaced(opened, CLOSE, "\2");
    AUTO(buf) struct buf text = { 0 }, narrow = { 0 }, plain = { 0 }, file = { 0 }, served = { 0 };
    AUTO(mem) char *ended = replaced(closed, "\n", form->line_end);
    buf_puts(&text, ended);
    if (form->no_last_newline)
        buf_chomp(&text);
    bool wide = text_starts(form->encoding, "UTF-16");
    convert("UTF-8", wide ? "UTF-8" : form->encoding, &text, &narrow);
    for (const char *c = text.data; *c; c++)
        buf_add(&plain, c, *c != '\1' && *c != '\2');
    buf_puts(&file, form->mark);
    convert("UTF-8", form->encoding, &plain, &file);

    AUTO(reading) struct reading reading = { 0 };
    reading_open(&reading, rules_decide(rules, sample->path, facts), &test_key, sample->path,
                 file.data, file.len);
    if (reading.action == SECRET_PASS && !strstr(sample->text, OPEN))
        return;
    if (reading.action != SECRET_MASK)
        fail_msg("%s is not masked (%s):\n%s", sample->path, reading.doc.fault, sample->text);
    AUTO(mem) char *found = with_marks(&reading.doc);
    if (!text_equal(found, narrow.data))
        fail_msg("%s:\n%s", sample->path, replaced(replaced(found, "\1", OPEN), "\2", CLOSE));

    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    secret_judge(rules, &test_key, sample->path, facts, file.data, file.len, &verdict);
    size_t mark = strlen(form->mark);
    assert_memory_equal(verdict.masked.data, form->mark, mark);
    convert(form->encoding, wide ? "UTF-8" : form->encoding,
            &(struct buf){ verdict.masked.data + mark, verdict.masked.len - mark }, &served);
    check_served(narrow.data, served.data);

    /* An edit that touches no value gives back every real byte. */
    AUTO(buf) struct buf edited = { 0 }, wanted = { 0 };
    AUTO(secret_restored) struct secret_restored restored = { 0 };
    buf_add(&edited, verdict.masked.data, verdict.masked.len);
    buf_add(&wanted, file.data, file.len);
    convert("UTF-8", form->encoding, &(struct buf){ (char[]){ "\n" }, 1 }, &edited);
    convert("UTF-8", form->encoding, &(struct buf){ (char[]){ "\n" }, 1 }, &wanted);
    struct secret_edit edit = { sample->path, facts, &file, &verdict.masked, &edited };
    assert_ok(secret_restore(rules, &test_key, &edit, &restored));
    if (restored.held.count || !buf_equal(&restored.text, &wanted))
        fail_msg("%s does not merge back (%s):\n%s", sample->path,
                 restored.held.count ? restored.held.items[0] : "", sample->text);
}
