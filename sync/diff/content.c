#include "sync/diff/content.h"

#include <git2.h>

#include "sync/diff/hunks.h"
#include "sync/git/libgit.h"
#include "util/io.h"
#include "util/tempdir.h"
#include "util/text.h"

enum {
    MARKER_SIZE = 7,
    MARKER_SIZE_MAX = 1000,
};

struct method {
    const char *name;   /* text, binary, union, or a driver's */
    const char *driver; /* the driver's command line, or NULL */
    uint64_t marker_size;
    unsigned style; /* of conflict markers, as libgit2's flags */
    bool ours_wins;
};

static int choose_method(struct checkout *checkout, const char *path, struct method *out)
{
    const struct config *config;
    const char *name, *size;
    TRY(checkout_config(checkout, &config));
    TRY(checkout_attribute(checkout, path, "merge", &name));
    TRY(checkout_attribute(checkout, path, "conflict-marker-size", &size));
    if (!name)
        name = config_get(config, "merge.default");
    if (!name || text_equal(name, "set"))
        name = "text";
    out->name = text_equal(name, "unset") ? "binary" : name;
    AUTO(mem) char *key = xformat("merge.%s.driver", out->name);
    out->driver = config_get(config, key);

    if (!size || text_parse_number(size, &out->marker_size) < 0 || !out->marker_size ||
        out->marker_size > MARKER_SIZE_MAX)
        out->marker_size = MARKER_SIZE;
    const char *style = config_get(config, "merge.conflictstyle");
    out->style = style && text_ends(style, "diff3") ? GIT_MERGE_FILE_STYLE_DIFF3 : 0;
    return 0;
}

static const char *const side_files[SIDES] = { "base", "ours", "theirs" };

/* Expands the placeholders of gitattributes(5), each to one word of the shell. */
static void expand_driver(const struct method *method, const struct content *content,
                          const char *dir, struct buf *out)
{
    static const char files[] = "OAB", labels[] = "SXY";
    for (const char *at = method->driver; *at; at++) {
        char letter = *at == '%' ? at[1] : '\0';
        if (letter && strchr(files, letter)) {
            AUTO(mem) char *file = path_join(dir, side_files[strchr(files, letter) - files]);
            text_shell_quote(out, file);
        } else if (letter && strchr(labels, letter)) {
            text_shell_quote(out, content->labels[strchr(labels, letter) - labels]);
        } else if (letter == 'P') {
            text_shell_quote(out, content->path);
        } else if (letter == 'L') {
            buf_printf(out, "%u", (unsigned)method->marker_size);
        } else {
            buf_putc(out, *at);
            if (letter != '%')
                continue;
        }
        at++;
    }
}

static int run_driver(const struct repo *repo, const struct method *method, struct content *content)
{
    enum {
        FIRST_SHELL_FAILURE = 126
    };
    AUTO(tempdir) struct tempdir tempdir = { 0 };
    TRY(tempdir_make(repo->store, &tempdir));
    for (int side = 0; side < SIDES; side++)
        TRY(tempdir_write(&tempdir, side_files[side], S_IFREG | 0600, &content->sides[side]));
    AUTO(buf) struct buf line = { 0 };
    expand_driver(method, content, tempdir.path, &line);
    struct process_spec spec = { .argv = ARGV("sh", "-c", buf_text(&line)),
                                 .env = repo->env.items,
                                 .dir = repo->worktree };
    AUTO(process) struct process child = { 0 };
    TRY(process_start(&spec, PROCESS_NULL, STDERR_FILENO, STDERR_FILENO, &child));
    int status = process_wait(&child);
    TRY(status);
    if (status >= FIRST_SHELL_FAILURE)
        return fail(EIO, "the merge driver for %s failed with status %d; check merge.%s.driver",
                    content->path, status, method->name);
    int r = io_read_file(tempdir.fd, side_files[SIDE_OURS], CONTENT_MERGE_MAX, &content->merged);
    if (r < 0)
        return fail_cause(r, "cannot read what the merge driver made of %s", content->path);
    return status ? CONTENT_MARKED : CONTENT_CLEAN;
}

static int merge_lines(const struct method *method, unsigned algorithm, struct content *content)
{
    git_merge_file_input inputs[SIDES];
    for (int side = 0; side < SIDES; side++)
        inputs[side] = (git_merge_file_input){ .version = GIT_MERGE_FILE_INPUT_VERSION,
                                               .ptr = buf_text(&content->sides[side]),
                                               .size = content->sides[side].len };
    git_merge_file_options options = {
        .version = GIT_MERGE_FILE_OPTIONS_VERSION,
        .ancestor_label = content->labels[SIDE_BASE],
        .our_label = content->labels[SIDE_OURS],
        .their_label = content->labels[SIDE_THEIRS],
        .favor = method->ours_wins                   ? GIT_MERGE_FILE_FAVOR_OURS
                 : text_equal(method->name, "union") ? GIT_MERGE_FILE_FAVOR_UNION
                                                     : GIT_MERGE_FILE_FAVOR_NORMAL,
        .flags = method->style | algorithm,
        .marker_size = (unsigned short)method->marker_size,
    };
    git_merge_file_result result = { 0 };
    int r = git_merge_file(&result, &inputs[SIDE_BASE], &inputs[SIDE_OURS], &inputs[SIDE_THEIRS],
                           &options);
    TRY(libgit_check(r, "merge", content->path));
    buf_resize(&content->merged, 0);
    buf_add(&content->merged, result.ptr, result.len);
    bool clean = result.automergeable;
    git_merge_file_result_free(&result);
    return clean ? CONTENT_CLEAN : CONTENT_MARKED;
}

static int merge_text(const struct method *method, struct content *content)
{
    if (text_equal(method->name, "binary"))
        return CONTENT_BINARY;
    for (int side = 0; side < SIDES; side++)
        if (hunks_is_binary(&content->sides[side]))
            return CONTENT_BINARY;
    TRY(libgit_init());
    /* git aligns lines by histogram, which libgit2 lacks. Patience is its nearest kin, and where
     * lines repeat so much that the two part ways, the default alignment may still be clean. */
    int result = merge_lines(method, GIT_MERGE_FILE_DIFF_PATIENCE, content);
    if (result == CONTENT_MARKED)
        result = merge_lines(method, 0, content);
    if (result != CONTENT_MARKED || !content->ours_wins)
        return result;
    return merge_lines(&(struct method){ .name = "text", .ours_wins = true },
                       GIT_MERGE_FILE_DIFF_PATIENCE, content);
}

static bool has_crlf(const struct buf *text)
{
    return memmem(buf_text(text), text->len, "\r\n", 2) != NULL;
}

/* git merges files as it stores them, so a side that differs only in what `git add` would convert
 * is unchanged. A filter is not run: a side may hold placeholders, and needs no pointer made. */
static int merge_normalised(struct checkout *checkout, const struct method *method,
                            struct content *content)
{
    const char *filter, *encoding;
    TRY(checkout_attribute(checkout, content->path, "filter", &filter));
    TRY(checkout_attribute(checkout, content->path, "working-tree-encoding", &encoding));
    bool was_crlf = has_crlf(&content->sides[SIDE_OURS]);
    for (int side = 0; side < SIDES && !filter; side++)
        TRY(checkout_to_git(checkout, content->path, &content->sides[side]));
    bool lost_crlf = was_crlf && !has_crlf(&content->sides[SIDE_OURS]);

    int result = method->driver ? run_driver(checkout_repo(checkout), method, content)
                                : merge_text(method, content);
    TRY(result);
    if (encoding && !filter && result != CONTENT_BINARY)
        TRY(checkout_from_git(checkout, content->path, &content->merged));
    else if (lost_crlf && !has_crlf(&content->merged))
        text_end_lines_with_crlf(&content->merged);
    return result;
}

int content_merge(struct checkout *checkout, struct content *content)
{
    struct method method = { 0 };
    TRY(choose_method(checkout, content->path, &method));
    return merge_normalised(checkout, &method, content);
}

void content_drop(struct content *content)
{
    for (int side = 0; side < SIDES; side++)
        buf_drop(&content->sides[side]);
    buf_drop(&content->merged);
}

int content_merge_plain(struct content *content, bool keep_both)
{
    return merge_text(&(struct method){ keep_both ? "union" : "text", .marker_size = MARKER_SIZE },
                      content);
}
