#include "fs/marks.h"

#include <signal.h>

#include "util/error.h"
#include "util/text.h"
#include "util/thread.h"

/* An end can be missed: a call that is denied has none. */
#define IDLE_MAX (3600 * SECOND)

enum {
    OPEN_MAX = 128,
    HINT_MAX = 4096,
};

/* What is left of a command however it has been quoted. The caller owns it. */
static char *letters_of(const char *text, size_t most)
{
    AUTO(buf) struct buf kept = { 0 };
    for (; *text && kept.len < most; text++)
        if ((*text >= '0' && *text <= '9') || ((*text | 0x20) >= 'a' && (*text | 0x20) <= 'z'))
            buf_putc(&kept, *text);
    return xstrdup(buf_text(&kept));
}

/* A hook speaks for its agent alone, which another may have started. Otherwise, outside a sandbox,
 * a run is the shells above the caller and the programs that work in the mount, as far as the shell
 * of a terminal. */
static size_t count_run(const struct lineage *all, pid_t sandbox, const char *mount, bool from_hook)
{
    for (size_t i = 1; i < all->count; i++) {
        const struct caller *ancestor = &all->items[i];
        if (!sandbox && i > 1 && ancestor->pid == 1)
            return i;
        if ((sandbox ? ancestor->pid == sandbox : ancestor->leads_terminal) ||
            (from_hook && !ancestor->is_shell))
            return i + 1;
        if (!sandbox && i > 1 && !ancestor->is_shell && !caller_works_in(ancestor, mount))
            return i;
    }
    return all->count;
}

int open_mark_new(struct volume *volume, const struct step_mark *given, pid_t caller, pid_t sandbox,
                  const char *mount, struct open_mark **out)
{
    AUTO(open_mark) struct open_mark *mark = xcalloc(1, sizeof *mark);
    lineage_read(caller, true, &mark->scope);
    mark->scope.count = count_run(&mark->scope, sandbox, mount, given->from_hook);
    if (mark->scope.count < 2)
        return fail(ESRCH, "the mark's caller has ended");
    mark->id = xformat("%.*s", HINT_MAX, given->id);
    mark->command = *given->command ? letters_of(given->command, HINT_MAX) : NULL;
    if (*path_name(given->path)) {
        AUTO(mem) char *parent = path_parent(given->path);
        struct attr attr;
        mark->file = xformat("%.*s", HINT_MAX, path_name(given->path));
        mark->dir = volume_resolve(volume, parent, &attr) < 0 ? 0 : attr.inode;
        mark->inode = volume_resolve(volume, given->path, &attr) < 0 ? 0 : attr.inode;
    }
    mark->used = clock_steady();
    *out = TAKE(mark);
    return 0;
}

void open_mark_free(struct open_mark *mark)
{
    step_drop(&mark->step);
    free(mark->id);
    free(mark->text);
    free(mark->command);
    free(mark->file);
    free(mark);
}

DEFINE_LIST_DROP(open_marks, mark, open_mark_free(*mark))

static bool has_ancestor(const struct lineage *lineage, const struct caller *process)
{
    for (size_t i = 1; i < lineage->count; i++)
        if (lineage->items[i].pid == process->pid && lineage->items[i].started == process->started)
            return true;
    return false;
}

/* The nearest of its caller's ancestors that still runs, or NULL. */
static const struct caller *owner_of(const struct open_mark *mark)
{
    for (size_t i = 1; i < mark->scope.count; i++)
        if (kill(mark->scope.items[i].pid, 0) == 0 || errno != ESRCH)
            return &mark->scope.items[i];
    return NULL;
}

static bool is_ended(const struct open_mark *mark, enum mark_kind kind, const struct open_mark *by)
{
    const struct caller *owner = owner_of(mark);
    if (!owner || by->used - mark->used > IDLE_MAX * (mark->turn ? 24 : 1))
        return true;
    if (!has_ancestor(&by->scope, owner))
        return false;
    return kind == MARK_TURN || kind == MARK_END_TURN ||
           (!mark->turn &&
            (!*mark->id || text_equal(mark->id, by->id) || (kind == MARK_END && !*by->id)));
}

void marks_end(struct open_marks *marks, enum mark_kind kind, const struct open_mark *by)
{
    size_t kept = 0, left = marks->count;
    VEC_EACH (mark, marks) {
        /* Past the limit the oldest give way, and turns last of all. */
        bool crowded = left >= OPEN_MAX * ((*mark)->turn ? 2 : 1);
        if (crowded || is_ended(*mark, kind, by)) {
            open_mark_free(*mark);
            left--;
        } else {
            marks->items[kept++] = *mark;
        }
    }
    marks->count = kept;
}

void marks_add(struct open_marks *marks, struct open_mark *mark)
{
    VEC_PUSH(marks, mark);
}

bool marks_overlap(const struct open_marks *marks)
{
    size_t count = 0;
    VEC_EACH (mark, marks)
        count += !(*mark)->turn;
    return count > 1;
}

void marks_read_commands(const struct lineage *writer, struct strings *out)
{
    for (size_t i = 0; i < writer->count; i++) {
        AUTO(strings) struct strings arguments = { 0 };
        AUTO(buf) struct buf line = { 0 };
        caller_arguments(&writer->items[i], &arguments);
        VEC_EACH (argument, &arguments)
            buf_puts(&line, *argument);
        strings_adopt(out, letters_of(buf_text(&line), SIZE_MAX));
    }
}

/* Times of starting are coarse, and within one of their ticks numbers rise. */
static bool is_younger(const struct caller *one, const struct caller *other)
{
    return one->started != other->started ? one->started > other->started : one->pid > other->pid;
}

/* How many generations the writer is below the mark's scope, or -1 if it lies elsewhere. */
static int depth_below(const struct open_mark *mark, const struct lineage *writer)
{
    for (size_t i = 0; i < writer->count; i++)
        if (has_ancestor(&mark->scope, &writer->items[i]))
            return (int)i;
    return -1;
}

static bool came_before(const struct open_mark *mark, const struct lineage *writer, int depth)
{
    return depth && !is_younger(&writer->items[depth - 1], mark->scope.items);
}

/* How surely the target is the file that the call names, or 0. */
static size_t names_target(const struct open_mark *mark, const struct target *target)
{
    if (!mark->file)
        return 0;
    if (target->inode && (target->inode == mark->inode || target->inode == mark->made))
        return HINT_MAX + 1;
    /* An editor writes a file of a longer name, and renames it. */
    return target->name && strstr(target->name, mark->file) &&
                   (!mark->dir || mark->dir == target->dir)
               ? strlen(mark->file)
               : 0;
}

/* How well the write suits what the call said that it would do. The agent edits files itself, and
 * runs commands in other processes. */
static size_t fit(const struct open_mark *mark, size_t depth, const struct strings *commands,
                  const struct target *target)
{
    if (!depth)
        return mark->file ? 1 + names_target(mark, target) : 0;
    for (size_t i = 0; mark->command && i < MIN(depth, commands->count); i++)
        if (strstr(commands->items[i], mark->command))
            return 2 + strlen(mark->command);
    return mark->command || names_target(mark, target);
}

static uint64_t find_turn(const struct open_marks *marks, const struct lineage *writer,
                          bool is_marked)
{
    uint64_t turn = 0;
    int nearest = LINEAGE_MAX;
    VEC_EACH (mark, marks) {
        int depth = (*mark)->turn ? depth_below(*mark, writer) : -1;
        if (depth >= 0 && depth <= nearest && (is_marked || !came_before(*mark, writer, depth))) {
            turn = (*mark)->turn;
            nearest = depth;
        }
    }
    return turn;
}

struct marks_found marks_find(struct open_marks *marks, const struct lineage *writer,
                              const struct strings *commands, const struct target *target)
{
    struct marks_found found = { 0 };
    int64_t now = clock_steady();
    int nearest = LINEAGE_MAX, lowest = LINEAGE_MAX;
    size_t best = 0;
    VEC_EACH (item, marks) {
        struct open_mark *mark = *item;
        int depth = depth_below(mark, writer);
        lowest = depth < 0 ? lowest : MIN(lowest, depth);
        if (depth < 0 || depth > nearest || mark->turn || now - mark->used > IDLE_MAX)
            continue;
        bool is_server = came_before(mark, writer, depth);
        found.by_target |= mark->file && (is_server || marks_overlap(marks));
        if (is_server && !names_target(mark, target))
            continue;
        size_t score = fit(mark, depth, commands, target);
        if (depth < nearest || score >= best) {
            found.mark = mark;
            nearest = depth;
            best = score;
        }
    }
    if (found.mark)
        found.mark->used = now;
    found.turn = find_turn(marks, writer, found.mark);
    found.below = lowest % LINEAGE_MAX;
    return found;
}
