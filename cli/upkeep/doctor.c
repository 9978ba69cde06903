/* wsfs doctor */
#include "cli/upkeep/doctor.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "cli/setup/venue.h"
#include "cli/supervise/tmux.h"
#include "fs/device.h"
#include "sandbox/launch/sandbox.h"
#include "sandbox/remote/remote.h"
#include "util/io.h"
#include "util/text.h"

struct examination {
    json_t *checks;
    bool json, healthy;
};

/* Returns `ok`. */
static bool record(struct examination *exam, const char *name, bool ok, const char *detail)
{
    exam->healthy &= ok;
    json_array_append_new(exam->checks, json_pack("{s:s, s:b, s:o}", "name", name, "ok", ok,
                                                  "detail", json_text(detail)));
    if (!exam->json)
        cli_print("%-7s  %-10s  %s\n", ok ? "ok" : "PROBLEM", name, detail);
    return ok;
}

/* What the program prints for --version, or NULL. The caller owns it. */
static char *version_of(const char *program)
{
    AUTO(buf) struct buf out = { 0 };
    int status =
        process_run(&(struct process_spec){ ARGV(program, "--version") }, NULL, &out, NULL);
    buf_chomp(&out);
    return status == 0 ? buf_take(&out) : NULL;
}

static void check_git(struct examination *exam)
{
    static const char lead[] = "git version ";
    enum {
        OLDEST_MINOR = 38
    };
    AUTO(mem) char *version = version_of("git");
    if (!version || !text_starts(version, lead)) {
        record(exam, "git", false, "cannot run git; install it, or add it to PATH");
        return;
    }
    char *dot;
    long major = strtol(version + strlen(lead), &dot, 10);
    bool recent = major > 2 || (major == 2 && *dot && strtol(dot + 1, NULL, 10) >= OLDEST_MINOR);
    AUTO(mem)
    char *old = xformat("%s is too old: it lacks options that 'merge --branch', 'push' and 'rm' "
                        "need; install 2.%d or later",
                        version, OLDEST_MINOR);
    record(exam, "git", recent, recent ? version : old);
}

/* Where workspaces go, since what may be mounted depends on the place. Nobody serves the trial
 * mount, and nothing touches it. `worktree` is NULL outside a repository. */
static int try_mount(const char *worktree)
{
    TRY(device_check());
    AUTO(mem) char *mounts = client_mounts_directory();
    if (!mounts)
        return fail(EINVAL, "there is no place for mounts; set HOME or WSFS_MOUNTS");
    if (worktree && path_within(mounts, worktree))
        return fail(EINVAL, "%s is inside the repository; set WSFS_MOUNTS to another place",
                    mounts);
    AUTO(mem) char *path = path_join(mounts, "doctor-XXXXXX");
    int r = io_make_dirs(AT_FDCWD, mounts, 0700);
    if (r < 0 || !mkdtemp(path))
        return fail(r < 0 ? r : errno, "cannot mount in %s: %s; set WSFS_MOUNTS to another place",
                    mounts, strerror(r < 0 ? -r : errno));
    r = device_mount(path, "/", true);
    if (r >= 0) {
        close(r);
        r = device_unmount(path, true);
    }
    rmdir(path);
    return r;
}

static bool check_mount(struct examination *exam, const char *worktree)
{
    struct utsname system = { 0 };
    int r = try_mount(worktree);
    uname(&system);
    AUTO(mem) char *fine = xformat("FUSE mounts work on Linux %s", system.release);
    return record(exam, "mount", r >= 0, r < 0 ? error_text(r) : fine);
}

/* `store` is NULL outside a repository. */
static bool check_sandbox(struct examination *exam, const char *store)
{
    AUTO(mem) char *version = version_of("bwrap");
    const char *number = version ? strrchr(version, ' ') : NULL;
    AUTO(mem) char *fine = xformat("'wsfs run' works, with %s", number ? number + 1 : "bwrap");
    AUTO(strings) struct strings remarks = { 0 };
    int r = sandbox_probe(store && access(store, W_OK) == 0 ? store : P_tmpdir, &remarks);
    if (!record(exam, "sandbox", r >= 0, r < 0 ? error_text(r) : fine))
        return false;
    return record(exam, "caches", true,
                  remarks.count ? "read-only in a sandbox, since overlayfs cannot be used here"
                                : "copy-on-write in a sandbox, by overlayfs");
}

/* All else works without it, so its absence is no problem. */
static void check_tmux(struct examination *exam)
{
    int r = tmux_check();
    record(exam, "tmux", true, r < 0 ? error_text(r) : "installed, for 'wsfs run --detach'");
}

struct processes {
    uint64_t daemon, keeper; /* pids, or 0 */
};

/* It makes no store. Limits that the daemon has kept are worth a word, but may well be meant. */
static struct processes check_daemon(struct examination *exam, struct cli *cli)
{
    struct processes found = { 0 };
    if (access(cli->repo.store, F_OK) < 0 && errno == ENOENT) {
        record(exam, "daemon", true, "not needed yet; the first fork starts it");
        return found;
    }
    AUTO(buf) struct buf limits = { 0 };
    int r = cli_connect(cli);
    if (r >= 0)
        r = client_daemon_status(cli->client, &found.keeper, &limits);
    if (r >= 0)
        r = client_sync(cli->client);
    found.daemon = cli->client ? client_daemon_pid(cli->client) : 0;
    AUTO(mem)
    char *fine =
        xformat("process %" PRIu64 ", with the store in %s", found.daemon, cli->repo.store);
    if (!record(exam, "daemon", r >= 0, r < 0 ? error_text(r) : fine))
        return found;
    AUTO(mem) char *keeper = xformat("process %" PRIu64, found.keeper);
    record(exam, "keeper", found.keeper,
           found.keeper ? keeper : "there is none, so a crash would end the mounts; see the log");
    AUTO(mem)
    char *kept = xformat("the daemon cannot shed these of the command that started it: %s; to be "
                         "rid of them, run 'wsfs stop' and then a command without them",
                         buf_text(&limits));
    if (limits.len)
        record(exam, "limits", true, kept);
    return found;
}

static void check_target(struct examination *exam, const struct cli *cli)
{
    AUTO(config) struct config config = { 0 };
    AUTO(venue) struct venue venue = { 0 };
    AUTO(sandbox_layout) struct sandbox_layout layout = { 0 };
    AUTO(strings) struct strings env = { 0 }, warnings = { 0 };
    AUTO(buf) struct buf found = { 0 };
    int r = cli->repo.store ? config_load(&cli->repo, &config)
                            : fail(ENOENT, "a target is checked from a repository");
    if (r >= 0)
        r = venue_load(cli, &config, &venue, &layout, &env, &warnings);
    if (r >= 0)
        r = remote_probe(cli->repo.store, cli->repo.worktree, &config, &venue.target, cli_say,
                         &found);
    record(exam, "target", r >= 0, r < 0 ? error_text(r) : buf_text(&found));
}

static json_t *json_pid(uint64_t pid)
{
    return pid ? json_integer((json_int_t)pid) : json_null();
}

static int run_doctor(struct cli *cli)
{
    AUTO(json) json_t *checks = json_array();
    struct examination exam = { checks, cli->json, true };
    check_git(&exam);
    int r = cli_find_repo(cli);
    AUTO(mem) char *no_repo = r < 0 && r != -ENOENT ? xstrdup(error_text(r)) : NULL;
    bool mounts = check_mount(&exam, cli->repo.worktree),
         sandboxes = check_sandbox(&exam, cli->repo.store);
    check_tmux(&exam);
    struct processes pids = r >= 0 ? check_daemon(&exam, cli) : (struct processes){ 0 };
    if (cli_value(cli, "on"))
        check_target(&exam, cli);
    if (no_repo)
        record(&exam, "repository", false, no_repo);
    if (cli->json)
        cli_print_json(json_pack("{s:s, s:b, s:b, s:b, s:o, s:o, s:o, s:O}", "version",
                                 WSFS_VERSION, "ok", exam.healthy, "can_mount", mounts,
                                 "can_sandbox", sandboxes, "store", json_text(cli->repo.store),
                                 "daemon_pid", json_pid(pids.daemon), "keeper_pid",
                                 json_pid(pids.keeper), "checks", checks));
    return exam.healthy ? EXIT_DONE : EXIT_NO;
}

const struct cli_command cli_doctor_command = {
    .name = "doctor",
    .summary = "Check that this machine can mount and sandbox",
    .details = "Tries a mount and a sandbox, and says what to do about each problem. In a\n"
               "repository it also checks the daemon. Exits 1 if there is a problem.",
    .example = "wsfs doctor",
    .options =
        (const struct cli_option[]){
            { "on", 0, "TARGET", "Also start an empty run there" },
            { "image", 0, "IMAGE", "The image for that, on a cluster" },
            { 0 },
        },
    .run = run_doctor,
};
