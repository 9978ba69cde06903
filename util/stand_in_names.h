/* A tracked file that is masked by its contents has the id of its real blob in the index, so git
 * calls it unchanged only on the word of its stat. git does not take that word for a file that was
 * written in the same second as the index. Whoever writes both must let that second pass between.
 */
#pragma once

#include <time.h>

/* A note of a scan, and so of a workspace: the last part of each such path, each between NULs. */
#define NOTE_STAND_IN_NAMES "scan/stand-in-names"

/* Returns once the clock is past this second, or at once if that is far off. */
static inline void second_await_end(time_t second)
{
    struct timespec now;
    while (clock_gettime(CLOCK_REALTIME, &now) == 0 && now.tv_sec <= second &&
           second - now.tv_sec < 2)
        clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &(struct timespec){ second + 1 }, NULL);
}
