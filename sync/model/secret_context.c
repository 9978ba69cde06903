#include "sync/model/secret_context.h"

#include "secrets/mask/mask.h"
#include "util/error.h"
#include "util/io.h"
#include "util/mounts.h"
#include "util/text.h"

enum {
    /* A hidden directory can be a data set; its credentials, if any, are among few files. */
    FILES_PER_DIRECTORY = 200
};

static int configure(struct secret_rules *rules, enum secret_origin origin,
                     const struct config *config)
{
    VEC_EACH (entry, config)
        TRY(secret_rules_configure(rules, origin, entry->key, entry->value));
    return 0;
}

/* git would take all the lines for one, and the rules for one pattern that matches nothing. */
static int check_line_ends(const char *path)
{
    AUTO(buf) struct buf text = { 0 };
    TRY(io_read_file(AT_FDCWD, path, SECRET_SIZE_LIMIT, &text));
    for (size_t i = 0; i < text.len; i++)
        if (text.data[i] == '\r' && text.data[i + 1] != '\n')
            return fail(EINVAL, "a line ends in a carriage return alone; save it with LF or CRLF");
    return 0;
}

int secret_context_rules(const struct repo *repo, const struct config *config,
                         struct secret_rules **out)
{
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new();
    AUTO(mem) char *path = path_join(repo->worktree, SECRET_SETTINGS_FILE);
    struct stat st;
    if (lstat(path, &st) == 0) {
        AUTO(config) struct config committed = { 0 };
        if (mount_is_behind_link(path) || stat(path, &st) < 0 || !S_ISREG(st.st_mode))
            return fail(EINVAL, "%s is not a regular file; replace or remove it", path);
        int r = check_line_ends(path);
        if (r == 0)
            r = config_load_file(repo, path, &committed);
        if (r == 0)
            r = configure(rules, SECRET_FROM_REPOSITORY, &committed);
        if (r < 0)
            return fail(EINVAL, "cannot use %s: %s", path, error_text(r));
    } else if (errno != ENOENT) {
        return fail_cause(errno, "cannot read %s", path);
    }
    TRY(configure(rules, SECRET_FROM_USER, config));
    *out = TAKE(rules);
    return 0;
}

void secret_context_setting_values(const struct secret_context *secrets,
                                   const struct config *config, struct strings *out)
{
    AUTO(buf) struct buf unused = { 0 };
    VEC_EACH (entry, config) {
        const char *first = strchr(entry->key, '.'), *last = strrchr(entry->key, '.');
        if (first != last) {
            AUTO(mem) char *subsection = xmemdup(first + 1, last - first - 1);
            secret_mask_setting(&secrets->key, entry->key, subsection, &unused, out);
        }
        if (entry->value)
            secret_mask_setting(&secrets->key, entry->key, entry->value, &unused, out);
        buf_resize(&unused, 0);
    }
}

int secret_context_read(const char *worktree, const char *path, unsigned facts, struct buf *out,
                        struct stat *st)
{
    AUTO(mem) char *full = path_join(worktree, path);
    if (mount_is_behind_link(full))
        return fail_bare(EXDEV);
    /* Opening a FIFO would wake whatever serves secrets through it. */
    if (stat(full, st) < 0)
        return fail_bare(errno);
    if (!S_ISREG(st->st_mode))
        return S_ISDIR(st->st_mode) ? fail_bare(EISDIR) : fail_bare(EINVAL);
    AUTO(fd) int fd = open(full, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return fail_bare(errno);
    size_t most = MIN((size_t)st->st_size, secret_read_limit(facts)) + 1;
    ssize_t len = io_read(fd, buf_reserve(out, most), most);
    buf_resize(out, out->len + MAX(len, 0));
    return len < 0 ? (int)len : 0;
}

void secret_context_path_values(const struct secret_context *secrets, const char *worktree,
                                const char *path, unsigned facts, struct strings *out)
{
    AUTO(strings) struct strings queue = { 0 };
    strings_add(&queue, path);
    for (size_t i = 0; i < queue.count && i < FILES_PER_DIRECTORY; i++) {
        AUTO(buf) struct buf data = { 0 };
        struct stat st;
        int r = secret_context_read(worktree, queue.items[i], facts, &data, &st);
        if (r == -EISDIR) {
            AUTO(mem) char *full = path_join(worktree, queue.items[i]);
            AUTO(strings) struct strings names = { 0 };
            if (lstat(full, &st) == 0 && S_ISDIR(st.st_mode) &&
                io_list(AT_FDCWD, full, &names) == 0)
                strings_sort(&names);
            VEC_EACH (name, &names)
                strings_adopt(&queue, path_join(queue.items[i], *name));
        } else if (r == 0) {
            secret_read_values(secrets->rules, queue.items[i], facts & ~SECRET_DIRECTORY, &data,
                               out);
        }
    }
}

void secret_context_values(const struct secret_context *secrets, const char *worktree,
                           const struct config *config, const struct scan_report *report,
                           struct strings *out)
{
    secret_context_setting_values(secrets, config, out);
    VEC_EACH (finding, report)
        if (finding->treatment == TREATED_HIDDEN || finding->treatment == TREATED_MASKED)
            secret_context_path_values(secrets, worktree, finding->path, finding->facts, out);
}

int secret_context_load_with(const struct repo *repo, const struct config *config,
                             const struct scan_report *report, struct secret_context *out)
{
    TRY(secret_key_load(repo->store, &out->key));
    TRY(secret_context_rules(repo, config, &out->rules));
    if (report)
        secret_rules_take_stand_ins(out->rules, &report->rules);
    AUTO(strings) struct strings values = { 0 };
    secret_context_values(out, repo->worktree, config, report ?: &(struct scan_report){ 0 },
                          &values);
    out->known = values.count ? secret_known_new(&out->key, &values) : NULL;
    return 0;
}

int secret_context_load(const struct repo *repo, const struct scan_report *report,
                        struct secret_context *out)
{
    *out = (struct secret_context){ 0 };
    AUTO(config) struct config config = { 0 };
    TRY(config_load(repo, &config));
    return secret_context_load_with(repo, &config, report, out);
}

void secret_context_drop(struct secret_context *secrets)
{
    secret_rules_free(secrets->rules);
    secret_known_free(secrets->known);
    explicit_bzero(secrets, sizeof *secrets);
}
