#include "sandbox/proxy/scrub.h"

#include "secrets/known/known.h"

static void add_form(struct scrub *scrub, enum secret_form form, const char *real,
                     const char *shown)
{
    struct scrub_pair pair = { 0 };
    secret_form_write(form, real, strlen(real), &pair.real);
    bool useful = pair.real.len;
    VEC_EACH (other, &scrub->pairs)
        useful = useful && !buf_equal(&other->real, &pair.real);
    if (!useful) {
        buf_drop(&pair.real);
        return;
    }
    secret_form_write(form, shown, strlen(shown), &pair.shown);
    VEC_PUSH(&scrub->pairs, pair);
}

void scrub_add(struct scrub *scrub, const char *real, const char *shown)
{
    add_form(scrub, FORM_RAW, real, shown);
}

void scrub_add_value(struct scrub *scrub, const char *real, const char *placeholder)
{
    /* The encodings of a shorter value would turn up by chance. */
    enum secret_form last = strlen(real) >= SECRET_REDACT_MIN ? FORM_COUNT - 1 : FORM_RAW;
    for (enum secret_form form = FORM_RAW; form <= last; form++)
        add_form(scrub, form, real, placeholder);
}

bool scrub_keeps_length(const struct scrub *scrub)
{
    VEC_EACH (pair, &scrub->pairs)
        if (pair->real.len != pair->shown.len)
            return false;
    return true;
}

/* The first place from which all the rest is the beginning of some value; `end` if there is none.
 */
static const char *undecided(const struct scrub *scrub, const char *from, const char *end)
{
    const char *first = end;
    VEC_EACH (pair, &scrub->pairs) {
        const char *at = end - MIN((size_t)(end - from), pair->real.len - 1);
        for (; at < first; at++)
            if (*at == *pair->real.data && memcmp(at, pair->real.data, end - at) == 0)
                first = at;
    }
    return first;
}

/* The value that occurs first from `at` on, and the longest of those. `next` remembers where each
 * was last found, or `end`. */
static const struct scrub_pair *first_found(const struct scrub *scrub, const char **next,
                                            const char *at, const char *end, const char **where)
{
    const struct scrub_pair *best = NULL;
    *where = end;
    VEC_EACH (pair, &scrub->pairs) {
        if (!*next || *next < at) {
            *next = memmem(at, end - at, pair->real.data, pair->real.len);
            *next = *next ? *next : end;
        }
        if (*next < *where || (*next == *where && best && pair->real.len > best->real.len)) {
            best = pair;
            *where = *next;
        }
        next++;
    }
    return best;
}

void scrub_feed(struct scrub *scrub, const char *data, size_t len, bool last, struct buf *out)
{
    buf_add(&scrub->held, data, len);
    const char *start = buf_text(&scrub->held), *at = start, *end = start + scrub->held.len;
    const char *stop = last ? end : undecided(scrub, at, end);
    AUTO(mem) const char **next = xcalloc(scrub->pairs.count + 1, sizeof *next);
    for (;;) {
        const char *where;
        const struct scrub_pair *pair = first_found(scrub, next, at, end, &where);
        if (!pair || where >= stop)
            break;
        buf_add(out, at, where - at);
        buf_add(out, buf_text(&pair->shown), pair->shown.len);
        at = where + pair->real.len;
        if (at > stop)
            stop = undecided(scrub, at, end);
    }
    buf_add(out, at, stop - at);
    buf_consume(&scrub->held, stop - start);
}

void scrub_drop(struct scrub *scrub)
{
    VEC_FREE(&scrub->pairs, pair, buf_drop(&pair->real), buf_drop(&pair->shown));
    buf_drop(&scrub->held);
}
