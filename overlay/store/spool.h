/* The journal's queue, copied to a tape (util/tape.h) so that it outlives the process. Files that
 * have no name are there too, since no row holds them. A successor replays the tape after the
 * database, and so has everything that a caller was ever told. */
#pragma once

#include "overlay/store/journal.h"
#include "util/tape.h"

/* For the journal, under its lock. Each adds to the record that spool_finish then publishes. */
void spool_put_rows(struct tape *tape, uint64_t first, const struct row *rows, size_t count,
                    size_t tail);
/* More of the effect of the row `seq`. */
void spool_put_join(struct tape *tape, uint64_t seq, uint64_t volume, struct value effect,
                    size_t tail);
/* It comes after the row `seq`. */
void spool_put_step(struct tape *tape, uint64_t seq, const struct step_row *step);
void spool_put_failure(struct tape *tape, const char *reason);
/* `aside` may be NULL. */
void spool_finish(struct tape *tape, const struct aside *aside);

/* Puts all files without a name on the tape again, and returns the position from which it does. */
uint64_t spool_renew(struct store *store);
/* Applies what the database lacks, and queues it. False if the tape is torn, or is not this
 * database's sequel. */
bool spool_replay(struct store *store, const struct tape *tape);
