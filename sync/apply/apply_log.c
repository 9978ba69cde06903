#include "sync/apply/apply_log.h"

#include "util/error.h"
#include "util/io.h"
#include "util/wire.h"

enum {
    INTENT_VERSION = 1,
    INTENT_SIZE_MAX = 1 << 30,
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

static int explain(const struct intent *intent, int code, const char *verb)
{
    return code < 0
               ? fail_cause(code, "cannot %s %s/" DESK "/" DESK_INTENT, verb, intent->repo->git_dir)
               : 0;
}

int intent_write(const struct intent *intent)
{
    AUTO(buf) struct buf out = { 0 };
    wire_put(&out, intent->committed);
    wire_put(&out, INTENT_VERSION);
    wire_put(&out, intent->id);
    wire_put_text(&out, intent->what);
    wire_put_strings(&out, &intent->stages);
    wire_put(&out, intent->moves.count);
    VEC_EACH (move, &intent->moves) {
        wire_put(&out, move->kind);
        wire_put_text(&out, move->path);
        wire_put(&out, move->mode);
        wire_put(&out, move->stage);
        put_version(&out, &move->seen);
        put_version(&out, &move->staged);
    }
    return explain(intent, io_replace_file(intent->desk, DESK_INTENT, out.data, out.len, 0600),
                   "write");
}

static bool decode(struct wire *in, struct intent *intent)
{
    intent->committed = wire_get(in);
    if (wire_get(in) != INTENT_VERSION)
        return false;
    intent->id = wire_get(in);
    intent->what = xstrdup(wire_get_text(in));
    wire_get_strings(in, &intent->stages);
    for (uint64_t left = wire_get(in); left && !in->bad; left--) {
        struct move move = { .kind = wire_get(in) };
        move.path = xstrdup(wire_get_text(in));
        move.mode = wire_get(in);
        move.stage = wire_get(in);
        get_version(in, &move.seen);
        get_version(in, &move.staged);
        VEC_PUSH(&intent->moves, move);
        if (move.kind > MOVE_PUT || move.stage >= intent->stages.count)
            return false;
    }
    return !in->bad && !in->left;
}

int intent_read(struct intent *intent)
{
    AUTO(buf) struct buf bytes = { 0 };
    TRY(explain(intent, io_read_file(intent->desk, DESK_INTENT, INTENT_SIZE_MAX, &bytes), "read"));
    struct wire in = wire_from(bytes.data, bytes.len);
    if (decode(&in, intent))
        return 0;
    return fail(EBADMSG,
                "a merge was interrupted, and its record is damaged; check 'git status', take any "
                "file that you miss from %s/" DESK "/" DESK_STAGE ", and remove %s/" DESK,
                intent->repo->git_dir, intent->repo->git_dir);
}

/* In place, so that it needs no room on a full disk. */
static int set_committed(int fd, uint8_t committed)
{
    TRY(io_pwrite(fd, &committed, 1, 0));
    return fdatasync(fd) < 0 ? -errno : 0;
}

int intent_commit(struct intent *intent)
{
    AUTO(fd) int fd = io_open(intent->desk, DESK_INTENT, O_RDWR, 0);
    int r = fd < 0 ? fd : set_committed(fd, true);
    /* The caller rolls back, which a crash must not turn into finishing. */
    if (r < 0 && fd >= 0)
        set_committed(fd, false);
    intent->committed = r == 0;
    return explain(intent, r, "write");
}

int intent_open_stage(const struct intent *intent, size_t stage)
{
    const char *place = intent->stages.items[stage];
    int from = *place ? intent->top : intent->desk;
    /* No scan passes on what lies in a directory named .git. */
    AUTO(mem) char *path = *place ? xformat("%s/.git", place) : xstrdup(DESK_STAGE);
    int fd = io_open(from, path, O_RDONLY | O_DIRECTORY, 0);
    if (fd != -ENOENT)
        return fd;
    TRY(io_make_dirs(from, path, 0700));
    return io_open(from, path, O_RDONLY | O_DIRECTORY, 0);
}

int intent_remove(const struct intent *intent)
{
    VEC_EACH (place, &intent->stages) {
        int r = **place ? io_remove_tree(intent->top, *place)
                        : io_remove_tree(intent->desk, DESK_STAGE);
        if (r < 0)
            return fail_cause(r, "cannot remove the merge's staging directory %s", *place);
    }
    bool gone = unlinkat(intent->desk, DESK_INTENT, 0) == 0 || errno == ENOENT;
    return explain(intent, gone && fsync(intent->desk) == 0 ? 0 : -errno, "remove");
}

void intent_drop(struct intent *intent)
{
    VEC_EACH (move, &intent->moves)
        free(move->path);
    free(intent->moves.items);
    strings_drop(&intent->stages);
    free(intent->what);
}
