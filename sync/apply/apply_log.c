#include "sync/apply/apply_log.h"

#include "util/error.h"
#include "util/io.h"
#include "util/wire.h"

enum {
    LOG_VERSION = 1,
    LOG_SIZE_MAX = 1 << 30,
};

struct file_version file_version_of(const struct stat *st)
{
    return (struct file_version){ st->st_ino, st->st_size, st->st_mtim.tv_sec,
                                  st->st_mtim.tv_nsec };
}

bool file_version_equal(const struct file_version *a, const struct file_version *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static void put_version(struct buf *out, const struct file_version *version)
{
    wire_put(out, version->number);
    wire_put(out, version->size);
    wire_put(out, version->seconds);
    wire_put(out, version->nanoseconds);
}

static void get_version(struct wire *in, struct file_version *version)
{
    version->number = wire_get(in);
    version->size = wire_get(in);
    version->seconds = wire_get(in);
    version->nanoseconds = wire_get(in);
}

static int explain(const struct apply_log *log, int code, const char *verb)
{
    return code < 0 ? fail_cause(code, "cannot %s %s/" MERGE_DIR "/" MERGE_DIR_LOG, verb,
                                 log->repo->git_dir)
                    : 0;
}

int apply_log_write(const struct apply_log *log)
{
    AUTO(buf) struct buf out = { 0 };
    wire_put(&out, log->committed);
    wire_put(&out, LOG_VERSION);
    wire_put(&out, log->id);
    wire_put_text(&out, log->what);
    wire_put_strings(&out, &log->stages);
    wire_put(&out, log->moves.count);
    VEC_EACH (move, &log->moves) {
        wire_put(&out, move->kind);
        wire_put_text(&out, move->path);
        wire_put(&out, move->mode);
        wire_put(&out, move->stage);
        put_version(&out, &move->seen);
        put_version(&out, &move->staged);
    }
    return explain(log, io_replace_file(log->dir, MERGE_DIR_LOG, out.data, out.len, 0600), "write");
}

static bool decode(struct wire *in, struct apply_log *log)
{
    log->committed = wire_get(in);
    if (wire_get(in) != LOG_VERSION)
        return false;
    log->id = wire_get(in);
    log->what = xstrdup(wire_get_text(in));
    wire_get_strings(in, &log->stages);
    for (uint64_t left = wire_get(in); left && !in->bad; left--) {
        struct apply_rename move = { .kind = wire_get(in) };
        move.path = xstrdup(wire_get_text(in));
        move.mode = wire_get(in);
        move.stage = wire_get(in);
        get_version(in, &move.seen);
        get_version(in, &move.staged);
        VEC_PUSH(&log->moves, move);
        if (move.kind > APPLY_PUT || move.stage >= log->stages.count)
            return false;
    }
    return !in->bad && !in->left;
}

int apply_log_read(struct apply_log *log)
{
    AUTO(buf) struct buf bytes = { 0 };
    TRY(explain(log, io_read_file(log->dir, MERGE_DIR_LOG, LOG_SIZE_MAX, &bytes), "read"));
    struct wire in = wire_from(bytes.data, bytes.len);
    if (decode(&in, log))
        return 0;
    return fail(EBADMSG,
                "a merge was interrupted, and its record is damaged; check 'git status', take any "
                "file that you miss from %s/" MERGE_DIR "/" MERGE_DIR_STAGE
                ", and remove %s/" MERGE_DIR,
                log->repo->git_dir, log->repo->git_dir);
}

/* In place, so that it needs no room on a full disk. */
static int set_committed(int fd, uint8_t committed)
{
    TRY(io_pwrite(fd, &committed, 1, 0));
    return fdatasync(fd) < 0 ? fail_bare(errno) : 0;
}

int apply_log_commit(struct apply_log *log)
{
    AUTO(fd) int fd = io_open(log->dir, MERGE_DIR_LOG, O_RDWR, 0);
    int r = fd < 0 ? fd : set_committed(fd, true);
    /* The caller rolls back, which a crash must not turn into finishing. */
    if (r < 0 && fd >= 0)
        set_committed(fd, false);
    log->committed = r == 0;
    return explain(log, r, "write");
}

int apply_log_open_stage(const struct apply_log *log, size_t stage)
{
    const char *place = log->stages.items[stage];
    int from = *place ? log->top : log->dir;
    /* No scan passes on what lies in a directory named .git. */
    AUTO(mem) char *path = *place ? xformat("%s/.git", place) : xstrdup(MERGE_DIR_STAGE);
    int fd = io_open(from, path, O_RDONLY | O_DIRECTORY, 0);
    if (fd != -ENOENT)
        return fd;
    TRY(io_make_dirs(from, path, 0700));
    return io_open(from, path, O_RDONLY | O_DIRECTORY, 0);
}

int apply_log_remove(const struct apply_log *log)
{
    VEC_EACH (place, &log->stages) {
        int r =
            **place ? io_remove_tree(log->top, *place) : io_remove_tree(log->dir, MERGE_DIR_STAGE);
        if (r < 0)
            return fail_cause(r, "cannot remove the merge's staging directory %s", *place);
    }
    bool gone = unlinkat(log->dir, MERGE_DIR_LOG, 0) == 0 || errno == ENOENT;
    return explain(log, gone && fsync(log->dir) == 0 ? 0 : fail_bare(errno), "remove");
}

void apply_log_drop(struct apply_log *log)
{
    VEC_FREE(&log->moves, move, free(move->path));
    strings_drop(&log->stages);
    free(log->what);
}
