/* A new workspace's own branch. Its .git may be an agent's, so nothing in it is trusted, and what
 * cannot be understood is left as it is. */
#include "sync/git/refs.h"
#include "sync/scan/scan.h"

enum {
    REFS_FILE_MAX = 1 << 30
};

static int read_regular(void *volume, const char *name, struct buf *out)
{
    AUTO(mem) char *path = path_join(".git", name);
    struct attr attr;
    if (volume_resolve(volume, path, &attr) < 0 || !S_ISREG(attr.mode))
        return fail_bare(ENOENT);
    return volume_read_file(volume, path, REFS_FILE_MAX, out);
}

/* A branch "wsfs", or one under wsfs/NAME/, would stand in the way of wsfs/NAME. One of that very
 * name would give a repository with no commit one. */
static int clear_way(struct volume *volume, const struct refs *packed, const char *branch)
{
    AUTO(buf) struct buf text = { 0 };
    bool dropped = false;
    VEC_EACH (ref, packed) {
        if (path_within(ref->name, branch) || path_within(branch, ref->name))
            dropped = true;
        else
            buf_printf(&text, "%s %s\n", ref->id.hex, ref->name);
    }
    return dropped ? put_text(volume, ".git", "packed-refs", &text) : 0;
}

int scanner_name_branch(struct volume *volume, const char *name)
{
    /* Whoever held these in the source does not run here. */
    static const char *const locks[] = { "index.lock", "HEAD.lock", "config.lock",
                                         "packed-refs.lock" };
    AUTO(buf) struct buf text = { 0 };
    AUTO(buf) struct buf old_branch = { 0 };
    AUTO(refs) struct refs packed = { 0 };
    struct oid id;
    read_regular(volume, "packed-refs", &text); /* there need be none */
    if (!refs_parse_packed(&text, &packed) ||
        refs_resolve_head(read_regular, volume, &packed, &old_branch, &id) < 0)
        return 0;
    for (size_t i = 0; i < COUNT(locks); i++)
        TRY(put_text(volume, ".git", locks[i], NULL));
    AUTO(mem) char *branch = xformat("refs/heads/wsfs/%s", name);
    TRY(clear_way(volume, &packed, branch));
    buf_resize(&text, 0);
    if (oid_set(&id))
        buf_printf(&text, "%s\n", id.hex);
    TRY(put_text(volume, ".git", branch, &text));
    buf_resize(&text, 0);
    buf_printf(&text, "ref: %s\n", branch);
    return put_text(volume, ".git", "HEAD", &text);
}
