#include "fs/caller.h"

#include <limits.h>
#include <stdio.h>

#include "util/io.h"
#include "util/proc.h"
#include "util/text.h"

enum {
    ARGUMENTS_MAX = 64 << 10,
    SOCKETS_MAX = 16 << 20,
};

static const char *const shells[] = {
    "sh",      "bash",    "dash", "zsh",     "fish",   "ksh",     "mksh",    "ash",    "csh",
    "tcsh",    "nu",      "env",  "sudo",    "doas",   "su",      "runuser", "nice",   "ionice",
    "nohup",   "timeout", "time", "stdbuf",  "setsid", "setpriv", "chrt",    "flock",  "taskset",
    "unshare", "bwrap",   "wsfs", "nsenter", "script", "strace",  "tini",    "direnv",
};

/* A shell that runs a script bears the script's name, so its program counts too. */
static bool is_shell(const struct caller *caller)
{
    char link[48], program[512] = "";
    snprintf(link, sizeof link, "/proc/%d/exe", caller->pid);
    bool known = readlink(link, program, sizeof program - 1) > 0;
    for (size_t i = 0; i < COUNT(shells); i++)
        if (text_equal(caller->name, shells[i]) ||
            (known && text_equal(path_name(program), shells[i])))
            return true;
    return false;
}

static bool read_caller(pid_t pid, struct caller *out)
{
    struct proc_stat stat;
    if (!proc_stat(pid, &stat))
        return false;
    *out = (struct caller){ .pid = pid,
                            .parent = stat.parent,
                            .group = stat.group,
                            .started = stat.started,
                            .leads_terminal = stat.session == pid && stat.has_terminal };
    memcpy(out->name, stat.name, sizeof stat.name);
    out->is_shell = is_shell(out);
    return true;
}

static pid_t process_of(pid_t thread)
{
    static const char label[] = "\nTgid:";
    char text[512];
    proc_read(thread, "status", text, sizeof text);
    const char *at = strstr(text, label);
    return at ? (pid_t)strtol(at + strlen(label), NULL, 10) : thread;
}

void lineage_read(pid_t thread, bool whole, struct lineage *out)
{
    out->count = 0;
    for (pid_t pid = process_of(thread); pid > 0 && out->count < LINEAGE_MAX;) {
        struct caller *caller = &out->items[out->count];
        if (!read_caller(pid, caller))
            break;
        out->count++;
        if (!whole && (pid == out->items[0].group || caller->group != out->items[0].group))
            break;
        pid = caller->parent;
    }
}

const struct caller *lineage_command(const struct lineage *lineage, size_t most)
{
    const struct caller *writer = lineage->items, *command = writer;
    for (size_t i = 0; i < MIN(lineage->count, most); i++) {
        const struct caller *caller = &lineage->items[i];
        /* An orphan's parent is the first process, which in a container shares its group. */
        if (caller->group != writer->group || caller->pid == 1)
            break;
        if (!caller->is_shell)
            command = caller;
        if (caller->pid == writer->group)
            break;
    }
    return command;
}

bool caller_is_still(pid_t thread, const char *name)
{
    char text[32];
    size_t len = proc_read(thread, "comm", text, sizeof text);
    return len == strlen(name) + 1 && text_starts(text, name);
}

void caller_arguments(const struct caller *caller, struct strings *out)
{
    AUTO(mem) char *text = xmalloc(ARGUMENTS_MAX);
    size_t len = proc_read(caller->pid, "cmdline", text, ARGUMENTS_MAX);
    /* A program that sets its title pads it with NULs. */
    while (len && !text[len - 1])
        len--;
    strings_split(out, text, len, '\0');
    if (!out->count)
        strings_add(out, caller->name);
}

bool caller_works_in(const struct caller *caller, const char *dir)
{
    char link[48], place[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/%d/cwd", caller->pid);
    return *dir && readlink(link, place, sizeof place - 1) > 0 && path_within(place, dir);
}

/* A process that guards its memory does not show its descriptors, and is taken at its word. */
static bool has_socket(pid_t thread, const char *inode)
{
    AUTO(mem)
    char *folder = xformat("/proc/%d/fd", thread), *wanted = xformat("socket:[%s]", inode);
    AUTO(strings) struct strings numbers = { 0 };
    if (io_list(AT_FDCWD, folder, &numbers) == -EACCES)
        return true;
    VEC_EACH (number, &numbers) {
        AUTO(mem) char *link = path_join(folder, *number);
        char target[48] = "";
        if (readlink(link, target, sizeof target - 1) < 0 ? errno == EACCES
                                                          : text_equal(target, wanted))
            return true;
    }
    return false;
}

bool caller_has_port(pid_t thread, uint16_t port)
{
    char wanted[8];
    snprintf(wanted, sizeof wanted, "%04X", port);
    for (const char *const *table = ARGV("tcp", "tcp6"); *table; table++) {
        AUTO(mem) char *path = xformat("/proc/%d/net/%s", thread, *table);
        AUTO(buf) struct buf text = { 0 };
        io_read_file(AT_FDCWD, path, SOCKETS_MAX, &text);
        for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
            char own[8], inode[24];
            if (sscanf(line, "%*s %*[0-9A-F]:%7s %*s %*s %*s %*s %*s %*s %*s %23s", own, inode) ==
                    2 &&
                text_equal(own, wanted) && has_socket(thread, inode))
                return true;
        }
    }
    return false;
}
