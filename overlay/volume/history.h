/* A workspace's past: the journal's rows, grouped into steps. */
#pragma once

#include "overlay/volume/volume.h"
#include "util/wire.h"

/* One command's changes to one volume. It gets its number with its first change. */
struct step *step_new(const char *workspace, const char *kind, const char *command, uint32_t pid);
struct step *step_ref(struct step *step);
void step_unref(struct step *step);
DEFINE_DROP(step, step_unref)
const char *step_kind(const struct step *step);
/* Writes it down, so that a successor of this process can go on with it, and returns its number. */
uint64_t step_save(struct volume *volume, struct step *step, struct buf *out);
struct step *step_load(struct wire *in);
/* Only of a step that nobody relabels, such as a claim's. */
const char *step_command(const struct step *step);
/* Its number, or 0 while it has changed nothing. */
uint64_t step_assigned(struct volume *volume, struct step *step);
/* Corrects the command line, for a shell's child that has become the command. */
void step_relabel(struct volume *volume, struct step *step, const char *command);
/* Journals the text just before the step's next change, if it makes one. */
void step_remark(struct volume *volume, struct step *step, const char *text);

enum event_kind {
    EVENT_REFUSED, /* a write or a request that a rule did not allow */
    EVENT_REQUEST, /* a request that went out */
};

/* Journals something that changed no file. */
int history_record(struct volume *volume, const struct actor *actor, enum event_kind event,
                   const char *text);

/* Rows are numbered through the whole store. A moment is the state after the row of that number. */

struct history_op {
    uint64_t row;
    int64_t time;
    /* create, write, attr, mkdir, symlink, mknod, link, unlink, rmdir, rename or exchange; note;
     * or refused, request or remark, whose path is the event's text. */
    char *op;
    char *path;
    char *from;   /* the other path of a rename, exchange or link; else "" */
    uint32_t pid; /* of the writer, which may be any of the step's processes */
};

struct history_step {
    uint64_t number;
    char *kind; /* "" for a command that ran in the mount, else what wsfs did: "undo", "restore" */
    char *command;
    uint32_t pid;
    /* Oldest first, never empty. The moment before the step is ops.items[0].row - 1. Steps that ran
     * at the same time have rows in between each other's. */
    VEC(struct history_op) ops;
};

struct history {
    struct history_step *items; /* by number */
    size_t count, room;
};

static inline uint64_t step_last_row(const struct history_step *step)
{
    return step->ops.items[step->ops.count - 1].row;
}

/* By row, for VEC_SORT and bsearch. */
int history_op_order(const void *a, const void *b);
void history_step_drop(struct history_step *step);
void history_drop(struct history *list);

/* What is kept of the rows after `after`, up to `until`, in the steps numbered `first` to `last`.
 */
struct history_range {
    uint64_t after, until, first, last;
};

#define HISTORY_ALL ((struct history_range){ 0, UINT64_MAX, 0, UINT64_MAX })

/* With `most`, only the latest steps: up to so many, and fewer if they are large. */
int history_read(struct volume *volume, struct history_range range, uint64_t most,
                 struct history *out);
/* All the operations between two moments. */
int history_between(struct volume *volume, uint64_t after, uint64_t until, struct history *out);

enum history_clue {
    CLUE_PATH,    /* it wrote at this path or under it, or moved a directory above it */
    CLUE_NOTE,    /* it set a note or a link whose name starts so */
    CLUE_REMARK,  /* it has this remark */
    CLUE_MENTION, /* its kind, its command line or a remark holds this text */
};

/* The next two go on to the last step, whatever the range says. */

/* The numbers, sorted, of the steps that fit for any of the texts. */
int history_find(struct volume *volume, struct history_range range, enum history_clue clue,
                 const struct strings *texts, struct numbers *out);
/* Only the operations that name one of these paths or notes, or a directory above one, and the
 * remarks that their steps begin with. */
int history_of_paths(struct volume *volume, struct history_range range, const struct strings *paths,
                     struct history *out);
/* The step of the latest row that is kept of a moment, or 0. */
int history_step_at(struct volume *volume, uint64_t moment, uint64_t *out);

/* The moment that a volume shows. For a scratch copy, the moment at which it was copied. */
uint64_t history_moment(struct volume *volume);
/* A scratch copy as of an earlier moment, from a kept volume or an unchanged copy of one. It costs
 * the rows in between. -ESTALE if they are no longer kept. */
int history_rewind(struct volume *volume, uint64_t moment, struct volume **out);
/* A scratch copy of `from` without these rows of the volume's, which are sorted. Only a path whose
 * rows are all among them is then as it was, and the copy has no history. -EDOM if a file that they
 * change has been changed by another row since. */
int history_take_back(struct volume *volume, const struct numbers *rows, struct volume *from,
                      struct volume **out);
