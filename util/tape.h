/* Bytes that outlive their process: a log in a memory file, which another process holds too. It
 * grows at its end and is forgotten from its start. Wherever its writer is killed, a reader finds
 * exactly what was published. The caller locks. */
#pragma once

#include "util/wire.h"

struct tape;

/* Borrows the memory file. An empty one makes an empty tape. */
int tape_open(int fd, struct tape **out);
/* NULL is fine. */
void tape_close(struct tape *tape);
DEFINE_DROP(tape, tape_close)

/* These add to what is not yet published, in the encoding of util/wire.h. */
void tape_put(struct tape *tape, uint64_t number);
void tape_put_bytes(struct tape *tape, const void *data, size_t len);
void tape_put_text(struct tape *tape, const char *text);
void tape_publish(struct tape *tape);

/* A position counts all the bytes that the tape has ever had. */
uint64_t tape_start(const struct tape *tape);
/* Includes what is not yet published. */
uint64_t tape_end(const struct tape *tape);
/* What is published from there on. It is good until the next change. */
struct wire tape_read(const struct tape *tape, uint64_t position);
/* Makes the tape start there. Everything must be published. */
void tape_forget(struct tape *tape, uint64_t position);

/* A file that cannot grow is given up, and the tape goes on in its process's own memory. For a
 * later reader it is then torn, until it is cleared. */
bool tape_is_torn(const struct tape *tape);
void tape_clear(struct tape *tape);
/* Tears it, for a writer who knows that it lacks something. */
void tape_give_up(struct tape *tape);
/* Whether this process has torn none. It needs no lock. */
bool tapes_are_whole(void);
