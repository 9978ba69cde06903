#include "cli/options.h"

#include <inttypes.h>

#include "cli/help.h"
#include "util/text.h"

/* `word` is "--name", "--name=value", "-x" or "-xvalue". */
static const struct cli_option *match(const struct cli_option *option, const char *word,
                                      const char **attached)
{
    bool is_long = word[1] == '-';
    size_t len = is_long ? strcspn(word, "=") : 2;
    *attached = !word[len] ? NULL : word + len + is_long;
    for (; option && option->name; option++) {
        if (is_long ? strlen(option->name) == len - 2 && text_starts(word + 2, option->name)
                    : option->letter == word[1])
            return option;
    }
    return NULL;
}

static bool is_choice(const struct cli_option *option, const char *word)
{
    const char *const *choice = option->choices;
    uint64_t number;
    while (word && *choice && !text_equal(*choice, word) &&
           !(text_equal(*choice, CHOICE_NUMBER) && text_parse_number(word, &number) == 0))
        choice++;
    return word && *choice;
}

/* Leaves *next at the last word that it used. */
static int take_option(struct cli *cli, char ***next)
{
    const char *word = **next, *value;
    const struct cli_option *option =
        match(cli->command ? cli->command->options : NULL, word, &value);
    if (!option)
        option = match(cli_common_options, word, &value);
    if (!option)
        return help_unknown_option(cli->command, word);
    if (value && !option->value)
        return fail(EINVAL, "--%s takes no value, but got '%s'", option->name, word);
    if (!value && option->choices && !is_choice(option, (*next)[1]))
        value = option->choices[0];
    if (!value && option->value) {
        if (!(*next)[1])
            return fail(EINVAL, "%s needs a value: %s %s", word, word, option->value);
        value = *++*next;
    }
    VEC_PUSH(&cli->given, (struct cli_given){ option, value });
    return 0;
}

int options_parse(struct cli *cli, char **argv)
{
    struct buf line = { 0 };
    buf_puts(&line, "wsfs");
    for (char **word = argv + 1; *word; word++) {
        buf_putc(&line, ' ');
        text_shell_quote(&line, *word);
    }
    cli->line = buf_take(&line);

    bool dashes = false;
    for (char **word = argv + 1; *word; word++) {
        if (dashes)
            strings_add(cli->command->takes_rest ? &cli->rest : &cli->args, *word);
        else if (cli->command && text_equal(*word, "--"))
            dashes = true;
        else if ((*word)[0] == '-' && (*word)[1])
            TRY(take_option(cli, &word));
        else if (cli->command)
            strings_add(&cli->args, *word);
        else
            TRY(help_find_command(*word, &cli->command));
    }
    cli->json = cli_flag(cli, "json");
    return 0;
}

int options_check(const struct cli *cli)
{
    const struct cli_command *command = cli->command;
    const char *usage = command->usage ? command->usage : "";
    if (cli->args.count < command->min_args)
        return fail(EINVAL, "too few arguments; usage: wsfs %s %s", command->name, usage);
    if (cli->args.count > command->max_args)
        return fail(EINVAL, "unexpected argument '%s'; usage: wsfs %s %s",
                    cli->args.items[command->max_args], command->name, usage);
    return 0;
}

static const struct cli_given *last_given(const struct cli *cli, const char *name)
{
    for (size_t i = cli->given.count; i-- > 0;)
        if (text_equal(cli->given.items[i].option->name, name))
            return &cli->given.items[i];
    return NULL;
}

bool cli_flag(const struct cli *cli, const char *name)
{
    return last_given(cli, name) != NULL;
}

const char *cli_value(const struct cli *cli, const char *name)
{
    const struct cli_given *given = last_given(cli, name);
    return given ? given->value : NULL;
}

void cli_values(const struct cli *cli, const char *name, struct strings *out)
{
    VEC_EACH (given, &cli->given)
        if (text_equal(given->option->name, name))
            strings_add(out, given->value);
}

int cli_number(const struct cli *cli, const char *name, uint64_t least, uint64_t most,
               uint64_t *value)
{
    const char *text = cli_value(cli, name);
    if (text && (text_parse_number(text, value) < 0 || *value < least || *value > most))
        return fail(EINVAL, "--%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'", name,
                    least, most, text);
    return 0;
}

int cli_exclusive(const struct cli *cli, const char *one, const char *other)
{
    if (cli_flag(cli, one) && cli_flag(cli, other))
        return fail(EINVAL, "--%s and --%s do not go together; choose one", one, other);
    return 0;
}

void cli_drop(struct cli *cli)
{
    client_close(cli->client);
    repo_drop(&cli->repo);
    strings_drop(&cli->args);
    strings_drop(&cli->rest);
    free(cli->given.items);
    free(cli->line);
}
