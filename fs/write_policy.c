#include "fs/write_policy.h"

#include "util/ignore.h"
#include "util/text.h"
#include "util/thread.h"

struct permit {
    struct volume *volume;
    bool read_only;
    struct ignore patterns;

    pthread_mutex_t lock; /* over the last refusal, which a program may repeat without end */
    struct buf last_path;
    uint32_t last_pid;
};

int permit_new(struct volume *volume, bool read_only, const struct strings *patterns,
               struct permit **out)
{
    *out = NULL;
    if (!read_only && !patterns->count)
        return 0;
    *out = xmalloc(sizeof **out);
    **out = (struct permit){ volume, read_only, .lock = PTHREAD_MUTEX_INITIALIZER };
    VEC_EACH (pattern, patterns)
        TRY(ignore_add(&(*out)->patterns, "", *pattern));
    return 0;
}

void permit_free(struct permit *permit)
{
    if (!permit)
        return;
    ignore_drop(&permit->patterns);
    buf_drop(&permit->last_path);
    free(permit);
}

bool permit_needs_open(const struct permit *permit)
{
    return permit && !permit->read_only;
}

static bool leads_to_writable(const struct permit *permit, const char *path)
{
    VEC_EACH (pattern, &permit->patterns) {
        if (pattern->negated || !pattern->anchored)
            continue;
        for (const char *slash = pattern->glob; (slash = strchr(slash, '/')); slash++) {
            AUTO(mem) char *parent = xmemdup(pattern->glob, slash - pattern->glob);
            if (glob_match(parent, path, strlen(path), false))
                return true;
        }
    }
    return false;
}

static bool is_repeat(struct permit *permit, const struct actor *actor, const char *path)
{
    LOCKED(&permit->lock);
    if (permit->last_pid == actor->pid && text_equal(buf_text(&permit->last_path), path))
        return true;
    permit->last_pid = actor->pid;
    buf_resize(&permit->last_path, 0);
    buf_puts(&permit->last_path, path);
    return false;
}

/* The patterns bind the agent, not the person who updates its workspace or takes a step back. Only
 * a command that reaches the daemon can begin a step of these kinds. */
static bool is_exempt(const struct actor *actor)
{
    static const char *const kinds[] = { "update", "undo", "restore", "merge" };
    for (size_t i = 0; actor->step && i < COUNT(kinds); i++)
        if (text_equal(step_kind(actor->step), kinds[i]))
            return true;
    return false;
}

static int judge(struct permit *permit, const struct actor *actor, const char *path,
                 enum naming naming)
{
    if (is_exempt(actor) || path_within(path, ".git") ||
        (*path && ignore_match(&permit->patterns, path, naming != NAMING_FILE)) ||
        (naming == NAMING_NEW_DIR && leads_to_writable(permit, path)))
        return 0;
    if (!is_repeat(permit, actor, path))
        history_record(permit->volume, actor, EVENT_REFUSED, *path ? path : ".");
    return -EACCES;
}

int permit_inode(struct permit *permit, const struct actor *actor, uint64_t inode)
{
    if (!permit_needs_open(permit))
        return permit ? -EROFS : 0;
    struct attr attr;
    AUTO(strings) struct strings paths = { 0 };
    TRY(volume_stat(permit->volume, inode, &attr));
    TRY(volume_paths(permit->volume, inode, &paths));
    VEC_EACH (path, &paths)
        TRY(judge(permit, actor, *path, S_ISDIR(attr.mode) ? NAMING_DIR : NAMING_FILE));
    return 0;
}

int permit_name(struct permit *permit, const struct actor *actor, uint64_t dir, const char *name,
                enum naming naming)
{
    if (!permit_needs_open(permit))
        return permit ? -EROFS : 0;
    AUTO(buf) struct buf parent = { 0 };
    TRY(volume_path(permit->volume, dir, &parent));
    AUTO(mem) char *path = path_join(buf_text(&parent), name);
    return judge(permit, actor, path, naming);
}

int permit_move(struct permit *permit, const struct actor *actor, uint64_t from_dir,
                const char *from, uint64_t to_dir, const char *to)
{
    if (!permit_needs_open(permit))
        return permit ? -EROFS : 0;
    struct attr moved;
    TRY(volume_lookup(permit->volume, from_dir, from, &moved));
    enum naming naming = S_ISDIR(moved.mode) ? NAMING_DIR : NAMING_FILE;
    TRY(permit_name(permit, actor, from_dir, from, naming));
    return permit_name(permit, actor, to_dir, to, naming);
}
