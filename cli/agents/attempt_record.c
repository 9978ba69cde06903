#include "cli/agents/attempt_record.h"

#include "sandbox/launch/runs.h"
#include "util/io.h"
#include "util/text.h"

#define RECORD "record"

enum {
    RECORD_MAX = 1 << 20,
};

static char *path_of(const char *store, uint64_t id, const char *name)
{
    AUTO(mem) char *dir = runs_private_path(store, id, "try");
    return path_join(dir, name);
}

int attempt_open_output(const char *store, uint64_t id, const char *name, char **path)
{
    *path = path_of(store, id, name);
    int fd = open(*path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    return fd < 0 ? fail_cause(errno, "cannot create %s", *path) : fd;
}

int attempt_read_output(const char *store, uint64_t id, const char *name, size_t most,
                        struct buf *out)
{
    AUTO(mem) char *path = path_of(store, id, name);
    AUTO(fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
    off_t size = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);
    if (size < 0)
        return errno == ENOENT ? 0 : fail_cause(errno, "cannot read %s", path);
    size_t len = MIN((size_t)size, most);
    ssize_t got = io_pread(fd, buf_reserve(out, len), len, size - len);
    if (got < 0)
        return fail_cause((int)got, "cannot read %s", path);
    buf_resize(out, out->len + got);
    return 0;
}

int attempt_record_write(const char *store, uint64_t id, const json_t *record)
{
    AUTO(mem) char *path = path_of(store, id, RECORD), *dir = path_parent(path);
    AUTO(mem) char *text = json_dumps(record, JSON_COMPACT);
    int r = io_make_dirs(AT_FDCWD, dir, 0700);
    if (r >= 0)
        r = io_replace_file(AT_FDCWD, path, text, strlen(text), 0600);
    return r < 0 ? fail_cause(r, "cannot write %s", path) : 0;
}

json_t *attempt_record_read(const char *store, uint64_t id)
{
    AUTO(mem) char *path = path_of(store, id, RECORD);
    AUTO(buf) struct buf text = { 0 };
    return io_read_file(AT_FDCWD, path, RECORD_MAX, &text) < 0
               ? NULL
               : json_loadb(buf_text(&text), text.len, 0, NULL);
}
