/* Counting a workspace's turns. */
#include "fs/writers_state.h"
#include "util/error.h"

enum {
    TURNS_AT_ONCE = 100, /* and after those, one each second */
};

static int admit_turn(struct writers *writers)
{
    int64_t now = clock_steady();
    LOCKED(&writers->lock);
    if (writers->turns_due - now > TURNS_AT_ONCE * SECOND)
        return fail(EAGAIN, "too many turns: after %d at once, one a second is taken",
                    TURNS_AT_ONCE);
    writers->turns_due = MAX(writers->turns_due, now) + SECOND;
    return 0;
}

/* A fork has its parent's note, and counts for itself. */
int turn_begin(struct writers *writers, struct open_mark *turn)
{
    static pthread_mutex_t counting = PTHREAD_MUTEX_INITIALIZER;
    TRY(admit_turn(writers));
    LOCKED(&counting);
    AUTO(buf) struct buf note = { 0 };
    volume_note(writers->volume, NOTE_TURN, &note);
    struct wire in = wire_from(note.data, note.len);
    turn->turn = 1 + (wire_get(&in) == volume_id(writers->volume) ? wire_get(&in) : 0);
    buf_resize(&note, 0);
    wire_put(&note, volume_id(writers->volume));
    wire_put(&note, turn->turn);
    wire_put_text(&note, turn->text);
    pid_t pid = turn->scope.items->pid;
    AUTO(step)
    struct step *step = writers_new_step(writers, STEP_TURN, turn->text, pid, turn->turn);
    return volume_set_note(writers->volume, &(struct actor){ step, pid }, NOTE_TURN, &note);
}
