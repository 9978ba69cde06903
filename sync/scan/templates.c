/* The stand-ins of the templates that git tracks. They are read from the blobs, since a file may be
 * a fresh copy of the real one. */
#include <xxhash.h>

#include "sync/git/objects.h"
#include "sync/scan/scan.h"
#include "util/error.h"

enum {
    TEMPLATES_MAX = 500
};

struct templates {
    VEC(const char *) paths;
    struct buf ids;
    struct secret_digests *digests;
};

static void templates_drop(struct templates *templates)
{
    free(templates->paths.items);
    buf_drop(&templates->ids);
}

static int read_template(void *context, size_t index, int64_t size, const char *data)
{
    struct templates *templates = context;
    if (data)
        secret_template_read(templates->paths.items[index], data, size, templates->digests);
    return 0;
}

static int ascending(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* A file that a rule covers vouches for no value, whatever it is called. */
static bool is_served(const struct scan *scan, const char *path)
{
    struct secret_match match = secret_rules_match(scan->secrets.rules, path, SECRET_TRACKED);
    return match.action == SECRET_PASS || match.sniff;
}

static int refresh(struct scan *scan)
{
    struct scan_cache *cache = scan->cache;
    const struct dircache *index = &scan->top->index;
    AUTO(templates) struct templates templates = { .digests = &cache->stand_ins };
    VEC_EACH (entry, index) {
        if (templates.paths.count < TEMPLATES_MAX && secret_is_template(entry->path) &&
            S_ISREG(dircache_mode(entry)) && is_served(scan, entry->path)) {
            VEC_PUSH(&templates.paths, entry->path);
            buf_printf(&templates.ids, "%s\n", dircache_oid(index, entry).hex);
        }
    }
    uint64_t digest = XXH3_64bits(buf_text(&templates.ids), templates.ids.len);
    if (digest == cache->templates)
        return 0;
    cache->stand_ins.count = 0;
    if (templates.ids.len)
        TRY(objects_each(&scan->top->repo, &templates.ids, SECRET_SNIFF_LIMIT, read_template,
                         &templates));
    VEC_SORT(&cache->stand_ins, ascending);
    cache->templates = digest;
    return 0;
}

int scan_templates(struct scan *scan)
{
    if (!scan->top->has_templates)
        TRY(refresh(scan));
    scan->top->has_templates = true;
    VEC_EACH (digest, &scan->cache->stand_ins)
        secret_rules_add_stand_in(scan->secrets.rules, *digest);
    return 0;
}
