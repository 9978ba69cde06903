/* Work that fails half-way leaves nothing behind. */
#include <linux/fuse.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "fs/request.h"
#include "overlay/internal.h"
#include "tests/unit/reliability/workload.h"
#include "tests/unit/unit.h"
#include "util/io.h"

enum {
    FILES = 20
};

struct fixture {
    char *dir;
    struct store *store;
    struct volume *volume;
    bool spoiled;
};

/* Spoiled, the entry that comes last names no inode. */
static int expand(void *context, UNUSED const struct buf *origin, struct volume *into)
{
    for (int i = 0; i < FILES; i++) {
        AUTO(mem) char *name = xformat("file-%d", i);
        TRY(volume_put_file(into, name, S_IFREG | 0644, "", 0));
    }
    uint64_t last = 0;
    struct cursor cursor;
    ITEM_EACH (&cursor, into->root, ROOT_INODE, KIND_ENTRY, 0)
        last = value_number(cursor.value);
    if (((struct fixture *)context)->spoiled)
        tree_set(&into->root, item_key(last, KIND_ATTR, 0), (struct value){ 0 });
    return 0;
}

static int set_up(void **state)
{
    struct fixture *f = *state = xcalloc(1, sizeof *f);
    f->dir = scratch_new();
    assert_ok(store_open(f->dir, &(struct store_hooks){ f, .expand = expand }, &f->store));
    f->volume = volume_empty(f->store);
    assert_ok(volume_set_link(store_catalog(f->store), NULL, "one", f->volume));
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *f = *state;
    assert_int_equal(count_faults(f->store), 0);
    volume_unref(f->volume);
    assert_ok(store_close(f->store));
    scratch_drop(&f->dir);
    free(f);
    return 0;
}

static void a_directory_that_fails_to_expand_is_tried_again(void **state)
{
    struct fixture *f = *state;
    struct attr dir = { .mode = S_IFDIR | 0755 };
    AUTO(entries) struct entries entries = { 0 };
    assert_ok(volume_import(f->volume, ROOT_INODE, "lazy", &dir, &(struct buf){ "origin", 6 }));
    uint64_t moment = history_moment(f->volume);
    f->spoiled = true;
    assert_true(volume_entries(f->volume, dir.inode, &entries) < 0);
    assert_int_equal(history_moment(f->volume), moment);
    f->spoiled = false;
    assert_ok(volume_entries(f->volume, dir.inode, &entries));
    assert_int_equal(entries.count, FILES);
}

/* The test stands in for the kernel, at the other end of a socket. */
static void send_request(int kernel, uint32_t opcode, const void *body, uint32_t len)
{
    struct fuse_in_header header = {
        .len = sizeof header + len, .opcode = opcode, .unique = 2, .nodeid = ROOT_INODE
    };
    AUTO(buf) struct buf request = { 0 };
    buf_add(&request, &header, sizeof header);
    buf_add(&request, body, len);
    assert_ok(io_write(kernel, request.data, request.len));
}

static void ignore_answer(UNUSED void *context)
{
}

static void a_listing_that_does_not_arrive_holds_no_inodes(void **state)
{
    struct fixture *f = *state;
    assert_ok(volume_put_file(f->volume, "file", S_IFREG | 0644, "", 0));
    struct mount mount = { .volume = f->volume };
    struct fuse_lowlevel_ops ops = { 0 };
    serve_listing(&ops);
    struct fuse_args args = FUSE_ARGS_INIT(1, (char *[]){ "test" });
    mount.session = fuse_session_new(&args, &ops, sizeof ops, &mount);
    fuse_opt_free_args(&args);
    int ends[2];
    assert_ok(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends));
    AUTO(fd) int kernel = ends[0];
    AUTO(mem) char *device = xformat("/dev/fd/%d", ends[1]);
    assert_int_equal(fuse_session_mount(mount.session, device), 0);
    AUTO(fd) int memo = io_memory_file(NULL), memory = io_memory_file(NULL);
    struct slots *slots;
    assert_ok(tape_map_open(memo, &mount.memo));
    assert_ok(slots_open(&(struct slots_options){ memory, .answered = ignore_answer }, &slots));
    assert_ok(loop_new(&(struct loop_parts){ mount.session, mount.memo, slots }, &mount.loop));
    assert_ok(loop_start(mount.loop));

    char reply[4096];
    struct fuse_init_in init = { FUSE_KERNEL_VERSION, FUSE_KERNEL_MINOR_VERSION };
    struct fuse_read_in listing = { .size = sizeof reply / 2 };
    send_request(kernel, FUSE_INIT, &init, sizeof init);
    assert_true(read(kernel, reply, sizeof reply) > 0);
    send_request(kernel, FUSE_READDIRPLUS, &listing, sizeof listing);
    assert_true(read(kernel, reply, sizeof reply) > 0);
    assert_ok(shutdown(kernel, SHUT_RD));
    send_request(kernel, FUSE_READDIRPLUS, &listing, sizeof listing);
    for (int unread = 1; unread; usleep(1000))
        assert_ok(ioctl(ends[1], FIONREAD, &unread));
    loop_free(mount.loop);
    fuse_session_destroy(mount.session);

    struct attr file;
    assert_ok(volume_resolve(f->volume, "file", &file));
    uint64_t references = tape_map_number(mount.memo, memo_key(MEMO_KNOWN, file.inode));
    tape_map_close(mount.memo);
    slots_close(slots);
    assert_int_equal(references, 1);
}

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(a_directory_that_fails_to_expand_is_tried_again),
        TEST(a_listing_that_does_not_arrive_holds_no_inodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
