#include "cli/agents/ranking.h"

#include "util/text.h"
#include "util/thread.h"

enum result {
    RESULT_PASSED,
    RESULT_FAILED,
    RESULT_TIMEOUT,
    RESULT_ERROR,
};

static enum result result_of(const struct attempt *attempt)
{
    if (attempt->error)
        return RESULT_ERROR;
    if (attempt->command.timed_out || attempt->check.timed_out)
        return RESULT_TIMEOUT;
    const struct job_result *judge = attempt->checked ? &attempt->check : &attempt->command;
    return judge->status ? RESULT_FAILED : RESULT_PASSED;
}

bool attempt_passed(const struct attempt *attempt)
{
    return result_of(attempt) == RESULT_PASSED;
}

const char *attempt_result(const struct attempt *attempt)
{
    static const char *const words[] = { "passed", "failed", "timeout", "error" };
    return words[result_of(attempt)];
}

/* Lower is better, and the first difference decides. Doing nothing is not a small change. */
static int best_first(const void *one, const void *other)
{
    const struct attempt *a = one, *b = other;
    const uint64_t scores[][2] = {
        { result_of(a), result_of(b) },
        { a->command.status != 0, b->command.status != 0 },
        { a->diff.files == 0, b->diff.files == 0 },
        { a->diff.added + a->diff.removed, b->diff.added + b->diff.removed },
        { a->diff.files, b->diff.files },
        { a->command.elapsed / SECOND, b->command.elapsed / SECOND },
        { a->index, b->index },
    };
    for (size_t i = 0; i < COUNT(scores); i++)
        if (scores[i][0] != scores[i][1])
            return scores[i][0] < scores[i][1] ? -1 : 1;
    return 0;
}

static json_t *json_number_if(bool known, size_t number)
{
    return known ? json_integer((json_int_t)number) : json_null();
}

json_t *attempt_json(const struct attempt *attempt)
{
    const struct patch_totals *diff = &attempt->diff;
    return json_pack("{s:o, s:i, s:s, s:b, s:o, s:o, s:f, s:o, s:o, s:o, s:o, s:o, s:o, s:o}",
                     "name", json_text(attempt->workspace->name), "index", (int)attempt->index,
                     "result", attempt_result(attempt), "passed", attempt_passed(attempt), "status",
                     json_number_if(attempt->command.elapsed, attempt->command.status),
                     "check_status", json_number_if(attempt->checked, attempt->check.status),
                     "seconds", (double)attempt->command.elapsed / SECOND, "files",
                     json_number_if(attempt->measured, diff->files), "added",
                     json_number_if(attempt->measured, diff->added), "removed",
                     json_number_if(attempt->measured, diff->removed), "path",
                     json_text(attempt->workspace->path), "output", json_text(attempt->output),
                     "check_output", json_text(attempt->check_output), "error",
                     json_text(attempt->error));
}

static void print_table(const struct attempt *attempts, size_t count)
{
    int width = strlen("NAME");
    for (size_t i = 0; i < count; i++)
        width = MAX(width, (int)strlen(attempts[i].workspace->name));
    cli_print("%-*s  RESULT   EXIT      TIME  FILES  %-13s  OUTPUT\n", width, "NAME", "LINES");
    for (const struct attempt *row = attempts; row < attempts + count; row++) {
        AUTO(mem) char *status = xformat("%d", row->command.status);
        AUTO(mem) char *files = xformat("%zu", row->diff.files);
        AUTO(mem) char *lines = xformat("+%zu -%zu", row->diff.added, row->diff.removed);
        cli_print("%-*s  %-7s  %4s  %7.1fs  %5s  %-13s  %s\n", width, row->workspace->name,
                  attempt_result(row), row->command.elapsed ? status : "-",
                  (double)row->command.elapsed / SECOND, row->measured ? files : "-",
                  row->measured ? lines : "-", row->output ? row->output : "-");
    }
}

void ranking_sort(struct attempt *attempts, size_t count)
{
    qsort(attempts, count, sizeof *attempts, best_first);
}

void ranking_print(const struct attempt *attempts, size_t count, bool json)
{
    if (!json) {
        print_table(attempts, count);
        return;
    }
    json_t *rows = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(rows, attempt_json(&attempts[i]));
    cli_print_json(rows);
}
