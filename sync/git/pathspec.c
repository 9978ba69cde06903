#include "sync/git/pathspec.h"

#include <fnmatch.h>

#include "util/error.h"
#include "util/follow.h"
#include "util/ignore.h"
#include "util/text.h"

enum magic {
    MAGIC_TOP = 1 << 0,
    MAGIC_EXCLUDE = 1 << 1,
    MAGIC_LITERAL = 1 << 2,
    MAGIC_GLOB = 1 << 3,
    MAGIC_ICASE = 1 << 4,
};

static const struct {
    const char *name, *signs;
    enum magic bit;
} magics[] = {
    { "top", "/", MAGIC_TOP },        { "exclude", "!^", MAGIC_EXCLUDE },
    { "literal", "", MAGIC_LITERAL }, { "glob", "", MAGIC_GLOB },
    { "icase", "", MAGIC_ICASE },
};

struct item {
    char *word;    /* as it was given */
    char *pattern; /* from the top of the working tree */
    size_t fixed;  /* leading bytes that came from the current directory, and so are no pattern */
    unsigned magic;
    bool matched;
};

struct pathspec {
    VEC(struct item) items;
};

/* ":(top,icase)rest" */
static int parse_long_magic(const char *word, unsigned *magic, const char **rest)
{
    const char *end = strchr(word, ')');
    if (!end)
        return fail(EINVAL, "the path '%s' lacks a ')' after its magic words", word);
    AUTO(strings) struct strings names = { 0 };
    strings_split(&names, word + 2, end - word - 2, ',');
    VEC_EACH (name, &names) {
        size_t i = 0;
        while (i < COUNT(magics) && !text_equal(magics[i].name, *name))
            i++;
        if (i == COUNT(magics))
            return fail(EINVAL,
                        "'%s' in the path '%s' is not supported; use top, exclude, "
                        "literal, glob or icase",
                        *name, word);
        *magic |= magics[i].bit;
    }
    if ((*magic & MAGIC_LITERAL) && (*magic & MAGIC_GLOB))
        return fail(EINVAL, "the path '%s' cannot be both literal and glob; choose one", word);
    *rest = end + 1;
    return 0;
}

/* ":!/rest" or ":!:rest". Returns the rest. */
static const char *parse_short_magic(const char *word, unsigned *magic)
{
    const char *at = word + 1;
    for (; *at && strchr("/!^", *at); at++)
        for (size_t i = 0; i < COUNT(magics); i++)
            if (strchr(magics[i].signs, *at))
                *magic |= magics[i].bit;
    return at + (*at == ':');
}

static int parse_item(const struct repo *repo, const char *word, struct item *item)
{
    const char *rest = word;
    if (!*word)
        return fail(EINVAL, "an empty string is no path; use '.' for every path");
    if (text_starts(word, ":("))
        TRY(parse_long_magic(word, &item->magic, &rest));
    else if (*word == ':')
        rest = parse_short_magic(word, &item->magic);

    AUTO(buf) struct buf path = { 0 };
    const char *prefix = item->magic & MAGIC_TOP || *rest == '/' ? "" : repo->prefix;
    struct follow_tree tree = { ARGV(repo->mount ?: repo->worktree, repo->worktree) };
    buf_add(&path, prefix, strlen(prefix) - (*prefix != '\0'));
    if (follow_path(&tree, &path, rest) < 0)
        return fail(EINVAL, "'%s' is outside the repository at %s; name a path inside it", word,
                    repo->worktree);
    const char *last = path_name(rest);
    if (path.len && (!*last || text_equal(last, ".") || text_equal(last, "..")))
        buf_putc(&path, '/');
    for (size_t i = 0; prefix[i] && prefix[i] == buf_text(&path)[i]; i++)
        item->fixed = prefix[i] == '/' ? i + 1 : item->fixed;
    item->pattern = buf_take(&path);
    item->word = xstrdup(word);
    return 0;
}

int pathspec_parse(const struct repo *repo, const struct strings *words, struct pathspec **out)
{
    *out = NULL;
    if (!words->count)
        return 0;
    AUTO(pathspec) struct pathspec *pathspec = xcalloc(1, sizeof *pathspec);
    bool includes = false;
    VEC_EACH (word, words) {
        struct item item = { 0 };
        TRY(parse_item(repo, *word, &item));
        VEC_PUSH(&pathspec->items, item);
        includes |= !(item.magic & MAGIC_EXCLUDE);
    }
    /* As in git, exclusions alone are taken from the current directory. */
    if (!includes)
        VEC_PUSH(&pathspec->items, (struct item){ .word = xstrdup("."),
                                                  .pattern = xstrdup(repo->prefix),
                                                  .magic = MAGIC_LITERAL,
                                                  .matched = true });
    *out = TAKE(pathspec);
    return 0;
}

void pathspec_free(struct pathspec *pathspec)
{
    if (!pathspec)
        return;
    VEC_FREE(&pathspec->items, item, free(item->word), free(item->pattern));
    free(pathspec);
}

static bool item_matches(const struct item *item, const char *path)
{
    if (strncmp(item->pattern, path, item->fixed) != 0)
        return false;
    const char *pattern = item->pattern + item->fixed;
    path += item->fixed;
    size_t len = strlen(pattern);
    bool icase = item->magic & MAGIC_ICASE;
    if ((icase ? strncasecmp : strncmp)(pattern, path, len) == 0 &&
        (!len || pattern[len - 1] == '/' || !path[len] || path[len] == '/'))
        return true;
    if ((item->magic & MAGIC_LITERAL) || !strpbrk(pattern, "*?[\\"))
        return false;
    return item->magic & MAGIC_GLOB ? glob_match(pattern, path, strlen(path), icase)
                                    : fnmatch(pattern, path, icase ? FNM_CASEFOLD : 0) == 0;
}

bool pathspec_matches(struct pathspec *pathspec, const char *path)
{
    if (!pathspec)
        return true;
    bool included = false, excluded = false;
    VEC_EACH (item, &pathspec->items) {
        if (!item_matches(item, path))
            continue;
        item->matched = true;
        *(item->magic & MAGIC_EXCLUDE ? &excluded : &included) = true;
    }
    return included && !excluded;
}

bool pathspec_looks_under(const struct pathspec *pathspec, const char *dir)
{
    VEC_EACH (item, &pathspec->items)
        if (!(item->magic & MAGIC_EXCLUDE) && path_within(item->pattern, dir))
            return true;
    return false;
}

bool pathspec_roots(const struct pathspec *pathspec, struct strings *out)
{
    VEC_EACH (item, &pathspec->items) {
        if (item->magic & MAGIC_EXCLUDE)
            continue;
        const char *pattern = item->pattern;
        size_t len = item->fixed;
        if (!(item->magic & MAGIC_ICASE))
            len += strcspn(pattern + len, item->magic & MAGIC_LITERAL ? "" : "*?[\\");
        while (len && pattern[len] && pattern[len] != '/')
            len--;
        len -= len && pattern[len - 1] == '/';
        if (!len)
            return false;
        strings_adopt(out, xmemdup(pattern, len));
    }
    return true;
}

const char *pathspec_unmatched(const struct pathspec *pathspec)
{
    if (pathspec)
        VEC_EACH (item, &pathspec->items)
            if (!item->matched && !(item->magic & MAGIC_EXCLUDE))
                return item->word;
    return NULL;
}
