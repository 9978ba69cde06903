#include <fcntl.h>
#include <signal.h>
#include <stdio.h>

#include "cli/help.h"
#include "cli/options.h"
#include "util/mounts.h"
#include "util/text.h"
#include "util/thread.h"

#define EXIT_PATIENCE (200 * MILLISECOND)

/* Were one of them closed, the next file opened would receive what is printed. */
static int keep_standard_descriptors(void)
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            return fail_cause(errno, "cannot open /dev/null");
    return 0;
}

static int dispatch(struct cli *cli, char **argv)
{
    TRY(keep_standard_descriptors());
    if (argv[1] && text_equal(argv[1], "--version")) {
        if (argv[2] && text_equal(argv[2], "--json"))
            cli_print_json(json_pack("{s:s}", "version", WSFS_VERSION));
        else
            cli_print("wsfs %s\n", WSFS_VERSION);
        return EXIT_DONE;
    }
    TRY(options_parse(cli, argv));
    if (!cli->command) {
        help_print_overview(cli->json);
        return cli_flag(cli, "help") ? EXIT_DONE : EXIT_ERROR;
    }
    if (cli_flag(cli, "help")) {
        help_print_command(cli->command, cli->json);
        return EXIT_DONE;
    }

    TRY(mount_guard_path());
    AUTO(strings) struct strings dirs = { 0 };
    cli_values(cli, "directory", &dirs);
    VEC_EACH (dir, &dirs)
        if (**dir && chdir(*dir) < 0)
            return fail_cause(errno, "cannot change to %s", *dir);
    TRY(cli->command->name_from_mount ? cli_default_name(cli) : 0);
    TRY(options_check(cli));
    int status = cli->command->run(cli);
    for (int i = 0; i < CLI_REPEATS && status < 0 && cli->command->only_reads &&
                    client_is_lost(cli->client) && !cli_has_printed();
         i++)
        status = cli->command->run(cli);
    return status;
}

int main(int argc, char **argv)
{
    if (argc < 1 || signal(SIGPIPE, SIG_IGN) == SIG_ERR || signal(SIGCHLD, SIG_DFL) == SIG_ERR)
        return EXIT_ERROR;
    AUTO(cli) struct cli cli = { 0 };
    int status = dispatch(&cli, argv);
    thread_await_unowned(EXIT_PATIENCE);
    /* A reader that has left, such as a pager or head, has what it wanted. */
    if (status >= 0 && (fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
        status = fail_cause(errno, "cannot write the output");
    if (status >= 0)
        return status;
    cli_say("%s", error_text(status));
    return cli.command && cli.command->error_status ? cli.command->error_status : EXIT_ERROR;
}
