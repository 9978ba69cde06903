#include "sync/git/libgit.h"

#include <git2.h>

#include "util/thread.h"

static pthread_once_t once = PTHREAD_ONCE_INIT;
static int init_result;

static void init(void)
{
    init_result = git_libgit2_init();
}

int libgit_init(void)
{
    pthread_once(&once, init);
    return init_result < 0 ? fail(EIO, "cannot start libgit2; check its installation") : 0;
}

static void *init_ahead(UNUSED void *context)
{
    pthread_once(&once, init);
    return NULL;
}

void libgit_init_ahead(void)
{
    /* Without the thread, libgit_init does the work. */
    (void)thread_start(NULL, "libgit2", init_ahead, NULL);
}

int libgit_check(int result, const char *what, const char *path)
{
    if (result >= 0)
        return 0;
    const git_error *error = git_error_last();
    return fail(result == GIT_ENOTFOUND ? ENOENT : EIO, "cannot %s %s: %s", what, path,
                error && error->message ? error->message : "libgit2 gave no reason");
}
