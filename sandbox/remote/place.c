#include "sandbox/remote/place.h"

#include <inttypes.h>
#include <sys/file.h>
#include <xxhash.h>

#include "sandbox/remote/pod.h"
#include "sandbox/remote/transport.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/wire.h"

#define RECORDS "far"

enum {
    RUNS_MAX = 16, /* of one workspace on one target */
    RECORD_MAX = 1 << 20,
    MODE_WITH_REST = S_IXUSR, /* of a record */
};

void far_place_drop(struct far_place *place)
{
    if (place->record)
        fd_drop(&place->lock);
    free(place->name);
    free(place->record);
    *place = (struct far_place){ 0 };
}

/* Takes the path over. -EWOULDBLOCK if a run has it. */
static int lock_record(char *path, int flags, struct far_place *out, struct buf *bytes)
{
    struct stat st;
    out->record = path;
    out->lock = open(path, O_RDWR | O_CLOEXEC | flags, 0600);
    if (out->lock < 0 || flock(out->lock, LOCK_EX | LOCK_NB) < 0 || fstat(out->lock, &st) < 0)
        return fail_cause(errno, "cannot lock %s", path);
    return st.st_nlink ? io_read_all(out->lock, RECORD_MAX, bytes) : fail_bare(EWOULDBLOCK);
}

/* Returns the workspace's id, or 0 for a record that is not whole. It borrows the address. */
static uint64_t decode(const struct buf *bytes, struct remote_target *target,
                       struct far_place *place)
{
    struct wire in = wire_from(bytes->data, bytes->len);
    uint64_t id = wire_get(&in);
    target->kind = wire_get(&in);
    target->name = (char *)wire_get_text(&in);
    target->address = (char *)wire_get_text(&in);
    const char *name = wire_get_text(&in);
    if (in.bad)
        return 0;
    place->name = xstrdup(name);
    return id;
}

static int write_record(uint64_t id, const struct remote_target *target, struct far_place *place)
{
    char unique[13];
    AUTO(buf) struct buf bytes = { 0 };
    TRY(io_random_hex(unique, sizeof unique));
    place->name = target->kind == TARGET_KUBE ? xformat("wsfs-%s", unique)
                                              : xformat("%s/wsfs-%s", target->directory, unique);
    wire_put(&bytes, id);
    wire_put(&bytes, target->kind);
    wire_put_text(&bytes, target->name);
    wire_put_text(&bytes, target->address);
    wire_put_text(&bytes, place->name);
    int r = io_pwrite(place->lock, bytes.data, bytes.len, 0);
    return r < 0 ? fail_cause(r, "cannot write %s", place->record) : 0;
}

int far_place_claim(const char *store, uint64_t id, const struct remote_target *target,
                    struct far_place *out)
{
    AUTO(mem) char *dir = path_join(store, RECORDS);
    AUTO(mem) char *key = xformat("%s\n%s", target->address, target->directory);
    uint64_t hash = XXH3_64bits(key, strlen(key));
    TRY(target->kind == TARGET_KUBE ? io_random(&hash, sizeof hash) : 0);
    int r = io_make_dirs(AT_FDCWD, dir, 0700);
    if (r < 0)
        return fail_cause(r, "cannot make %s", dir);
    for (int turn = 0; turn < 2 * RUNS_MAX; turn++) {
        AUTO(buf) struct buf bytes = { 0 };
        AUTO(mem)
        char *path = xformat("%s/%" PRIu64 "-%016" PRIx64 "-%d", dir, id, hash, turn % RUNS_MAX);
        struct stat st;
        if (turn < RUNS_MAX && (stat(path, &st) < 0 || !(st.st_mode & MODE_WITH_REST)))
            continue;
        far_place_drop(out);
        r = lock_record(TAKE(path), O_CREAT, out, &bytes);
        if (r == -EWOULDBLOCK)
            continue;
        TRY(r);
        return decode(&bytes, &(struct remote_target){ 0 }, out) ? 0
                                                                 : write_record(id, target, out);
    }
    return fail(EBUSY, "this workspace has %d runs on %s already", RUNS_MAX, target->name);
}

void far_place_note_rest(const struct far_place *place, bool has_rest)
{
    fchmod(place->lock, 0600 | (has_rest ? MODE_WITH_REST : 0));
}

int far_place_remove(const struct remote_target *target, const struct far_place *place,
                     char *const *env)
{
    TRY(target->kind == TARGET_KUBE ? pod_delete(target, place->name)
                                    : transport_remove_folder(target, place->name, env));
    unlink(place->record);
    return 0;
}

char *far_places_find_rest(const char *store, uint64_t id)
{
    AUTO(mem) char *dir = path_join(store, RECORDS);
    AUTO(strings) struct strings names = { 0 };
    io_list(AT_FDCWD, dir, &names);
    VEC_EACH (name, &names) {
        AUTO(mem) char *path = path_join(dir, *name);
        AUTO(buf) struct buf bytes = { 0 };
        AUTO(far_place) struct far_place place = { 0 };
        struct remote_target target;
        struct stat st;
        if (stat(path, &st) == 0 && st.st_mode & MODE_WITH_REST &&
            io_read_file(AT_FDCWD, path, RECORD_MAX, &bytes) == 0 &&
            decode(&bytes, &target, &place) == id)
            return xstrdup(target.name);
    }
    return NULL;
}

/* Returns 1 if it was removed. */
static int collect(const char *dir, const char *name, const struct numbers *ids, char *const *env)
{
    AUTO(far_place) struct far_place place = { 0 };
    AUTO(buf) struct buf bytes = { 0 };
    struct remote_target target;
    int r = lock_record(path_join(dir, name), 0, &place, &bytes);
    uint64_t id = r < 0 ? 0 : decode(&bytes, &target, &place);
    if (!id)
        return r == -EWOULDBLOCK || r == -ENOENT ? 0 : r;
    VEC_EACH (kept, ids)
        if (*kept == id && target.kind != TARGET_KUBE)
            return 0;
    r = far_place_remove(&target, &place, env);
    return r < 0 ? fail(r, "%s stays on %s: %s", place.name, target.name, error_text(r)) : 1;
}

int far_places_collect(const char *store, const struct numbers *ids, char *const *env,
                       struct strings *warnings)
{
    AUTO(mem) char *dir = path_join(store, RECORDS);
    AUTO(strings) struct strings names = { 0 };
    int count = 0;
    io_list(AT_FDCWD, dir, &names);
    VEC_EACH (name, &names) {
        int r = collect(dir, *name, ids, env);
        if (r < 0)
            strings_add(warnings, error_text(r));
        count += r > 0;
    }
    return count;
}
