/* An empty file for each subject, beside the private home: the sandbox cannot reach it, and it goes
 * with the workspace. */
#include "cli/setup/notices.h"

#include <inttypes.h>
#include <xxhash.h>

#include "sandbox/launch/runs.h"
#include "util/io.h"
#include "util/text.h"

static char *mark_path(const struct cli *cli, const struct workspace *workspace,
                       const char *subject)
{
    AUTO(mem) char *name = xformat("said/%016" PRIx64, XXH3_64bits(subject, strlen(subject)));
    return runs_private_path(cli->repo.store, workspace->id, name);
}

bool notice_was_said(const struct cli *cli, const struct workspace *workspace, const char *subject)
{
    AUTO(mem) char *path = mark_path(cli, workspace, subject);
    return access(path, F_OK) == 0;
}

void notice_once(const struct cli *cli, const struct workspace *workspace, const char *subject,
                 const char *text)
{
    AUTO(mem) char *path = mark_path(cli, workspace, subject), *dir = path_parent(path);
    io_make_dirs(AT_FDCWD, dir, 0700); /* without a mark, it is said again */
    AUTO(fd) int mark = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (mark >= 0 || errno != EEXIST)
        cli_say("%s", text);
}
