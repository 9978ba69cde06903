/* Which of a workspace's files are work: whatever its git tracks, and whatever the ignore rules
 * would let in once they were merged. */
#pragma once

#include "client/view.h"
#include "sync/git/checkout.h"

enum work_verdict {
    WORK_PLAIN,
    /* These two are work that the host's rules would ignore. */
    WORK_TRACKED,
    WORK_UNIGNORED,
    /* The rest is no work. */
    WORK_IGNORED,
    WORK_IGNORED_HERE, /* by the workspace's rules alone */
    WORK_ELSEWHERE,    /* it is in a git worktree inside the workspace */
};

struct work_rules;

/* Borrows all three, and reads nothing yet. A .gitignore counts as far as it differs from `base`.
 */
struct work_rules *work_rules_new(struct checkout *checkout, struct view *base, struct view *work);
void work_rules_free(struct work_rules *rules);
DEFINE_DROP(work_rules, work_rules_free)

/* Returns an enum work_verdict. The path need not exist. */
int work_rules_judge(struct work_rules *rules, const char *path, bool is_dir);

/* Appends, for a file that is WORK_IGNORED_HERE, the outermost such directory with a slash at its
 * end, or else the file; unless that is the last in the list already. */
int work_rules_name_ignored(struct work_rules *rules, const char *path, struct strings *out);

/* These files are work in the workspace although they are ignored and its git does not track them:
 * they came as work from somewhere else. It works on a live view too. */
#define NOTE_ADMITTED "work/admitted"
int work_rules_admit(struct view *work, const struct strings *paths);
