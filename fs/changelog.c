#include "fs/changelog.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "util/error.h"
#include "util/fsmonitor.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

#define FIRST_ANSWER (1ULL << 62)
/* Starts the token of an answer that anything may have changed. Only `git status` then looks at the
 * directories again: any other command keeps their untracked files as they were, beside the new
 * token. So the answer to this token names a file in each directory. */
#define DOUBT "doubt-"

enum {
    /* Past this, git is as quick when it looks at every file. */
    PATHS_MAX = 120 << 10,
    ANSWERS = 16,
};

/* A token is the name of this log and an offset into all the paths that it has ever held. */
struct changelog {
    struct volume *volume;
    struct volume_watcher watcher;
    changed_since_fn *older;
    char name[20];
    uint64_t first_answer;

    struct lock lock; /* over the rest */
    struct buf paths; /* each ended by a NUL */
    uint64_t start;   /* the offset of the first */
    size_t last;      /* where the last one starts, if no token has been given out since */
    uint64_t next_answer;
    struct buf answers[ANSWERS];
};

static void note_change(void *context, const char *path)
{
    struct changelog *log = context;
    if (path && (!*path || text_starts(path, GIT_DIR_NAME "/")))
        return;
    LOCKED(&log->lock);
    if (path && log->last < log->paths.len && text_equal(log->paths.data + log->last, path))
        return;
    if (!path || log->paths.len > PATHS_MAX) {
        log->start += log->paths.len + 1;
        log->paths.len = log->last = 0;
        return;
    }
    log->last = log->paths.len;
    buf_add(&log->paths, path, strlen(path) + 1);
}

int changelog_new(struct volume *volume, changed_since_fn *older, struct changelog **out)
{
    uint64_t name;
    int r = io_random(&name, sizeof name);
    if (r < 0)
        return fail_cause(r, "cannot get random bytes");
    struct changelog *log = *out = xmalloc(sizeof *log);
    *log = (struct changelog){ .volume = volume,
                               .watcher = { log, note_change },
                               .older = older,
                               .lock = LOCK_INIT(RANK_LAST),
                               /* The kernel may still have an earlier daemon's. */
                               .first_answer = FIRST_ANSWER + clock_steady() };
    log->next_answer = log->first_answer;
    snprintf(log->name, sizeof log->name, "%016" PRIx64 "-", name);
    volume_attach(volume, &log->watcher);
    return 0;
}

void changelog_free(struct changelog *log)
{
    if (!log)
        return;
    volume_attach(log->volume, NULL);
    buf_drop(&log->paths);
    for (size_t i = 0; i < ANSWERS; i++)
        buf_drop(&log->answers[i]);
    free(log);
}

/* Appends the next token, and the paths since `token` if this log still has them. */
static bool answer_from_log(struct changelog *log, const char *token, struct buf *out)
{
    LOCKED(&log->lock);
    uint64_t from, end = log->start + log->paths.len;
    log->last = log->paths.len;
    buf_printf(out, "%s%" PRIu64, log->name, end);
    buf_putc(out, '\0');
    if (!text_starts(token, log->name) || text_parse_number(token + strlen(log->name), &from) < 0 ||
        from < log->start || from > end)
        return false;
    buf_add(out, buf_text(&log->paths) + (from - log->start), end - from);
    return true;
}

static struct attr describe(uint64_t inode, const struct buf *answer)
{
    return (struct attr){ .inode = inode,
                          .number = inode,
                          .size = answer->len,
                          .filled = answer->len,
                          .mode = S_IFREG | 0444,
                          .uid = geteuid(),
                          .gid = getegid(),
                          .links = 1 };
}

static int name_each_directory(struct volume *volume, struct buf *out)
{
    AUTO(entries) struct entries waiting = { 0 };
    VEC_PUSH(&waiting, (struct entry){ xstrdup(""), { ROOT_INODE } });
    thread_may_block();
    while (waiting.count) {
        struct entry dir = waiting.items[--waiting.count];
        AUTO(mem) char *path = dir.name;
        AUTO(entries) struct entries entries = { 0 };
        int r = volume_entries(volume, dir.attr.inode, &entries);
        TRY(r == -ENOENT ? 0 : r);
        buf_printf(out, "%s" FSMONITOR_ANY_NAME "%c", path, '\0');
        VEC_EACH (entry, &entries)
            if (S_ISDIR(entry->attr.mode) && !text_equal(entry->name, GIT_DIR_NAME) &&
                strlen(path) < PATH_MAX)
                VEC_PUSH(&waiting,
                         (struct entry){ xformat("%s%s/", path, entry->name), entry->attr });
    }
    return 0;
}

static struct buf make_answer(struct changelog *log, const char *token)
{
    struct buf answer = { 0 };
    bool doubted = text_starts(token, DOUBT);
    bool known = answer_from_log(log, doubted ? token + strlen(DOUBT) : token, &answer);
    /* A write that joins the row of an earlier one is not reported. Up to here git will see it. */
    volume_seal(log->volume);
    if (!known)
        known = log->older(log->volume, token, &answer) >= 0 && answer.len <= PATHS_MAX;
    if (known && doubted)
        known = name_each_directory(log->volume, &answer) >= 0;
    if (known)
        return answer;
    struct buf anything = { 0 };
    buf_printf(&anything, DOUBT "%s%c/%c", answer.data, '\0', '\0');
    buf_drop(&answer);
    return anything;
}

void changelog_ask(struct changelog *log, const char *token, struct attr *out)
{
    struct buf answer = make_answer(log, token);
    LOCKED(&log->lock);
    *out = describe(log->next_answer++, &answer);
    buf_drop(&log->answers[out->inode % ANSWERS]);
    log->answers[out->inode % ANSWERS] = answer;
}

static const struct buf *find_answer(const struct changelog *log, uint64_t inode)
{
    return inode >= log->first_answer && log->next_answer - 1 - inode < ANSWERS
               ? &log->answers[inode % ANSWERS]
               : NULL;
}

int changelog_stat(struct changelog *log, uint64_t inode, struct attr *out)
{
    LOCKED(&log->lock);
    const struct buf *answer = find_answer(log, inode);
    if (!answer)
        return fail_bare(ESTALE);
    *out = describe(inode, answer);
    return 0;
}

ssize_t changelog_read(struct changelog *log, uint64_t inode, uint64_t offset, void *data,
                       size_t len)
{
    LOCKED(&log->lock);
    const struct buf *answer = find_answer(log, inode);
    if (!answer)
        return fail_bare(ESTALE);
    offset = MIN(offset, answer->len);
    len = MIN(len, answer->len - offset);
    memcpy(data, buf_text(answer) + offset, len);
    return (ssize_t)len;
}
