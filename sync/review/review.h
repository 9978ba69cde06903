/* One review, for any front end. It shows one instant of the workspace and merges just that,
 * whatever is written there meanwhile. The merge lock is held only while planning, never while a
 * person thinks.
 *
 * Call review_open and review_forecast, open files and decide their pieces in any order, and end
 * with review_leave, or with review_conclude and review_merge. One that just stops keeps its
 * answers too. */
#pragma once

#include "sync/log/step_walk.h"
#include "sync/merge/merge.h"
#include "sync/review/answers.h"
#include "sync/review/comments.h"
#include "sync/review/rejections.h"

/* Start with the first three members, which are borrowed. It holds pointers to itself. */
struct review {
    struct commented of;
    struct pathspec *pathspec;
    bool ask_again; /* about what was rejected before */

    struct step_log log;   /* its present is the instant */
    struct step_walk walk; /* from there */
    struct base base;
    struct selection selection; /* its set has the files to review */
    struct outcome forecast;    /* of merging everything */
    struct gate_approvals approvals;
    struct rejections rejections;
    struct comments comments; /* the open ones */

    struct view *seen;     /* as since_open gives it */
    struct changeset news; /* from there to the instant, if `seen` is set */
    struct answers kept;   /* from earlier reviews; they count only after review_resume */
    bool in_rounds;        /* a person has commented, left a review or noted one as seen */
    bool resumed;

    /* The rest is private. */
    struct record record;
    struct changeset known; /* from the base to `seen` */
    struct answers answers;
    struct map shown, touched; /* keys; paths */
    struct map present;        /* the keys of the files that the end of the review has read */
    struct map viewed;         /* keys */
    bool leaves_work;
    bool is_standing; /* see standing.h */
};

int review_open(struct review *review);
int review_forecast(struct review *review, const struct merge_lock *lock);
void review_drop(struct review *review);
/* From now on the kept answers hold, in files that are opened later, wherever there is no newer. */
void review_resume(struct review *review);

/* 1 if the workspace has been merged, updated or made anew since the instant, else 0. */
int review_is_overtaken(const struct review *review);
/* Counts the files of its work that have changed between the instant and `now`. */
int review_count_later(const struct review *review, struct view *now, size_t *out);

struct piece_state {
    enum review_verdict verdict;
    bool continues;   /* it was decided together with the piece before */
    bool approves;    /* as given to review_decide */
    bool passed_over; /* it was rejected in an earlier review, and is not offered */
    bool seen;        /* the last review had it too */
};

struct review_file {
    struct pieces pieces;
    struct piece_state *states; /* one for each piece */
    struct strings keys;
    char *key; /* see viewed.h */
    bool held, viewed;
};

/* `delta` is one of the selection's. */
int review_file_open(struct review *review, const struct delta *delta, struct review_file *out);
void review_file_drop(struct review_file *file);
/* Whether the file has changed since the last review; true if there was none. */
bool review_is_new(const struct review *review, const struct delta *delta);
/* Whether a finding of the forecast is a reason to show with the file. */
bool review_finding_concerns(const struct path_finding *finding, const struct delta *delta);

/* The next three are about the pieces from `first` to `last`. */

/* The person has had them before their eyes. */
void review_note_shown(struct review *review, const struct review_file *file, size_t first,
                       size_t last);

struct review_decision {
    enum review_verdict verdict;
    bool approves; /* the person knows why the file is held, and takes it all the same */
    /* If set, what to merge in place of the old lines from `edit_first` to `edit_end`. */
    const struct buf *edit;
    size_t edit_first, edit_end;
    bool continues; /* it belongs with the decision about the piece before `first` */
};

int review_decide(struct review *review, struct review_file *file, size_t first, size_t last,
                  const struct review_decision *decision);
/* Their lines in the workspace, or else their file. The path is borrowed. */
struct place review_place(const struct review_file *file, size_t first, size_t last);

/* Brings the list in line with the file's answers, and returns whether that changed it. */
bool review_note_rejections(const struct review_file *file, struct rejections *rejections);

/* As comments_add, at the instant. */
int review_comment(struct review *review, const struct place *place, const char *text,
                   struct buf *id);

/* Merges nothing. It records the rejections, and notes as reviewed each file that was seen whole.
 */
int review_leave(struct review *review);
/* Accepts what was taken into the selection, records the rejections, and notes the instant as
 * reviewed. It can be called again, after more answers. */
int review_conclude(struct review *review);
/* It can be tried again, with more approvals or other options. -EAGAIN if the base has moved. */
int review_merge(struct review *review, const struct merge_lock *lock, struct merge_options options,
                 struct outcome *out);

/* Notes the present as reviewed, at the paths that match, without a review. */
int review_note_seen(const struct commented *of, struct pathspec *pathspec);
