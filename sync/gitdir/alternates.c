#include "sync/gitdir/alternates.h"

#include "sync/git/pack_index.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

#define LINE_START "../" LAYOUT_SETS "/"

/* What the directory of a set shows. */
struct set_files {
    struct strings packs; /* without their endings */
    struct map loose;     /* the stand-ins, by path */
};

static void set_files_drop(struct set_files *files)
{
    strings_drop(&files->packs);
    map_drop(&files->loose);
}

static int list_set(struct view *view, const char *set, struct set_files *out)
{
    AUTO(entries) struct entries folders = { 0 };
    TRY(gitdir_list(view, "", set, &folders));
    VEC_EACH (folder, &folders) {
        AUTO(entries) struct entries files = { 0 };
        bool has_packs = text_equal(folder->name, "pack");
        TRY(text_equal(folder->name, "info") ? 0 : gitdir_list(view, set, folder->name, &files));
        VEC_EACH (file, &files) {
            AUTO(mem) char *path = path_join(folder->name, file->name);
            if (!has_packs)
                map_put(&out->loose, path, NULL);
            else if (text_ends(file->name, ".idx"))
                strings_adopt(&out->packs, xmemdup(file->name, strlen(file->name) - 4));
        }
    }
    return 0;
}

/* The indexes are the store's, so a pack that the agent has put there is not found, and stays. */
static bool is_covered(const struct set_files *old, const struct set_files *new,
                       const struct packed *objects, const char *packs)
{
    AUTO(packed) struct packed others = { .id_len = objects->id_len };
    MAP_EACH (slot, &old->loose)
        if (!map_has(&new->loose, slot->key))
            return false;
    VEC_EACH (name, &old->packs)
        if (!strings_has(&new->packs, *name) && packed_add(&others, AT_FDCWD, packs, *name) < 0)
            return false;
    return packed_covers(objects, &others);
}

int alternates_renew(const struct gitdir *dir, struct view *scan,
                     const struct scan_layout_checkout *scanned, const char *packs,
                     struct buf *text)
{
    AUTO(mem) char *newest = xformat(LINE_START "%s", scanned->set);
    AUTO(strings) struct strings lines = { 0 };
    strings_split(&lines, buf_text(text), text->len, '\n');
    if (strings_has(&lines, newest))
        return 0;
    AUTO(mem) char *place = layout_alternate(scanned), *indexes = path_join(packs, "pack");
    AUTO(set_files) struct set_files new = { 0 };
    AUTO(packed) struct packed objects = { .id_len = scanned->id_len };
    TRY(list_set(scan, place, &new));
    VEC_EACH (name, &new.packs)
        TRY(packed_add(&objects, AT_FDCWD, indexes, *name));
    buf_resize(text, 0);
    VEC_EACH (line, &lines) {
        AUTO(set_files) struct set_files old = { 0 };
        const char *name = text_starts(*line, LINE_START) ? *line + strlen(LINE_START) : "";
        AUTO(mem) char *set = xformat("%s/" LAYOUT_SETS "/%s", dir->common, name);
        if (!*name || name[strspn(name, "0123456789abcdef")] ||
            list_set(dir->view, set, &old) < 0 || !is_covered(&old, &new, &objects, indexes))
            buf_printf(text, "%s\n", *line);
    }
    buf_printf(text, "%s\n", newest);
    return 0;
}
