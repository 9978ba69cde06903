/* One command's requests to a daemon that has one workspace, "a". An input is requests, each behind
 * its length. Nothing is ever mounted: the connection names no place for mounts, and a fork that
 * names its own is passed over. */
#include "daemon/session.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/scratch.h"
#include "util/text.h"

enum {
    INPUTS_PER_STORE = 500
};

static const char *top;
static struct registry *registry;

static void close_store(void)
{
    AUTO(mem) char *path = xstrdup(registry->path);
    registry_close(TAKE(registry));
    io_remove_tree(AT_FDCWD, path);
}

static int add_workspace(void)
{
    AUTO(state) struct state scan = { volume_empty(registry->store) };
    TRY(volume_put_file(scan.volume, "d/f", S_IFREG | 0644, "contents", 8));
    TRY(volume_keep(scan.volume));
    struct ws fields = { .name = xstrdup("a"),
                         .parent = xstrdup(""),
                         .worktree = xstrdup(top),
                         .at = xstrdup(""),
                         .volume = volume_copy(scan.volume) };
    AUTO(ws_list) struct ws_list list = { 0 };
    VEC_PUSH(&list, ws_new(registry, &fields));
    TRY(ancestry_begin(fields.volume, &scan, false));
    TRY(volume_set_link(fields.volume, NULL, LINK_BASE, scan.volume));
    return registry_add(registry, &list);
}

static void open_store(void)
{
    bool first = !top;
    top = first ? fuzz_scratch() : top;
    AUTO(mem) char *path = path_join(top, "store");
    if (mkdir(path, 0700) < 0 || registry_open(path, NULL, &registry) < 0 || add_workspace() < 0 ||
        (first && atexit(close_store) != 0))
        abort();
}

static bool names_a_place(struct wire in)
{
    AUTO(strings) struct strings names = { 0 };
    if (wire_get(&in) != REQUEST_FORK)
        return false;
    wire_get_strings(&in, &names);
    wire_get_text(&in);
    wire_get_text(&in);
    wire_get(&in);
    return *wire_get_text(&in);
}

static void serve(struct session *session, struct wire request)
{
    AUTO(buf) struct buf reply = { 0 };
    session_serve(session, request, &reply);
    assert(reply.len > sizeof(uint32_t) && reply.data[sizeof(uint32_t)] <= REPLY_ERROR);
}

static void greet(struct session *session)
{
    AUTO(buf) struct buf hello = { 0 };
    const char *const fields[] = { (PROTOCOL_VERSION), registry->path, top, top, top, "" };
    wire_put(&hello, REQUEST_HELLO);
    for (size_t i = 0; i < COUNT(fields); i++)
        wire_put_text(&hello, fields[i]);
    wire_put(&hello, 0);
    serve(session, wire_from(hello.data, hello.len));
    assert(session->greeted);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static unsigned inputs;
    if (registry && (++inputs % INPUTS_PER_STORE == 0 || !registry->by_name.count))
        close_store();
    if (!registry)
        open_store();
    AUTO(session) struct session session = { registry, -1, getpid() };
    greet(&session);
    for (struct wire in = wire_from(data, size); in.left;) {
        size_t len;
        const void *request = wire_get_bytes(&in, &len);
        if (!names_a_place(wire_from(request, len)))
            serve(&session, wire_from(request, len));
    }
    return 0;
}
