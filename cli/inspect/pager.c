#include "cli/inspect/pager.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include "util/io.h"
#include "util/text.h"

enum {
    COLUMNS_MAX = 10000,
};

static int write_stdout(UNUSED void *context, const char *data, size_t len)
{
    return cli_write(data, len);
}

/* 0 if it is not known. */
static unsigned terminal_columns(void)
{
    const char *given = getenv("COLUMNS");
    uint64_t columns;
    struct winsize size;
    if (given && text_parse_number(given, &columns) == 0 && columns)
        return MIN(columns, COLUMNS_MAX);
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void output_to_stdout(struct printer *printer)
{
    printer->write = write_stdout;
    printer->colour = cli_colour();
    printer->for_people = isatty(STDOUT_FILENO);
    printer->columns = terminal_columns();
}

static int choose_colour(const struct cli *cli, const struct config *config, bool *colour)
{
    const char *when = cli_flag(cli, "no-color") ? "never" : cli_value(cli, "color");
    if (when) {
        if (!text_equal(when, "always") && !text_equal(when, "never") && !text_equal(when, "auto"))
            return fail(EINVAL, "--color takes always, never or auto, not '%s'", when);
        *colour = text_equal(when, "auto") ? *colour : text_equal(when, "always");
        return 0;
    }
    /* A setting can only turn colour off: a patch in a pipe stays one that git applies. */
    const char *key = config_get(config, "color.diff") ? "color.diff" : "color.ui";
    const char *setting = config_get(config, key);
    bool on = !setting || strcasecmp(setting, "never") != 0;
    config_get_bool(config, key, &on); /* fails for the words always, auto and never */
    *colour &= on;
    return 0;
}

int output_from_options(const struct cli *cli, struct checkout *checkout, struct printer *printer)
{
    const struct config *config;
    uint64_t context = HUNK_CONTEXT;
    output_to_stdout(printer);
    TRY(cli_number(cli, "unified", 0, INT_MAX, &context));
    TRY(checkout_config(checkout, &config));
    TRY(choose_colour(cli, config, &printer->colour));
    /* Whatever shows colours would obey an agent's escape sequences too. */
    printer->for_people |= printer->colour;
    printer->has_context = true;
    printer->context_lines = MIN(context, PATCH_LINES_MAX);
    return 0;
}

void output_advise_rotation(const struct printer *printer)
{
    AUTO(strings) struct strings paths = { 0 };
    VEC_EACH (path, &printer->redacted)
        strings_add(&paths, *path);
    strings_sort(&paths);
    VEC_EACH (path, &paths) {
        AUTO(mem) char *safe = text_safe(*path);
        cli_say("%s holds a real secret, shown as " SECRET_REDACTED "; rotate it", safe);
    }
}

/* NULL for none. pager.COMMAND is a boolean or a program. */
static const char *choose_pager(const struct config *config, const char *command)
{
    AUTO(mem) char *key = xformat("pager.%s", command);
    bool on = true;
    const char *own = config_get_bool(config, key, &on) < 0 ? config_get(config, key) : NULL;
    const char *program =
        getenv("GIT_PAGER") ?: own ?: config_get(config, "core.pager") ?: getenv("PAGER");
    if (!program) {
        AUTO(mem) char *less = process_find("less");
        program = less ? "less" : "";
    }
    return on && *program && !text_equal(program, "cat") ? program : NULL;
}

static const int ending_signals[] = { SIGINT, SIGQUIT, SIGTERM, SIGHUP };
static volatile sig_atomic_t pager_pid;

/* The pager outlives a ^C, and would fight the shell for the terminal. */
static void wait_for_pager(int number)
{
    close(STDOUT_FILENO);
    waitpid(pager_pid, NULL, 0);
    signal(number, SIG_DFL);
    raise(number);
}

static void replace_handlers(sighandler_t from, sighandler_t to)
{
    for (size_t i = 0; i < COUNT(ending_signals); i++) {
        struct sigaction old;
        if (sigaction(ending_signals[i], NULL, &old) == 0 && old.sa_handler == from)
            signal(ending_signals[i], to);
    }
}

int pager_start(struct checkout *checkout, const char *command, struct pager *out)
{
    *out = (struct pager){ 0 };
    if (!isatty(STDOUT_FILENO))
        return 0;
    const struct config *config;
    TRY(checkout_config(checkout, &config));
    const char *program = choose_pager(config, command);
    if (!program)
        return 0;
    AUTO(strings) struct strings env = { 0 };
    env_copy(&env, NULL);
    env_set(&env, "LESS", getenv("LESS") ?: "FRX");
    env_set(&env, "LV", getenv("LV") ?: "-c");
    /* Not in the current directory, which may be a workspace: the pager may well run git. */
    struct process_spec spec = { .argv = ARGV("/bin/sh", "-c", program),
                                 .env = env.items,
                                 .dir = checkout_repo(checkout)->worktree };
    AUTO(fd) int terminal = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (terminal < 0 || fflush(stdout) != 0)
        return fail_cause(errno, "cannot start the pager");
    TRY(process_start(&spec, PROCESS_PIPE, terminal, STDERR_FILENO, &out->child));
    out->terminal = fd_take(&terminal);
    AUTO(fd) int input = fd_take(&out->child.in);
    if (dup2(input, STDOUT_FILENO) < 0)
        return fail_cause(errno, "cannot start the pager");
    pager_pid = out->child.pid;
    replace_handlers(SIG_DFL, wait_for_pager);
    return 0;
}

void pager_drop(struct pager *pager)
{
    if (!pager->child.pid)
        return;
    if (fflush(stdout) != 0)
        clearerr(stdout); /* the reader has left */
    if (dup2(pager->terminal, STDOUT_FILENO) < 0)
        close(STDOUT_FILENO);
    close(pager->terminal);
    int status = process_wait(&pager->child);
    replace_handlers(wait_for_pager, SIG_DFL);
    if (status == 126 || status == 127)
        cli_say("the pager did not start; correct core.pager or $PAGER, or pass --no-pager");
}
