#include "daemon/succession.h"

#include <stdio.h>
#include <sys/syscall.h>

#include "daemon/daemon.h"
#include "daemon/log.h"
#include "daemon/session_state.h"
#include "daemon/settings.h"
#include "util/io.h"
#include "util/tape.h"
#include "util/text.h"

/* While one command's request keeps a hand-over waiting, the others are paused only briefly. */
#define PATIENCE (60 * SECOND)
#define PAUSE_MAX (200 * MILLISECOND)
/* How long requests are retried alone: all together, and after that each. */
#define RETRIES_PATIENCE SECOND
#define RETRY_PATIENCE (50 * MILLISECOND)

static struct ws *find_ws(const struct ws_list *all, const struct idmap *places, uint64_t id)
{
    const uint64_t *place = idmap_find(places, id);
    return place ? all->items[*place] : NULL;
}

size_t succession_take_mounts(struct registry *registry)
{
    LOCKED(&registry->change_lock);
    AUTO(ws_list) struct ws_list all = registry_list(registry);
    AUTO(idmap) struct idmap places = { 0 };
    AUTO(vec) struct held_numbers ids = custody_list(registry->custody, HELD_MEMO);
    AUTO(vec) struct held_numbers lost = { 0 };
    for (size_t i = 0; i < all.count; i++)
        *idmap_insert(&places, volume_id(all.items[i]->volume)) = i;
    VEC_EACH (id, &ids) {
        struct ws *ws = find_ws(&all, &places, *id);
        int r = !ws ? fail(ENOENT, "its fork was not finished")
                : store_is_whole(registry->store)
                    ? ws_take_mount(ws)
                    : fail(ESTALE, "the journal's last changes are out of reach");
        if (r < 0) {
            log_event("daemon", "ends the mount of '%s': %s", ws ? ws->name : "", error_text(r));
            VEC_PUSH(&lost, *id);
        }
    }
    settings_restore(registry);
    VEC_EACH (ws, &all)
        if (!(*ws)->mount)
            volume_attach((*ws)->volume, NULL);

    size_t left = 0;
    int64_t deadline = clock_steady() + RETRIES_PATIENCE;
    for (struct request_slot *slot; (slot = slots_take_left(registry->slots)); left++) {
        struct ws *ws = slot->mount ? find_ws(&all, &places, slot->mount) : NULL;
        if (ws && ws->mount)
            mount_retry(ws->mount, slot, MAX(deadline, clock_steady() + RETRY_PATIENCE));
        else
            slots_give_back(registry->slots, slot);
    }
    VEC_EACH (ws, &all) {
        int r = (*ws)->mount ? mount_start((*ws)->mount) : 0;
        if (r < 0) {
            fprintf(stderr, "%s\n", error_text(r));
            ws_unmount(*ws, true);
        }
    }
    VEC_EACH (id, &lost)
        mounts_end_held(registry, *id, find_ws(&all, &places, *id));
    if (lost.count)
        mounts_clear_dead(registry);
    return left;
}

void succession_take_sessions(struct registry *registry, struct server *server)
{
    struct custody *custody = registry->custody;
    AUTO(buf) struct buf states = { 0 };
    AUTO(vec) struct held_numbers numbers = custody_list(custody, HELD_CONNECTION);
    AUTO(vec) struct sessions sessions = { 0 };
    int file = custody_find(custody, HELD_SESSIONS, 0);
    if (file >= 0 && lseek(file, 0, SEEK_SET) == 0)
        io_read_all(file, SIZE_MAX, &states);
    /* Were the keeper to hold on to a connection, its command would not notice a crash. */
    custody_release(custody, HELD_SESSIONS, 0);
    for (struct wire in = wire_from(states.data, states.len), state = { 0 }; in.left;) {
        int held = custody_find(custody, HELD_CONNECTION, wire_get(&in));
        state.at = wire_get_bytes(&in, &state.left);
        struct session *session = session_new(registry, fcntl(held, F_DUPFD_CLOEXEC, 0), 0);
        int r = session->socket < 0 ? fail_bare(errno) : session_load(session, state);
        if (r >= 0) {
            VEC_PUSH(&sessions, session);
            continue;
        }
        fprintf(stderr, "cannot go on with process %d: %s\n", session->peer, error_text(r));
        fd_drop(&session->socket);
        session_drop(session);
        free(session);
    }
    VEC_EACH (number, &numbers)
        custody_release(custody, HELD_CONNECTION, *number);
    VEC_EACH (session, &sessions)
        server_resume(server, *session);
}

/* A command whose session cannot be saved meets a crash. */
static void leave_sessions(struct custody *custody, const struct sessions *sessions)
{
    AUTO(buf) struct buf states = { 0 };
    for (size_t i = 0; i < sessions->count; i++) {
        struct session *session = sessions->items[i];
        AUTO(buf) struct buf state = { 0 };
        if (session->successor || session_save(session, &state) < 0)
            continue;
        custody_hold(custody, HELD_CONNECTION, i, session->socket);
        wire_put(&states, i);
        wire_put_bytes(&states, state.data, state.len);
    }
    custody_hold(custody, HELD_SESSIONS, 0, io_memory_file(&states));
}

/* Tells those who have asked for a successor how it went. */
static void answer_askers(const struct sessions *sessions, int result)
{
    AUTO(buf) struct buf reply = { 0 };
    frame_begin(&reply, REPLY_DONE);
    if (result < 0)
        session_put_error(&reply, result);
    VEC_EACH (session, sessions) {
        AUTO(mem) char *successor = TAKE((*session)->successor);
        if (successor)
            frame_send((*session)->socket, &reply);
    }
}

static int name_successor(struct custody *custody, const char *program)
{
    if (!custody_keeper(custody))
        return fail(ESRCH, "the daemon has no keeper just now; try again");
    if (!tapes_are_whole())
        return fail(ESTALE,
                    "the daemon cannot hand its mounts over, for a cause that is in its log; "
                    "run 'wsfs stop' when no agent is at work");
    int fd = open(program, O_PATH | O_CLOEXEC);
    return fd < 0 ? fail_cause(errno, "cannot open %s", program)
                  : custody_hold(custody, HELD_NEXT_PROGRAM, 0, fd);
}

void succession_hand_over(struct registry *registry, struct server *server)
{
    AUTO(vec) struct sessions sessions = { 0 };
    bool is_quiet = server_pause(server, PAUSE_MAX, &sessions), is_late = false;
    const char *program = NULL;
    VEC_EACH (session, &sessions) {
        program = (*session)->successor ?: program;
        is_late |= (*session)->successor && clock_steady() - (*session)->asked > PATIENCE;
    }
    if (!is_quiet && !is_late) {
        server_go_on(server);
        return;
    }
    int r = is_quiet && program ? name_successor(registry->custody, program)
                                : fail(EBUSY, "the daemon is busy with another command's request, "
                                              "and goes on; try again when that has ended");
    if (r >= 0) {
        leave_sessions(registry->custody, &sessions);
        log_event("daemon", "hands over to %s", program);
    }
    answer_askers(&sessions, r);
    /* Its threads end wherever they are, which a sanitizer's _exit would complain of. */
    if (r >= 0)
        syscall(SYS_exit_group, 0);
    server_go_on(server);
}

int daemon_probe(const char *store, const char *format)
{
    if (!text_equal(format, HAND_OVER_FORMAT))
        return fail(EPROTO, "it cannot take over from that version; run 'wsfs stop' when no agent "
                            "is at work, which loses nothing");
    return store_probe(store);
}

/* The answer is sent by succession_hand_over. */
int serve_restart(struct session *session, const char *program, const char *version)
{
    struct registry *registry = session->registry;
    if (!registry->custody || *program != '/')
        return request_malformed();
    if (*version && strverscmp(version, PROTOCOL_VERSION) <= 0)
        return 0;
    AUTO(buf) struct buf complaint = { 0 };
    const char *const *argv = ARGV(program, DAEMON_PROBE, registry->path, HAND_OVER_FORMAT);
    int status = process_run(&(struct process_spec){ argv }, NULL, NULL, &complaint);
    TRY(status);
    buf_chomp(&complaint);
    const char *cause = buf_text(&complaint);
    if (status)
        return fail(EIO, "the running daemon goes on, since the new one cannot start: %s",
                    cause + (text_starts(cause, "wsfs: ") ? strlen("wsfs: ") : 0));
    /* Everyone is served meanwhile, and the successor has less to replay. */
    store_checkpoint(registry->store);
    session->successor = xstrdup(program);
    session->asked = clock_steady();
    return 0;
}
