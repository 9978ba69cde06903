#include "sync/gitdir/update_branch.h"

#include "util/text.h"

#include <inttypes.h>
#include <time.h>

void branch_move_drop(struct branch_move *move)
{
    refs_drop(&move->objects);
    buf_drop(&move->index);
}

DEFINE_LIST_DROP(branch_moves, move, branch_move_drop(move))

char *branch_merge_message(const struct oid *host)
{
    return xformat(BRANCH_MERGE_SUBJECT "%.12s", host->hex);
}

static int put_file(const void *writer, const char *path, const struct buf *bytes)
{
    return gitdir_write_file(writer, path, bytes);
}

/* A line of text, or with NULL no file. */
static int put_line(const struct gitdir_writer *writer, const struct gitdir *dir, const char *name,
                    const char *line)
{
    AUTO(mem) char *path = path_join(dir->path, name);
    AUTO(buf) struct buf text = { 0 };
    if (!line && !gitdir_has(dir, name))
        return 0;
    buf_printf(&text, "%s\n", line ?: "");
    return gitdir_write_file(writer, path, line ? &text : NULL);
}

static int write_merge_state(const struct gitdir_writer *writer, const struct branch_move *move)
{
    const struct gitdir *dir = &move->pair->dir;
    bool merging = oid_set(&move->merging);
    AUTO(mem) char *message = merging ? branch_merge_message(&move->merging) : NULL;
    if (!merging && !oid_set(&dir->merging))
        return 0;
    TRY(put_line(writer, dir, "MERGE_MSG", message));
    return put_line(writer, dir, "MERGE_HEAD", merging ? move->merging.hex : NULL);
}

/* With these the agent finds the commits that a replay has left behind. */
static int note_in_reflog(const struct gitdir_writer *writer, const struct branch_move *move)
{
    const struct repo_pair *pair = move->pair;
    if (!oid_set(&pair->head))
        return 0;
    AUTO(mem) char *path = path_join(pair->dir.path, "logs/HEAD");
    AUTO(buf) struct buf log = { 0 };
    TRY(gitdir_file_if_any(writer->before, "", path, &log));
    buf_printf(&log, "%s %s wsfs <wsfs@localhost> %" PRId64 " +0000\t" BRANCH_REFLOG_MESSAGE "\n",
               pair->head.hex, move->commit.hex, (int64_t)time(NULL));
    TRY(gitdir_write_file(writer, path, &log));
    return put_line(writer, &pair->dir, "ORIG_HEAD", pair->head.hex);
}

int branch_move_write(const struct gitdir_writer *writer, const struct branch_move *move)
{
    struct repo_pair *pair = move->pair;
    AUTO(mem) char *index_path = path_join(pair->dir.path, "index");
    AUTO(mem) char *ref_path = path_join(pair->dir.path, pair->dir.branch ?: "HEAD");
    AUTO(gitdir_lock) struct gitdir_lock index_lock = { 0 };
    AUTO(gitdir_lock) struct gitdir_lock ref_lock = { 0 };
    AUTO(buf) struct buf ref = { 0 };
    TRY(gitdir_lock_take(writer, index_path, &index_lock));
    TRY(gitdir_lock_take(writer, ref_path, &ref_lock));
    TRY(repo_pair_give(pair, &move->objects, put_file, writer));
    TRY(write_merge_state(writer, move));
    bool moves = !oid_equal(&move->commit, &pair->head);
    TRY(moves ? note_in_reflog(writer, move) : 0);
    TRY(gitdir_lock_commit(&index_lock, &move->index));
    buf_printf(&ref, "%s\n", move->commit.hex);
    return moves ? gitdir_lock_commit(&ref_lock, &ref) : 0;
}
