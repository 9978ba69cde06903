#include "util/mounts.h"

#include <ctype.h>
#include <limits.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

#define SOURCE_PREFIX "wsfs:"
#define LINKS_MAX 40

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

int mount_list_workspaces(struct strings *out)
{
    AUTO(mount_table) struct mount_table table = { 0 };
    TRY(mount_table_read(&table));
    VEC_EACH (entry, &table)
        if (entry->worktree)
            strings_add(out, entry->path);
    return 0;
}

int mount_resolve(const struct strings *barred, const char *dir, const char *path, struct buf *out)
{
    AUTO(mem) char *left = xstrdup(path);
    char target[PATH_MAX];
    buf_puts(out, text_equal(dir, "/") ? "" : dir);
    for (size_t at = 0, links = 0; left[at += strspn(left + at, "/")];) {
        size_t len = strcspn(left + at, "/"), parent = out->len;
        if (len > 2 || strncmp(left + at, "..", len) != 0)
            buf_printf(out, "/%.*s", (int)len, left + at);
        else if (len == 2 && parent)
            buf_resize(out, strrchr(out->data, '/') - out->data);
        at += len;
        if (strings_has(barred, out->data))
            return fail_bare(EXDEV);
        ssize_t size = readlink(out->len ? out->data : "/", target, sizeof target);
        if (size < 0 && errno == EINVAL)
            continue;
        if (size < 0 || ++links > LINKS_MAX)
            return size < 0 ? fail_bare(errno) : fail_bare(ELOOP);
        buf_resize(out, *target == '/' ? 0 : parent);
        AUTO(mem) char *before = left;
        left = xformat("%.*s%s", (int)size, target, before + at);
        at = 0;
    }
    buf_puts(out, out->len ? "" : "/");
    return 0;
}

bool mount_is_behind_link(const char *path)
{
    struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS };
    AUTO(fd) int fd = (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
    AUTO(strings) struct strings workspaces = { 0 };
    AUTO(buf) struct buf end = { 0 };
    return fd < 0 && errno == ELOOP &&
           (mount_list_workspaces(&workspaces) < 0 ||
            mount_resolve(&workspaces, "/", path, &end) == -EXDEV);
}

/* As a workspace's directory is while nothing is mounted there. */
static bool is_bare_mount_point(const char *path)
{
    struct stat st;
    AUTO(strings) struct strings names = { 0 };
    return stat(path, &st) == 0 && S_ISDIR(st.st_mode) && !(st.st_mode & S_IWUSR) &&
           st.st_uid == geteuid() && io_list(AT_FDCWD, path, &names) == 0 && !names.count;
}

int mount_filter_search_path(const char *list, struct buf *out)
{
    AUTO(strings) struct strings workspaces = { 0 }, dirs = { 0 };
    TRY(mount_list_workspaces(&workspaces));
    strings_split(&dirs, list, strlen(list), ':');
    VEC_EACH (dir, &dirs) {
        AUTO(buf) struct buf end = { 0 };
        if (**dir != '/' ||
            (mount_resolve(&workspaces, "/", *dir, &end) == 0 && !is_bare_mount_point(end.data)))
            buf_printf(out, "%s%s", out->data ? ":" : "", *dir);
    }
    return 0;
}

static const char *given_path;

int mount_guard_variable(const char *name)
{
    AUTO(buf) struct buf list = { 0 };
    TRY(mount_filter_search_path(getenv(name) ?: "", &list));
    return (list.data ? setenv(name, list.data, true) : unsetenv(name)) < 0 ? fail_bare(errno) : 0;
}

int mount_guard_path(void)
{
    /* setenv leaves the old text where it is. */
    given_path = getenv("PATH");
    return mount_guard_variable("PATH");
}

const char *mount_given_path(void)
{
    return given_path ?: getenv("PATH");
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
