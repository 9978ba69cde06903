/* The tools that read and write one file. The session keeps a hash of what the client last saw in
 * each, so that no write replaces work that the client does not know of. */
#include <inttypes.h>
#include <sys/file.h>
#include <xxhash.h>

#include "cli/mcp/clip.h"
#include "cli/mcp/tools.h"
#include "util/io.h"
#include "util/text.h"

enum {
    DEFAULT_LINES = 2000,
    LOCK_TRIES = 300,
    LOCK_PAUSE_MICROSECONDS = 10000,
};

struct file {
    struct call *call;
    struct beneath root;
    char *path; /* resolved */
    char *key;  /* in session->seen */
    int fd;
    struct buf old, new;
};

#define FILE_OF(call) \
    { \
        .call = (call), .root.top = -1, .fd = -1 \
    }

static void file_drop(struct file *file)
{
    beneath_drop(&file->root);
    fd_drop(&file->fd);
    free(file->path);
    free(file->key);
    buf_drop(&file->old);
    buf_drop(&file->new);
}

static int locate(struct file *file)
{
    struct call *call = file->call;
    TRY(call_open_top(call, &file->root));
    TRY(beneath_resolve(&file->root, params_text(call->arguments, "path"), &file->path));
    file->key = xformat("%" PRIu64 "/%s", call->workspace.id, file->path);
    return 0;
}

static XXH128_hash_t hash_of(const struct buf *bytes)
{
    return XXH3_128bits(buf_text(bytes), bytes->len);
}

/* NULL says that the client has seen the file missing. */
static void remember(const struct file *file, const struct buf *bytes)
{
    struct map *seen = &file->call->session->seen;
    free(map_remove(seen, file->key, strlen(file->key)));
    if (bytes) {
        XXH128_hash_t hash = hash_of(bytes);
        map_put(seen, file->key, xmemdup(&hash, sizeof hash));
    }
}

static int open_file(struct file *file, int flags)
{
    file->fd = io_open(file->root.top, file->path, flags | O_NONBLOCK | O_NOCTTY, 0666);
    return MIN(file->fd, 0);
}

static int load(struct file *file)
{
    struct stat st;
    if (fstat(file->fd, &st) < 0)
        return fail_cause(errno, "cannot read %s", file->path);
    if (S_ISDIR(st.st_mode))
        return fail_bare(EISDIR);
    if (!S_ISREG(st.st_mode))
        return fail(EINVAL, "%s is not a regular file", file->path);
    int r = st.st_size > TOOL_FILE_MAX ? fail_bare(EFBIG)
                                       : io_read_all(file->fd, TOOL_FILE_MAX, &file->old);
    if (r == -EFBIG)
        return fail(r, "%s is larger than %s; use the run tool on it", file->path,
                    text_size(TOOL_FILE_MAX).text);
    return r < 0 ? fail_cause(r, "cannot read %s", file->path) : 0;
}

static int check_text(const struct file *file)
{
    const char *text = buf_text(&file->old);
    if (strlen(text) != file->old.len)
        return fail(EILSEQ, "%s is a binary file of %s; use the run tool on it", file->path,
                    text_size(file->old.len).text);
    for (size_t at = 0, len; at < file->old.len; at += len)
        if (!(len = text_utf8_length(text + at, file->old.len - at)))
            return fail(EILSEQ, "%s is not UTF-8 (at byte %zu); use the run tool on it", file->path,
                        at);
    return 0;
}

/* Appends the lines that the call asks for, as far as they fit, and says where to go on. */
static int print_lines(struct call *call, const char *text)
{
    size_t first = params_number(call->arguments, "offset", 1), next = first, total = 0;
    size_t end = first + params_number(call->arguments, "limit", DEFAULT_LINES);
    for (size_t len; *text; text += len) {
        len = strcspn(text, "\n");
        len += text[len] == '\n';
        bool fits = call->text.len + len <= TOOL_OUTPUT_MAX;
        if (++total != next || next == end || (!fits && next > first))
            continue;
        buf_add(&call->text, text, clip_length(text, len, TOOL_OUTPUT_MAX));
        if (!fits)
            buf_printf(&call->text, "\n[line %zu is cut short: it has %zu bytes]\n", total, len);
        next++;
    }
    if (first > MAX(total, 1))
        return fail(EINVAL, "offset %zu is past the end: there are %zu lines", first, total);
    if (next <= total)
        buf_printf(&call->text, "[lines %zu to %zu of %zu; go on with offset %zu]", first, next - 1,
                   total, next);
    return 0;
}

static int print_directory(struct file *file)
{
    AUTO(strings) struct strings names = { 0 };
    int r = io_list(file->fd, "", &names);
    if (r < 0)
        return fail_cause(r, "cannot list %s", file->path);
    strings_sort(&names);
    AUTO(buf) struct buf listing = { 0 };
    VEC_EACH (name, &names) {
        struct stat st;
        bool is_dir =
            fstatat(file->fd, *name, &st, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(st.st_mode);
        text_escape(&listing, *name, strlen(*name), "");
        buf_puts(&listing, is_dir ? "/\n" : "\n");
    }
    return print_lines(file->call, buf_text(&listing));
}

static int read_file(struct call *call)
{
    AUTO(file) struct file file = FILE_OF(call);
    TRY(locate(&file));
    int r = open_file(&file, O_RDONLY);
    if (r == -ENOENT)
        remember(&file, NULL);
    if (r < 0)
        return fail_cause(r, "cannot read %s", file.path);
    r = load(&file);
    if (r == -EISDIR)
        return print_directory(&file);
    TRY(r);
    /* Being told that it is binary is all the reading that such a file can get. */
    remember(&file, &file.old);
    TRY(check_text(&file));
    return print_lines(call, buf_text(&file.old));
}

static int cannot_write(const struct file *file, int code)
{
    const struct workspace *workspace = &file->call->workspace;
    if (workspace->read_only)
        return fail(code, "cannot write %s: '%s' is read-only", file->path, workspace->name);
    AUTO(buf) struct buf globs = { 0 };
    if (code == -EACCES || code == -EPERM || code == -EROFS)
        VEC_EACH (glob, &workspace->writable)
            buf_printf(&globs, " %s", *glob);
    if (globs.len)
        return fail_cause(code, "cannot write %s, where only these are writable:%s", file->path,
                          globs.data);
    return fail_cause(code, "cannot write %s", *file->path ? file->path : ".");
}

static int stale(const struct file *file, const char *how)
{
    return fail(ESTALE, "%s has %s since you read it, so nothing was written; read it again",
                file->path, how);
}

/* Other servers hold the same lock from their check to their write. */
static int lock(const struct file *file)
{
    for (int tries = 0; flock(file->fd, LOCK_EX | LOCK_NB) < 0; tries++) {
        if (errno != EWOULDBLOCK)
            return fail_cause(errno, "cannot lock %s", file->path);
        if (tries == LOCK_TRIES)
            return fail(EBUSY, "another process has locked %s; try again later", file->path);
        usleep(LOCK_PAUSE_MICROSECONDS);
    }
    return 0;
}

/* Opens, locks and loads a file that is as the client last saw it, if it has seen it. */
static int open_unchanged(struct file *file)
{
    const XXH128_hash_t *seen = map_get(&file->call->session->seen, file->key);
    int r = open_file(file, O_RDWR);
    if (r < 0)
        return r == -ENOENT && seen ? stale(file, "been deleted") : cannot_write(file, r);
    TRY(lock(file));
    TRY(load(file));
    return !seen || XXH128_isEqual(*seen, hash_of(&file->old)) ? 0 : stale(file, "changed");
}

/* A file that the client has not read may be replaced if it holds nobody's work. */
static int check_unread(const struct file *file)
{
    struct call *call = file->call;
    if (map_has(&call->session->seen, file->key))
        return 0;
    AUTO(view) struct view *present = NULL;
    AUTO(view) struct view *base = NULL;
    AUTO(buf) struct buf found = { 0 };
    TRY(view_peek(call->client, call->workspace.name, &present));
    TRY(view_link(present, LINK_BASE, &base));
    if (view_read(base, file->path, TOOL_FILE_MAX, &found) >= 0 && buf_equal(&found, &file->old))
        return 0;
    return fail(ESTALE,
                "%s has changes that you have not read, so nothing was written; read it "
                "first",
                file->path);
}

static int create(struct file *file)
{
    for (const char *slash = file->path; (slash = strchr(slash, '/')); slash++) {
        AUTO(mem) char *folder = xmemdup(file->path, slash - file->path);
        const char *name;
        AUTO(fd) int parent = io_open_parent(file->root.top, folder, &name);
        if (parent < 0 || (mkdirat(parent, name, 0777) < 0 && errno != EEXIST))
            return cannot_write(file, parent < 0 ? parent : fail_bare(errno));
    }
    int r = open_file(file, O_RDWR | O_CREAT | O_EXCL);
    if (r == -EEXIST)
        return fail(ESTALE, "someone else has just made %s; read it first", file->path);
    return r < 0 ? cannot_write(file, r) : lock(file);
}

static int overwrite(int fd, const struct buf *bytes)
{
    TRY(io_pwrite(fd, buf_text(bytes), bytes->len, 0));
    return ftruncate(fd, (off_t)bytes->len) < 0 ? fail_bare(errno) : 0;
}

/* In place, which keeps the mode and the links, and needs no right to write another name. */
static int store(void *context)
{
    struct file *file = context;
    if (file->fd < 0)
        TRY(create(file));
    int r = overwrite(file->fd, &file->new);
    if (r < 0 && overwrite(file->fd, &file->old) < 0)
        return fail_cause(r, "%s may be half written; the restore tool brings it back", file->path);
    if (r < 0)
        return cannot_write(file, r);
    remember(file, &file->new);
    return 0;
}

static int write_file(struct call *call)
{
    AUTO(file) struct file file = FILE_OF(call);
    if (text_ends(params_text(call->arguments, "path"), "/"))
        return fail(EISDIR, "'path' ends in a slash; name a file, and its directories are made");
    TRY(locate(&file));
    int r = open_unchanged(&file);
    if (r != -ENOENT)
        TRY(r < 0 ? r : check_unread(&file));
    buf_puts(&file.new, params_text(call->arguments, "content"));
    TRY(call_in_step(call, store, &file));
    buf_printf(&call->text, "%s %s (%s)", r == -ENOENT ? "Created" : "Wrote", file.path,
               text_size(file.new.len).text);
    return 0;
}

/* Fills file->new, and returns how many places there were. */
static int replace(struct file *file, const char *from, const char *to, bool all)
{
    const char *text = buf_text(&file->old), *found = strstr(text, from);
    if (!found)
        return fail(EINVAL, "old_text is not in %s; it must match exactly, white space %sincluded",
                    file->path, strstr(text, "\r\n") ? "and the file's \\r\\n line ends " : "");
    if (!all && strstr(found + 1, from))
        return fail(EINVAL, "old_text is in %s more than once; give more of it, or set replace_all",
                    file->path);
    int count = 0;
    for (; found && file->new.len <= TOOL_FILE_MAX; found = strstr(text, from), count++) {
        buf_add(&file->new, text, found - text);
        buf_puts(&file->new, to);
        text = found + strlen(from);
    }
    buf_puts(&file->new, text);
    if (file->new.len > TOOL_FILE_MAX)
        return fail(EFBIG, "%s would grow past %s", file->path, text_size(TOOL_FILE_MAX).text);
    return count;
}

static int edit_file(struct call *call)
{
    const char *from = params_text(call->arguments, "old_text");
    if (!*from)
        return fail(EINVAL, "old_text is empty; to make a file, use write_file");
    AUTO(file) struct file file = FILE_OF(call);
    TRY(locate(&file));
    TRY(open_unchanged(&file));
    TRY(check_text(&file));
    int count = replace(&file, from, params_text(call->arguments, "new_text"),
                        params_flag(call->arguments, "replace_all"));
    TRY(count);
    bool was_seen = map_has(&call->session->seen, file.key);
    TRY(call_in_step(call, store, &file));
    /* An edit shows the client nothing of the rest of the file. */
    if (!was_seen)
        remember(&file, NULL);
    buf_printf(&call->text, "Edited %s in %d place%s", file.path, count, plural(count));
    return 0;
}

const struct tool tool_read_file = {
    .name = "read_file",
    .description = "Read a UTF-8 text file, or list a directory. A long one comes in parts, and a "
                   "last line in brackets says where to go on. Secrets read as placeholders.",
    .params =
        (const struct param[]){
            WORKSPACE_PARAM,
            PATH_PARAM,
            { "offset", PARAM_NUMBER, false, "The first line to read (1)", INT32_MAX },
            { "limit", PARAM_NUMBER, false, "How many lines at most (2000)", INT32_MAX },
            { 0 },
        },
    .subject = "path",
    .effect = TOOL_READS,
    .run = read_file,
};

const struct tool tool_write_file = {
    .name = "write_file",
    .description = "Create a text file, with its directories, or replace one. It fails if the file "
                   "has changes that you have not read: then read it again.",
    .params =
        (const struct param[]){
            WORKSPACE_PARAM,
            PATH_PARAM,
            { "content", PARAM_TEXT, true, "The whole new text" },
            { 0 },
        },
    .subject = "path",
    .effect = TOOL_CHANGES,
    .run = write_file,
};

const struct tool tool_edit_file = {
    .name = "edit_file",
    .description = "Replace an exact piece of a text file. It fails if the file has changed since "
                   "you read it: then read it again.",
    .params =
        (const struct param[]){
            WORKSPACE_PARAM,
            PATH_PARAM,
            { "old_text", PARAM_TEXT, true, "The text to replace, which must occur once" },
            { "new_text", PARAM_TEXT, true, "What to put in its place" },
            { "replace_all", PARAM_FLAG, false, "Replace it wherever it occurs" },
            { 0 },
        },
    .subject = "path",
    .effect = TOOL_CHANGES,
    .run = edit_file,
};
