#include "overlay/store/space.h"

#include <sys/statvfs.h>

#include "util/error.h"
#include "util/io.h"
#include "util/thread.h"

enum {
    RESERVE_MAX = 16 << 20,
    START_NEEDS = 1 << 20, /* for the database's log and its index, and for commands that read */
};

int space_open(int store, struct space *space)
{
    *space = (struct space){ .lock = PTHREAD_MUTEX_INITIALIZER };
    space->reserve = io_open(store, "reserve", O_RDWR | O_CREAT, 0600);
    if (space->reserve < 0)
        return fail_cause(space->reserve, "cannot open the store's reserve file");
    struct statvfs disk;
    struct stat st;
    if (fstatvfs(space->reserve, &disk) < 0 || fstat(space->reserve, &st) < 0)
        return fail_cause(errno, "cannot measure the store's disk");
    space->size = MIN((uint64_t)disk.f_blocks * disk.f_frsize / 16, RESERVE_MAX);
    space->reserved = (uint64_t)st.st_blocks * 512 >= space->size;
    if (disk.f_blocks && (uint64_t)disk.f_bavail * disk.f_frsize < START_NEEDS)
        space_spend_reserve(space);
    return 0;
}

int space_admit(struct space *space, uint64_t bytes, uint64_t owed)
{
    if (bytes <= SPACE_ALLOWANCE_MAX &&
        atomic_fetch_sub(&space->allowance, bytes) >= (int64_t)bytes)
        return 0;
    LOCKED(&space->lock);
    space->allowance = 0;
    struct statvfs disk;
    if (fstatvfs(space->reserve, &disk) < 0)
        return fail_bare(errno);
    /* A filesystem that reports no size, as some network ones do, answers at each write. */
    uint64_t room = disk.f_blocks ? (uint64_t)disk.f_bavail * disk.f_frsize : UINT64_MAX;
    uint64_t kept = space->size * (space->reserved ? 1 : 2) + owed;
    if (room < kept || room - kept < bytes)
        return fail(ENOSPC, "the disk that holds the store is full; free some room, or remove "
                            "workspaces and run 'wsfs gc'");
    if (!space->reserved && fallocate(space->reserve, 0, 0, (off_t)space->size) < 0 &&
        errno != EOPNOTSUPP)
        return fail_cause(errno, "cannot reserve room for the journal");
    space->reserved = true;
    /* What is accepted takes more than its own bytes: rows are written twice, and nodes too. */
    space->allowance = MIN((room - kept - bytes) / 4, SPACE_ALLOWANCE_MAX);
    return 0;
}

void space_spend_reserve(struct space *space)
{
    LOCKED(&space->lock);
    space->allowance = 0;
    if (ftruncate(space->reserve, 0) == 0)
        space->reserved = false;
}
