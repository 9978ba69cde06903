/* A new workspace's own branch. Its .git may be an agent's, so nothing in it is trusted, and what
 * cannot be understood is left as it is. */
#include "sync/scan/scan.h"

enum {
    REF_FILE_MAX = 4096,
    PACKED_MAX = 1 << 30,
    HOPS_MAX = 5,
};

static int read_regular(struct volume *volume, const char *name, size_t limit, struct buf *out)
{
    AUTO(mem) char *path = path_join(".git", name);
    struct attr attr;
    buf_resize(out, 0);
    TRY(volume_resolve(volume, path, &attr));
    TRY(S_ISREG(attr.mode) ? volume_read_file(volume, path, limit, out) : -EINVAL);
    buf_chomp(out);
    return 0;
}

static bool is_id(const char *text, size_t len)
{
    return (len == 40 || len == 64) && strspn(text, "0123456789abcdef") >= len;
}

/* Leaves `id` empty for a branch with no commit yet. False if HEAD makes no sense. */
static bool resolve_head(struct volume *volume, const struct strings *packed, struct buf *id)
{
    AUTO(mem) char *name = xstrdup("HEAD");
    for (int hop = 0; read_regular(volume, name, REF_FILE_MAX, id) == 0; hop++) {
        if (hop == HOPS_MAX || !text_starts(buf_text(id), "ref: refs/"))
            return is_id(buf_text(id), id->len);
        free(name);
        name = xstrdup(id->data + strlen("ref: "));
    }
    buf_resize(id, 0);
    VEC_EACH (line, packed) {
        size_t len = strcspn(*line, " ");
        if (!id->len && is_id(*line, len) && (*line)[len] && text_equal(*line + len + 1, name))
            buf_add(id, *line, len);
    }
    return !text_equal(name, "HEAD");
}

/* A branch "wsfs", or one under wsfs/NAME/, would stand in the way of wsfs/NAME. One of that very
 * name would give a repository with no commit one. */
static int clear_way(struct volume *volume, const struct strings *packed, const char *branch)
{
    AUTO(buf) struct buf text = { 0 };
    bool dropping = false, dropped = false;
    VEC_EACH (line, packed) {
        const char *name = strchr(*line, ' ');
        if (**line != '^')
            dropping = name && (path_within(name + 1, branch) || path_within(branch, name + 1));
        dropped |= dropping;
        if (!dropping)
            buf_printf(&text, "%s\n", *line);
    }
    return dropped ? put_text(volume, ".git", "packed-refs", &text) : 0;
}

int scanner_name_branch(struct volume *volume, const char *name)
{
    /* Whoever held these in the source does not run here. */
    static const char *const locks[] = { "index.lock", "HEAD.lock", "config.lock",
                                         "packed-refs.lock" };
    AUTO(buf) struct buf text = { 0 };
    AUTO(buf) struct buf id = { 0 };
    AUTO(strings) struct strings packed = { 0 };
    if (read_regular(volume, "packed-refs", PACKED_MAX, &text) == 0)
        strings_split(&packed, buf_text(&text), text.len, '\n');
    if (!resolve_head(volume, &packed, &id))
        return 0;
    for (size_t i = 0; i < COUNT(locks); i++)
        TRY(put_text(volume, ".git", locks[i], NULL));
    AUTO(mem) char *branch = xformat("refs/heads/wsfs/%s", name);
    TRY(clear_way(volume, &packed, branch));
    if (id.len)
        buf_putc(&id, '\n');
    TRY(put_text(volume, ".git", branch, &id));
    buf_resize(&text, 0);
    buf_printf(&text, "ref: %s\n", branch);
    return put_text(volume, ".git", "HEAD", &text);
}
