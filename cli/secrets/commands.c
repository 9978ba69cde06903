/* wsfs secrets */
#include "cli/secrets/survey.h"
#include "util/text.h"

/* A path with a line break in it must not pass for two rows. */
static void put_text(struct buf *out, const json_t *object, const char *key)
{
    const json_t *value = key ? json_object_get(object, key) : object;
    if (json_is_string(value))
        text_escape(out, json_string_value(value), json_string_length(value), "");
}

static long long number(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static bool has(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_true(value) || json_is_string(value) || json_array_size(value);
}

/* Appends `before` and the text, if there is any. */
static void put_part(struct buf *out, const char *before, const json_t *object, const char *key)
{
    if (!has(object, key))
        return;
    buf_puts(out, before);
    put_text(out, object, key);
}

static void describe_file(const json_t *file, struct buf *name, struct buf *note)
{
    long long values = number(file, "values");
    buf_printf(name, "%-9s", json_string_value(json_object_get(file, "treatment")));
    put_text(name, file, "path");
    buf_puts(name, has(file, "directory") ? "/" : "");
    put_part(note, "; rule: ", file, "rule");
    put_part(note, "; another name for ", file, "same_as");
    put_part(note, "; ", file, "reason");
    if (text_starts(name->data, "masked"))
        put_part(note, "; ", file, "format");
    if (values || text_starts(name->data, "masked"))
        buf_printf(note, "; %lld value%s", values, plural(values));
    buf_puts(note, has(file, "tracked") ? "; tracked" : "");
    buf_consume(note, MIN(note->len, 2));
}

static void describe_history(const json_t *item, struct buf *name, struct buf *note)
{
    put_text(name, item, "path");
    put_part(note, "rule: ", item, "rule");
    for (const char *const *how = (const char *const[]){ "masked", "hidden", NULL }; *how; how++)
        if (number(item, *how))
            buf_printf(note, "; %lld version%s %s", number(item, *how), plural(number(item, *how)),
                       *how);
}

static void describe_likely(const json_t *item, struct buf *name, struct buf *note)
{
    put_text(name, item, "path");
    buf_printf(name, ":%lld", number(item, "line"));
    put_text(note, item, "kind");
    if (number(item, "count") > 1)
        buf_printf(note, ", and %lld more", number(item, "count") - 1);
    put_part(note, "\n      ", item, "command");
}

static void describe_key(const json_t *item, struct buf *name, struct buf *note)
{
    buf_printf(name, "%-9s", has(item, "masked") ? "masked" : "visible");
    put_text(name, item, "path");
    buf_printf(name, ":%lld", number(item, "line"));
    put_part(name, " ", item, "key");
    put_text(note, item, "reason");
}

static void describe_path(const json_t *path, struct buf *name, UNUSED struct buf *note)
{
    put_text(name, path, NULL);
}

static const struct section {
    const char *list, *title;
    void (*describe)(const json_t *item, struct buf *name, struct buf *note);
} sections[] = {
    { "files", "Files:", describe_file },
    { "keys", "Keys of the masked files:", describe_key },
    { "history",
      "Withheld from git history (the host's history still holds the values; rotate them):",
      describe_history },
    { "likely",
      "Likely secrets that are still visible, and the commands that cover them:", describe_likely },
    { "unread", "Could not be searched:", describe_path },
    { "exposed", "Readable in this workspace, but a new fork would have them:", describe_file },
};

static void print_section(const struct section *section, const json_t *list)
{
    enum {
        WIDTH_MAX = 48
    };
    AUTO(strings) struct strings names = { 0 }, notes = { 0 };
    size_t width = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        struct buf name = { 0 }, note = { 0 };
        section->describe(json_array_get(list, i), &name, &note);
        width = MAX(width, MIN(name.len, WIDTH_MAX));
        strings_adopt(&names, buf_take(&name));
        strings_adopt(&notes, buf_take(&note));
    }
    cli_print("%s\n", section->title);
    for (size_t i = 0; i < names.count; i++)
        cli_print("  %-*s%s\n", *notes.items[i] ? (int)MAX(width, strlen(names.items[i])) + 2 : 0,
                  names.items[i], notes.items[i]);
}

static void print_text(const json_t *survey)
{
    const char *gap = "";
    for (const struct section *section = sections; section < sections + COUNT(sections);
         section++) {
        if (!has(survey, section->list))
            continue;
        cli_print("%s", gap);
        print_section(section, json_object_get(survey, section->list));
        gap = "\n";
    }
    long long credentials = number(survey, "git_credentials"), skipped = number(survey, "skipped");
    if (credentials)
        cli_print("%sWithheld from git's configuration: %lld credential%s.\n", gap, credentials,
                  plural(credentials));
    else if (!*gap)
        cli_print("Nothing is hidden or masked, and no likely secret was found.\n");
    if (has(survey, "outdated"))
        cli_print("\nThis workspace is older than a change to the rules, and keeps what it was "
                  "given.\nFork again for the present rules.\n");
    if (skipped)
        cli_say("passed over %lld path%s (dependency trees, binary and large files); --all "
                "searches them",
                skipped, plural(skipped));
}

static int run_secrets(struct cli *cli)
{
    AUTO(json) json_t *survey = NULL;
    TRY(survey_make(cli, cli->args.count ? cli->args.items[0] : NULL, &survey));
    if (cli->json)
        cli_print_json(json_incref(survey));
    else
        print_text(survey);
    bool visible = has(survey, "likely") || has(survey, "exposed");
    return visible && cli_flag(cli, "exit-code") ? EXIT_NO : EXIT_DONE;
}

static const struct cli_option options[] = {
    { "all", 'a', NULL, "Search dependency trees, binary and large files too" },
    { "keys", 0, NULL, "List each key of each masked file: masked or visible, and why" },
    { "exit-code", 0, NULL, "Exit 1 if a likely secret is visible" },
    { 0 },
};

static const struct cli_command secrets = {
    .name = "secrets",
    .usage = "[NAME[@POINT]]",
    .summary = "Show what is hidden or masked, and what is not",
    .details =
        "Lists each path that is hidden or masked and the rule that decided it, the paths\n"
        "whose versions are withheld from git history, and likely secrets that are still\n"
        "visible, each with the command that covers it. It never prints a value. Without\n"
        "a NAME it describes what a fork would get now.\n"
        "\n"
        "Add rules with the git settings wsfs.hide, wsfs.mask and wsfs.reveal, which take\n"
        "gitignore patterns, and wsfs.maskKey and wsfs.revealKey, which take [PATTERN:]KEY.\n"
        "They apply to later forks.\n"
        "\n"
        "The JSON has workspace, files, git_credentials, history, likely, unread, skipped,\n"
        "outdated and exposed; with --keys, also keys.",
    .example = "wsfs secrets fix-login",
    .options = options,
    .max_args = 1,
    .only_reads = true,
    .run = run_secrets,
};

const struct cli_command *const cli_secrets_commands[] = { &secrets, NULL };
