#include "sync/git/lfs.h"

#include "util/text.h"

bool lfs_parse(const char *blob, size_t len, struct oid *out)
{
    static const char key[] = "\noid sha256:";
    if (len >= LFS_POINTER_MAX || !text_starts(blob, "version https://"))
        return false;
    const char *line = strstr(blob, key);
    return line && oid_parse(line + strlen(key), out) == 2 * OID_SHA256 && oid_set(out) &&
           strstr(line, "\nsize ");
}

char *lfs_directory(const char *common_dir, const char *storage)
{
    storage = storage && *storage ? storage : "lfs";
    return *storage == '/' ? path_join(storage, "objects")
                           : xformat("%s/%s/objects", common_dir, storage);
}

char *lfs_path(const char *directory, const struct oid *id)
{
    return xformat("%s/%.2s/%.2s/%s", directory, id->hex, id->hex + 2, id->hex);
}

bool lfs_matches(const struct oid *id, const struct buf *bytes)
{
    struct oid found = oid_of(OID_SHA256, NULL, bytes);
    return oid_equal(&found, id);
}
