#include "cli/findings.h"

#include "util/text.h"

enum {
    ALIKE_MAX = 8,  /* findings with one reason that each get a line */
    LINES_MAX = 20, /* of one kind */
};

static int say(struct checkout *checkout, enum finding_kind kind, const char *subject,
               const char *reason)
{
    AUTO(mem) char *text = xformat("%s%s%s", subject, *subject ? ": " : "", reason);
    AUTO(buf) struct buf shown = { 0 };
    TRY(known_values_redact(checkout, text, &shown));
    AUTO(mem) char *safe = text_safe(buf_text(&shown));
    cli_say("%s: %s", finding_kind_name(kind), safe);
    return 0;
}

/* The length of the first `depth` directories of the path, with their last slash; or of all of it.
 */
static size_t cut_at(const char *path, size_t depth)
{
    size_t len = 0;
    while (depth && path[len])
        depth -= path[len++] == '/';
    return len;
}

/* Of the directories that both paths begin with. */
static size_t shared_length(const char *one, const char *other)
{
    size_t len = 0;
    for (size_t i = 0; one[i] && one[i] == other[i]; i++)
        len = one[i] == '/' ? i + 1 : len;
    return len;
}

/* Names sorted paths by their directories at this depth, and counts them. Returns how many names
 * that takes, of which only the first are appended. */
static size_t sum_up(const struct strings *paths, size_t depth, struct buf *out)
{
    size_t names = 0, rest = 0;
    for (size_t i = 0, count; i < paths->count; i += count, names++) {
        const char *path = paths->items[i];
        size_t len = cut_at(path, depth);
        for (count = 1; path[len] && i + count < paths->count &&
                        strncmp(path, paths->items[i + count], len) == 0;)
            count++;
        if (names >= ALIKE_MAX)
            rest += count;
        else if (count == 1)
            buf_printf(out, "%s%s", names ? ", " : "", path);
        else
            buf_printf(out, "%s%.*s (%zu paths)", names ? ", " : "",
                       (int)shared_length(path, paths->items[i + count - 1]), path, count);
    }
    if (rest)
        buf_printf(out, " and %zu more", rest);
    return names;
}

/* As deep in the tree as still fits a line. */
static int say_summed(struct checkout *checkout, enum finding_kind kind, struct strings *paths,
                      const char *reason)
{
    AUTO(buf) struct buf subject = { 0 };
    size_t depth = 1;
    strings_sort(paths);
    while (paths->count > ALIKE_MAX && sum_up(paths, depth + 1, &subject) <= ALIKE_MAX)
        depth++;
    buf_resize(&subject, 0);
    sum_up(paths, depth, &subject);
    return say(checkout, kind, buf_text(&subject), reason);
}

static void groups_drop(struct map *groups)
{
    MAP_EACH (slot, groups) {
        strings_drop(slot->value);
        free(slot->value);
    }
    map_drop(groups);
}

static int say_kind(struct checkout *checkout, const struct findings *findings,
                    enum finding_kind kind)
{
    AUTO(groups) struct map by_reason = { 0 };
    AUTO(strings) struct strings unsaid = { 0 };
    VEC_EACH (finding, findings) {
        if (finding->kind != kind || !*finding->path)
            continue;
        struct map_slot *slot = map_insert(&by_reason, finding->reason, strlen(finding->reason));
        slot->value = slot->value ?: xcalloc(1, sizeof(struct strings));
        strings_add(slot->value, finding->path);
    }
    size_t lines = 0;
    VEC_EACH (finding, findings) {
        struct strings *alike =
            finding->kind == kind && *finding->path ? map_get(&by_reason, finding->reason) : NULL;
        if (finding->kind != kind || (alike && !alike->count))
            continue;
        if (alike && alike->count > ALIKE_MAX) {
            TRY(say_summed(checkout, kind, alike, finding->reason));
            strings_drop(alike);
        } else if (!alike || lines++ < LINES_MAX) {
            TRY(say(checkout, kind, finding->path, finding->reason));
        } else {
            strings_add(&unsaid, finding->path);
        }
    }
    return unsaid.count ? say_summed(checkout, kind, &unsaid, "--json has the reason for each") : 0;
}

int cli_say_findings(struct checkout *checkout, const struct findings *findings)
{
    /* What stops the command comes last, where it is seen. */
    for (int kind = FINDING_NOTE; kind >= FINDING_REFUSED; kind--)
        TRY(say_kind(checkout, findings, kind));
    return 0;
}

int cli_json_set_redacted(json_t *object, const char *key, struct checkout *checkout,
                          const char *text)
{
    AUTO(buf) struct buf shown = { 0 };
    TRY(known_values_redact(checkout, text, &shown));
    json_object_set_new(object, key, json_text(buf_text(&shown)));
    return 0;
}

int cli_json_set_findings(json_t *object, struct checkout *checkout,
                          const struct findings *findings)
{
    json_t *array = json_array();
    json_object_set_new(object, "findings", array);
    VEC_EACH (finding, findings) {
        json_t *item = json_pack("{s:s}", "kind", finding_kind_name(finding->kind));
        json_array_append_new(array, item);
        TRY(cli_json_set_redacted(item, "path", checkout, finding->path));
        TRY(cli_json_set_redacted(item, "reason", checkout, finding->reason));
    }
    return 0;
}

int cli_print_with_findings(json_t *object, struct checkout *checkout,
                            const struct findings *findings)
{
    AUTO(json) json_t *all = object;
    TRY(cli_json_set_findings(all, checkout, findings));
    cli_print_json(TAKE(all));
    return 0;
}
