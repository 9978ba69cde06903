#include "sync/git/refs.h"

#include "util/error.h"
#include "util/text.h"

enum {
    SYMREF_DEPTH_MAX = 5, /* git's own */
};

void refs_add(struct refs *list, const char *name, const struct oid *id)
{
    VEC_PUSH(list, (struct ref){ xstrdup(name), *id });
}

static int compare_refs(const void *a, const void *b)
{
    return strcmp(((const struct ref *)a)->name, ((const struct ref *)b)->name);
}

const struct ref *refs_find(const struct refs *list, const char *name)
{
    struct ref key = { .name = (char *)name };
    return list->count ? bsearch(&key, list->items, list->count, sizeof key, compare_refs) : NULL;
}

void refs_sort(struct refs *list)
{
    VEC_SORT(list, compare_refs);
}

DEFINE_LIST_DROP(refs, ref, free(ref->name))

bool ref_name_valid(const char *name)
{
    static const char *const never[] = { "..", "//", "/.", ".lock/", "@{" };
    for (size_t i = 0; i < COUNT(never); i++)
        if (strstr(name, never[i]))
            return false;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        if (*at <= ' ' || *at == 0x7f || strchr("~^:?*[\\", *at))
            return false;
    return text_starts(name, "refs/") && !text_ends(name, "/") && !text_ends(name, ".") &&
           !text_ends(name, ".lock");
}

bool ref_parse(struct buf *text, struct oid *id, const char **target)
{
    buf_chomp(text);
    *target = text_starts(buf_text(text), "ref: ") ? text->data + strlen("ref: ") : NULL;
    oid_parse(buf_text(text), id);
    return *target || oid_set(id);
}

/* A line is "ID NAME", a comment, or "^ID" for what the tag before it leads to. */
bool refs_parse_packed(const struct buf *text, struct refs *out)
{
    AUTO(strings) struct strings lines = { 0 };
    strings_split(&lines, buf_text(text), text->len, '\n');
    VEC_EACH (line, &lines) {
        struct oid id;
        const char *space = *line + oid_parse(*line, &id);
        if (**line == '#' || **line == '^')
            continue;
        if (!oid_set(&id) || *space != ' ')
            return false;
        if (ref_name_valid(space + 1))
            refs_add(out, space + 1, &id);
    }
    return true;
}

/* A line is "OLD NEW WHO WHEN\tMESSAGE". */
bool refs_parse_log(const struct buf *text, struct refs *out)
{
    AUTO(strings) struct strings lines = { 0 };
    strings_split(&lines, buf_text(text), text->len, '\n');
    VEC_EACH (line, &lines) {
        struct oid id;
        size_t len = oid_parse(*line, &id);
        if (!len || (*line)[len] != ' ' || !oid_parse(*line + len + 1, &id) || !oid_set(&id))
            return false;
        const char *tab = strchr(*line, '\t');
        refs_add(out, tab ? tab + 1 : "", &id);
    }
    return true;
}

int refs_resolve_head(ref_read_fn *read, void *context, const struct refs *packed,
                      struct buf *branch, struct oid *id)
{
    for (int depth = 0; depth <= SYMREF_DEPTH_MAX; depth++) {
        AUTO(buf) struct buf text = { 0 };
        const char *target;
        int r = read(context, depth ? buf_text(branch) : "HEAD", &text);
        if (r == -ENOENT && depth) {
            *id = (struct oid){ 0 };
            VEC_EACH (ref, packed)
                if (text_equal(ref->name, buf_text(branch)))
                    *id = ref->id;
            return 0;
        }
        if (r < 0 && r != -ENOENT)
            return r;
        if (!ref_parse(&text, id, &target) || (target && !ref_name_valid(target)))
            break;
        if (!target)
            return 0;
        buf_resize(branch, 0);
        buf_puts(branch, target);
    }
    return fail_bare(EBADMSG);
}
