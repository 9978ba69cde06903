/* The gate for a merge into the working tree. */
#include "sync/gate/change.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

struct file {
    const struct changeset *set;
    const struct delta *delta;
};

static int look_up(void *context, const char *path, struct buf *target)
{
    return view_look_up(((struct file *)context)->set->after, path, target);
}

static int list(void *context, const char *dir, struct entries *out)
{
    return view_list(((struct file *)context)->set->after, dir, out);
}

static int stream(void *context, bool after, piece_fn *take, void *taker)
{
    const struct file *file = context;
    return after ? view_stream(file->set->after, &file->delta->after, take, taker)
                 : view_stream(file->set->before, &file->delta->before, take, taker);
}

static int skim(void *context, uint64_t head, uint64_t hole_max, piece_fn *take, void *taker)
{
    const struct file *file = context;
    return view_skim(file->set->after, &file->delta->after, head, hole_max, take, taker);
}

/* Whether the working tree has something at the path that the scan does not show. */
static bool is_unseen(const struct gate *gate, const struct changeset *set, int top,
                      const char *path)
{
    VEC_EACH (finding, &gate->report)
        if (finding->treatment == TREATED_HIDDEN && path_within(finding->path, path))
            return true;
    const struct scan_finding *above = scan_report_find(&gate->report, path);
    struct stat st;
    return above && above->treatment == TREATED_HIDDEN && !strings_has(&set->dirs_gone, path) &&
           io_stat(top, path, &st, 0, NULL) != -ENOENT;
}

int gate_files(struct gate *gate, const struct changeset *set)
{
    const char *worktree = checkout_repo(gate->checkout)->worktree;
    AUTO(map) struct map judged = { 0 };
    AUTO(fd) int top = open(worktree, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (top < 0)
        return fail_cause(errno, "cannot open %s", worktree);
    VEC_EACH (delta, set) {
        struct gate_change change = { delta->path,       delta->before.mode,
                                      delta->after.mode, .look_up = look_up,
                                      .list = list,      .stream = stream,
                                      .skim = skim,      .context = &(struct file){ set, delta },
                                      .judged = &judged };
        if (!delta->before.inode && is_unseen(gate, set, top, delta->path))
            findings_add(gate->findings, FINDING_REFUSED, delta->path,
                         "it would replace a hidden file");
        else
            TRY(gate_judge(gate, &change));
    }
    return 0;
}

/* The host's own attributes of the file, or of the nearest directory above it. */
static int find_nearest(struct view *host, const struct delta *delta, struct attr *out)
{
    AUTO(mem) char *dir = xstrdup(delta->path);
    *out = delta->before;
    while (!out->inode && path_climb(dir))
        TRY(view_probe(host, dir, out));
    return 0;
}

int gate_ignored_on_host(struct gate *gate, const struct changeset *set,
                         const struct changeset *offered)
{
    VEC_EACH (delta, set) {
        const struct delta *offer = changeset_find(offered, delta->path);
        struct attr nearest;
        if (!offer || !delta_is_admitted(offer))
            continue;
        TRY(find_nearest(set->before, delta, &nearest));
        if (!(nearest.marks & MARK_IGNORED))
            continue;
        if (delta->before.inode)
            gate_hold(gate, delta->path,
                      "you have this file and ignore it, but the workspace does not");
        else if (offer->verdict == WORK_UNIGNORED)
            gate_hold(gate, delta->path,
                      "you have its directory and ignore that, but the workspace does not");
    }
    return 0;
}
