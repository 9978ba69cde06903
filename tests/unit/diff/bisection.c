#include "sync/log/bisection.h"
#include "tests/unit/unit.h"

/* Adds an operation, in the next row, to a step that is there or is the next. */
static void add_op(struct history *history, uint64_t number, uint64_t row, const char *op)
{
    if (number > history->count)
        VEC_PUSH(history, (struct history_step){ number, xstrdup(""), xstrdup("") });
    VEC_PUSH(&history->items[number - 1].ops,
             (struct history_op){ row, 0, xstrdup(op), xstrdup("file"), xstrdup("") });
}

struct search {
    struct history history;
    struct bisection points;
    struct bisection_result result;
    size_t checks, rounds;
};

static void search_drop(struct search *search)
{
    bisection_result_drop(&search->result);
    bisection_drop(&search->points);
    history_drop(&search->history);
}

/* `verdicts` has a letter for the start and for each row after it: pass, fail or skip. */
static void run(struct search *search, size_t jobs, const char *verdicts)
{
    struct bisection_point *next[64];
    bisection_make(&search->history, 0, &search->points);
    for (size_t count; (count = bisection_next(&search->points, jobs, next)); search->rounds++) {
        assert_in_range(count, 1, jobs);
        for (size_t i = 0; i < count; i++, search->checks++) {
            char letter = verdicts[next[i]->moment];
            assert_int_equal(next[i]->verdict, CHECK_NONE);
            next[i]->verdict = letter == 'p'   ? CHECK_PASSED
                               : letter == 'f' ? CHECK_FAILED
                                               : CHECK_SKIPPED;
        }
    }
    bisection_conclude(&search->points, &search->result);
}

static void expect_found(size_t steps, size_t bad, size_t jobs, size_t most_rounds)
{
    AUTO(search) struct search search = { 0 };
    AUTO(mem) char *verdicts = xmalloc(steps + 1);
    memset(verdicts, 'f', steps + 1);
    memset(verdicts, 'p', bad);
    for (size_t step = 1; step <= steps; step++)
        add_op(&search.history, step, step, "write");
    run(&search, jobs, verdicts);
    assert_int_equal(search.result.outcome, BISECTION_FOUND);
    assert_int_equal(search.result.failed->step->number, bad);
    assert_int_equal(search.result.suspects.count, 0);
    assert_in_range(search.rounds, 1, most_rounds);
}

static void any_of_200_steps_is_found_in_few_rounds(UNUSED void **state)
{
    static const size_t bounds[][2] = { { 1, 10 }, { 2, 6 }, { 3, 5 }, { 8, 3 }, { 64, 2 } };
    for (size_t i = 0; i < COUNT(bounds); i++)
        for (size_t bad = 1; bad <= 200; bad++)
            expect_found(200, bad, bounds[i][0], bounds[i][1]);
}

static void short_logs_are_searched_too(UNUSED void **state)
{
    for (size_t jobs = 1; jobs <= 10; jobs++)
        for (size_t steps = 1; steps <= 8; steps++)
            for (size_t bad = 1; bad <= steps; bad++)
                expect_found(steps, bad, jobs, 5);
}

/* `writers` has the step of each row. `wanted` is the step that failed first, and the suspects. */
static void expect(const char *writers, const char *verdicts, enum bisection_outcome outcome,
                   const char *wanted)
{
    for (size_t jobs = 1; jobs <= 8; jobs++) {
        AUTO(search) struct search search = { 0 };
        for (size_t i = 0; writers[i]; i++)
            add_op(&search.history, writers[i] - '0', i + 1, "write");
        run(&search, jobs, verdicts);
        AUTO(buf) struct buf got = { 0 };
        if (search.result.failed && search.result.failed->step)
            buf_printf(&got, "%d:", (int)search.result.failed->step->number);
        VEC_EACH (number, &search.result.suspects)
            buf_printf(&got, "%d", (int)*number);
        assert_int_equal(search.result.outcome, outcome);
        assert_string_equal(buf_text(&got), wanted);
    }
}

static void the_ends_decide_whether_there_is_a_step(UNUSED void **state)
{
    expect("1234", "ppppp", BISECTION_PASSES, "");
    expect("1234", "ffffp", BISECTION_PASSES, "");
    expect("1234", "fpppf", BISECTION_FAILS_FROM_START, "");
}

static void skipped_points_are_passed_over(UNUSED void **state)
{
    expect("123456", "sssppfs", BISECTION_FOUND, "5:");
    expect("123456", "ppssfff", BISECTION_UNCLEAR, "4:234");
    expect("123", "ssff", BISECTION_UNCLEAR, "2:12");
    expect("123", "ppss", BISECTION_UNCLEAR, "");
    expect("123", "ssss", BISECTION_UNCLEAR, "");
}

static void of_steps_that_overlap_the_writer_is_named(UNUSED void **state)
{
    expect("1213415", "pppppfff", BISECTION_FOUND, "4:1");
    expect("1213415", "pppfffff", BISECTION_FOUND, "1:234");
    expect("1213415", "pfffffff", BISECTION_FOUND, "1:234");
    expect("1213415", "pppppppf", BISECTION_FOUND, "5:");
}

static void half_done_work_is_not_blamed(UNUSED void **state)
{
    expect("12341156", "pfffffppf", BISECTION_FOUND, "6:");
}

static void only_writes_after_the_start_make_points(UNUSED void **state)
{
    AUTO(search) struct search search = { 0 };
    const char *const ops[] = { "write", "request", "write", "note", "refused" };
    for (size_t i = 0; i < COUNT(ops); i++)
        add_op(&search.history, i + 1, i + 1, ops[i]);
    bisection_make(&search.history, 3, &search.points);
    assert_int_equal(search.points.count, 0);
    bisection_make(&search.history, 1, &search.points);
    assert_int_equal(search.points.count, 2);
    assert_int_equal(search.points.items[0].moment, 1);
    assert_int_equal(search.points.items[1].step->number, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_of_200_steps_is_found_in_few_rounds),
        cmocka_unit_test(short_logs_are_searched_too),
        cmocka_unit_test(the_ends_decide_whether_there_is_a_step),
        cmocka_unit_test(skipped_points_are_passed_over),
        cmocka_unit_test(of_steps_that_overlap_the_writer_is_named),
        cmocka_unit_test(half_done_work_is_not_blamed),
        cmocka_unit_test(only_writes_after_the_start_make_points),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
