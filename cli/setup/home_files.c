#include "cli/setup/home_files.h"

#include <fnmatch.h>
#include <stdio.h>
#include <xxhash.h>

#include "cli/setup/home_ledger.h"
#include "sandbox/launch/runs.h"
#include "secrets/rules/rules.h"
#include "util/error.h"
#include "util/io.h"
#include "util/json.h"
#include "util/parallel.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    FILES_PER_THREAD = 64,
    WARNINGS_MAX = 8,
};

/* The work on one path. */
struct task {
    const struct home_file *file;   /* NULL if it is taken back */
    const struct ledger_entry *old; /* or NULL */
    struct ledger_entry now;
    char *warning;
};

struct installation {
    int home;
    const struct sieve *sieve;
    VEC(struct task) tasks;
};

void home_files_add_as(struct home_files *files, enum home_kind kind, const char *path,
                       const char *text)
{
    struct home_file file = { kind, xstrdup(path) };
    buf_puts(&file.contents, text);
    VEC_PUSH(files, file);
}

void home_files_add(struct home_files *files, const char *path, const char *text)
{
    home_files_add_as(files, HOME_TEXT, path, text);
}

void home_files_drop(struct home_files *files)
{
    VEC_FREE(files, file, free(file->path), buf_drop(&file->contents), free(file->source),
             free(file->alias));
    strings_drop(&files->claims);
    sieve_free(files->sieve);
    *files = (struct home_files){ 0 };
}

static void installation_drop(struct installation *job)
{
    fd_drop(&job->home);
    VEC_FREE(&job->tasks, task, free(task->warning));
}

static uint64_t digest_of(const struct buf *contents, bool is_link)
{
    return XXH3_64bits_withSeed(buf_text(contents), contents->len, is_link) ?: 1;
}

/* 0 if nothing is there. What cannot be read has a digest that matches none. */
static uint64_t read_present(int dir, const char *name, struct buf *out)
{
    struct stat st;
    int r = io_stat(dir, name, &st, SECRET_TEXT_LIMIT, out);
    if (r < 0 || !(S_ISREG(st.st_mode) || S_ISLNK(st.st_mode)))
        return r == -ENOENT ? 0 : UINT64_MAX;
    return digest_of(out, S_ISLNK(st.st_mode));
}

static int set_aside(struct task *task, int dir, const char *name)
{
    AUTO(mem) char *aside = NULL;
    TRY(io_set_aside(dir, name, "moved", &aside));
    free(task->warning);
    task->warning =
        xformat("the sandbox's own version of ~/%s is now called %s", task->now.path, aside);
    return 0;
}

/* Whatever else stands where a directory belongs is set aside. */
static int open_parent(int home, struct task *task)
{
    AUTO(mem) char *parent = path_parent(task->now.path);
    int whole = io_open(home, parent, O_PATH | O_DIRECTORY, 0);
    if (whole >= 0)
        return whole;
    /* Or a second thread would set aside the directory that the first has just made. */
    static pthread_mutex_t making = PTHREAD_MUTEX_INITIALIZER;
    LOCKED(&making);
    AUTO(fd) int dir = io_open(home, "", O_PATH | O_DIRECTORY, 0);
    for (char *rest = parent, *name; dir >= 0 && (name = strsep(&rest, "/"));) {
        AUTO(fd) int above = dir;
        dir = io_make_dirs_beneath(above, name, 0700);
        if (dir != -ELOOP && dir != -ENOTDIR)
            continue;
        TRY(set_aside(task, above, name));
        dir = io_make_dirs_beneath(above, name, 0700);
    }
    return fd_take(&dir);
}

/* In one step, since another run may be reading it. */
static int write_file(int dir, const char *name, const struct home_file *file,
                      const struct buf *contents)
{
    AUTO(mem) char *draft = xformat(".wsfs-draft-%d", gettid());
    unlinkat(dir, draft, 0);
    int r;
    if (file->kind == HOME_LINK) {
        r = symlinkat(buf_text(contents), dir, draft) < 0 ? fail_bare(errno) : 0;
    } else {
        int fd = io_open(dir, draft, O_WRONLY | O_CREAT | O_EXCL, file->is_program ? 0700 : 0600);
        r = fd < 0 ? fd : io_write(fd, buf_text(contents), contents->len);
        if (fd >= 0 && close(fd) < 0 && r == 0)
            r = fail_bare(errno);
    }
    if (r == 0 && renameat(dir, draft, dir, name) < 0)
        r = fail_bare(errno);
    if (r < 0)
        unlinkat(dir, draft, 0);
    return r;
}

static int place(int home, struct task *task, const struct buf *contents)
{
    const char *name = path_name(task->now.path);
    uint64_t digest = digest_of(contents, task->file->kind == HOME_LINK);
    uint64_t before = task->old ? task->old->digest : 0;
    AUTO(fd) int dir = open_parent(home, task);
    TRY(dir);
    AUTO(buf) struct buf bytes = { 0 };
    uint64_t present = read_present(dir, name, &bytes);
    bool is_changed = present && present != digest && present != before;
    if (is_changed && digest != before)
        TRY(set_aside(task, dir, name));
    /* A copy's mode may be all that has changed. */
    bool is_right = present == digest && task->file->kind != HOME_COPY;
    if (!is_right && !(is_changed && digest == before))
        TRY(write_file(dir, name, task->file, contents));
    task->now.digest = digest;
    return 0;
}

/* The recursion follows `old` and `new`, which are the user's. */
static void merge_keys(json_t *into, json_t *old, json_t *new)
{
    const char *key;
    json_t *value;
    json_object_foreach (old, key, value) {
        json_t *present = json_object_get(into, key);
        if (json_object_get(new, key))
            continue;
        if (json_is_object(value))
            merge_keys(present, value, NULL);
        if (!json_is_object(value) || !json_object_size(present))
            json_object_del(into, key);
    }
    json_object_foreach (new, key, value) {
        json_t *present = json_object_get(into, key);
        if (json_is_object(value) && json_is_object(present))
            merge_keys(present, json_object_get(old, key), value);
        else
            json_object_set(into, key, value);
    }
}

static int place_keys(int home, struct task *task)
{
    const char *name = path_name(task->now.path), *keys = buf_text(&task->file->contents);
    AUTO(fd) int dir = open_parent(home, task);
    TRY(dir);
    AUTO(buf) struct buf bytes = { 0 }, text = { 0 };
    bool exists = read_present(dir, name, &bytes);
    AUTO(json) json_t *present = json_loadb(buf_text(&bytes), bytes.len, JSON_ALLOW_NUL, NULL);
    if (exists && !json_is_object(present))
        TRY(set_aside(task, dir, name));
    AUTO(json) json_t *merged = json_is_object(present) ? json_deep_copy(present) : json_object();
    AUTO(json) json_t *old = json_loads(task->old ? task->old->keys : "", JSON_ALLOW_NUL, NULL);
    AUTO(json) json_t *new = json_loads(keys, JSON_ALLOW_NUL, NULL);
    merge_keys(merged, old, new);
    if (!json_equal(merged, present)) {
        AUTO(mem) char *dumped = json_dumps(merged, JSON_INDENT(2));
        if (!dumped)
            return fail_bare(ENOMEM);
        buf_printf(&text, "%s\n", dumped);
        TRY(write_file(dir, name, task->file, &text));
    }
    task->now.keys = keys;
    return 0;
}

static int take_back(int home, struct task *task)
{
    const char *name;
    AUTO(fd) int dir = io_open_parent(home, task->now.path, &name);
    AUTO(buf) struct buf bytes = { 0 };
    uint64_t before = task->old ? task->old->digest : 0;
    uint64_t present = before && dir >= 0 ? read_present(dir, name, &bytes) : 0;
    if (present && present != before)
        TRY(set_aside(task, dir, name));
    else if (present && unlinkat(dir, name, 0) < 0)
        return fail_bare(errno);
    task->now.digest = 0;
    return 0;
}

static void remove_empty_parents(int home, const char *path)
{
    AUTO(mem) char *parent = path_parent(path);
    for (; strchr(parent, '/'); path_climb(parent)) {
        const char *name;
        AUTO(fd) int dir = io_open_parent(home, parent, &name);
        if (dir < 0 || unlinkat(dir, name, AT_REMOVEDIR) < 0)
            return;
    }
}

static int read_source(const struct sieve *sieve, const struct home_file *file, struct buf *out)
{
    AUTO(fd) int fd = open(file->source, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    int r = fd < 0 ? fail_bare(errno) : io_read_all(fd, SECRET_TEXT_LIMIT, out);
    if (r == -EFBIG)
        return fail(EPERM, "it is larger than %d MiB", SECRET_TEXT_LIMIT >> 20);
    TRY(r);
    AUTO(mem) char *name = path_join("~", file->path);
    return sieve_pass(sieve, name, file->alias, out);
}

/* A file that is hidden is mentioned once, and one that cannot be read at each run. */
static int copy(const struct installation *job, struct task *task)
{
    AUTO(buf) struct buf contents = { 0 };
    int r = read_source(job->sieve, task->file, &contents);
    if (r < 0) {
        AUTO(mem) char *why = xstrdup(error_text(r));
        TRY(take_back(job->home, task));
        task->now.stamp = r == -EPERM ? task->file->stamp : 0;
        return fail(r, "%s", why);
    }
    TRY(place(job->home, task, &contents));
    task->now.stamp = task->file->stamp;
    return 0;
}

static int run_task(void *context, size_t index)
{
    const struct installation *job = context;
    struct task *task = &job->tasks.items[index];
    const struct home_file *file = task->file;
    if (!file)
        return 0;
    int r = file->kind == HOME_COPY   ? copy(job, task)
            : file->kind == HOME_KEYS ? place_keys(job->home, task)
                                      : place(job->home, task, &file->contents);
    if (r < 0) {
        free(task->warning);
        task->warning = xformat("the sandbox lacks ~/%s: %s", file->path, error_text(r));
    }
    return 0;
}

static void add_task(struct installation *job, const struct home_file *file,
                     const struct ledger_entry *old)
{
    struct task task = { file, old, old ? *old : (struct ledger_entry){ file->path, .keys = "" } };
    task.now.stamp = 0;
    VEC_PUSH(&job->tasks, task);
}

/* Files come directory by directory, so the last one is kept open. */
struct cursor {
    char *path;
    int dir;
};

static void cursor_drop(struct cursor *cursor)
{
    free(cursor->path);
    fd_drop(&cursor->dir);
}

static bool is_there(int home, struct cursor *cursor, const char *path)
{
    AUTO(mem) char *parent = path_parent(path);
    if (!cursor->path || !text_equal(cursor->path, parent)) {
        cursor_drop(cursor);
        cursor->dir = io_open(home, parent, O_PATH | O_DIRECTORY, 0);
        cursor->path = TAKE(parent);
    }
    struct stat st;
    return cursor->dir >= 0 && fstatat(cursor->dir, path_name(path), &st, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool is_claimed(const struct home_files *files, const char *path)
{
    VEC_EACH (claim, &files->claims)
        if (path_within(path, *claim) || fnmatch(*claim, path, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
            return true;
    return false;
}

/* `kept` gets the ledger's entries that need no work. */
static void plan(struct installation *job, const struct home_files *files,
                 const struct ledger *ledger, struct buf *kept)
{
    AUTO(map) struct map listed = { 0 }; /* to the file, if it has a task */
    AUTO(cursor) struct cursor cursor = { NULL, -1 };
    VEC_EACH (file, files) {
        if (map_has(&listed, file->path))
            continue;
        const struct ledger_entry *old = map_get(&ledger->by_path, file->path);
        bool is_done = old && file->stamp && old->stamp == file->stamp &&
                       (!old->digest || is_there(job->home, &cursor, file->path));
        map_put(&listed, file->path, is_done ? NULL : file);
        if (!is_done)
            add_task(job, file, old);
    }
    VEC_EACH (old, &ledger->entries) {
        if (!map_has(&listed, old->path) && is_claimed(files, old->path))
            add_task(job, NULL, old);
        else if (!map_get(&listed, old->path))
            ledger_put(kept, old);
    }
}

static void collect_warnings(const struct installation *job, struct strings *warnings)
{
    size_t count = 0;
    VEC_EACH (task, &job->tasks)
        if (task->warning && ++count <= WARNINGS_MAX)
            strings_adopt(warnings, text_safe(task->warning));
    if (count > WARNINGS_MAX)
        strings_adopt(warnings, xformat("and so for %zu more file%s", count - WARNINGS_MAX,
                                        plural(count - WARNINGS_MAX)));
}

int home_files_install(const struct home_files *files, const char *store, uint64_t id,
                       struct strings *warnings)
{
    AUTO(mem) char *path = runs_private_path(store, id, "ledger");
    if (!files->count && access(path, F_OK) < 0)
        return 0;
    AUTO(installation) struct installation job = { runs_open_home(store, id), files->sieve };
    TRY(job.home);
    AUTO(ledger) struct ledger ledger = LEDGER_EMPTY;
    TRY(ledger_open(path, &ledger));
    AUTO(buf) struct buf entries = { 0 };
    plan(&job, files, &ledger, &entries);
    /* These go first: a file may have become a directory, or the reverse. */
    VEC_EACH (task, &job.tasks) {
        int r = task->file ? 0 : take_back(job.home, task);
        if (r < 0)
            task->warning = xformat("the sandbox keeps ~/%s: %s", task->now.path, error_text(r));
        else if (!task->file)
            remove_empty_parents(job.home, task->now.path);
    }
    TRY(parallel_each(job.tasks.count, FILES_PER_THREAD, run_task, &job));
    VEC_EACH (task, &job.tasks)
        if (task->file || task->now.digest)
            ledger_put(&entries, &task->now);
    collect_warnings(&job, warnings);
    return ledger_save(&ledger, &entries);
}
