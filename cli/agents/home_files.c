#include "cli/agents/home_files.h"

#include "sandbox/launch/runs.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

void home_files_add(struct home_files *files, const char *path, const char *text)
{
    struct home_file file = { xstrdup(path) };
    buf_puts(&file.contents, text);
    VEC_PUSH(files, file);
}

DEFINE_LIST_DROP(home_files, file, free(file->path), buf_drop(&file->contents))

static int install(int home, const struct home_file *file)
{
    AUTO(mem) char *parent = path_parent(file->path);
    AUTO(fd) int dir = io_make_dirs_beneath(home, parent, 0700);
    TRY(dir);
    unlinkat(dir, path_name(file->path), 0);
    AUTO(fd) int fd = io_open(dir, path_name(file->path), O_WRONLY | O_CREAT | O_EXCL, 0600);
    return fd < 0 ? fd : io_write(fd, file->contents.data, file->contents.len);
}

int home_files_install(const struct home_files *files, const char *store, uint64_t id,
                       struct strings *warnings)
{
    AUTO(fd) int home = runs_open_home(store, id);
    TRY(home);
    VEC_EACH (file, files) {
        int r = install(home, file);
        if (r < 0)
            strings_adopt(warnings,
                          xformat("the sandbox lacks ~/%s: %s", file->path, strerror(-r)));
    }
    return 0;
}
