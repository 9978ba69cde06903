/* What a store does, without a mount. */
#include "tests/unit/reliability/workload.h"
#include "tests/unit/seed.h"
#include "tests/unit/unit.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    MEGABYTE = 1 << 20
};

struct fixture {
    char *dir;
    struct store *store;
    struct volume *volume;
};

static int set_up(void **state)
{
    struct fixture *f = *state = xcalloc(1, sizeof *f);
    f->dir = scratch_new();
    assert_ok(store_open(f->dir, &no_hooks, &f->store));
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

static void reopen(struct fixture *f)
{
    volume_unref(f->volume);
    assert_ok(store_close(f->store));
    assert_ok(store_open(f->dir, &no_hooks, &f->store));
    assert_ok(volume_link(store_catalog(f->store), "one", &f->volume));
}

static struct buf noise(uint64_t seed)
{
    struct buf data = { 0 };
    while (data.len < MEGABYTE)
        buf_add(&data, &(uint64_t){ draw(&seed) }, sizeof seed);
    return data;
}

/* One step that makes the file if it is missing, and writes a megabyte to it. */
static int save(struct volume *volume, const char *name, uint64_t seed)
{
    AUTO(step) struct step *step = step_new("one", "", name, 1);
    AUTO(buf) struct buf data = noise(seed);
    struct actor actor = { step };
    struct attr file;
    if (volume_lookup(volume, ROOT_INODE, name, &file) < 0)
        TRY(volume_make(volume, &actor, ROOT_INODE, name, &(struct new_file){ S_IFREG }, &file));
    return volume_write(volume, &actor, file.inode, 0, data.data, data.len);
}

static void expect_file(struct volume *volume, const char *name, uint64_t seed)
{
    AUTO(buf) struct buf wanted = noise(seed);
    AUTO(buf) struct buf got = { 0 };
    assert_ok(volume_read_file(volume, name, SIZE_MAX, &got));
    assert_true(buf_equal(&wanted, &got));
}

static uint64_t collect(struct fixture *f, struct gc_policy policy)
{
    struct gc_report report;
    assert_ok(store_gc(f->store, &policy, &report));
    return report.bytes;
}

static void every_step_can_be_reached_after_a_restart(void **state)
{
    struct fixture *f = *state;
    for (uint64_t step = 1; step <= 4; step++) {
        assert_ok(save(f->volume, "file", step));
        if (step == 2)
            assert_ok(store_checkpoint(f->store));
    }
    reopen(f);
    AUTO(history) struct history history = { 0 };
    assert_ok(history_read(f->volume, HISTORY_ALL, 0, &history));
    assert_int_equal(history.count, 4);
    VEC_EACH (step, &history) {
        AUTO(volume) struct volume *then = NULL;
        assert_ok(history_rewind(f->volume, step->ops.items[step->ops.count - 1].row, &then));
        expect_file(then, "file", step->number);
    }
}

static void interleaved_writes_share_rows_but_not_across_a_rename(void **state)
{
    struct fixture *f = *state;
    AUTO(step) struct step *step = step_new("one", "", "two at once", 1);
    struct actor actor = { step };
    struct attr files[2];
    uint64_t before = history_moment(f->volume), now = 0, then = 0;
    assert_ok(digest_volume(f->volume, &then));
    for (int i = 0; i < 2; i++)
        assert_ok(volume_make(f->volume, &actor, ROOT_INODE, i ? "b" : "a",
                              &(struct new_file){ S_IFREG }, &files[i]));
    for (int i = 0; i < 100; i++) {
        assert_ok(volume_write(f->volume, &actor, files[i % 2].inode, i, "x", 1));
        if (i == 50)
            assert_ok(volume_rename(f->volume, &actor, ROOT_INODE, "a", ROOT_INODE, "c", 0));
    }
    assert_in_range(history_moment(f->volume) - before, 5, 20);
    reopen(f);
    AUTO(volume) struct volume *earlier = NULL;
    assert_ok(history_rewind(f->volume, before, &earlier));
    assert_ok(digest_volume(earlier, &now));
    assert_int_equal(now, then);
    assert_ok(volume_resolve(f->volume, "c", files));
    assert_int_equal(files[0].filled, 50);
}

static void equal_writes_are_stored_once_even_after_a_restart(void **state)
{
    struct fixture *f = *state;
    assert_ok(save(f->volume, "first", 1));
    reopen(f);
    uint64_t before = store_written(f->store);
    assert_ok(save(f->volume, "second", 1));
    assert_true(store_written(f->store) - before < MEGABYTE / 100);
    expect_file(f->volume, "second", 1);
}

static void gc_keeps_young_steps_and_linked_copies(void **state)
{
    struct fixture *f = *state;
    assert_ok(save(f->volume, "file", 1));
    struct volume *snapshot = volume_copy(f->volume);
    assert_ok(volume_set_link(store_catalog(f->store), NULL, "two", snapshot));
    volume_unref(snapshot);
    assert_ok(save(f->volume, "file", 2));
    uint64_t moment = history_moment(f->volume);
    assert_ok(save(f->volume, "file", 3));
    assert_int_equal(collect(f, (struct gc_policy){ 0 }), 0);
    assert_in_range(collect(f, (struct gc_policy){ .keep_since = clock_wall() }), MEGABYTE - 8192,
                    MEGABYTE);
    reopen(f);
    AUTO(volume) struct volume *then = NULL;
    assert_int_equal(history_rewind(f->volume, moment, &then), -ESTALE);
    assert_ok(volume_link(store_catalog(f->store), "two", &then));
    expect_file(then, "file", 1);
    expect_file(f->volume, "file", 3);
}

static int build_is_disposable(UNUSED void *context, UNUSED struct volume *volume,
                               const struct strings *paths, bool *disposable)
{
    for (size_t i = 0; i < paths->count; i++)
        disposable[i] = text_equal(paths->items[i], "build");
    return 0;
}

static void old_versions_of_disposable_files_go_first(void **state)
{
    struct fixture *f = *state;
    assert_ok(save(f->volume, "source", 1));
    assert_ok(save(f->volume, "build", 2));
    uint64_t moment = history_moment(f->volume);
    assert_ok(save(f->volume, "source", 3));
    assert_ok(save(f->volume, "build", 4));
    assert_true(collect(f, (struct gc_policy){ .classify = build_is_disposable }) > MEGABYTE / 2);
    AUTO(volume) struct volume *then = NULL;
    AUTO(buf) struct buf gone = { 0 };
    assert_ok(history_rewind(f->volume, moment, &then));
    expect_file(then, "source", 1);
    assert_int_equal(volume_read_file(then, "build", SIZE_MAX, &gone), -ESTALE);
}

struct meanwhile {
    uint64_t moment;
    int read;
};

static int fork_the_past(void *context, struct volume *volume, const struct strings *paths,
                         bool *disposable)
{
    struct meanwhile *meanwhile = context;
    AUTO(volume) struct volume *then = NULL;
    AUTO(history) struct history history = { 0 };
    assert_ok(history_read(volume, HISTORY_ALL, 0, &history));
    meanwhile->read = (int)history.count;
    assert_ok(history_rewind(volume, meanwhile->moment, &then));
    assert_ok(volume_set_link(volume, NULL, "past", then));
    return build_is_disposable(NULL, volume, paths, disposable);
}

static void history_is_read_during_gc_which_then_keeps_it(void **state)
{
    struct fixture *f = *state;
    assert_ok(save(f->volume, "build", 1));
    struct meanwhile meanwhile = { history_moment(f->volume) };
    assert_ok(save(f->volume, "build", 2));
    collect(f, (struct gc_policy){ .context = &meanwhile, .classify = fork_the_past });
    assert_int_equal(meanwhile.read, 2);
    reopen(f);
    AUTO(volume) struct volume *then = NULL;
    assert_ok(volume_link(f->volume, "past", &then));
    expect_file(then, "build", 1);
}

static void append_lines(struct volume *volume, const struct actor *actor, uint64_t inode,
                         const char *word, int count, struct buf *text)
{
    for (int i = 0; i < count; i++) {
        size_t end = text->len;
        buf_printf(text, "%s %d\n", word, i);
        assert_ok(volume_write(volume, actor, inode, end, text->data + end, text->len - end));
    }
}

static void expect_text(struct volume *volume, const char *name, const struct buf *text, size_t len)
{
    AUTO(buf) struct buf got = { 0 };
    assert_ok(volume_read_file(volume, name, SIZE_MAX, &got));
    assert_int_equal(got.len, len);
    assert_memory_equal(got.data, text->data, len);
}

static void logs_that_take_turns_cost_their_size(void **state)
{
    struct fixture *f = *state;
    AUTO(buf) struct buf one = { 0 }, two = { 0 };
    struct attr files[2];
    for (int i = 0; i < 2; i++)
        assert_ok(volume_make(f->volume, NULL, ROOT_INODE, i ? "two" : "one",
                              &(struct new_file){ S_IFREG }, &files[i]));
    AUTO(volume) struct volume *origin = volume_copy(f->volume);
    uint64_t before = store_written(f->store);
    for (int turn = 0; turn < 20000; turn++) {
        append_lines(f->volume, NULL, files[0].inode, "the first", 1, &one);
        append_lines(f->volume, NULL, files[1].inode, "another", 1, &two);
    }
    assert_in_range(volume_growth(origin, f->volume), one.len + two.len, one.len + two.len + 1024);
    assert_true(store_written(f->store) - before < 2 * (one.len + two.len));
    volume_unref(TAKE(origin));
    reopen(f);
    expect_text(f->volume, "one", &one, one.len);
    expect_text(f->volume, "two", &two, two.len);
}

static void a_fork_and_its_parent_append_apart(void **state)
{
    struct fixture *f = *state;
    AUTO(buf) struct buf ours = { 0 }, theirs = { 0 };
    AUTO(step) struct step *step = step_new("one", "", "a server", 1);
    struct actor actor = { step };
    struct attr file;
    assert_ok(
        volume_make(f->volume, NULL, ROOT_INODE, "log", &(struct new_file){ S_IFREG }, &file));
    append_lines(f->volume, &actor, file.inode, "shared", 1000, &ours);
    buf_add(&theirs, ours.data, ours.len);
    size_t shared = ours.len;
    uint64_t moment = history_moment(f->volume);
    AUTO(volume) struct volume *fork = volume_copy(f->volume), *then = NULL;
    append_lines(f->volume, &actor, file.inode, "ours", 3000, &ours);
    append_lines(fork, NULL, file.inode, "theirs", 3000, &theirs);
    collect(f, (struct gc_policy){ 0 });
    assert_ok(history_rewind(f->volume, moment, &then));
    expect_text(then, "log", &ours, shared);
    expect_text(f->volume, "log", &ours, ours.len);
    expect_text(fork, "log", &theirs, theirs.len);
}

static void scattered_bytes_count_for_their_extents(void **state)
{
    struct fixture *f = *state;
    struct attr file;
    AUTO(volume) struct volume *origin = volume_copy(f->volume);
    volume_limit(f->volume, origin, MEGABYTE);
    assert_ok(
        volume_make(f->volume, NULL, ROOT_INODE, "dots", &(struct new_file){ S_IFREG }, &file));
    uint64_t count = 0;
    while (count < MEGABYTE && volume_write(f->volume, NULL, file.inode, 2 * count, ".", 1) == 0)
        count++;
    assert_in_range(count, MEGABYTE / 128, MEGABYTE / 32);
}

static void ignore_change(UNUSED void *context, UNUSED const char *path)
{
}

static void an_unlinked_file_outlasts_gc_until_it_is_forgotten(void **state)
{
    struct fixture *f = *state;
    struct attr file;
    AUTO(buf) struct buf wanted = noise(1);
    AUTO(mem) char *got = xmalloc(MEGABYTE);
    static const struct volume_watcher watcher = { .changed = ignore_change };
    volume_attach(f->volume, &watcher);
    assert_ok(save(f->volume, "file", 1));
    assert_ok(volume_lookup(f->volume, ROOT_INODE, "file", &file));
    assert_ok(volume_remove(f->volume, &(struct actor){ 0 }, ROOT_INODE, "file", false));
    collect(f, (struct gc_policy){ .keep_since = clock_wall() });
    assert_int_equal(volume_read(f->volume, file.inode, 0, got, MEGABYTE), MEGABYTE);
    assert_memory_equal(got, wanted.data, MEGABYTE);
    volume_forget(f->volume, file.inode);
    assert_int_equal(volume_stat(f->volume, file.inode, &file), -ENOENT);
    assert_int_equal(collect(f, (struct gc_policy){ .keep_since = clock_wall() }), MEGABYTE);
}

static void a_quota_stops_growth_but_not_rewriting(void **state)
{
    struct fixture *f = *state;
    AUTO(volume) struct volume *origin = volume_copy(f->volume);
    volume_limit(f->volume, origin, MEGABYTE * 3 / 2);
    assert_ok(save(f->volume, "first", 1));
    assert_int_equal(save(f->volume, "second", 2), -EDQUOT);
    assert_ok(save(f->volume, "first", 3));
    assert_ok(volume_remove(f->volume, NULL, ROOT_INODE, "first", false));
    assert_ok(save(f->volume, "second", 2));
}

static void a_deep_tree_needs_no_deep_stack(void **state)
{
    struct fixture *f = *state;
    AUTO(volume) struct volume *before = volume_copy(f->volume);
    struct attr dir = { .inode = ROOT_INODE };
    for (int depth = 0; depth < 2000; depth++)
        assert_ok(volume_make(f->volume, NULL, dir.inode, "a-directory",
                              &(struct new_file){ S_IFDIR }, &dir));
    AUTO(changes) struct changes changes = { 0 };
    assert_int_equal(volume_changes(before, f->volume, 0, &changes), -ENAMETOOLONG);
    assert_ok(volume_prune(f->volume, ROOT_INODE, "a-directory"));
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(every_step_can_be_reached_after_a_restart),
        TEST(interleaved_writes_share_rows_but_not_across_a_rename),
        TEST(equal_writes_are_stored_once_even_after_a_restart),
        TEST(gc_keeps_young_steps_and_linked_copies),
        TEST(old_versions_of_disposable_files_go_first),
        TEST(history_is_read_during_gc_which_then_keeps_it),
        TEST(logs_that_take_turns_cost_their_size),
        TEST(a_fork_and_its_parent_append_apart),
        TEST(scattered_bytes_count_for_their_extents),
        TEST(an_unlinked_file_outlasts_gc_until_it_is_forgotten),
        TEST(a_quota_stops_growth_but_not_rewriting),
        TEST(a_deep_tree_needs_no_deep_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
