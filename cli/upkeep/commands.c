/* wsfs stop, restart, fsck and gc, and the daemon's entry points */
#include <inttypes.h>

#include "cli/help.h"
#include "cli/upkeep/doctor.h"
#include "client/protocol.h"
#include "daemon/daemon.h"
#include "daemon/keeper.h"
#include "fs/device.h"
#include "sandbox/image/image.h"
#include "sandbox/launch/runs.h"
#include "sandbox/remote/far_env.h"
#include "sandbox/remote/place.h"
#include "util/mounts.h"
#include "util/text.h"
#include "util/thread.h"

#define GRACE (2 * SECOND)

enum {
    STOP_ATTEMPTS = 8 /* a daemon that dies meanwhile has a successor */
};

/* They get the time to save their work before the mounts go. */
static int end_runs(struct cli *cli, struct client_options options)
{
    AUTO(client) struct client *client = NULL;
    AUTO(workspaces) struct workspaces all = { 0 };
    if (client_connect(&options, &client) < 0 || workspace_list(client, &all) < 0)
        return 0;
    VEC_EACH (workspace, &all) {
        int ended = runs_end(cli->repo.store, workspace->id, GRACE);
        TRY(ended);
        if (ended)
            cli_say("ended what was running in '%s'", workspace->name);
    }
    return 0;
}

static int clear_dead_mounts(const struct repo *repo)
{
    AUTO(mount_table) struct mount_table table = { 0 };
    TRY(mount_table_read(&table));
    VEC_EACH (entry, &table)
        if (entry->worktree && text_equal(entry->worktree, repo->worktree))
            device_clear_if_dead(entry->path);
    return 0;
}

static int run_stop(struct cli *cli)
{
    TRY(cli_find_repo(cli));
    /* A command that stood in a mount would keep it in use. */
    if (chdir("/") < 0)
        return fail_cause(errno, "cannot change to /");
    struct client_options options = cli_client_options(&cli->repo);
    options.no_start = true;
    TRY(end_runs(cli, options));
    options.any_version = true;
    bool stopped = false;
    int r, attempt = 0;
    do {
        AUTO(client) struct client *client = NULL;
        r = client_connect(&options, &client);
        stopped |= r >= 0;
        r = r < 0 ? r : client_stop(client);
    } while (r == -ECONNRESET && ++attempt < STOP_ATTEMPTS);
    TRY(r == -ECONNREFUSED ? 0 : r);
    TRY(clear_dead_mounts(&cli->repo));
    if (cli->json)
        cli_print_json(json_pack("{s:b}", "stopped", stopped));
    return EXIT_DONE;
}

static const struct cli_command stop_command = {
    .name = "stop",
    .summary = "Unmount every workspace and end the daemon",
    .details = "Nothing is lost: 'wsfs path NAME' mounts a workspace again. What 'wsfs run'\n"
               "started is ended first; other programs that still use a mount get errors.",
    .example = "wsfs stop",
    .run = run_stop,
};

static int run_restart(struct cli *cli)
{
    TRY(cli_find_repo(cli));
    struct client_options options = cli_client_options(&cli->repo);
    options.no_start = true;
    int r = client_connect(&options, &cli->client);
    if (r != -ECONNREFUSED)
        TRY(r < 0 ? r : client_restart(cli->client));
    if (cli->json)
        cli_print_json(
            json_pack("{s:b, s:o}", "restarted", r >= 0, "daemon_pid",
                      r >= 0 ? json_integer(client_daemon_pid(cli->client)) : json_null()));
    else if (r < 0)
        cli_say("no daemon is running; the next command starts one");
    return EXIT_DONE;
}

static const struct cli_command restart_command = {
    .name = "restart",
    .summary = "Replace the daemon with this program's, under live mounts",
    .details = "Agents, sandboxes and other commands go on, and notice only a pause. If the new\n"
               "daemon cannot open the store, the old one stays. After an upgrade the first\n"
               "command does this by itself.",
    .example = "wsfs restart",
    .run = run_restart,
};

static void print_fault(const struct fault *fault)
{
    AUTO(mem) char *path = text_safe(fault->path);
    cli_print("%s: %s%s%s\n", *fault->workspace ? fault->workspace : "store", path,
              *path ? ": " : "", fault->text);
}

static int run_fsck(struct cli *cli)
{
    AUTO(faults) struct faults faults = { 0 };
    TRY(cli_connect(cli));
    TRY(client_fsck(cli->client, &faults));
    if (cli->json) {
        json_t *list = json_array();
        VEC_EACH (fault, &faults)
            json_array_append_new(list,
                                  json_pack("{s:o, s:o, s:o}", "workspace",
                                            json_text(*fault->workspace ? fault->workspace : NULL),
                                            "path", json_text(*fault->path ? fault->path : NULL),
                                            "fault", json_text(fault->text)));
        cli_print_json(json_pack("{s:b, s:o}", "ok", !faults.count, "faults", list));
    } else if (faults.count) {
        VEC_EACH (fault, &faults)
            print_fault(fault);
        cli_say("files that are not named here are intact; replace the damaged ones, or merge or "
                "copy out the rest");
    } else {
        cli_print("No damage found.\n");
    }
    return faults.count ? EXIT_NO : EXIT_DONE;
}

static const struct cli_command fsck_command = {
    .name = "fsck",
    .summary = "Check the store for damage",
    .details = "Checks the journal, and the tree and stored contents of every workspace, base and\n"
               "snapshot. It changes nothing. Names each damaged file, and then exits 1.",
    .example = "wsfs fsck",
    .run = run_fsck,
};

/* What runs have left outside the store's journal: images' roots, pods, and folders on other
 * machines. */
static int collect_venues(struct cli *cli, int *images, int *places)
{
    AUTO(workspaces) struct workspaces all = { 0 };
    AUTO(numbers) struct numbers ids = { 0 };
    AUTO(strings) struct strings warnings = { 0 }, env = { 0 };
    AUTO(config) struct config config = { 0 };
    TRY(config_load(&cli->repo, &config));
    far_env_by_settings(TARGET_SSH, &config, &env);
    TRY(workspace_list(cli->client, &all));
    VEC_EACH (workspace, &all)
        VEC_PUSH(&ids, workspace->id);
    TRY(*images = images_collect(cli->repo.store, &ids));
    *places = far_places_collect(cli->repo.store, &ids, env.items, &warnings);
    VEC_EACH (warning, &warnings)
        cli_say("%s", *warning);
    return 0;
}

static int run_gc(struct cli *cli)
{
    struct gc_report report;
    TRY(cli_connect(cli));
    TRY(client_gc(cli->client, &report));
    int images = 0, places = 0;
    TRY(collect_venues(cli, &images, &places));
    if (cli->json)
        cli_print_json(json_pack("{s:I, s:I, s:I, s:i, s:i}", "bytes", (json_int_t)report.bytes,
                                 "steps", (json_int_t)report.steps, "trees",
                                 (json_int_t)report.volumes, "images", images, "far", places));
    else
        cli_print("Freed %s and dropped %" PRIu64 " old step%s.\n", text_size(report.bytes).text,
                  report.steps, plural(report.steps));
    if (!cli->json && images)
        cli_print("Dropped %d unused image%s.\n", images, plural(images));
    if (!cli->json && places)
        cli_print("Removed %d pod%s or folder%s on other machines.\n", places, plural(places),
                  plural(places));
    return EXIT_DONE;
}

static const struct cli_command gc_command = {
    .name = "gc",
    .summary = "Free the disk that removed workspaces and old steps use",
    .details = "Keeps every workspace, base and snapshot, and the steps younger than wsfs.keep\n"
               "(7 days). Old versions of ignored files stay up to wsfs.keepIgnored (1 GiB).\n"
               "The daemon does this by itself when it is idle, or when the disk gets short.",
    .example = "wsfs gc",
    .run = run_gc,
};

static int run_daemon(struct cli *cli)
{
    return daemon_main(cli->args.items[0]);
}

static const struct cli_command daemon_command = {
    .name = "daemon", .usage = "STORE", .min_args = 1, .max_args = 1, .run = run_daemon
};

static int run_successor(struct cli *cli)
{
    return daemon_succeed(cli->args.items[0]);
}

static const struct cli_command successor_command = {
    .name = DAEMON_SUCCESSOR, .usage = "STORE", .min_args = 1, .max_args = 1, .run = run_successor
};

static int run_keeper(struct cli *cli)
{
    return keeper_main(cli->args.items[0]);
}

static const struct cli_command keeper_command = {
    .name = DAEMON_KEEPER, .usage = "STORE", .min_args = 1, .max_args = 1, .run = run_keeper
};

static int run_probe(struct cli *cli)
{
    return daemon_probe(cli->args.items[0], cli->args.items[1]);
}

static const struct cli_command probe_command = {
    .name = DAEMON_PROBE, .usage = "STORE FORMAT", .min_args = 2, .max_args = 2, .run = run_probe
};

static int run_flush(struct cli *cli)
{
    return workspaces_flush(STDIN_FILENO, &cli->args);
}

static const struct cli_command flush_command = { .name = "daemon-flush",
                                                  .usage = "NAME...",
                                                  .min_args = 1,
                                                  .max_args = SIZE_MAX,
                                                  .run = run_flush };

const struct cli_command *const cli_upkeep_commands[] = {
    &stop_command,   &restart_command,  &cli_doctor_command, &fsck_command,
    &gc_command,     &cli_help_command, &daemon_command,     &successor_command,
    &keeper_command, &probe_command,    &flush_command,      NULL,
};
