/* wsfs ui */
#include <stdio.h>

#include "cli/ui/assets.h"
#include "cli/ui/routes.h"
#include "cli/ui/server.h"
#include "sandbox/proxy/closed_port.h"
#include "sandbox/proxy/stream.h"
#include "util/encode.h"
#include "util/text.h"

struct serving {
    const struct cli *cli;
    struct ui_access access;
};

/* The key is in the fragment, which a browser sends to no server. The caller owns the address. */
static char *address_with(const struct serving *serving, const char *key)
{
    const struct strings *args = &serving->cli->args;
    struct buf address = { 0 };
    buf_printf(&address, "http://127.0.0.1:%u/%s", serving->access.port, args->count ? "w/" : "");
    for (const char *at = args->count ? args->items[0] : ""; *at; at++)
        encode_percent(*at, &address);
    buf_printf(&address, "#token=%s", key);
    return buf_take(&address);
}

/* With no display xdg-open would take the terminal for a text browser. The shell leaves the browser
 * to itself, since that may outlast the server. */
static void open_browser(const struct serving *serving)
{
    AUTO(mem) char *opener = process_find("xdg-open");
    AUTO(mem) char *address = address_with(serving, serving->access.ticket);
    AUTO(process) struct process shell = { 0 };
    struct process_spec spec = { ARGV("/bin/sh", "-c", "\"$0\" \"$1\" &", opener, address),
                                 .new_session = true };
    if (!opener || !(getenv("DISPLAY") || getenv("WAYLAND_DISPLAY") || getenv("BROWSER")) ||
        process_start(&spec, PROCESS_NULL, PROCESS_NULL, PROCESS_NULL, &shell) < 0 ||
        process_wait(&shell) != 0)
        cli_say("no browser can be started from here; open that address in one");
}

static int announce(void *context)
{
    const struct serving *serving = context;
    AUTO(mem) char *address = address_with(serving, serving->access.token);
    if (serving->cli->json)
        cli_print_json(json_pack("{ss si ss}", "url", address, "port", serving->access.port,
                                 "token", serving->access.token));
    else
        cli_print("%s\n", address);
    if (fflush(stdout) != 0)
        return fail_cause(errno, "cannot print the address");
    if (!cli_flag(serving->cli, "no-open"))
        open_browser(serving);
    cli_say("serving until Ctrl-C; whoever has that address can merge as you");
    return 0;
}

/* A server that stood in a mount would keep it busy. */
static int settle(struct cli *cli)
{
    TRY(cli_find_repo(cli));
    if (cli->args.count) {
        TRY(workspace_check_name(cli->args.items[0], "workspace name"));
        TRY(cli_connect_to(cli, cli->args.items[0], NULL));
    }
    client_close(TAKE(cli->client));
    return chdir(cli->repo.worktree) < 0 ? fail_cause(errno, "cannot enter %s", cli->repo.worktree)
                                         : 0;
}

static int run_ui(struct cli *cli)
{
    uint64_t wanted = 0;
    TRY(assets_check());
    TRY(cli_number(cli, "port", 0, UINT16_MAX, &wanted));
    TRY(settle(cli));
    AUTO(fd) int listener = socket_listen(wanted);
    if (listener < 0)
        return fail(listener, "cannot listen on port %u: %s; without --port it takes a free one",
                    (unsigned)wanted, strerror(-listener));
    int port = socket_port(listener);
    TRY(port);
    AUTO(fd) int closed = closed_port_claim(port);
    TRY(closed);
    struct serving serving = { cli };
    TRY(access_open(port, &serving.access));
    int r = server_run(&cli->repo, &serving.access, fd_take(&listener), announce, &serving);
    routes_release();
    return r;
}

static const struct cli_command ui = {
    .name = "ui",
    .usage = "[NAME]",
    .summary = "See all workspaces, and review their work, in a browser",
    .details =
        "Serves a page on 127.0.0.1 until it is interrupted, prints its address, and opens\n"
        "that in your browser: at the overview, or at the review of NAME. The page reviews,\n"
        "comments, merges, undoes and approves requests, by the same rules as the commands.\n"
        "\n"
        "The address holds a token that is new each time. Whoever has it can act as you.\n"
        "No sandbox can reach the port. From another machine, forward the same port with\n"
        "'ssh -L'.",
    .example = "wsfs ui fix-login",
    .options =
        (const struct cli_option[]){
            { "port", 0, "PORT", "Listen there, and not on any free port" },
            { "no-open", 0, NULL, "Start no browser" },
            { 0 },
        },
    .max_args = 1,
    .name_from_mount = true,
    .run = run_ui,
};

const struct cli_command *const cli_ui_commands[] = { &ui, NULL };
