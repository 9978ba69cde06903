#include "util/ignore.h"

#include <ctype.h>

#include "util/error.h"
#include "util/text.h"

#define WILD "*?[\\"

static const struct {
    const char *name;
    int (*holds)(int);
} classes[] = {
    { "alnum", isalnum }, { "alpha", isalpha }, { "blank", isblank }, { "cntrl", iscntrl },
    { "digit", isdigit }, { "graph", isgraph }, { "lower", islower }, { "print", isprint },
    { "punct", ispunct }, { "space", isspace }, { "upper", isupper }, { "xdigit", isxdigit },
};

static int lower(int byte)
{
    return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
}

static int upper(int byte)
{
    return byte >= 'a' && byte <= 'z' ? byte - ('a' - 'A') : byte;
}

/* Reads "[:name:]". Returns its end, `at` if this is no named class, or NULL for an unknown one. */
static const char *named_class(const char *at, int byte, bool *found)
{
    const char *close = at[0] == '[' && at[1] == ':' ? strchr(at + 2, ']') : NULL;
    if (!close || close < at + 3 || close[-1] != ':')
        return at;
    size_t len = (size_t)(close - at - 3);
    for (size_t i = 0; i < COUNT(classes); i++) {
        if (strlen(classes[i].name) == len && memcmp(classes[i].name, at + 2, len) == 0) {
            *found |= byte < 0x80 && classes[i].holds(byte);
            return close + 1;
        }
    }
    return NULL;
}

/* Reads one byte of a glob, which may be escaped; 0 at the end. */
static int take_byte(const char **at)
{
    if (**at == '\\')
        ++*at;
    return **at ? (unsigned char)*(*at)++ : 0;
}

/* Reads the members of a bracket expression and returns its end, or NULL if it is malformed. */
static const char *bracket_members(const char *at, int byte, bool *found)
{
    do {
        const char *after = named_class(at, byte, found);
        if (!after)
            return NULL;
        if (after != at) {
            at = after;
            continue;
        }
        int low = take_byte(&at), high = low;
        if (low && at[0] == '-' && at[1] && at[1] != ']') {
            at++;
            high = take_byte(&at);
        }
        if (!high)
            return NULL;
        *found |= byte == low || (byte >= low && byte <= high);
    } while (*at != ']');
    return at + 1;
}

/* Tests one byte against the element at `at`, which is no star. Returns the element's end, or NULL
 * if it is malformed. */
static const char *element(const char *at, int byte, bool fold_case, bool *matches)
{
    if (*at == '?') {
        *matches = byte != '/';
        return at + 1;
    }
    if (*at != '[') {
        int wanted = take_byte(&at);
        *matches = fold_case ? lower(wanted) == lower(byte) : wanted == byte;
        return wanted ? at : NULL;
    }
    bool negated = at[1] == '!' || at[1] == '^', found = false;
    const char *members = at + 1 + negated;
    if (fold_case)
        bracket_members(members, upper(byte), &found);
    at = bracket_members(members, fold_case ? lower(byte) : byte, &found);
    *matches = found != negated && byte != '/';
    return at;
}

/* Where to go on after a mismatch, once a star has taken more of the text. */
struct retry {
    const char *glob, *text;
};

/* Only the last star and the last "**" need ever take more: whatever an earlier one could take, the
 * later one can take in its place. So there is no recursion. */
bool glob_match(const char *glob, const char *text, size_t len, bool fold_case)
{
    const char *at = glob, *end = text + len;
    struct retry star = { 0 }, deep = { 0 };
    for (;;) {
        if (*at == '*') {
            const char *after = at + strspn(at, "*");
            bool whole_part = after - at > 1 && (at == glob || at[-1] == '/');
            if (whole_part && !*after)
                return true;
            if (whole_part && *after == '/') {
                deep = (struct retry){ ++after, text };
                star.glob = NULL;
            } else {
                star = (struct retry){ after, text };
            }
            at = after;
            continue;
        }
        if (!*at && text == end)
            return true;
        bool matches = false;
        if (*at && text < end && !(at = element(at, (unsigned char)*text, fold_case, &matches)))
            return false;
        if (matches) {
            text++;
        } else if (star.glob && star.text < end && *star.text != '/') {
            at = star.glob;
            text = ++star.text;
        } else {
            const char *slash = deep.glob ? memchr(deep.text, '/', end - deep.text) : NULL;
            if (!slash)
                return false;
            at = deep.glob;
            text = deep.text = slash + 1;
            star.glob = NULL;
        }
    }
}

static size_t without_trailing_spaces(const char *line, size_t len)
{
    size_t kept = 0;
    for (size_t i = 0; i < len; i++) {
        if (line[i] == ' ')
            continue;
        if (line[i] == '\\' && i + 1 < len)
            i++;
        kept = i + 1;
    }
    return kept;
}

static void add_line(struct ignore *set, const char *base, const char *line, size_t len)
{
    len = without_trailing_spaces(line, len);
    struct ignore_pattern pattern = {
        .text = xmemdup(line, len),
        .base = xstrdup(base),
        .base_len = strlen(base),
        .negated = len && *line == '!',
    };
    line += pattern.negated;
    len -= pattern.negated;
    pattern.directories_only = len && line[len - 1] == '/';
    len -= pattern.directories_only;
    pattern.anchored = memchr(line, '/', len) != NULL;
    size_t slash = len && *line == '/';
    pattern.glob_len = len -= slash;
    pattern.glob = xmemdup(line + slash, len);
    pattern.head = strcspn(pattern.glob, WILD);
    /* The slash after "**" can match nothing, so a tail stops there too. */
    while (pattern.tail < len && !strchr(WILD "]/", pattern.glob[len - 1 - pattern.tail]))
        pattern.tail++;
    VEC_PUSH(set, pattern);
}

/* Why the glob can match no path, or NULL. */
static const char *glob_fault(const char *glob)
{
    AUTO(mem) char *parts = xformat("/%s/", glob);
    if (strstr(parts, "//"))
        return "it, or a part of it, is empty";
    if (strstr(parts, "/./") || strstr(parts, "/../"))
        return "write it from the top of the repository, without '.' or '..'";
    if (strchr(glob, '\n'))
        return "it holds a line break";
    for (const char *at = glob; *at;) {
        bool bracket = *at == '[', matches;
        if (!(at = element(at, 0, false, &matches)))
            return bracket ? "a '[' is not closed, or names no class" : "it ends with a backslash";
    }
    return NULL;
}

int ignore_add(struct ignore *set, const char *base, const char *pattern)
{
    add_line(set, base, pattern, strlen(pattern));
    const char *fault = *pattern == '#' ? "it is a comment; write '\\#' for the character"
                                        : glob_fault(set->items[set->count - 1].glob);
    if (!fault)
        return 0;
    ignore_truncate(set, set->count - 1);
    AUTO(mem) char *shown = text_safe(pattern);
    return fail(EINVAL, "the pattern '%s' can match nothing: %s", shown, fault);
}

void ignore_add_text(struct ignore *set, const char *base, const char *text, size_t len)
{
    size_t at = len >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    while (at < len) {
        const char *line = text + at, *newline = memchr(line, '\n', len - at);
        size_t size = newline ? (size_t)(newline - line) : len - at;
        at += size + 1;
        size = strnlen(line, size - (size && line[size - 1] == '\r'));
        if (size && *line != '#')
            add_line(set, base, line, size);
    }
}

void ignore_truncate(struct ignore *set, size_t count)
{
    while (set->count > count) {
        struct ignore_pattern *pattern = &set->items[--set->count];
        free(pattern->text);
        free(pattern->base);
        free(pattern->glob);
    }
}

void ignore_drop(struct ignore *set)
{
    ignore_truncate(set, 0);
    free(set->items);
    *set = (struct ignore){ 0 };
}

static bool same_bytes(const char *a, const char *b, size_t len, bool fold_case)
{
    for (size_t i = 0; i < len; i++)
        if (a[i] != b[i] && !(fold_case && lower(a[i]) == lower(b[i])))
            return false;
    return true;
}

static bool pattern_matches(const struct ignore_pattern *pattern, const char *path,
                            const char *name, const char *end, bool fold_case)
{
    size_t base = pattern->base_len, head = pattern->head, tail = pattern->tail;
    if (base && ((size_t)(end - path) <= base || path[base] != '/' ||
                 !same_bytes(path, pattern->base, base, fold_case)))
        return false;
    const char *text = pattern->anchored ? path + base + (base > 0) : name;
    size_t len = (size_t)(end - text);
    if (len < head || len < tail || !same_bytes(text, pattern->glob, head, fold_case) ||
        !same_bytes(end - tail, pattern->glob + pattern->glob_len - tail, tail, fold_case))
        return false;
    return glob_match(pattern->glob, text, len, fold_case);
}

static const struct ignore_pattern *last_match(const struct ignore *set, const char *path,
                                               const char *name, const char *end, bool directory)
{
    for (size_t i = set->count; i--;) {
        const struct ignore_pattern *pattern = &set->items[i];
        if ((directory || !pattern->directories_only) &&
            pattern_matches(pattern, path, name, end, set->fold_case))
            return pattern;
    }
    return NULL;
}

const struct ignore_pattern *ignore_last(const struct ignore *set, const char *path, bool directory)
{
    if (!set->count)
        return NULL;
    const char *name = path_name(path);
    return last_match(set, path, name, name + strlen(name), directory);
}

bool ignore_covers(const struct ignore *set, const char *path, bool directory)
{
    const struct ignore_pattern *last = NULL;
    for (; set && !last; set = set->outer)
        last = ignore_last(set, path, directory);
    return last && !last->negated;
}

const struct ignore_pattern *ignore_match(const struct ignore *set, const char *path,
                                          bool directory)
{
    for (const char *name = path; set->count && *name;) {
        const char *end = strchrnul(name, '/');
        const struct ignore_pattern *pattern = last_match(set, path, name, end, *end || directory);
        if (pattern && !pattern->negated)
            return pattern;
        name = end + (*end == '/');
    }
    return NULL;
}

void ignore_quote(struct buf *out, const char *path)
{
    buf_putc(out, '/');
    for (; *path; path++) {
        if (strchr(WILD, *path) || (*path == ' ' && !path[1]))
            buf_putc(out, '\\');
        buf_putc(out, *path == '\n' ? '?' : *path);
    }
}
