#include "util/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "util/error.h"

bool text_ends(const char *text, const char *suffix)
{
    size_t len = strlen(text), tail = strlen(suffix);
    return len >= tail && text_equal(text + len - tail, suffix);
}

static size_t utf8_decode(const char *text, size_t len, uint32_t *point)
{
    static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
    const uint8_t *bytes = (const uint8_t *)text;
    if (!len)
        return 0;
    *point = bytes[0];
    if (*point < 0x80)
        return 1;
    size_t size = *point >= 0xf0 ? 4 : *point >= 0xe0 ? 3 : 2;
    if (*point < 0xc0 || *point >= 0xf8 || size > len)
        return 0;
    *point &= 0x7fU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *point = *point << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = *point >= 0xd800 && *point <= 0xdfff;
    return *point < least[size] || *point > 0x10ffff || surrogate ? 0 : size;
}

size_t text_utf8_length(const char *text, size_t len)
{
    uint32_t point;
    return utf8_decode(text, len, &point);
}

static bool is_control(uint32_t point)
{
    return point < 0x20 || (point >= 0x7f && point < 0xa0) ||
           (point >= 0x202a && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
}

void text_escape(struct buf *out, const char *text, size_t len, const char *keep)
{
    buf_reserve(out, len);
    for (size_t at = 0; at < len;) {
        uint32_t point = 0;
        size_t size = utf8_decode(text + at, len - at, &point);
        if (size && (!is_control(point) || (size == 1 && point && strchr(keep, (int)point)))) {
            buf_add(out, text + at, size);
            at += size;
            continue;
        }
        uint8_t byte = text[at++];
        if (byte == '\n' || byte == '\t' || byte == '\r')
            buf_puts(out, byte == '\n' ? "\\n" : byte == '\t' ? "\\t" : "\\r");
        else
            buf_printf(out, "\\x%02x", byte);
    }
}

char *text_safe(const char *text)
{
    struct buf out = { 0 };
    text_escape(&out, text, strlen(text), "");
    return buf_take(&out);
}

char *text_name_some(const struct strings *names, size_t most)
{
    struct buf text = { 0 };
    for (size_t i = 0; i < MIN(names->count, most); i++) {
        buf_puts(&text, i ? ", " : "");
        text_escape(&text, names->items[i], strlen(names->items[i]), "");
    }
    if (names->count > most)
        buf_printf(&text, " and %zu more", names->count - most);
    return buf_take(&text);
}

void text_shell_quote(struct buf *out, const char *word)
{
    bool plain = *word != '\0';
    for (const char *at = word; *at; at++)
        plain &= isalnum((uint8_t)*at) || strchr("%+,-./:=@_", *at);
    if (plain) {
        buf_puts(out, word);
        return;
    }
    buf_putc(out, '\'');
    for (; *word; word++) {
        if (*word == '\'')
            buf_puts(out, "'\\'");
        buf_putc(out, *word);
    }
    buf_putc(out, '\'');
}

void text_shell_line(struct buf *out, const struct strings *words)
{
    VEC_EACH (word, words) {
        buf_puts(out, word == words->items ? "" : " ");
        text_shell_quote(out, *word);
    }
}

void text_end_lines_with_crlf(struct buf *text)
{
    struct buf converted = { 0 };
    for (size_t at = 0; at < text->len; at++) {
        if (text->data[at] == '\n' && (!at || text->data[at - 1] != '\r'))
            buf_putc(&converted, '\r');
        buf_putc(&converted, text->data[at]);
    }
    buf_drop(text);
    *text = converted;
}

void text_hex(struct buf *out, const void *data, size_t len)
{
    static const char digits[] = "0123456789abcdef";
    for (const uint8_t *byte = data; len; len--, byte++)
        buf_add(out, (char[]){ digits[*byte >> 4], digits[*byte & 15] }, 2);
}

struct unit {
    const char *name;
    uint64_t factor;
};

/* A unit may be cut short, and the first that fits counts. */
static int parse_scaled(const char *text, const struct unit *units, size_t count, uint64_t *out)
{
    if (!isdigit((uint8_t)*text))
        return fail_bare(EINVAL);
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    if (errno)
        return fail_bare(EINVAL);
    if (!*end) {
        *out = number;
        return 0;
    }
    end += *end == ' ' || *end == '.';
    for (size_t i = 0; i < count && *end; i++)
        if (strncasecmp(units[i].name, end, strlen(end)) == 0)
            return __builtin_mul_overflow(number, units[i].factor, out) ? fail_bare(EINVAL) : 0;
    return fail_bare(EINVAL);
}

int text_parse_number(const char *text, uint64_t *out)
{
    return parse_scaled(text, NULL, 0, out);
}

int text_parse_size(const char *text, uint64_t *out)
{
    static const struct unit units[] = {
        { "kib", 1ULL << 10 }, { "mib", 1ULL << 20 }, { "gib", 1ULL << 30 }, { "tib", 1ULL << 40 },
        { "kb", 1ULL << 10 },  { "mb", 1ULL << 20 },  { "gb", 1ULL << 30 },  { "tb", 1ULL << 40 },
    };
    return parse_scaled(text, units, COUNT(units), out);
}

static const struct unit time_units[] = {
    { "seconds", 1 }, { "minutes", 60 }, { "hours", 3600 }, { "days", 86400 }, { "weeks", 604800 },
};

int text_parse_duration(const char *text, uint64_t *out)
{
    return parse_scaled(text, time_units, COUNT(time_units), out);
}

struct short_text text_size(uint64_t bytes)
{
    struct short_text out;
    double scaled = (double)bytes / 1024;
    const char *unit = "KMGTPE";
    for (; scaled >= 1024; unit++)
        scaled /= 1024;
    if (bytes < 1024)
        snprintf(out.text, sizeof out.text, "%" PRIu64 " B", bytes);
    else
        snprintf(out.text, sizeof out.text, "%.1f %ciB", scaled, *unit);
    return out;
}

struct short_text text_duration(uint64_t seconds)
{
    const struct unit *unit = &time_units[COUNT(time_units) - 1];
    while (unit > time_units && seconds < unit->factor)
        unit--;
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%" PRIu64 "%c", seconds / unit->factor, unit->name[0]);
    return out;
}

char *path_join(const char *dir, const char *name)
{
    return xformat("%s%s%s", dir, *dir && *name && !text_ends(dir, "/") ? "/" : "", name);
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_within(const char *path, const char *dir)
{
    size_t len = strlen(dir);
    return !len || (strncmp(path, dir, len) == 0 &&
                    (path[len] == '\0' || path[len] == '/' || dir[len - 1] == '/'));
}

bool path_climb(char *path)
{
    if (!*path)
        return false;
    char *slash = strrchr(path, '/');
    *(slash ? slash : path) = '\0';
    return true;
}

const char *path_inside_git(const char *path)
{
    while (*path) {
        size_t len = strcspn(path, "/");
        bool found = len == strlen(".git") && text_starts(path, ".git");
        path += len + (path[len] == '/');
        if (found)
            return path;
    }
    return NULL;
}

char *path_parent(const char *path)
{
    char *parent = xstrdup(path);
    path_climb(parent);
    return parent;
}

const char *path_under(const char *path, const char *dir)
{
    if (!path_within(path, dir))
        return NULL;
    path += strlen(dir);
    return path + (*dir && *path == '/');
}

char *path_resolve(const char *path)
{
    AUTO(mem) char *known = *path == '/' ? xstrdup("/") : getcwd(NULL, 0);
    AUTO(strings) struct strings parts = { 0 };
    strings_split(&parts, path, strlen(path), '/');
    for (size_t i = 0; known && i < parts.count; i++) {
        const char *part = parts.items[i];
        if (!*part || text_equal(part, "."))
            continue;
        AUTO(mem) char *next = xformat("%s/%s", known[1] ? known : "", part);
        free(known);
        known = realpath(next, NULL);
        if (!known && !text_equal(part, ".."))
            known = TAKE(next);
    }
    return TAKE(known);
}
