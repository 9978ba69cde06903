/* `wsfs complete -- WORD...`: what the shells' completions ask. The last word is the one being
 * typed. The answer is a line for each candidate, with a tab before any description, or one of the
 * lines ":files", ":directories" and ":commands" for the shell to work out. */
#include "cli/help.h"
#include "cli/mcp/commands.h"
#include "cli/options.h"
#include "util/text.h"

struct typing {
    struct cli *cli;
    const char *word; /* all of it */
    char *lead;       /* its "--option=", or "" */
};

static void offer(const struct typing *typing, const char *candidate, const char *description)
{
    AUTO(mem) char *whole = xformat("%s%s", typing->lead, candidate);
    if (text_starts(whole, typing->word))
        cli_print("%s%s%s\n", whole, description ? "\t" : "", description ? description : "");
}

static void offer_commands(const struct typing *typing)
{
    for (const struct help_group *group = help_groups; group->commands; group++)
        for (const struct cli_command *const *command = group->commands; *command; command++)
            if ((*command)->summary)
                offer(typing, (*command)->name, (*command)->summary);
}

static void offer_options(const struct typing *typing, const struct cli_option *option)
{
    for (; option && option->name; option++) {
        AUTO(mem) char *name = xformat("--%s", option->name);
        offer(typing, name, option->help);
        if (option->letter)
            offer(typing, (char[]){ '-', option->letter, 0 }, option->help);
    }
}

static int offer_points(const struct typing *typing, const char *name)
{
    AUTO(snapshots) struct snapshots snapshots = { 0 };
    TRY(workspace_snapshots(typing->cli->client, name, &snapshots));
    VEC_PUSH(&snapshots, (struct snapshot){ xstrdup("base") });
    VEC_EACH (snapshot, &snapshots) {
        AUTO(mem) char *spec = xformat("%s@%s", name, snapshot->label);
        offer(typing, spec, NULL);
    }
    return 0;
}

static int offer_workspaces(const struct typing *typing, bool needs_point)
{
    struct cli *cli = typing->cli;
    TRY(cli_find_repo(cli));
    /* A key press makes no store, and settles no merge. */
    if (access(cli->repo.store, F_OK) < 0)
        return 0;
    struct client_options options = { cli->repo.store, cli->repo.worktree };
    TRY(client_connect(&options, &cli->client));
    AUTO(workspaces) struct workspaces all = { 0 };
    TRY(workspace_list(cli->client, &all));
    VEC_EACH (workspace, &all) {
        if (needs_point || strchr(typing->word, '@'))
            TRY(offer_points(typing, workspace->name));
        else
            offer(typing, workspace->name, NULL);
    }
    return 0;
}

static void offer_pieces(const struct typing *typing, const char *text, char separator)
{
    AUTO(strings) struct strings pieces = { 0 };
    strings_split(&pieces, text, strlen(text), separator);
    VEC_EACH (piece, &pieces)
        offer(typing, *piece, NULL);
}

static int offer_from_git(const struct typing *typing, const char *const *args)
{
    AUTO(buf) struct buf lines = { 0 };
    TRY(cli_find_repo(typing->cli));
    TRY(repo_git(&typing->cli->repo, args, NULL, &lines));
    offer_pieces(typing, buf_text(&lines), '\n');
    return 0;
}

/* `kind` is a word of a usage line, or an option's value: "FILE", "WS[@POINT]", "create|remove". */
static int offer_kind(const struct typing *typing, const char *kind)
{
    if (text_starts(kind, "NAME") || text_starts(kind, "WS") || text_starts(kind, "OTHER"))
        return offer_workspaces(typing, text_starts(kind, "NAME@"));
    if (text_starts(kind, "REMOTE"))
        return offer_from_git(typing, ARGV("remote"));
    if (text_starts(kind, "REV") || text_starts(kind, "BRANCH"))
        return offer_from_git(typing, ARGV("for-each-ref", "--format=%(refname:short)",
                                           "refs/heads", *kind == 'R' ? "refs/tags" : NULL));
    if (text_starts(kind, "DIR"))
        cli_print(":directories\n");
    else if (text_starts(kind, "FILE") || text_starts(kind, "PATH") || text_starts(kind, "GLOB"))
        cli_print(":files\n");
    else if (text_starts(kind, "COMMAND"))
        cli_print(":commands\n");
    else if (strchr(kind, '|'))
        offer_pieces(typing, kind, '|');
    return 0;
}

/* What the usage line has in the place of the next argument, or NULL. The caller owns it. */
static char *next_argument(const struct cli *typed, bool after_dashes)
{
    const char *usage = typed->command->usage ? typed->command->usage : "";
    if (after_dashes)
        return xstrdup(strstr(usage, "-- COMMAND") && !typed->rest.count ? "COMMAND" : "FILE");
    if (typed->args.count >= typed->command->max_args)
        return NULL;
    AUTO(strings) struct strings words = { 0 };
    strings_split(&words, usage, strlen(usage), ' ');
    const char *kind = NULL;
    for (size_t i = 0; i < words.count && i <= typed->args.count; i++) {
        const char *word = words.items[i] + strspn(words.items[i], "[");
        if (*word == '-' || *word == '|')
            break;
        kind = word;
    }
    return kind ? xstrdup(kind) : NULL;
}

static int complete(struct cli *cli)
{
    if (!cli->rest.count)
        return 0;
    const char *word = cli->rest.items[cli->rest.count - 1], *equals = strchr(word, '=');
    AUTO(strings) struct strings argv = { 0 };
    strings_add(&argv, "wsfs");
    for (size_t i = 0; i + 1 < cli->rest.count; i++)
        strings_add(&argv, cli->rest.items[i]);
    bool after_dashes = strings_has(&argv, "--");
    size_t lead_len = !after_dashes && text_starts(word, "--") && equals ? equals + 1 - word : 0;
    AUTO(mem) char *lead = xmemdup(word, lead_len);
    struct typing typing = { cli, word, lead };

    /* The command line's own parser says where an empty word in this place would go. */
    strings_add(&argv, lead);
    AUTO(cli) struct cli typed = { 0 };
    int r = options_parse(&typed, argv.items);
    const struct cli_given *last =
        typed.given.count ? &typed.given.items[typed.given.count - 1] : NULL;
    bool is_value = r == 0 && last && last->value == argv.items[argv.count - 1] + lead_len;
    if (r < 0 && typed.command)
        return r;
    VEC_EACH (given, &typed.given)
        if (text_equal(given->option->name, "directory") && *given->value && chdir(given->value))
            return fail_bare(errno);

    if (is_value)
        return text_equal(last->option->name, "env") ? 0 : offer_kind(&typing, last->option->value);
    if (*word == '-' && !after_dashes) {
        offer_options(&typing, typed.command ? typed.command->options : NULL);
        offer_options(&typing, cli_common_options);
        if (argv.count == 2)
            offer(&typing, "--version", "Print the version");
        return 0;
    }
    if (!typed.command || (typed.command == &cli_help_command && typed.args.count == 1)) {
        offer_commands(&typing);
        return 0;
    }
    struct strings *list = after_dashes && typed.command->takes_rest ? &typed.rest : &typed.args;
    free(list->items[--list->count]);
    AUTO(mem) char *kind = next_argument(&typed, list == &typed.rest);
    /* fork's name is a new one. */
    return kind && !text_equal(typed.command->name, "fork") ? offer_kind(&typing, kind) : 0;
}

/* Whatever goes wrong, there is just nothing to offer. */
static int run_complete(struct cli *cli)
{
    return complete(cli) < 0 ? EXIT_NO : EXIT_DONE;
}

const struct cli_command cli_complete_command = {
    .name = "complete",
    .usage = "-- WORD...",
    .takes_rest = true,
    .run = run_complete,
};
