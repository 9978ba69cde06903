#include "fs/caller.h"

#include <limits.h>
#include <stdio.h>

#include "util/io.h"
#include "util/text.h"

enum {
    ARGUMENTS_MAX = 64 << 10,
    SOCKETS_MAX = 16 << 20,
    /* Fields of /proc/PID/stat, counted from the one behind the name. */
    FIELD_PARENT = 1,
    FIELD_GROUP = 2,
    FIELD_SESSION = 3,
    FIELD_TERMINAL = 4,
    FIELD_STARTED = 19,
};

static const char *const shells[] = {
    "sh",      "bash",    "dash", "zsh",     "fish",   "ksh",     "mksh",    "ash",    "csh",
    "tcsh",    "nu",      "env",  "sudo",    "doas",   "su",      "runuser", "nice",   "ionice",
    "nohup",   "timeout", "time", "stdbuf",  "setsid", "setpriv", "chrt",    "flock",  "taskset",
    "unshare", "bwrap",   "wsfs", "nsenter", "script", "strace",  "tini",    "direnv",
};

/* Reads the start of a file of /proc/PID, and ends it with a NUL. Returns the length. */
static size_t read_proc(pid_t pid, const char *name, char *text, size_t room)
{
    char path[48];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    AUTO(fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t n = fd < 0 ? 0 : read(fd, text, room - 1);
    text[MAX(n, 0)] = '\0';
    return MAX(n, 0);
}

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
    char text[1024];
    read_proc(pid, "stat", text, sizeof text);
    char *name = strchr(text, '('), *at = strrchr(text, ')');
    if (!name || !at || at < name)
        return false;
    *out = (struct caller){ .pid = pid };
    memcpy(out->name, name + 1, MIN((size_t)(at - name - 1), sizeof out->name - 1));
    for (int field = 0; field <= FIELD_STARTED && (at = strchr(at, ' ')); field++) {
        uint64_t number = strtoull(++at, NULL, 10);
        if (field == FIELD_PARENT)
            out->parent = (pid_t)number;
        if (field == FIELD_GROUP)
            out->group = (pid_t)number;
        if (field == FIELD_SESSION)
            out->leads_terminal = (pid_t)number == pid;
        if (field == FIELD_TERMINAL)
            out->leads_terminal &= number != 0;
        out->started = number;
    }
    out->is_shell = is_shell(out);
    return at != NULL;
}

static pid_t process_of(pid_t thread)
{
    static const char label[] = "\nTgid:";
    char text[512];
    read_proc(thread, "status", text, sizeof text);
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
    size_t len = read_proc(thread, "comm", text, sizeof text);
    return len == strlen(name) + 1 && text_starts(text, name);
}

void caller_arguments(const struct caller *caller, struct strings *out)
{
    AUTO(mem) char *text = xmalloc(ARGUMENTS_MAX);
    size_t len = read_proc(caller->pid, "cmdline", text, ARGUMENTS_MAX);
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
