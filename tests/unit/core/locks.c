/* A build with the tests aborts where a rule for locks is broken. */
#include <signal.h>
#include <sys/wait.h>

#include "fs/libfuse.h"
#include "tests/unit/unit.h"
#include "util/process.h"
#include "util/thread.h"

static struct lock slow = LOCK_INIT(RANK_CHANGE), quick = LOCK_INIT(RANK_WORKSPACE),
                   peer = LOCK_INIT(RANK_WORKSPACE);
static pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER;

static void run_a_child(void)
{
    process_run(&(struct process_spec){ ARGV("true") }, NULL, NULL, NULL);
}

static void keep_the_rules(void)
{
    lock_take(&slow);
    run_a_child();
    lock_take(&quick);
    lock_release(&slow);
    assert_locked(&quick);
    lock_release(&quick);
    TO_KERNEL((void)0);
}

static void take_out_of_order(void)
{
    LOCKED(&quick);
    LOCKED(&slow);
}

static void take_two_of_one_rank(void)
{
    LOCKED(&quick);
    LOCKED(&peer);
}

static void hold_the_wrong_one(void)
{
    LOCKED(&peer);
    assert_locked(&quick);
}

static void run_a_child_under_a_quick_lock(void)
{
    LOCKED(&quick);
    run_a_child();
}

static void reply_under_any_lock(void)
{
    LOCKED(&plain);
    TO_KERNEL((void)0);
}

static void leave_at_once(int signal_number)
{
    _exit(signal_number);
}

static int status_of(void (*work)(void))
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        close(STDERR_FILENO);
        signal(SIGABRT, leave_at_once);
        work();
        _exit(0);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void only_a_broken_rule_aborts(UNUSED void **state)
{
    assert_int_equal(status_of(keep_the_rules), 0);
    assert_int_equal(status_of(take_out_of_order), SIGABRT);
    assert_int_equal(status_of(take_two_of_one_rank), SIGABRT);
    assert_int_equal(status_of(hold_the_wrong_one), SIGABRT);
    assert_int_equal(status_of(run_a_child_under_a_quick_lock), SIGABRT);
    assert_int_equal(status_of(reply_under_any_lock), SIGABRT);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(only_a_broken_rule_aborts) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
