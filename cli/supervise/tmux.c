#include "cli/supervise/tmux.h"

#include <limits.h>
#include <sys/ioctl.h>

#include "client/client.h"
#include "util/error.h"
#include "util/io.h"
#include "util/process.h"
#include "util/text.h"

#define LINK_NAME "tmux"
#define SOCKET_PREFIX ".tmux-"

enum {
    USUAL_COLUMNS = 120,
    USUAL_ROWS = 40,
};

/* With no prefix every key but one is the agent's, or that of the user's own tmux around this. */
static const char *const settings[][2] = {
    { "prefix", "None" },
    { "escape-time", "10" },
    { "history-limit", "50000" },
    { "focus-events", "on" },
    { "mouse", "on" },
    { "update-environment", "" },
    { "set-clipboard", "external" },
};

int tmux_check(void)
{
    AUTO(mem) char *path = process_find("tmux");
    return path ? 0 : fail(ENOENT, "a detached run needs tmux, which is not on PATH; install it");
}

/* A socket's address is short, so it is named from its directory. */
static void begin_command(const char *socket, struct strings *argv)
{
    strings_add_all(argv, ARGV("tmux", "-f", "/dev/null", "-S", socket));
}

static void make_environment(struct strings *env)
{
    static const char *const kept[] = { "PATH",     "TERM",          "COLORTERM",
                                        "TERMINFO", "TERMINFO_DIRS", "LANG",
                                        "LC_ALL",   "LC_CTYPE",      "LD_LIBRARY_PATH" };
    env_set(env, "SHELL", "/bin/sh");
    for (size_t i = 0; i < COUNT(kept); i++)
        env_set(env, kept[i], getenv(kept[i]));
}

static int command_at(const char *dir, const char *socket, const char *const *words,
                      const struct buf *input, struct buf *out)
{
    AUTO(strings) struct strings argv = { 0 }, env = { 0 };
    AUTO(buf) struct buf complaint = { 0 };
    TRY(tmux_check());
    begin_command(socket, &argv);
    strings_add_all(&argv, words);
    make_environment(&env);
    struct process_spec spec = { (const char *const *)argv.items, env.items, dir, true };
    int status = process_run(&spec, input, out, &complaint);
    buf_chomp(&complaint);
    return status > 0 ? fail(EIO, "tmux failed: %s", buf_text(&complaint)) : status;
}

static int command(const char *dir, const char *const *words, const struct buf *input,
                   struct buf *out)
{
    return command_at(dir, LINK_NAME, words, input, out);
}

static int start_server(const char *dir, const char *const *words)
{
    AUTO(mem) char *mounts = client_mounts_directory();
    if (!mounts)
        return fail(EINVAL, "there is no place for tmux's socket; set HOME or WSFS_MOUNTS");
    char unique[17];
    TRY(io_random_hex(unique, sizeof unique));
    AUTO(mem) char *name = xformat(SOCKET_PREFIX "%s", unique);
    AUTO(mem) char *socket = path_join(mounts, name), *link = path_join(dir, LINK_NAME);
    int r = io_make_dirs(AT_FDCWD, mounts, 0700);
    if (r < 0 || symlink(socket, link) < 0)
        return fail_cause(r < 0 ? r : errno, "cannot make %s", r < 0 ? mounts : link);
    return command_at(mounts, name, words, NULL, NULL);
}

void tmux_forget(const char *dir)
{
    AUTO(mem) char *link = path_join(dir, LINK_NAME);
    char socket[PATH_MAX] = "";
    if (readlink(link, socket, sizeof socket - 1) > 0 &&
        text_starts(path_name(socket), SOCKET_PREFIX))
        unlink(socket);
    unlink(link);
}

int tmux_start(const char *dir, const char *title, const char *const *argv)
{
    AUTO(strings) struct strings words = { 0 };
    for (size_t i = 0; i < COUNT(settings); i++)
        strings_add_all(&words, ARGV("set", "-g", settings[i][0], settings[i][1], ";"));
    /* '#' and '%' begin tmux's formats. */
    AUTO(buf) struct buf line = { 0 };
    for (; *title; title++)
        buf_printf(&line, "%c", strchr("#%", *title) ? '?' : *title);
    buf_puts(&line, ": Ctrl-\\ leaves it running");
    strings_add_all(&words, ARGV("set", "-g", "status-format[0]", line.data, ";"));
    strings_add_all(&words, ARGV("bind", "-n", "C-\\", "detach-client", ";"));
    /* Their menus open shells on the host. */
    strings_add_all(&words, ARGV("unbind", "-n", "MouseDown3Pane", ";"));
    strings_add_all(&words, ARGV("unbind", "-n", "M-MouseDown3Pane", ";"));

    struct winsize size;
    if (ioctl(STDIN_FILENO, TIOCGWINSZ, &size) < 0 || !size.ws_col || !size.ws_row)
        size = (struct winsize){ USUAL_ROWS, USUAL_COLUMNS };
    AUTO(mem) char *columns = xformat("%u", size.ws_col), *rows = xformat("%u", size.ws_row);
    strings_add_all(&words, ARGV("new-session", "-d", "-x", columns, "-y", rows, "--"));
    strings_add_all(&words, argv);
    return start_server(dir, (const char *const *)words.items);
}

int tmux_attach(const char *dir)
{
    AUTO(strings) struct strings argv = { 0 }, env = { 0 };
    TRY(tmux_check());
    begin_command(LINK_NAME, &argv);
    /* -N: it starts no server of its own if the run has just ended. */
    strings_add_all(&argv, ARGV("-N", "attach-session", "-E"));
    make_environment(&env);
    AUTO(process) struct process client = { 0 };
    TRY(process_start(&(struct process_spec){ (const char *const *)argv.items, env.items, dir },
                      STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, &client));
    int status = process_wait(&client);
    return status > 0 ? fail(EIO, "tmux ended with status %d", status) : status;
}

int tmux_capture(const char *dir, struct buf *out)
{
    TRY(command(dir, ARGV("capture-pane", "-p", "-J", "-S", "-"), NULL, out));
    buf_chomp(out);
    buf_puts(out, out->len ? "\n" : "");
    return 0;
}

/* Someone may have scrolled back, and the keys would then go to that mode. */
int tmux_paste(const char *dir, const struct buf *text)
{
    return command(dir,
                   ARGV("load-buffer", "-b", "sent", "-", ";", "copy-mode", "-q", ";",
                        "paste-buffer", "-p", "-d", "-b", "sent"),
                   text, NULL);
}

int tmux_press_enter(const char *dir)
{
    return command(dir, ARGV("copy-mode", "-q", ";", "send-keys", "Enter"), NULL, NULL);
}
