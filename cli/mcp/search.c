/* The search tool: a walk that follows no link and obeys the workspace's .gitignore files. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "cli/mcp/clip.h"
#include "cli/mcp/tools.h"
#include "util/ignore.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    DEFAULT_RESULTS = 200,
    SHOWN_LINE_MAX = 300,
    SEARCH_SECONDS = 30,
    STOP = -ECANCELED, /* ends the walk, with what was found so far */
};

struct pending {
    char *path;
    size_t rules; /* how many ignore patterns apply to it */
};

struct search {
    struct call *call;
    struct beneath root;
    char *start;
    pcre2_code *pattern; /* NULL to list files */
    pcre2_match_data *match;
    struct ignore rules, glob;
    VEC(struct pending) stack;
    struct buf contents;
    size_t results, most, unread;
    int64_t deadline;
};

static void search_drop(struct search *search)
{
    beneath_drop(&search->root);
    free(search->start);
    pcre2_match_data_free(search->match);
    pcre2_code_free(search->pattern);
    ignore_drop(&search->rules);
    ignore_drop(&search->glob);
    VEC_FREE(&search->stack, item, free(item->path));
    buf_drop(&search->contents);
}

static int pattern_error(const char *what, int code)
{
    PCRE2_UCHAR message[200];
    pcre2_get_error_message(code, message, sizeof message);
    return fail(EINVAL, "%s: %s", what, (char *)message);
}

static int compile(struct search *search, const char *pattern)
{
    const json_t *arguments = search->call->arguments;
    uint32_t options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF |
                       (params_flag(arguments, "ignore_case") ? PCRE2_CASELESS : 0) |
                       (params_flag(arguments, "literal") ? PCRE2_LITERAL : 0);
    int code;
    PCRE2_SIZE at;
    search->pattern =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, options, &code, &at, NULL);
    if (!search->pattern)
        return pattern_error("the pattern is no regular expression; mend it, or set literal", code);
    pcre2_jit_compile(search->pattern, PCRE2_JIT_COMPLETE); /* without it, only slower */
    search->match = pcre2_match_data_create(1, NULL);
    return search->match ? 0 : fail_bare(ENOMEM);
}

static int check_time(struct search *search)
{
    if (clock_steady() < search->deadline)
        return 0;
    buf_printf(&search->call->text, "[stopped after %d s; narrow the search]\n", SEARCH_SECONDS);
    return STOP;
}

static int begin_result(struct search *search, const char *path)
{
    struct buf *text = &search->call->text;
    if (search->results == search->most || text->len >= TOOL_OUTPUT_MAX) {
        buf_printf(text, "[more than %zu results; narrow the search]\n", search->results);
        return STOP;
    }
    search->results++;
    text_escape(text, path, strlen(path), "");
    return 0;
}

static int match_line(struct search *search, const char *path, size_t number, const char *line,
                      size_t len)
{
    int r = pcre2_match(search->pattern, (PCRE2_SPTR)line, len, 0, 0, search->match, NULL);
    if (r == PCRE2_ERROR_JIT_STACKLIMIT)
        r = pcre2_match(search->pattern, (PCRE2_SPTR)line, len, 0, PCRE2_NO_JIT, search->match,
                        NULL);
    if (r == PCRE2_ERROR_NOMATCH)
        return check_time(search);
    if (r < 0)
        return pattern_error("the pattern takes too long; use a simpler one", r);
    TRY(begin_result(search, path));
    /* Of a long line, the part around the match. */
    size_t at = pcre2_get_ovector_pointer(search->match)[0], lead = SHOWN_LINE_MAX / 4;
    size_t skip = len > SHOWN_LINE_MAX && at > lead ? clip_length(line, len, at - lead) : 0;
    size_t shown = clip_length(line + skip, len - skip, SHOWN_LINE_MAX);
    buf_printf(&search->call->text, ":%zu:%s%.*s%s\n", number, skip ? "..." : "", (int)shown,
               line + skip, skip + shown < len ? "..." : "");
    return 0;
}

/* Leaves a regular file in search->contents. */
static int load(struct search *search, const char *path)
{
    buf_resize(&search->contents, 0);
    AUTO(fd) int fd = io_open(search->root.top, path, O_RDONLY | O_NONBLOCK, 0);
    struct stat st;
    if (fd < 0 || fstat(fd, &st) < 0)
        return fd < 0 ? fd : fail_bare(errno);
    if (!S_ISREG(st.st_mode) || st.st_size > TOOL_FILE_MAX)
        return fail_bare(EFBIG);
    return io_read_all(fd, TOOL_FILE_MAX, &search->contents);
}

static int visit_file(struct search *search, const char *path)
{
    if (search->glob.count && !ignore_match(&search->glob, path, false))
        return 0;
    if (!search->pattern) {
        TRY(begin_result(search, path));
        buf_putc(&search->call->text, '\n');
        return 0;
    }
    if (load(search, path) < 0) {
        search->unread++;
        return 0;
    }
    const char *line = buf_text(&search->contents);
    if (strlen(line) != search->contents.len)
        return 0;
    for (size_t number = 1; *line; number++) {
        const char *end = strchrnul(line, '\n');
        TRY(match_line(search, path, number, line, end - line - (end > line && end[-1] == '\r')));
        line = end + (*end != '\0');
    }
    return 0;
}

static void add_rules(struct search *search, const char *dir, const char *name)
{
    AUTO(mem) char *path = path_join(dir, name);
    if (!params_flag(search->call->arguments, "include_ignored") && load(search, path) == 0)
        ignore_add_text(&search->rules, dir, buf_text(&search->contents), search->contents.len);
}

static void visit_directory(struct search *search, const char *path, int fd)
{
    AUTO(strings) struct strings names = { 0 };
    search->unread += io_list(fd, "", &names) < 0;
    strings_sort(&names);
    if (strings_has(&names, ".gitignore"))
        add_rules(search, path, ".gitignore");
    for (size_t i = names.count; i-- > 0;) {
        AUTO(mem) char *child = path_join(path, names.items[i]);
        if (path_within(search->start, child) ||
            (path_within(child, search->start) && !text_equal(names.items[i], ".git")))
            VEC_PUSH(&search->stack, (struct pending){ TAKE(child), search->rules.count });
    }
}

static int visit(struct search *search, const char *path)
{
    AUTO(fd) int fd = io_open(search->root.top, path, O_PATH | O_NOFOLLOW, 0);
    struct stat st;
    if (fd < 0 || fstat(fd, &st) < 0) {
        search->unread += fd != -ENOENT;
        return 0;
    }
    if (ignore_covers(&search->rules, path, S_ISDIR(st.st_mode)) &&
        !path_within(search->start, path))
        return 0;
    if (S_ISDIR(st.st_mode))
        visit_directory(search, path, fd);
    return S_ISREG(st.st_mode) ? visit_file(search, path) : 0;
}

static int walk(struct search *search)
{
    add_rules(search, "", ".git/info/exclude");
    VEC_PUSH(&search->stack, (struct pending){ xstrdup(""), search->rules.count });
    while (search->stack.count) {
        struct pending next = search->stack.items[--search->stack.count];
        AUTO(mem) char *path = next.path;
        ignore_truncate(&search->rules, next.rules);
        TRY(check_time(search));
        TRY(visit(search, path));
    }
    return 0;
}

static int run_search(struct call *call)
{
    AUTO(search)
    struct search search = {
        .call = call,
        .root.top = -1,
        .most = params_number(call->arguments, "limit", DEFAULT_RESULTS),
        .deadline = clock_steady() + SEARCH_SECONDS * SECOND,
    };
    const char *pattern = params_text(call->arguments, "pattern");
    const char *glob = params_text(call->arguments, "glob");
    const char *path = params_text(call->arguments, "path");
    if (pattern && *pattern)
        TRY(compile(&search, pattern));
    if (glob && *glob)
        TRY(ignore_add(&search.glob, "", glob));
    TRY(call_open_top(call, &search.root));
    TRY(beneath_resolve(&search.root, path ? path : "", &search.start));
    AUTO(fd) int start = io_open(search.root.top, search.start, O_PATH, 0);
    if (start < 0)
        return fail_cause(start, "cannot search %s", search.start);
    int r = walk(&search);
    if (r < 0 && r != STOP)
        return r;
    if (!call->text.len)
        buf_puts(&call->text, "No matches\n");
    if (search.unread)
        buf_printf(&call->text, "[%zu left out: unreadable, or larger than %s]\n", search.unread,
                   text_size(TOOL_FILE_MAX).text);
    return 0;
}

const struct tool tool_search = {
    .name = "search",
    .description = "Find lines in text files, as path:line:text. Without a pattern, list files. "
                   "It passes over .git and what .gitignore covers, unless path names it.",
    .params =
        (const struct param[]){
            WORKSPACE_PARAM,
            { "pattern", PARAM_TEXT, false, "A Perl-style regular expression, for one line" },
            { "path", PARAM_TEXT, false, "Only this file or directory" },
            { "glob", PARAM_TEXT, false, "Only files that this gitignore pattern matches: *.py" },
            { "literal", PARAM_FLAG, false, "Take the pattern as plain text" },
            { "ignore_case", PARAM_FLAG, false, "Match either case" },
            { "include_ignored", PARAM_FLAG, false, "Search what .gitignore covers too" },
            { "limit", PARAM_NUMBER, false, "How many results at most (200)", 10000 },
            { 0 },
        },
    .subject = "pattern",
    .effect = TOOL_READS,
    .run = run_search,
};
