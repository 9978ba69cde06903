/* A volume, served at a directory. The daemon never touches its own mounts: were it killed while it
 * waited for itself, it would stay for good. What has to touch one is done by a child process. */
#pragma once

#include "fs/changelog.h"
#include "fs/slots.h"
#include "fs/writers.h"

struct mount;

struct mount_options {
    const char *path;
    int device; /* from device_mount; the mount uses a copy */
    /* The next five are borrowed until mount_free. */
    struct store *store;
    struct volume *volume; /* its id is the mount's number in the slots */
    struct writers *writers;
    struct slots *slots;
    struct tape_map *memo; /* empty, or an earlier daemon's for this device */
    bool read_only;
    const struct strings *writable; /* gitignore patterns; none means everything */
    changed_since_fn *changed_since;
};

int mount_new(const struct mount_options *options, struct mount **out);
/* As loop_retry and loop_start. */
void mount_retry(struct mount *mount, struct request_slot *slot, int64_t deadline);
int mount_start(struct mount *mount);
/* Waits up to `patience` nanoseconds for the kernel to end the session, and returns whether it has.
 * That can be long after the mount has left its path: a sandbox has a mount of its own. */
bool mount_await_end(struct mount *mount, int64_t patience);
/* Stops serving. Once nobody has the device open, whoever still uses the mount gets ENOTCONN. */
void mount_free(struct mount *mount);

/* Waits for the writes that are being served, and returns a count that rises with each one that
 * comes from mmap. */
uint64_t mount_settle(struct mount *mount);
/* Makes the kernel ask again for an inode that was changed past the mount. */
void mount_refresh(struct mount *mount, uint64_t inode);
