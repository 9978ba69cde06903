/* What another machine sends: as packets, as a report, and as the files of a pull. The first byte
 * says which. Nothing is written beside the tree. */
#include <signal.h>
#include <sys/socket.h>

#include "sandbox/link/control.h"
#include "sandbox/link/lanes.h"
#include "sandbox/remote/file_sync.h"
#include "tests/fuzz/fuzz.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

enum {
    INPUT_MAX = 32 << 10, /* so that it, and the answer, fit in a socket */
};

static int dial(UNUSED void *context, uint32_t address)
{
    return address % 2 ? open("/dev/null", O_RDWR | O_CLOEXEC) : fail_bare(ENOENT);
}

static void take_packets(const uint8_t *data, size_t size)
{
    AUTO(lanes) struct lanes lanes = { true, dial };
    lanes_begin(&lanes);
    lanes_attach(&lanes, LANE_STDOUT, -1, dial(NULL, 1));
    int r = 0;
    for (size_t at = 0, len; at < size && r >= 0; at += len) {
        len = MIN(size - at, 1 + data[at] % 32U);
        buf_add(&lanes.input.bytes, data + at, len);
        r = lanes_receive(&lanes);
        assert(lanes.all.count <= LANES_MAX && lanes.received <= at + len);
    }
    assert(r >= 0 || r == -EPROTO);
}

static void take_files(const uint8_t *data, size_t size)
{
    char top[] = "/tmp/wsfs-fuzz-XXXXXX";
    int ends[2];
    AUTO(strings) struct strings beside = { 0 };
    AUTO(fd) int dir = mkdtemp(top) ? open(top, O_PATH | O_CLOEXEC) : -1;
    AUTO(fd) int root = io_make_dirs_beneath(dir, "tree", 0700), staging = io_memory_file(NULL);
    int r = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) | symlinkat("..", root, "up");
    assert(r == 0);
    AUTO(fd) int ours = ends[0], theirs = ends[1];
    io_write(theirs, data, MIN(size, INPUT_MAX));
    shutdown(theirs, SHUT_WR);
    AUTO(file_sync)
    struct file_sync sync = { { ours },
                              .trees[TREE_HOME].root = root,
                              .steps = &(struct far_steps){ 0 },
                              .quota = 1 << 20,
                              .staging = staging };
    r = file_sync_pull(&sync, TREE_HOME, CHANGES_NEW);
    assert(r >= 0 || sync.stream.error);
    io_list(dir, ".", &beside);
    assert(beside.count == 1 && text_equal(*beside.items, "tree"));
    io_remove_tree(AT_FDCWD, top);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(far_report) struct far_report report = { 0 };
    signal(SIGPIPE, SIG_IGN);
    if (!size)
        return 0;
    if (*data % 3 == 0)
        take_packets(data + 1, size - 1);
    else if (*data % 3 == 1)
        take_files(data + 1, size - 1);
    else
        far_report_decode(&(struct buf){ (char *)data + 1, size - 1 }, &report);
    return 0;
}
