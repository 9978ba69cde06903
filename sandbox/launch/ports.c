#include "sandbox/launch/ports.h"

#include <sys/file.h>

#include "sandbox/launch/runs.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

DEFINE_ORDER(by_outer, struct published_port, outer)

int ports_announce(const char *store, uint64_t id, const struct port_list *ports)
{
    AUTO(mem) char *folder = runs_private_path(store, id, "ports");
    int r = io_make_dirs(AT_FDCWD, folder, 0700);
    if (r < 0)
        return fail_cause(r, "cannot make %s", folder);
    VEC_EACH (port, ports) {
        AUTO(mem) char *path = xformat("%s/%u:%u", folder, port->outer, port->inner);
        int file = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
        if (file < 0 || TEMP_FAILURE_RETRY(flock(file, LOCK_EX)) < 0)
            return fail_cause(errno, "cannot lock %s", path);
    }
    return 0;
}

int ports_list(const char *store, uint64_t id, struct port_list *out)
{
    AUTO(mem) char *folder = runs_private_path(store, id, "ports");
    AUTO(strings) struct strings names = { 0 };
    int r = io_list(AT_FDCWD, folder, &names);
    VEC_EACH (name, &names) {
        AUTO(mem) char *path = path_join(folder, *name);
        AUTO(fd) int file = open(path, O_RDONLY | O_CLOEXEC);
        const char *colon = strchr(*name, ':');
        if (colon && file >= 0 && flock(file, LOCK_SH | LOCK_NB) < 0)
            VEC_PUSH(out, (struct published_port){ strtoul(*name, NULL, 10),
                                                   strtoul(colon + 1, NULL, 10) });
    }
    VEC_SORT(out, by_outer);
    return r < 0 && r != -ENOENT ? fail_cause(r, "cannot read %s", folder) : 0;
}
