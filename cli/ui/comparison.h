/* Two instants that a page is looking at, held between its calls: a review, a step, a turn, or two
 * workspaces. The page names a file by its index here, since the name that it is shown may be
 * redacted, or no UTF-8. Each has a connection of its own to the daemon. */
#pragma once

#include <pthread.h>

#include "cli/ui/call.h"
#include "cli/ui/holds.h"
#include "sync/review/review.h"

/* With only the first, a review. */
struct comparison_request {
    const char *workspace;
    const char *other; /* a workspace to lead to */
    uint64_t step, turn;
};

struct comparison {
    char *id;
    struct cli cli;
    struct workspace workspace;
    struct checkout *checkout;
    const struct changeset *set; /* the files */

    bool is_review;
    struct review review;
    struct holds holds;
    /* It grows when decisions from elsewhere are taken up. A merge must name the latest. */
    uint64_t revision;
    uint64_t decisions_known;     /* see decisions.c */
    uint64_t later_moment, later; /* how many files the agent had changed by then */

    /* The rest is private. */
    struct step_views views;
    struct view *base;
    struct changeset changes;
    pthread_mutex_t lock;
    size_t users;
    int64_t used;
};

/* Both lock it, until comparison_give_back. -EIDRM if it is no longer held. */
int comparison_open(const struct api_call *call, const struct comparison_request *request,
                    struct comparison **out);
int comparison_take(const char *id, struct comparison **out);
void comparison_give_back(struct comparison *comparison);
DEFINE_DROP(comparison, comparison_give_back)

/* Returns the result of a call, with its message redacted; but if the daemon has lost the instants,
 * it closes the comparison and gives -EIDRM. */
int comparison_outcome(struct comparison *comparison, int result);
/* -ENOENT if there is no file with that index. */
int comparison_file(const struct comparison *comparison, uint64_t index, const struct delta **out);

void comparison_close(const char *id);
/* Closes those that no page has asked about for long: they keep their files from gc. */
void comparisons_expire(void);
void comparisons_release(void);
