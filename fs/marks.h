/* The marks and turns that are open in one workspace, and which of them a write falls under.
 *
 * A mark covers its caller's ancestors, up to the top of their run, and whatever those start after
 * it. So it leaves out another run, and a server that was started earlier, unless that writes the
 * file that the call names. The caller has a lock. */
#pragma once

#include "client/mark.h"
#include "fs/caller.h"
#include "overlay/volume/history.h"

/* What a request is about: an inode, or else a name in a directory. */
struct target {
    uint64_t inode, dir;
    const char *name;
};

struct open_mark {
    struct lineage scope; /* the caller, and then those ancestors */
    char *id, *text;
    uint64_t turn; /* its number, if it is a turn */
    char *command; /* only its letters and digits */
    char *file;    /* the name of the file that it edits */
    uint64_t dir, inode, made;
    int64_t used;
    struct step *step; /* NULL until it is needed */
    bool is_saved;     /* the mount's memo has that step's number */
};

struct open_marks {
    struct open_mark **items; /* oldest first */
    size_t count, room;
};

/* Reads a new one's scope and hints; it may wait. `mount` is where the workspace is mounted. The
 * caller sets its text. */
int open_mark_new(struct volume *volume, const struct step_mark *given, pid_t caller, pid_t sandbox,
                  const char *mount, struct open_mark **out);
void open_mark_free(struct open_mark *mark);
DEFINE_DROP(open_mark, open_mark_free)

/* Ends those that a mark of this kind ends. */
void marks_end(struct open_marks *marks, enum mark_kind kind, const struct open_mark *by);
/* Takes it over. */
void marks_add(struct open_marks *marks, struct open_mark *mark);
void open_marks_drop(struct open_marks *list);

/* Whether more than one mark is open. */
bool marks_overlap(const struct open_marks *marks);
/* Appends what marks_find needs of a writer while they do. It may wait, and needs no lock. */
void marks_read_commands(const struct lineage *writer, struct strings *out);

struct marks_found {
    struct open_mark *mark; /* or NULL */
    uint64_t turn;          /* or 0 */
    bool by_target;         /* the writer's next write may fall under another */
    size_t below;           /* how many of the writer's lineage lie below a mark's scope, or 0 */
};

struct marks_found marks_find(struct open_marks *marks, const struct lineage *writer,
                              const struct strings *commands, const struct target *target);
