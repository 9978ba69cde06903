#include "util/mounts.h"

#include <ctype.h>
#include <sys/sysmacros.h>

#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

#define SOURCE_PREFIX "wsfs:"

/* Undoes escapes of `mark` and `digits` digits, in place. */
static char *unescape(char *text, char mark, size_t digits, int base)
{
    char *to = text;
    for (const char *from = text; *from; to++) {
        char number[4] = { 0 };
        if (*from == mark && strnlen(from + 1, digits) == digits) {
            memcpy(number, from + 1, digits);
            *to = (char)strtol(number, NULL, base);
            from += digits + 1;
        } else {
            *to = *from++;
        }
    }
    *to = '\0';
    return text;
}

/* A line is: id, parent, major:minor, root, path, options..., "-", type, source, options. */
static void add_line(struct mount_table *table, const char *line)
{
    AUTO(strings) struct strings fields = { 0 };
    strings_split(&fields, line, strlen(line), ' ');
    size_t dash = 6;
    while (dash < fields.count && !text_equal(fields.items[dash], "-"))
        dash++;
    if (dash + 2 >= fields.count)
        return;
    char *colon;
    unsigned long major = strtoul(fields.items[2], &colon, 10);
    struct mount_entry entry = {
        .path = xstrdup(unescape(fields.items[4], '\\', 3, 8)),
        .type = xstrdup(fields.items[dash + 1]),
        .device = makedev(major, *colon ? strtoul(colon + 1, NULL, 10) : 0),
    };
    char *source = fields.items[dash + 2];
    if (text_equal(entry.type, MOUNT_TYPE) && text_starts(source, SOURCE_PREFIX))
        entry.worktree = xstrdup(unescape(source + strlen(SOURCE_PREFIX), '%', 2, 16));
    VEC_PUSH(table, entry);
}

int mount_table_read(struct mount_table *out)
{
    AUTO(buf) struct buf text = { 0 };
    int r = io_read_file(AT_FDCWD, "/proc/self/mountinfo", 256 << 20, &text);
    if (r < 0)
        return fail_cause(r, "cannot read /proc/self/mountinfo");
    AUTO(strings) struct strings lines = { 0 };
    strings_split(&lines, text.data, text.len, '\n');
    VEC_EACH (line, &lines)
        add_line(out, *line);
    return 0;
}

DEFINE_LIST_DROP(mount_table, entry, free(entry->path), free(entry->type), free(entry->worktree))

const struct mount_entry *mount_table_find(const struct mount_table *table, const char *path)
{
    const struct mount_entry *found = NULL;
    VEC_EACH (entry, table)
        if (path_within(path, entry->path) &&
            (!found || strlen(entry->path) >= strlen(found->path)))
            found = entry;
    return found;
}

static bool is_in_workspace(const struct mount_table *table, const char *path)
{
    const struct mount_entry *entry = path ? mount_table_find(table, path) : NULL;
    return entry && entry->worktree;
}

int mount_filter_search_path(const char *list, struct buf *out)
{
    AUTO(mount_table) struct mount_table table = { 0 };
    AUTO(strings) struct strings dirs = { 0 };
    TRY(mount_table_read(&table));
    strings_split(&dirs, list, strlen(list), ':');
    VEC_EACH (dir, &dirs) {
        if (is_in_workspace(&table, *dir))
            continue;
        AUTO(mem) char *real = **dir == '/' ? realpath(*dir, NULL) : NULL;
        if (!is_in_workspace(&table, real))
            buf_printf(out, "%s%s", out->data ? ":" : "", *dir);
    }
    return 0;
}

char *mount_source(const char *worktree)
{
    struct buf out = { 0 };
    buf_puts(&out, SOURCE_PREFIX);
    for (const char *at = worktree; *at; at++) {
        if (isalnum((uint8_t)*at) || strchr("/._-", *at) || (uint8_t)*at >= 0x80)
            buf_putc(&out, *at);
        else
            buf_printf(&out, "%%%02x", (uint8_t)*at);
    }
    return buf_take(&out);
}
