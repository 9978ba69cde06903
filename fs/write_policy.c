#include "fs/write_policy.h"

#include "util/error.h"
#include "util/ignore.h"
#include "util/text.h"
#include "util/thread.h"

struct write_policy {
    struct volume *volume;
    bool read_only;
    struct ignore patterns;

    pthread_mutex_t lock; /* over the last refusal, which a program may repeat without end */
    struct buf last_path;
    uint32_t last_pid;
};

int write_policy_new(struct volume *volume, bool read_only, const struct strings *patterns,
                     struct write_policy **out)
{
    *out = NULL;
    if (!read_only && !patterns->count)
        return 0;
    *out = xmalloc(sizeof **out);
    **out = (struct write_policy){ volume, read_only, .lock = PTHREAD_MUTEX_INITIALIZER };
    VEC_EACH (pattern, patterns)
        TRY(ignore_add(&(*out)->patterns, "", *pattern));
    return 0;
}

void write_policy_free(struct write_policy *policy)
{
    if (!policy)
        return;
    ignore_drop(&policy->patterns);
    buf_drop(&policy->last_path);
    free(policy);
}

bool write_policy_needs_open(const struct write_policy *policy)
{
    return policy && !policy->read_only;
}

static bool leads_to_writable(const struct write_policy *policy, const char *path)
{
    VEC_EACH (pattern, &policy->patterns) {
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

static bool is_repeat(struct write_policy *policy, const struct actor *actor, const char *path)
{
    LOCKED(&policy->lock);
    if (policy->last_pid == actor->pid && text_equal(buf_text(&policy->last_path), path))
        return true;
    policy->last_pid = actor->pid;
    buf_resize(&policy->last_path, 0);
    buf_puts(&policy->last_path, path);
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

static int judge(struct write_policy *policy, const struct actor *actor, const char *path,
                 enum naming naming)
{
    if (is_exempt(actor) || path_within(path, GIT_DIR_NAME) ||
        (*path && ignore_match(&policy->patterns, path, naming != NAMING_FILE)) ||
        (naming == NAMING_NEW_DIR && leads_to_writable(policy, path)))
        return 0;
    if (!is_repeat(policy, actor, path))
        history_record(policy->volume, actor, EVENT_REFUSED, *path ? path : ".");
    return fail_bare(EACCES);
}

int write_policy_inode(struct write_policy *policy, const struct actor *actor, uint64_t inode)
{
    if (!write_policy_needs_open(policy))
        return policy ? fail_bare(EROFS) : 0;
    struct attr attr;
    AUTO(strings) struct strings paths = { 0 };
    TRY(volume_stat(policy->volume, inode, &attr));
    TRY(volume_paths(policy->volume, inode, &paths));
    VEC_EACH (path, &paths)
        TRY(judge(policy, actor, *path, S_ISDIR(attr.mode) ? NAMING_DIR : NAMING_FILE));
    return 0;
}

int write_policy_name(struct write_policy *policy, const struct actor *actor, uint64_t dir,
                      const char *name, enum naming naming)
{
    if (!write_policy_needs_open(policy))
        return policy ? fail_bare(EROFS) : 0;
    AUTO(buf) struct buf parent = { 0 };
    TRY(volume_path(policy->volume, dir, &parent));
    AUTO(mem) char *path = path_join(buf_text(&parent), name);
    return judge(policy, actor, path, naming);
}

int write_policy_move(struct write_policy *policy, const struct actor *actor, uint64_t from_dir,
                      const char *from, uint64_t to_dir, const char *to)
{
    if (!write_policy_needs_open(policy))
        return policy ? fail_bare(EROFS) : 0;
    struct attr moved;
    TRY(volume_lookup(policy->volume, from_dir, from, &moved));
    enum naming naming = S_ISDIR(moved.mode) ? NAMING_DIR : NAMING_FILE;
    TRY(write_policy_name(policy, actor, from_dir, from, naming));
    return write_policy_name(policy, actor, to_dir, to, naming);
}
