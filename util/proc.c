#include "util/proc.h"

#include <stdio.h>

#include "util/io.h"

/* Of /proc/PID/stat, as proc(5) numbers them. */
enum {
    FIELD_STATE = 3,
    FIELD_PARENT = 4,
    FIELD_GROUP = 5,
    FIELD_SESSION = 6,
    FIELD_TERMINAL = 7,
    FIELD_USER_TIME = 14,
    FIELD_SYSTEM_TIME = 15,
    FIELD_START = 22,
};

size_t proc_read(pid_t pid, const char *name, char *text, size_t room)
{
    char path[48];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    AUTO(fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t n = fd < 0 ? 0 : read(fd, text, room - 1);
    text[MAX(n, 0)] = '\0';
    return MAX(n, 0);
}

bool proc_stat(pid_t pid, struct proc_stat *out)
{
    char text[1024];
    proc_read(pid, "stat", text, sizeof text);
    const char *name = strchr(text, '('), *end = strrchr(text, ')'), *at = end;
    if (!name || !end || end < name)
        return false;
    uint64_t fields[FIELD_START + 1] = { 0 };
    for (int field = FIELD_STATE; field <= FIELD_START; field++) {
        at = strchr(at + 1, ' ');
        if (!at)
            return false;
        fields[field] = strtoull(at, NULL, 10);
    }
    *out = (struct proc_stat){ .is_zombie = end[2] == 'Z',
                               .has_terminal = fields[FIELD_TERMINAL] != 0,
                               .parent = (pid_t)fields[FIELD_PARENT],
                               .group = (pid_t)fields[FIELD_GROUP],
                               .session = (pid_t)fields[FIELD_SESSION],
                               .started = fields[FIELD_START],
                               .cpu = fields[FIELD_USER_TIME] + fields[FIELD_SYSTEM_TIME] };
    memcpy(out->name, name + 1, MIN((size_t)(end - name - 1), sizeof out->name - 1));
    return true;
}
