#include "daemon/session.h"

#include "daemon/trials.h"
#include "util/text.h"

#define PROGRESS_DELAY (500 * MILLISECOND)
#define PROGRESS_INTERVAL (100 * MILLISECOND)

enum {
    VIEWS_MAX = 1 << 16
};

int request_malformed(void)
{
    return fail(EPROTO, "the daemon got a malformed request");
}

static bool is_same_directory(const char *one, const char *other)
{
    struct stat a, b;
    return text_equal(one, other) || (stat(one, &a) == 0 && stat(other, &b) == 0 &&
                                      a.st_dev == b.st_dev && a.st_ino == b.st_ino);
}

static int check_version(const char *version)
{
    if (strverscmp(version, PROTOCOL_VERSION) > 0)
        return fail(ERESTART, "the running daemon is the older wsfs " PROTOCOL_VERSION);
    if (text_ends(version, strchr(PROTOCOL_VERSION, '/')))
        return 0;
    return fail(EPROTO,
                "the running daemon is wsfs " PROTOCOL_VERSION ", and this is %.40s; "
                "run 'wsfs stop' when no agent is at work, which loses nothing",
                version);
}

int serve_hello(struct session *session, UNUSED const char *version, const char *store,
                const char *worktree, const char *git_dir, const char *common_dir,
                const char *mounts, const struct strings *env, uint64_t *pid)
{
    *pid = getpid();
    if (session->greeted || *worktree != '/')
        return request_malformed();
    session->stops = session->superseded = !is_same_directory(store, session->registry->path);
    if (session->superseded)
        return fail(ECONNRESET, "the repository has moved; run the command again");
    session->repo = (struct repo){ .worktree = xstrdup(worktree) };
    strings_add_all(&session->repo.env, (const char *const *)env->items);
    if (*git_dir && *common_dir) {
        session->repo.git_dir = xstrdup(git_dir);
        session->repo.common_dir = xstrdup(common_dir);
        session->repo.store = xstrdup(session->registry->path);
        session->repo.prefix = xstrdup("");
    }
    session->paths = (struct caller_paths){ session->repo.worktree, xstrdup(mounts) };
    session->greeted = true;
    AUTO(mem) char *complaint = atomic_exchange(&session->registry->complaint, NULL);
    if (complaint)
        session_tell(session, REPLY_NOTICE, complaint);
    return 0;
}

/* The answer is sent when the daemon has ended its work. */
int serve_stop(struct session *session)
{
    session->stops = true;
    return 0;
}

int serve_status(struct session *session, uint64_t *keeper, struct buf *limits)
{
    struct registry *registry = session->registry;
    *keeper = registry->custody ? custody_keeper(registry->custody) : 0;
    buf_puts(limits, registry->limits ?: "");
    return 0;
}

int serve_sync(struct session *session)
{
    return store_sync(session->registry->store);
}

static struct strings get_strings(struct wire *in)
{
    struct strings list = { 0 };
    wire_get_strings(in, &list);
    return list;
}

/* They stay in the request. */
static struct buf get_bytes(struct wire *in)
{
    struct buf bytes = { 0 };
    bytes.data = (char *)wire_get_bytes(in, &bytes.len);
    return bytes;
}

static int get_ws(struct session *session, struct wire *in, struct ws **out)
{
    const char *name = wire_get_text(in);
    return in->bad ? 0 : registry_find(session->registry, name, out);
}

static struct held *get_view(struct session *session, struct wire *in, bool needed)
{
    uint64_t handle = wire_get(in);
    if (handle && handle <= session->views.count && session->views.items[handle - 1].state.volume)
        return &session->views.items[handle - 1];
    in->bad |= handle || needed;
    return NULL;
}

/* Takes over what `held` holds. With only a frozen volume, the command gets a copy of that. */
static int hand_out(struct session *session, struct held *held, struct buf *reply)
{
    size_t index = 0;
    while (index < session->views.count && session->views.items[index].state.volume)
        index++;
    if (index == VIEWS_MAX)
        return fail(EMFILE, "a command may hold at most %d trees at once", VIEWS_MAX);
    if (index == session->views.count)
        VEC_PUSH(&session->views, (struct held){ 0 });
    held->session = session;
    if (!held->state.volume)
        held->state.volume = volume_copy(held->frozen);
    session->views.items[index] = *held;
    wire_put(reply, index + 1);
    wire_put(reply, held->state.moment);
    *held = (struct held){ 0 };
    return 0;
}

#define DECLARE(type, argument, declare, put) declare;
#define FIRST_ARGUMENT(type, argument, declare, put) argument
#define NEXT_ARGUMENT(type, argument, declare, put) , argument
#define PUT(type, argument, declare, put) put;
#define DISPATCH(kind, ask, serve, about, ...) \
    case REQUEST_##kind: { \
        EACH_FIELD(DECLARE, ABOUT_##about, __VA_ARGS__) \
        if (in->bad || in->left) \
            return request_malformed(); \
        TRY(serve(FIELD(FIRST_ARGUMENT, ABOUT_##about) EACH_FIELD(NEXT_ARGUMENT, __VA_ARGS__))); \
        EACH_FIELD(PUT, __VA_ARGS__) \
        return 0; \
    }

static int dispatch(struct session *session, uint64_t request, struct wire *in, struct buf *reply)
{
    /* Another version's greeting may go on with other fields. */
    struct wire ahead = *in;
    if (request == REQUEST_HELLO)
        TRY(check_version(wire_get_text(&ahead)));
    if (session->greeted || request <= REQUEST_RESTART)
        switch (request) {
            REQUESTS(DISPATCH)
        }
    return fail(EPROTO, "the daemon got a request that it does not know");
}

void session_put_error(struct buf *reply, int code)
{
    frame_begin(reply, REPLY_ERROR);
    wire_put(reply, -code);
    wire_put_text(reply, error_text(code));
}

bool session_serve(struct session *session, struct wire request, struct buf *reply)
{
    uint64_t kind = wire_get(&request);
    frame_begin(reply, REPLY_DONE);
    int r = dispatch(session, kind, &request, reply);
    if (r >= 0 && reply->len > REPLY_MAX)
        r = fail(EMSGSIZE, "the answer is larger than %s; ask for less", text_size(REPLY_MAX).text);
    if (r < 0)
        session_put_error(reply, r);
    return kind != REQUEST_RELEASE && !session->stops && !session->successor;
}

int session_repo(struct session *session, const struct repo **out)
{
    *out = &session->repo;
    if (session->repo.git_dir)
        return 0;
    struct repo found;
    TRY(repo_find(session->repo.worktree, session->repo.env.items, &found));
    repo_drop(&session->repo);
    session->repo = found;
    session->paths.worktree = found.worktree;
    return 0;
}

void session_tell(struct session *session, enum reply_kind kind, const char *text)
{
    int64_t now = clock_steady();
    if (session->socket < 0 ||
        (kind == REPLY_PROGRESS && *text && now - session->last_progress < PROGRESS_INTERVAL))
        return;
    if (kind == REPLY_PROGRESS)
        session->last_progress = now;
    AUTO(buf) struct buf frame = { 0 };
    frame_begin(&frame, kind);
    wire_put_text(&frame, text);
    /* If the command has gone, the reply will find that out. */
    frame_send(session->socket, &frame);
}

static void tell_progress(void *context, const char *text)
{
    session_tell(context, REPLY_PROGRESS, text);
}

static void tell_notice(void *context, const char *text)
{
    session_tell(context, REPLY_NOTICE, text);
}

int session_scan(struct session *session, const char *rev, bool advise, struct volume **out)
{
    struct scan_request request = { .rev = *rev ? rev : NULL,
                                    .for_fork = advise,
                                    .context = session,
                                    .progress = tell_progress,
                                    .notice = tell_notice };
    TRY(session_repo(session, &request.repo));
    session->last_progress = clock_steady() + PROGRESS_DELAY;
    int r = scanner_scan(session->registry->scanner, &request, out);
    session_tell(session, REPLY_PROGRESS, "");
    return r;
}

void held_drop(struct held *held)
{
    state_drop(&held->state);
    volume_drop(&held->frozen);
    ws_drop(&held->ws);
    *held = (struct held){ 0 };
}

struct volume *held_freeze(const struct held *held)
{
    return held->frozen && volume_identical(held->frozen, held->state.volume)
               ? volume_ref(held->frozen)
               : volume_copy(held->state.volume);
}

void session_end_step(struct session *session)
{
    if (!session->step)
        return;
    writers_release(session->stepping->writers, TAKE(session->step));
    ws_unref(TAKE(session->stepping));
}

struct session *session_new(struct registry *registry, int socket, pid_t peer)
{
    return xmemdup(&(struct session){ registry, socket, peer }, sizeof(struct session));
}

void session_drop(struct session *session)
{
    session_end_step(session);
    if (session->made_trials)
        trials_remove(session->registry, session);
    VEC_FREE(&session->views, held, held_drop(held));
    repo_drop(&session->repo);
    free(session->paths.mounts);
    free(session->successor);
}
