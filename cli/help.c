#include "cli/help.h"

#include "util/text.h"

const struct help_group help_groups[] = {
    { "Workspaces", cli_workspace_commands },
    { "Review and merge", cli_inspect_commands },
    { NULL, cli_merge_commands },
    { NULL, cli_ui_commands },
    { "Secrets and agents", cli_secrets_commands },
    { NULL, cli_agent_commands },
    { NULL, cli_mcp_commands },
    { "Other machines", cli_exchange_commands },
    { "Upkeep", cli_upkeep_commands },
    { 0 },
};

const struct cli_option cli_common_options[] = {
    { "directory", 'C', "DIR", "Run as if started in DIR" },
    { "json", 0, NULL, "Print the result as JSON" },
    { "help", 'h', NULL, "Show this help" },
    { 0 },
};

/* The nearest of the words offered so far, if any is near enough to be a slip. */
struct guess {
    const char *word, *nearest;
    size_t distance;
};

/* Edit distance, with a swap of neighbours as one edit. */
static size_t distance(const char *a, const char *b)
{
    enum {
        LONGEST = 31
    };
    size_t rows = strnlen(a, LONGEST), columns = strnlen(b, LONGEST);
    uint8_t cost[LONGEST + 1][LONGEST + 1] = { 0 };
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

static void consider(struct guess *guess, const char *candidate)
{
    size_t len = strlen(guess->word);
    size_t apart =
        len > 1 && text_starts(candidate, guess->word) ? 1 : distance(guess->word, candidate);
    if (apart <= (len > 4 ? 2U : 1U) && (!guess->nearest || apart < guess->distance)) {
        guess->nearest = candidate;
        guess->distance = apart;
    }
}

int help_find_command(const char *name, const struct cli_command **out)
{
    /* What people who know git or the shell try first. */
    static const char *const habits[][2] = {
        { "ls", "list" },  { "status", "list" }, { "remove", "rm" },   { "delete", "rm" },
        { "new", "fork" }, { "create", "fork" }, { "add", "fork" },    { "init", "fork" },
        { "exec", "run" }, { "mount", "path" },  { "apply", "merge" }, { "rebase", "update" },
    };
    struct guess guess = { .word = name };
    for (size_t i = 0; help_groups[i].commands; i++) {
        for (const struct cli_command *const *command = help_groups[i].commands; *command;
             command++) {
            *out = *command;
            if (text_equal((*command)->name, name))
                return 0;
            if ((*command)->summary)
                consider(&guess, (*command)->name);
        }
    }
    *out = NULL;
    for (size_t i = 0; i < COUNT(habits); i++)
        if (text_equal(habits[i][0], name))
            guess.nearest = habits[i][1];
    if (guess.nearest)
        return fail(EINVAL, "unknown command '%s'; did you mean '%s'?", name, guess.nearest);
    return fail(EINVAL, "unknown command '%s'; see 'wsfs help'", name);
}

int help_unknown_option(const struct cli_command *command, const char *word)
{
    AUTO(mem) char *name = xmemdup(word, strcspn(word, "="));
    struct guess guess = { .word = name + strspn(name, "-") };
    const struct cli_option *tables[] = { command ? command->options : NULL, cli_common_options };
    for (size_t i = 0; i < COUNT(tables); i++)
        for (const struct cli_option *option = tables[i]; option && option->name; option++)
            consider(&guess, option->name);
    if (guess.nearest)
        return fail(EINVAL, "unknown option '%s'; did you mean '--%s'?", name, guess.nearest);
    return fail(EINVAL, "unknown option '%s'; see 'wsfs help%s%s'", name, command ? " " : "",
                command ? command->name : "");
}

static json_t *describe(const struct cli_command *command)
{
    json_t *options = json_array();
    for (const struct cli_option *option = command->options; option && option->name; option++)
        json_array_append_new(options,
                              json_pack("{s:s, s:s?, s:s?, s:s}", "name", option->name, "letter",
                                        option->letter ? (char[]){ option->letter, 0 } : NULL,
                                        "value", option->value, "help", option->help));
    return json_pack("{s:s, s:s?, s:s?, s:s?, s:s?, s:o}", "name", command->name, "usage",
                     command->usage, "summary", command->summary, "details", command->details,
                     "example", command->example, "options", options);
}

void help_print_overview(bool json)
{
    AUTO(json) json_t *all = json_array();
    AUTO(buf) struct buf text = { 0 };
    for (size_t i = 0; help_groups[i].commands; i++) {
        if (help_groups[i].title)
            buf_printf(&text, "\n%s\n", help_groups[i].title);
        for (const struct cli_command *const *command = help_groups[i].commands; *command;
             command++) {
            if (!(*command)->summary)
                continue;
            json_array_append_new(all, describe(*command));
            buf_printf(&text, "  %-10s%s\n", (*command)->name, (*command)->summary);
        }
    }
    if (json)
        cli_print_json(TAKE(all));
    else
        cli_print("usage: wsfs [-C DIR] COMMAND [--json] ...\n       wsfs --version\n\n"
                  "Copy-on-write workspaces of a git repository, for coding agents.\n%s\n"
                  "'wsfs help COMMAND' describes one command; 'man wsfs' has everything.\n",
                  buf_text(&text));
}

static void print_options(const struct cli_option *option)
{
    for (; option && option->name; option++) {
        AUTO(buf) struct buf form = { 0 };
        if (option->letter)
            buf_printf(&form, "-%c, ", option->letter);
        buf_printf(&form, "--%s %s", option->name, option->value ? option->value : "");
        cli_print("  %-24s %s\n", form.data, option->help);
    }
}

void help_print_command(const struct cli_command *command, bool json)
{
    if (json) {
        cli_print_json(describe(command));
        return;
    }
    cli_print("usage: wsfs %s [OPTION...]%s%s\n", command->name,
              command->usage && *command->usage ? " " : "", command->usage ? command->usage : "");
    if (command->summary)
        cli_print("\n%s.\n", command->summary);
    if (command->details)
        cli_print("\n%s%s", command->details, text_ends(command->details, "\n") ? "" : "\n");
    cli_print("\nOptions\n");
    print_options(command->options);
    print_options(cli_common_options);
    if (!command->example)
        return;
    cli_print("\nExample\n");
    AUTO(strings) struct strings lines = { 0 };
    strings_split(&lines, command->example, strlen(command->example), '\n');
    VEC_EACH (line, &lines)
        cli_print("  %s\n", *line);
}

static int run_help(struct cli *cli)
{
    if (!cli->args.count) {
        help_print_overview(cli->json);
        return EXIT_DONE;
    }
    const struct cli_command *command;
    TRY(help_find_command(cli->args.items[0], &command));
    help_print_command(command, cli->json);
    return EXIT_DONE;
}

const struct cli_command cli_help_command = {
    .name = "help",
    .usage = "[COMMAND]",
    .summary = "List the commands, or describe one",
    .example = "wsfs help merge",
    .max_args = 1,
    .run = run_help,
};
