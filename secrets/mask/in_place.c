#include "secrets/mask/in_place.h"

#include "util/error.h"
#include "util/idmap.h"
#include "util/text.h"

enum {
    CONTEXT_MAX = 512,
    SHORT_MIN = 4, /* a shorter placeholder is found only in its very place */
    SIGHTS_MAX = 1 << 20,
};
#define SEARCHED_MAX (8ULL << 30)

/* A placeholder in a text. */
struct place {
    const char *text;
    size_t len, start, end;
    const struct field *field; /* NULL where keys are not read */
};

enum standing {
    ELSEWHERE,
    EDITED_AROUND,
    IN_PLACE,
};

/* One span's placeholder, somewhere in the merged text. */
struct sight {
    size_t span, at;
    enum standing standing;
    size_t likeness; /* how much of the text around it is the same */
};

struct sights {
    struct sight *items;
    size_t count, room;
};

static bool same(const struct place *a, struct range in_a, const struct place *b, struct range in_b)
{
    return range_len(in_a) == range_len(in_b) &&
           memcmp(a->text + in_a.start, b->text + in_b.start, range_len(in_a)) == 0;
}

static size_t back_over(const struct place *place, size_t at, bool (*test)(char))
{
    for (size_t left = CONTEXT_MAX; left && at && test(place->text[at - 1]); left--)
        at--;
    return at;
}

static size_t on_over(const struct place *place, size_t at, bool (*test)(char))
{
    for (size_t left = CONTEXT_MAX; left && at < place->len && test(place->text[at]); left--)
        at++;
    return at;
}

static bool is_in_value(char c)
{
    return !is_space(c) && !is_quote(c) && !is_among(c, ",;<>()[]{}\\");
}

static bool is_between_words(char c)
{
    return !is_identifier(c);
}

static bool is_between_words_of_line(char c)
{
    return !is_identifier(c) && !is_break(c);
}

static bool is_in_line(char c)
{
    return !is_break(c);
}

/* The rest of the value that it is a part of, such as a URL. */
static struct range lead(const struct place *place)
{
    return (struct range){ back_over(place, place->start, is_in_value), place->start };
}

static struct range trail(const struct place *place)
{
    return (struct range){ place->end, on_over(place, place->end, is_in_value) };
}

/* The key, or the function that is called with it. */
static struct range word_before(const struct place *place, bool (*between)(char))
{
    size_t end = back_over(place, lead(place).start, between);
    return (struct range){ back_over(place, end, is_identifier), end };
}

static struct range line_before(const struct place *place)
{
    size_t end = back_over(place, back_over(place, place->start, is_in_line), is_break);
    return (struct range){ back_over(place, end, is_in_line), end };
}

static struct range line_after(const struct place *place)
{
    size_t start = on_over(place, on_over(place, place->end, is_in_line), is_break);
    return (struct range){ start, on_over(place, start, is_in_line) };
}

/* Whether the lines are the same up to there, but for blanks and quotes. */
static bool same_start_of_line(const struct place *was, const struct place *is)
{
    size_t a = back_over(was, was->start, is_in_line), b = back_over(is, is->start, is_in_line);
    for (;; a++, b++) {
        while (a < was->start && (is_blank(was->text[a]) || is_quote(was->text[a])))
            a++;
        while (b < is->start && (is_blank(is->text[b]) || is_quote(is->text[b])))
            b++;
        /* A formatter may have given it a line of its own. */
        if (a == was->start || b == is->start || was->text[a] != is->text[b])
            return b == is->start;
    }
}

/* An item's place in its list is no part of its name. */
static bool same_name(const char *a, const char *b)
{
    for (; *a && *a == *b; a++, b++) {
        if (*a == '[') {
            a += strspn(a + 1, DIGITS);
            b += strspn(b + 1, DIGITS);
        }
    }
    return *a == *b;
}

static enum standing standing_of(const struct place *was, const struct place *is)
{
    bool (*const gaps[])(char) = { is_between_words, is_between_words_of_line };
    bool same_word = false;
    for (size_t i = 0; i < COUNT(gaps); i++)
        same_word |= same(was, word_before(was, gaps[i]), is, word_before(is, gaps[i]));
    bool same_lead = same(was, lead(was), is, lead(is));
    bool same_lines = same(was, line_before(was), is, line_before(is)) ||
                      same(was, line_after(was), is, line_after(is));
    bool same_home = was->field && is->field
                         ? same_name(was->field->name, is->field->name)
                         : same_word && (same_lines || same_start_of_line(was, is));
    if (same_home && same_lead && same(was, trail(was), is, trail(is)))
        return IN_PLACE;
    return same_home || same_word || same_lines || (same_lead && range_len(lead(was)))
               ? EDITED_AROUND
               : ELSEWHERE;
}

static size_t likeness_of(const struct place *was, const struct place *is)
{
    size_t before = 0, after = 0;
    while (before < MIN(MIN(was->start, is->start), CONTEXT_MAX) &&
           was->text[was->start - 1 - before] == is->text[is->start - 1 - before])
        before++;
    while (after < CONTEXT_MAX && was->text[was->end + after] &&
           was->text[was->end + after] == is->text[is->end + after])
        after++;
    /* What comes before says whose value it is. */
    return 2 * before + after;
}

static void find_sights(const struct reading *host, size_t index, const struct document *merged,
                        struct sights *out)
{
    const struct span *span = &host->doc.spans.items[index];
    struct place was = { host->masked.data, host->masked.len, span->start, span->end,
                         document_field_at(&host->view, span->start) };
    size_t len = span->end - span->start;
    for (const char *at = merged->text;
         out->count <= SIGHTS_MAX &&
         (at = memmem(at, merged->text + merged->len - at, was.text + was.start, len));
         at++) {
        size_t start = at - merged->text;
        struct place is = { merged->text, merged->len, start, start + len,
                            document_field_at(merged, start) };
        bool is_word = (!start || !is_alnum(at[-1])) && !is_alnum(at[len]);
        struct sight sight = { index, start, standing_of(&was, &is), likeness_of(&was, &is) };
        if (len >= RESTORE_DISTINCT_MIN || sight.standing == IN_PLACE ||
            (is_word && len >= SHORT_MIN && sight.standing == EDITED_AROUND))
            VEC_PUSH(out, sight);
    }
}

static int surest_first(const void *left, const void *right)
{
    const struct sight *a = left, *b = right;
    return (int)b->standing - (int)a->standing
               ?: (b->likeness > a->likeness) - (b->likeness < a->likeness)
               ?: (a->span > b->span) - (a->span < b->span) ?: (a->at > b->at) - (a->at < b->at);
}

static void say(struct strings *list, const struct document *doc, size_t at, const char *what)
{
    enum {
        SAID_MAX = 5
    };
    if (list->count < SAID_MAX)
        strings_adopt(list, xformat("line %zu %s", document_line_number(doc, at), what));
}

/* A value that the workspace has in the clear is its own to change. */
static bool is_own(const struct buf *text, const char *value, size_t len)
{
    return text && len >= RESTORE_DISTINCT_MIN && memmem(buf_text(text), text->len, value, len);
}

/* Writes the real values into `text`, a copy of the merged one. */
static void fill(const struct reading *host, const struct secret_edit *edit,
                 const struct document *merged, const struct sights *sights, char *text,
                 struct secret_restored *out)
{
    const struct spans *spans = &host->doc.spans;
    AUTO(mem) const struct sight **chosen = xcalloc(spans->count, sizeof *chosen);
    AUTO(idmap) struct idmap taken = { 0 };
    VEC_EACH (sight, sights) {
        const struct span *span = &spans->items[sight->span];
        if (sight->standing == ELSEWHERE || chosen[sight->span] ||
            idmap_find(&taken, sight->at + 1))
            continue;
        chosen[sight->span] = sight;
        idmap_insert(&taken, sight->at + 1);
        memcpy(text + sight->at, host->doc.text + span->start, span->end - span->start);
        if (sight->standing == EDITED_AROUND)
            say(&out->held, merged, sight->at, "is changed around its secret");
    }
    VEC_EACH (sight, sights) {
        const struct sight *own = chosen[sight->span];
        if (idmap_find(&taken, sight->at + 1))
            continue;
        idmap_insert(&taken, sight->at + 1);
        if (own && own->standing == sight->standing && own->likeness == sight->likeness)
            say(&out->held, merged, sight->at,
                "repeats a secret's line, and keeps the placeholder");
        else
            say(&out->warnings, merged, sight->at,
                "holds a copy of a placeholder, not the real value");
    }
    VEC_EACH (span, spans) {
        const char *real = host->doc.text + span->start;
        size_t len = span->end - span->start;
        if (!chosen[span - spans->items] && !is_own(edit->base, real, len) &&
            !is_own(&merged->storage, real, len))
            say(&out->held, &host->doc, span->start, "of your file loses its secret");
    }
}

int in_place_restore(const struct reading *host, const struct secret_edit *edit, const char *path,
                     struct secret_restored *out)
{
    AUTO(document) struct document merged = { 0 };
    AUTO(vec) struct sights sights = { 0 };
    document_open_text(&merged, buf_text(edit->merged), edit->merged->len);
    if (merged.fault)
        return fail(EINVAL, "the secrets of %s cannot be put back: %s; fix it in the workspace",
                    path, merged.fault);
    enum format_id format = host->decision.format;
    if (format && format < FORMAT_PAIRS)
        contents_read_fields(&merged, format);
    if (merged.fault) {
        strings_adopt(&out->held,
                      xformat("it holds a secret, and no longer parses (%s)", merged.fault));
        contents_read_fields(&merged, FORMAT_NONE);
    }
    bool feasible = (uint64_t)host->doc.spans.count * merged.len <= SEARCHED_MAX;
    for (size_t i = 0; feasible && i < host->doc.spans.count; i++)
        find_sights(host, i, &merged, &sights);
    if (!feasible || sights.count > SIGHTS_MAX)
        return fail(EINVAL, "%s has too many secrets to put back; make the edit on the host", path);
    VEC_SORT(&sights, surest_first);

    AUTO(mem) char *text = xmemdup(merged.text, merged.len);
    fill(host, edit, &merged, &sights, text, out);
    if (!encoding_write(merged.encoding, text, merged.len, &out->text))
        return fail(EINVAL,
                    "the real values of %s do not fit its encoding; make the edit on the host",
                    path);
    return 0;
}
