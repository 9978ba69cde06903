/* Between a working tree's bytes and git's. Line ends are converted here, by the rules of
 * gitattributes(5), since every file of a repository may need it. The rest is left to git. */
#include "sync/git/checkout_private.h"
#include "util/error.h"
#include "util/tempdir.h"
#include "util/text.h"

enum {
    STAGED_MAX = 1 << 30,
};

struct conversion {
    struct checkout_owner *owner;
    const char *path; /* as the owner names it */
    bool cleans;      /* a filter is set up for the way into git */
    bool needs_git;   /* a filter, ident or an encoding */
    bool text;        /* CRLF is stored as LF */
    bool guess;       /* but only where the file looks like text */
    bool crlf;        /* and LF is written as CRLF */
};

struct line_ends {
    size_t crlf, lone_lf;
    bool binary;
};

static bool is(const char *value, const char *word)
{
    return value && strcasecmp(value, word) == 0;
}

static bool has_filter(const struct config *config, const char *name, const char *kind)
{
    AUTO(mem) char *key = name ? xformat("filter.%s.%s", name, kind) : NULL;
    return key && *(config_get(config, key) ?: "");
}

static int choose_line_ends(const struct config *config, const char *text, const char *eol,
                            struct conversion *how)
{
    bool input = is(config_get(config, "core.autocrlf"), "input"), autocrlf = false;
    if (!input)
        TRY(config_get_bool(config, "core.autocrlf", &autocrlf));
    bool has_eol = is(eol, "lf") || is(eol, "crlf");
    bool declared = has_eol || is(text, "set") || is(text, "input") || is(text, "auto");
    how->text = !is(text, "unset") && (declared || input || autocrlf);
    how->guess = is(text, "auto") || !declared;
    if (has_eol)
        how->crlf = is(eol, "crlf");
    else if (!is(text, "input") && !input)
        how->crlf = autocrlf || is(config_get(config, "core.eol"), "crlf");
    return 0;
}

static int conversion_for(struct checkout *checkout, const char *path, struct conversion *how)
{
    enum {
        TEXT,
        CRLF,
        EOL,
        FILTER,
        IDENT,
        ENCODING
    };
    static const char *const names[] = { "text",   "crlf",  "eol",
                                         "filter", "ident", "working-tree-encoding" };
    const char *values[COUNT(names)];
    for (size_t i = 0; i < COUNT(names); i++)
        TRY(checkout_attribute(checkout, path, names[i], &values[i]));
    struct checkout_folder *folder;
    const struct config *config;
    TRY(checkout_folder(checkout, path, &folder));
    TRY(owner_config(folder->owner, &config));
    *how =
        (struct conversion){ .owner = folder->owner, .path = path_under(path, folder->owner->top) };
    how->cleans = has_filter(config, values[FILTER], "clean") ||
                  has_filter(config, values[FILTER], "process");
    how->needs_git = how->cleans || has_filter(config, values[FILTER], "smudge") ||
                     is(values[IDENT], "set") ||
                     (values[ENCODING] && !is(values[ENCODING], "unset"));
    return choose_line_ends(config, values[TEXT] ?: values[CRLF], values[EOL], how);
}

static struct line_ends count_line_ends(const struct buf *bytes)
{
    struct line_ends ends = { 0 };
    size_t printable = 0, unprintable = 0;
    for (size_t at = 0; at < bytes->len; at++) {
        uint8_t byte = bytes->data[at];
        if (byte == '\r' && bytes->data[at + 1] == '\n') {
            ends.crlf++;
            at++;
        } else if (byte == '\n') {
            ends.lone_lf++;
        } else if (byte == '\r' || byte == '\0') {
            ends.binary = true;
        } else if (byte != 0x7f && (byte >= ' ' || strchr("\b\t\033\f", byte))) {
            printable++;
        } else if (byte != '\032' || at + 1 < bytes->len) { /* DOS ends a text with ^Z */
            unprintable++;
        }
    }
    ends.binary |= printable / 128 < unprintable;
    return ends;
}

/* git leaves the line ends of a file alone if it was committed with CRLF. */
static int is_staged_with_crlf(const struct conversion *how)
{
    AUTO(buf) struct buf staged = { 0 };
    AUTO(mem) char *name = xformat(":0:%s", how->path);
    how->owner->staged.repo = how->owner->repo;
    int r = object_read(&how->owner->staged, name, STAGED_MAX, &staged);
    if (r < 0 && r != -ENOENT)
        return r;
    struct line_ends ends = count_line_ends(&staged);
    return ends.crlf && !ends.binary;
}

static int store_line_ends(const struct conversion *how, struct buf *bytes)
{
    if (!how->text || !memmem(buf_text(bytes), bytes->len, "\r\n", 2))
        return 0;
    int keep = !how->guess ? 0 : count_line_ends(bytes).binary ? 1 : is_staged_with_crlf(how);
    if (keep)
        return MIN(keep, 0);
    size_t kept = 0;
    for (size_t at = 0; at < bytes->len; at++)
        if (bytes->data[at] != '\r' || bytes->data[at + 1] != '\n')
            bytes->data[kept++] = bytes->data[at];
    buf_resize(bytes, kept);
    return 0;
}

static void write_line_ends(const struct conversion *how, struct buf *bytes)
{
    if (!how->text || !how->crlf)
        return;
    struct line_ends ends = count_line_ends(bytes);
    if (!ends.lone_lf || (how->guess && (ends.binary || ends.crlf)))
        return;
    text_end_lines_with_crlf(bytes);
}

static int pass_through_objects(const struct repo *repo, const char *path, bool to_git,
                                struct buf *bytes)
{
    AUTO(mem) char *as_path = xformat("--path=%s", path);
    AUTO(buf) struct buf id = { 0 };
    AUTO(buf) struct buf converted = { 0 };
    TRY(repo_git(repo,
                 ARGV("-c", "core.safecrlf=false", "-c", "core.looseCompression=0", "hash-object",
                      "-w", "--stdin", to_git ? as_path : "--no-filters"),
                 bytes, &id));
    buf_chomp(&id);
    TRY(repo_git(repo,
                 to_git ? ARGV("cat-file", "blob", buf_text(&id))
                        : ARGV("cat-file", "--filters", as_path, buf_text(&id)),
                 NULL, &converted));
    buf_drop(bytes);
    *bytes = converted;
    converted = (struct buf){ 0 };
    return 0;
}

/* git converts only on the way into or out of an object, so it is lent a store to throw away. */
static int convert_by_git(const struct conversion *how, bool to_git, struct buf *bytes)
{
    AUTO(tempdir) struct tempdir objects = { 0 };
    AUTO(repo) struct repo repo = { 0 };
    TRY(tempdir_make(how->owner->repo->store, &objects));
    repo_copy(how->owner->repo, NULL, &repo);
    env_set(&repo.env, "GIT_OBJECT_DIRECTORY", objects.path);
    int r = pass_through_objects(&repo, how->path, to_git, bytes);
    return r < 0 ? fail(r, "cannot convert %s as .gitattributes asks: %s", how->path, error_text(r))
                 : 0;
}

int checkout_to_git(struct checkout *checkout, const char *path, struct buf *bytes)
{
    struct conversion how;
    TRY(conversion_for(checkout, path, &how));
    return how.needs_git ? convert_by_git(&how, true, bytes) : store_line_ends(&how, bytes);
}

int checkout_from_git(struct checkout *checkout, const char *path, struct buf *bytes)
{
    struct conversion how;
    TRY(conversion_for(checkout, path, &how));
    if (how.needs_git)
        return convert_by_git(&how, false, bytes);
    write_line_ends(&how, bytes);
    return 0;
}

int checkout_is_filtered(struct checkout *checkout, const char *path)
{
    struct conversion how;
    TRY(conversion_for(checkout, path, &how));
    return how.cleans;
}

int checkout_line_ends_to_git(struct checkout *checkout, const char *path, struct buf *bytes)
{
    struct conversion how;
    TRY(conversion_for(checkout, path, &how));
    return store_line_ends(&how, bytes);
}
