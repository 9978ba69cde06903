#include "sandbox/launch/graft.h"

#include <linux/mount.h>
#include <sys/syscall.h>

#include "util/error.h"
#include "util/io.h"

static int result_of(long r)
{
    return r < 0 ? fail_bare(errno) : (int)r;
}

static int open_place(const char *path)
{
    AUTO(fd) int root = open("/", O_PATH | O_CLOEXEC);
    return root < 0 ? fail_bare(errno) : io_open(root, path + 1, O_PATH, 0);
}

int graft_copy(const char *path)
{
    AUTO(fd) int place = open_place(path);
    TRY(place);
    return result_of(syscall(SYS_open_tree, place, "",
                             OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE | AT_EMPTY_PATH));
}

int graft_make_read_only(int tree)
{
    struct mount_attr change = { MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV };
    return result_of(
        syscall(SYS_mount_setattr, tree, "", AT_RECURSIVE | AT_EMPTY_PATH, &change, sizeof change));
}

int graft_attach(int tree, const char *path)
{
    AUTO(fd) int place = open_place(path);
    TRY(place);
    return result_of(syscall(SYS_move_mount, tree, "", place, "",
                             MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH));
}

int graft_new(const char *type, const char *const *options)
{
    AUTO(fd) int context = result_of(syscall(SYS_fsopen, type, FSOPEN_CLOEXEC));
    TRY(context);
    for (; *options; options++) {
        AUTO(mem) char *name = xstrdup(*options);
        char *value = name;
        strsep(&value, "=");
        TRY(result_of(syscall(SYS_fsconfig, context,
                              value ? FSCONFIG_SET_STRING : FSCONFIG_SET_FLAG, name, value, 0)));
    }
    TRY(result_of(syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0)));
    return result_of(
        syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV));
}
