/* Reading one delta's two sides. */
#include "sync/diff/redaction.h"
#include "util/error.h"
#include "util/text.h"

int file_patch_expect(const struct changeset *set)
{
    AUTO(strings) struct strings paths = { 0 };
    VEC_EACH (delta, set) {
        strings_add(&paths, delta->path);
        if (delta->from)
            strings_add(&paths, delta->from);
    }
    return checkout_expect(set->checkout, &paths);
}

static bool is_large(const struct delta *delta)
{
    return MAX(delta->before.size, delta->after.size) > PATCH_FILE_MAX;
}

int file_patch_too_large(const struct changeset *set, const struct delta *delta)
{
    if (!is_large(delta) || delta->similarity == 100)
        return 0;
    if (delta->before.size != delta->after.size || delta->before.mode == delta->after.mode)
        return 1;
    int same = view_same_contents(set->before, delta->before.inode, set->after, delta->after.inode);
    return same < 0 ? same : !same;
}

static int read_side(const struct changeset *set, const struct delta *delta, bool after,
                     struct buf *out)
{
    const struct attr *attr = after ? &delta->after : &delta->before;
    const char *path = after ? delta->path : delta_old_path(delta);
    if (!attr->inode)
        return 0;
    int r = view_read(after ? set->after : set->before, path, PATCH_FILE_MAX, out);
    if (r == -ESTALE)
        return fail(r,
                    "%s was only borrowed from the repository, and has changed there; leave it "
                    "out with ':!%s' after '--'",
                    path, path);
    if (r < 0)
        return fail(r, "cannot read %s: %s", path, error_text(r));
    if (!S_ISREG(attr->mode))
        return 0;
    return delta->masked ? checkout_line_ends_to_git(set->checkout, path, out)
                         : checkout_to_git(set->checkout, path, out);
}

static bool has_too_many_lines(const struct buf *text)
{
    size_t lines = 0;
    for (size_t at = 0; text->len > PATCH_LINES_MAX && at < text->len; at++)
        lines += text->data[at] == '\n';
    return lines > PATCH_LINES_MAX;
}

/* The attribute `diff` overrules what the contents look like. */
static int decide_binary(struct checkout *checkout, struct file_patch *patch)
{
    const struct delta *delta = patch->delta;
    const char *driver = NULL;
    patch->binary = hunks_is_binary(&patch->before) || hunks_is_binary(&patch->after);
    if (S_ISREG(delta->before.mode) || S_ISREG(delta->after.mode))
        TRY(checkout_attribute(checkout, delta->path, "diff", &driver));
    if (driver && (text_equal(driver, "set") || text_equal(driver, "unset"))) {
        patch->binary = text_equal(driver, "unset");
    } else if (driver) {
        const struct config *config;
        AUTO(mem) char *key = xformat("diff.%s.binary", driver);
        TRY(checkout_config(checkout, &config));
        TRY(config_get_bool(config, key, &patch->binary));
    }
    patch->binary |= has_too_many_lines(&patch->before) || has_too_many_lines(&patch->after);
    return 0;
}

int file_patch_load(const struct changeset *set, const struct delta *delta, unsigned context,
                    struct file_patch *out)
{
    *out = (struct file_patch){ .delta = delta };
    int too_large = file_patch_too_large(set, delta);
    if (too_large)
        return too_large < 0 ? too_large
                             : fail(EFBIG,
                                    "%s is too large for a patch (the limit is %s); use --stat, "
                                    "or leave it out with ':!%s' after '--'",
                                    delta->path, text_size(PATCH_FILE_MAX).text, delta->path);
    out->binary = is_large(delta);
    if (out->binary)
        return 0; /* only its name or mode changed */
    const struct secret_known *secrets;
    TRY(read_side(set, delta, false, &out->before));
    TRY(read_side(set, delta, true, &out->after));
    TRY(decide_binary(set->checkout, out));
    TRY(known_values_get(set->checkout, &secrets));
    out->redaction = redaction_new(secrets, out);
    if (out->binary)
        return 0;
    return (set->ignore_space ? hunks_make_ignoring_space : hunks_make)(&out->before, &out->after,
                                                                        context, &out->hunks);
}

int patch_ignore_space(struct changeset *set)
{
    set->ignore_space = true;
    TRY(file_patch_expect(set));
    AUTO(mem) bool *same = xcalloc(set->count, sizeof *same);
    for (size_t i = 0; i < set->count; i++) {
        const struct delta *delta = &set->items[i];
        AUTO(file_patch) struct file_patch patch = { 0 };
        if (delta->from || delta_git_mode(&delta->before) != delta_git_mode(&delta->after) ||
            is_large(delta))
            continue;
        TRY(file_patch_load(set, delta, 0, &patch));
        same[i] = !patch.binary && !patch.hunks.count;
    }
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (same[i])
            free(set->items[i].path);
        else
            set->items[kept++] = set->items[i];
    }
    set->count = kept;
    return 0;
}

void file_patch_drop(struct file_patch *patch)
{
    buf_drop(&patch->before);
    buf_drop(&patch->after);
    hunks_drop(&patch->hunks);
    redaction_free(TAKE(patch->redaction));
}
