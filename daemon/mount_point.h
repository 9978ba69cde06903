/* The directory under a mount. It refuses writes, so that a program which still uses the path after
 * a reboot gets an error, instead of leaving work outside its workspace. Nothing may be mounted at
 * these paths. */
#pragma once

#include "util/buf.h"

enum strays {
    STRAYS_REFUSE,
    STRAYS_IF_GUARDED, /* they are set aside if the directory refuses writes */
    STRAYS_SET_ASIDE,
};

/* Makes it if need be, and returns its descriptor for mount_point_guard; fusermount3 needs it to be
 * writable until then. -ENOTEMPTY if it has files that stay. Otherwise *aside, which the caller
 * owns, is where they are now. */
int mount_point_open(const char *path, enum strays strays, char **aside);
void mount_point_guard(int dir);
/* Makes it refuse writes, after a mount has gone. With `renew`, an empty one is made anew, which
 * detaches the copies of that mount in other namespaces. */
void mount_point_leave(const char *path, bool renew);
/* Makes it an ordinary directory again, and with `remove` removes it if it is empty. */
void mount_point_give_up(const char *path, bool remove);
