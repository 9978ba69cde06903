/* wsfs approve */
#include <poll.h>
#include <stdio.h>
#include <termios.h>

#include "cli/agents/commands.h"
#include "cli/agents/requests.h"
#include "sandbox/proxy/approve.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    WATCH_MS = 250
};

static void print_request(const struct approval *request)
{
    AUTO(mem) char *workspace = text_safe(request->workspace);
    uint64_t left = MAX(request->expiry - clock_wall(), 0) / SECOND;
    cli_print("%s  %s  %s %s%s  (%s left)\n", request->id, workspace, request->method,
              request->host, request->path, text_duration(left).text);
}

static int list(const struct cli *cli, int dir)
{
    AUTO(approval_list) struct approval_list waiting = { 0 };
    TRY(approve_list(dir, &waiting));
    if (cli->json) {
        cli_print_json(requests_json(&waiting));
        return EXIT_DONE;
    }
    VEC_EACH (request, &waiting)
        print_request(request);
    cli_say(waiting.count ? "answer with 'wsfs approve ID' or 'wsfs approve --deny ID'"
                          : "no request waits");
    return EXIT_DONE;
}

/* Returns 0 at the end of input, else 1. */
static int ask_person(int dir, const struct approval *request)
{
    /* What was typed before the request was shown is no answer to it. */
    tcflush(STDIN_FILENO, TCIFLUSH);
    print_request(request);
    cli_print("Allow it? [y/N] ");
    fflush(stdout);
    char line[256];
    ssize_t len = TEMP_FAILURE_RETRY(read(STDIN_FILENO, line, sizeof line - 1));
    if (len <= 0)
        return 0;
    line[len] = '\0';
    line[strcspn(line, "\r\n")] = '\0';
    int r = approve_answer(dir, request->id, !strcasecmp(line, "y") || !strcasecmp(line, "yes"));
    if (r == -ENOENT)
        cli_say("%s", error_text(r));
    return r < 0 && r != -ENOENT ? r : 1;
}

static int converse(int dir, bool watch)
{
    if (watch)
        cli_say("waiting for requests; Ctrl-C ends this");
    for (bool first = true;; first = false) {
        AUTO(approval_list) struct approval_list waiting = { 0 };
        TRY(approve_list(dir, &waiting));
        if (waiting.count) {
            int r = ask_person(dir, &waiting.items[0]);
            if (r <= 0)
                return r;
        } else if (!watch || poll(&(struct pollfd){ STDIN_FILENO, 0, 0 }, 1, WATCH_MS) > 0) {
            if (first)
                cli_say("no request waits");
            return EXIT_DONE;
        }
    }
}

static int answer(const struct cli *cli, int dir)
{
    bool allow = !cli_flag(cli, "deny");
    VEC_EACH (id, &cli->args)
        TRY(approve_answer(dir, *id, allow));
    if (cli->json)
        cli_print_json(json_pack("{s:o}", allow ? "allowed" : "denied", json_texts(&cli->args)));
    return EXIT_DONE;
}

static int approve(struct cli *cli)
{
    TRY(cli_exclusive(cli, "list", "watch"));
    bool listing = cli_flag(cli, "list"), watch = cli_flag(cli, "watch");
    if (cli->args.count && (listing || watch))
        return fail(EINVAL, "--list and --watch take no ID");
    if (!cli->args.count && cli_flag(cli, "deny"))
        return fail(EINVAL, "--deny needs the ID of a request; see 'wsfs approve --list'");
    bool person = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && !cli->json;
    if (watch && !person)
        return fail(EINVAL, "--watch needs a terminal; a program can use --list --json");
    TRY(cli_find_repo(cli));
    AUTO(fd) int dir = requests_open_approvals(&cli->repo);
    TRY(dir);
    if (cli->args.count)
        return answer(cli, dir);
    return person && !listing ? converse(dir, watch) : list(cli, dir);
}

const struct cli_command cli_approve_command = {
    .name = "approve",
    .usage = "[ID...]",
    .summary = "Answer requests that wait on an 'ask' rule",
    .details = "On a terminal it shows each request and asks. Elsewhere it lists them, and\n"
               "'wsfs approve ID' lets one through. An answer holds for that one request.",
    .example = "wsfs approve --watch",
    .options =
        (const struct cli_option[]){
            { "deny", 0, NULL, "Refuse these requests" },
            { "list", 0, NULL, "Only show what waits" },
            { "watch", 0, NULL, "Keep asking as requests arrive" },
            { 0 },
        },
    .max_args = SIZE_MAX,
    .run = approve,
};
