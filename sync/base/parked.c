#include "sync/base/parked.h"

#include <sys/stat.h>

#include "client/view_ops.h"
#include "sync/diff/git_file.h"

int parked_load(struct view *base, struct parked *out)
{
    TRY(view_probe_link(base, LINK_PARKED_WITH, &out->with));
    return out->with ? view_link(base, LINK_PARKED_WITHOUT, &out->without) : 0;
}

int parked_store(struct view *base, const struct parked *parked)
{
    TRY(view_set_link(base, LINK_PARKED_WITH, parked->with));
    return view_set_link(base, LINK_PARKED_WITHOUT, parked->without);
}

void parked_drop(struct parked *parked)
{
    view_drop(&parked->with);
    view_drop(&parked->without);
}

static int copy_file(struct view *view, const char *path, struct view *source)
{
    struct attr attr;
    TRY(view_probe_blob(source, path, &attr));
    return attr.inode ? view_graft(view, path, source, path) : view_remove(view, path);
}

int parked_add(struct parked *parked, const char *path, struct view *with, struct view *without)
{
    if (!parked->with) {
        TRY(view_empty(view_client(with), &parked->with));
        TRY(view_empty(view_client(with), &parked->without));
    }
    TRY(copy_file(parked->with, path, with));
    return copy_file(parked->without, path, without);
}

/* 1 if the change is back. */
static int return_file(const struct parked *parked, struct checkout *checkout, struct view *base,
                       struct view *work, const char *path)
{
    AUTO(git_file) struct git_file with = { 0 };
    AUTO(git_file) struct git_file without = { 0 };
    AUTO(git_file) struct git_file now = { 0 };
    AUTO(git_file) struct git_file old = { 0 };
    AUTO(git_file) struct git_file merged = { 0 };
    TRY(git_file_read(checkout, parked->with, path, &with));
    TRY(git_file_read(checkout, parked->without, path, &without));
    TRY(git_file_read(checkout, work, path, &now));
    TRY(git_file_read(checkout, base, path, &old));
    int back = git_file_keeps(&without, &with, &now);
    int clean = back > 0 ? git_file_merge(&without, &old, &with, &merged) : back;
    if (clean <= 0)
        return clean;
    TRY(git_file_equal(&merged, &with) ? copy_file(base, path, parked->with)
                                       : git_file_write(checkout, &merged, base, path));
    return 1;
}

int parked_return(struct parked *parked, struct checkout *checkout, struct view *base,
                  struct view *work)
{
    AUTO(changes) struct changes changes = { 0 };
    AUTO(map) struct map changed = { 0 };
    AUTO(changes) struct changes waiting = { 0 };
    if (!parked->with)
        return 0;
    TRY(view_changes(base, work, 0, &changes));
    TRY(view_changes(parked->without, parked->with, 0, &waiting));
    VEC_EACH (change, &changes)
        map_put(&changed, change->path, NULL);
    VEC_EACH (change, &waiting) {
        bool is_file = !S_ISDIR(change->before.mode) && !S_ISDIR(change->after.mode);
        int back = is_file && map_has(&changed, change->path)
                       ? return_file(parked, checkout, base, work, change->path)
                       : 0;
        if (back != -EFBIG && back != -ESTALE)
            TRY(back);
        if (back > 0) {
            TRY(view_remove(parked->with, change->path));
            TRY(view_remove(parked->without, change->path));
        }
    }
    return 0;
}
