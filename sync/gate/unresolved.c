/* The gate's rule on conflicts that an update left in a workspace. They would merge cleanly, since
 * the base has the host's side. */
#include "client/view_ops.h"
#include "sync/diff/content.h"
#include "sync/gate/gate.h"
#include "sync/gitdir/gitdir.h"
#include "sync/model/scan_notes.h"
#include "util/text.h"

#include <limits.h>
#include <sys/stat.h>

int gate_has_markers(struct view *view, const char *path, bool any_label)
{
    /* An attribute can set the length of a marker. */
    const char *ending = any_label ? ">>>>>> " : "> " GATE_HOST_LABEL;
    AUTO(buf) struct buf text = { 0 };
    struct attr attr;
    TRY(view_probe(view, path, &attr));
    int r = S_ISREG(attr.mode) ? view_read(view, path, CONTENT_MERGE_MAX, &text) : 0;
    if (r < 0)
        return r == -EFBIG || r == -ESTALE ? 0 : r;
    const char *start = buf_text(&text), *end = start + text.len;
    for (const char *at = start; (at = memmem(at, end - at, ending, strlen(ending))); at++) {
        const char *line = at;
        while (line > start && line[-1] == '>')
            line--;
        if (line < at && line > start && line[-1] == '\n' &&
            (any_label || strchr("\r\n", at[strlen(ending)])))
            return 1;
    }
    return 0;
}

#define UNDECIDED \
    "one side deleted it, and that conflict has not been resolved with 'git add' or 'git rm'"

/* git has no entry for a side that deleted the file, until someone has decided. */
static bool awaits_deletion(const struct dircache *index, const char *path)
{
    const struct dircache_entry *entry = dircache_find(index, path);
    unsigned stages = 0;
    for (; entry && entry < index->items + index->count && text_equal(entry->path, path); entry++)
        stages |= 1U << dircache_stage(entry);
    return stages == (1U << 1 | 1U << 2) || stages == (1U << 1 | 1U << 3);
}

static int judge(struct gate *gate, const struct changeset *offered, const struct dircache *index,
                 const struct delta *delta, struct view *work)
{
    const struct dircache_entry *entry = dircache_find(index, delta->path);
    bool unmerged = entry && dircache_stage(entry);
    int marked = gate_has_markers(offered->after, delta->path, unmerged);
    int before =
        marked > 0 ? gate_has_markers(offered->before, delta_old_path(delta), unmerged) : 0;
    TRY(MIN(marked, before));
    AUTO(mem) char *beside = xformat("%s" GATE_HOST_SUFFIX, delta->path);
    struct attr other = { 0 };
    if (strlen(path_name(beside)) <= NAME_MAX)
        TRY(view_probe(work, beside, &other));

    if (marked && !before)
        gate_hold(gate, delta->path, "it still has the conflict markers of an update");
    else if (other.inode || (!delta->before.inode && strstr(delta->path, GATE_HOST_SUFFIX)))
        gate_hold(gate, delta->path,
                  "an update left both sides of a conflict here, and neither has been chosen");
    else if (delta->after.inode && awaits_deletion(index, delta->path))
        gate_hold(gate, delta->path, UNDECIDED);
    return 0;
}

/* The index stays empty while the agent is in a merge or a rebase of its own: those conflicts are
 * its business. */
static int read_index(struct view *work, struct dircache *out)
{
    AUTO(inherited_scan) struct inherited_scan inherited = { 0 };
    AUTO(gitdir) struct gitdir dir = { 0 };
    TRY(inherited_scan_load(work, &inherited));
    int r = gitdir_read(work, "", &dir);
    if (r == 0 &&
        (!gitdir_busy(&dir) ||
         (oid_set(&dir.merging) && text_equal(dir.merging.hex, inherited.layout.items->head))))
        r = gitdir_index(&dir, inherited.layout.items->id_len, out);
    return r == -EBADMSG || r == -ENOENT ? 0 : r;
}

int gate_unresolved(struct gate *gate, const struct changeset *offered, struct pathspec *pathspec,
                    struct view *work, bool concludes)
{
    AUTO(dircache) struct dircache index = { 0 };
    TRY(read_index(work, &index));
    VEC_EACH (delta, offered)
        if (pathspec_matches(pathspec, delta->path))
            TRY(judge(gate, offered, &index, delta, work));
    VEC_EACH (entry, &index)
        if (concludes && dircache_stage(entry) && !changeset_find(offered, entry->path) &&
            awaits_deletion(&index, entry->path))
            gate_hold(gate, entry->path, UNDECIDED);
    return 0;
}
