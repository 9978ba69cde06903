/* wsfs fork, path and snapshot */
#include <inttypes.h>
#include <stdio.h>

#include "cli/setup/project.h"
#include "sync/exchange/removed.h"
#include "util/text.h"

static json_t *describe(const struct workspace *workspace)
{
    return json_pack("{s:o, s:o, s:o, s:o, s:b, s:o}", "name", json_text(workspace->name), "path",
                     json_text(workspace->path), "parent",
                     json_text(*workspace->parent ? workspace->parent : NULL), "created",
                     json_time(workspace->created), "read_only", workspace->read_only, "writable",
                     json_texts(&workspace->writable));
}

/* Scripts use the path as it stands, and the user chose every byte of it. */
static void print_path(const struct workspace *workspace)
{
    if (isatty(STDOUT_FILENO))
        cli_print("%s\n", workspace->path);
    else
        puts(workspace->path);
}

static int choose_names(const struct cli *cli, struct strings *names)
{
    const char *name = cli->args.items[0];
    uint64_t count = 0;
    TRY(workspace_check_name(name, "workspace name"));
    TRY(cli_number(cli, "count", 1, WORKSPACES_MAX, &count));
    if (!count)
        strings_add(names, name);
    for (uint64_t i = 1; i <= count; i++)
        strings_adopt(names, xformat("%s-%" PRIu64, name, i));
    return 0;
}

static int check_values(const struct cli *cli)
{
    VEC_EACH (given, &cli->given)
        if (given->value && !*given->value && !text_equal(given->option->name, "directory"))
            return fail(EINVAL, "--%s needs a value that is not empty", given->option->name);
    TRY(cli_exclusive(cli, "from", "rev"));
    return cli_exclusive(cli, "read-only", "writable");
}

/* A workspace that exists comes before one of its name that was removed. */
static int find_removed(struct client *client, const char *name, struct view **out)
{
    AUTO(workspace) struct workspace living = { 0 };
    return workspace_get(client, name, &living) == -ENOENT ? removed_open(client, name, out) : 0;
}

static int run_fork(struct cli *cli)
{
    AUTO(strings) struct strings names = { 0 };
    AUTO(strings) struct strings writable = { 0 };
    AUTO(workspaces) struct workspaces made = { 0 };
    TRY(check_values(cli));
    TRY(choose_names(cli, &names));
    cli_values(cli, "writable", &writable);
    const char *at = cli_value(cli, "at");
    bool numbered = cli_flag(cli, "count");
    AUTO(mem) char *place = at && numbered && names.count == 1 ? path_join(at, *names.items) : NULL;
    struct fork_request request = { .names = names,
                                    .from = cli_value(cli, "from"),
                                    .rev = cli_value(cli, "rev"),
                                    .at = place ? place : at,
                                    .read_only = cli_flag(cli, "read-only"),
                                    .writable = writable,
                                    .advise = true };
    TRY(cli_connect(cli));
    project_note_path(cli);
    AUTO(view) struct view *removed = NULL;
    TRY(request.from ? find_removed(cli->client, request.from, &removed) : 0);
    request.from = removed ? NULL : request.from;
    request.tree = removed;
    TRY(workspace_fork(cli->client, &request, &made));
    if (!cli->json) {
        VEC_EACH (workspace, &made)
            print_path(workspace);
    } else if (!numbered) {
        cli_print_json(describe(made.items));
    } else {
        json_t *list = json_array();
        VEC_EACH (workspace, &made)
            json_array_append_new(list, describe(workspace));
        cli_print_json(list);
    }
    return EXIT_DONE;
}

static const struct cli_command fork_command = {
    .name = "fork",
    .usage = "NAME",
    .summary = "Make a workspace, mount it and print its path",
    .details = "The workspace holds the repository as it is on disk now, with uncommitted,\n"
               "untracked and ignored files, and has a .git of its own on the branch wsfs/NAME.\n"
               "Secret files are absent, and credential files hold placeholders. Later changes\n"
               "to the repository do not show in it until 'wsfs update'.",
    .example = "cd \"$(wsfs fork fix-login)\"\nwsfs fork idea --from fix-login@3 -n 4",
    .options =
        (const struct cli_option[]){
            { "from", 0, "WS[@POINT]", "Fork a workspace, now or at a step, snapshot or base" },
            { "rev", 0, "REV", "Take tracked files from this commit" },
            { "count", 'n', "COUNT", "Make NAME-1 to NAME-COUNT from one instant" },
            { "at", 0, "DIR", "Mount at DIR; with -n, in it" },
            { "read-only", 0, NULL, "Refuse every write" },
            { "writable", 0, "GLOB", "Refuse writes outside this gitignore pattern; repeatable" },
            { 0 },
        },
    .min_args = 1,
    .max_args = 1,
    .run = run_fork,
};

static int run_path(struct cli *cli)
{
    AUTO(workspace) struct workspace workspace = { 0 };
    TRY(workspace_check_name(cli->args.items[0], "workspace name"));
    TRY(cli_connect(cli));
    TRY(workspace_mount(cli->client, cli->args.items[0], &workspace));
    if (cli->json)
        cli_print_json(describe(&workspace));
    else
        print_path(&workspace);
    return EXIT_DONE;
}

static const struct cli_command path_command = {
    .name = "path",
    .usage = "NAME",
    .summary = "Print where a workspace is mounted",
    .details = "Mounts it first if it is not, as after a reboot, a crash or 'wsfs stop'.",
    .example = "cd \"$(wsfs path fix-login)\"",
    .min_args = 1,
    .max_args = 1,
    .name_from_mount = true,
    .run = run_path,
};

static int run_snapshot(struct cli *cli)
{
    const char *name = cli->args.items[0];
    AUTO(buf) struct buf label = { 0 };
    TRY(workspace_check_name(name, "workspace name"));
    TRY(cli_connect(cli));
    TRY(workspace_snapshot(cli->client, name, cli->args.items[1], &label));
    AUTO(mem) char *point = xformat("%s@%s", name, label.data);
    if (cli->json)
        cli_print_json(json_pack("{s:o, s:o, s:o}", "name", json_text(name), "label",
                                 json_text(label.data), "point", json_text(point)));
    else
        cli_print("%s\n", point);
    return EXIT_DONE;
}

static const struct cli_command snapshot_command = {
    .name = "snapshot",
    .usage = "NAME [LABEL]",
    .summary = "Name the present moment of a workspace",
    .details = "Prints NAME@LABEL, which diff, restore and fork --from take. Without a label it\n"
               "chooses s1, s2 and so on. A snapshot lasts as long as its workspace.",
    .example = "wsfs snapshot fix-login tests-pass",
    .min_args = 1,
    .max_args = 2,
    .name_from_mount = true,
    .run = run_snapshot,
};

const struct cli_command *const cli_workspace_commands[] = { &fork_command, &path_command,
                                                             &snapshot_command, NULL };
