/* What is on a tape outlives its writer, wherever that is killed. */
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "tests/unit/seed.h"
#include "tests/unit/unit.h"
#include "util/io.h"
#include "util/tape_map.h"

enum {
    KEYS = 200,
    VALUE_MAX = 3000,
};

/* Change number `n` gives this key a value that says `n`, or with no bytes removes it. */
static uint64_t make_change(uint64_t n, struct buf *value)
{
    uint64_t seed = n * 1000003 + setting("SEED"), key = 1 + below(&seed, KEYS);
    size_t len = below(&seed, 4) ? below(&seed, below(&seed, 8) ? 20 : VALUE_MAX) : 0;
    for (value->len = 0; value->len < len;)
        buf_add(value, &n, sizeof n);
    return key;
}

static _Noreturn void change_for_ever(int fd, atomic_uint_fast64_t *done)
{
    struct tape_map *map;
    struct buf value = { 0 };
    if (tape_map_open(fd, &map) < 0)
        abort();
    for (;; ++*done)
        tape_map_set(map, make_change(*done + 1, &value), &value);
}

/* `latest` has the number of each key's last change. */
static bool is_as(struct tape_map *map, const uint64_t *latest)
{
    for (uint64_t key = 1; key <= KEYS; key++) {
        AUTO(buf) struct buf wanted = { 0 }, got = { 0 };
        if (latest[key])
            make_change(latest[key], &wanted);
        tape_map_get(map, key, &got);
        if (!buf_equal(&wanted, &got))
            return false;
    }
    return true;
}

static void a_killed_writer_leaves_each_change_whole_or_not_made(UNUSED void **state)
{
    atomic_uint_fast64_t *done =
        mmap(NULL, sizeof *done, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    AUTO(fd) int fd = io_memory_file(NULL);
    AUTO(buf) struct buf value = { 0 };
    uint64_t seed = setting("SEED"), latest[KEYS + 1] = { 0 }, known = 0;
    for (uint64_t kills = 150 * setting("SCALE"); kills--;) {
        uint64_t enough = known + 1 + below(&seed, 2000);
        pid_t writer = fork();
        if (!writer)
            change_for_ever(fd, done);
        while (*done < enough && waitpid(writer, NULL, WNOHANG) == 0)
            usleep(100);
        assert_int_equal(kill(writer, SIGKILL), 0);
        waitpid(writer, NULL, 0);
        for (; known < *done; known++)
            latest[make_change(known + 1, &value)] = known + 1;
        AUTO(tape_map) struct tape_map *map = NULL;
        assert_ok(tape_map_open(fd, &map));
        if (is_as(map, latest))
            continue;
        *done = ++known;
        latest[make_change(known, &value)] = known;
        assert_true(is_as(map, latest));
    }
    assert_in_range(lseek(fd, 0, SEEK_END), 1, 4 * KEYS * VALUE_MAX);
}

static void a_tape_that_cannot_grow_serves_its_writer_and_no_reader(UNUSED void **state)
{
    AUTO(fd) int fd = io_memory_file(NULL);
    AUTO(tape_map) struct tape_map *map = NULL, *reader = NULL;
    struct rlimit before;
    assert_ok(tape_map_open(fd, &map));
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 64 << 10, before.rlim_max });
    for (uint64_t key = 1; key < 50000; key++)
        tape_map_set_number(map, key, key * 7);
    setrlimit(RLIMIT_FSIZE, &before);
    for (uint64_t key = 1; key < 50000; key++)
        assert_int_equal(tape_map_number(map, key), key * 7);
    assert_int_equal(tape_map_open(fd, &reader), -ESTALE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_killed_writer_leaves_each_change_whole_or_not_made),
        cmocka_unit_test(a_tape_that_cannot_grow_serves_its_writer_and_no_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
