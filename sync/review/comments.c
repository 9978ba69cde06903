#include "sync/review/comments.h"

#include "sync/git/oid.h"
#include "sync/review/record.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

/* Followed by ID, ID/resolved, or ID/AUTHOR/ID for a reply. */
#define COMMENTS "comments/"
#define RESOLVED "/resolved"
/* Followed by ID: the workspace that an open comment's place is in. */
#define COMMENTED "commented/"
#define SYNCED "comments-synced"

const char *const comment_author_names[COMMENT_AUTHORS] = { "person", "agent" };

static void comment_drop(struct comment *comment)
{
    VEC_FREE(&comment->replies, reply, free(reply->text));
    free(comment->text);
    place_drop(&comment->place);
    buf_drop(&comment->quote);
}

DEFINE_LIST_DROP(comments, comment, comment_drop(comment))
DEFINE_ORDER(order_comments, struct comment, time)
DEFINE_ORDER(order_replies, struct comment_reply, time)

bool comment_id_is_valid(const char *id)
{
    return strlen(id) == COMMENT_ID_LEN && strspn(id, "0123456789abcdef") == COMMENT_ID_LEN;
}

int comments_count_open(struct client *client, const struct workspace *workspaces, size_t count,
                        size_t *out)
{
    AUTO(view) struct view *catalog = NULL;
    AUTO(strings) struct strings names = { 0 };
    AUTO(map) struct map counts = { 0 };
    for (size_t i = 0; i < count; i++) {
        out[i] = 0;
        map_insert(&counts, &workspaces[i].id, sizeof workspaces[i].id)->value = &out[i];
    }
    TRY(view_catalog(client, &catalog));
    TRY(view_names(catalog, RECORD_PREFIX, &names));
    VEC_EACH (name, &names) {
        char *rest;
        uint64_t id = strtoull(*name + strlen(RECORD_PREFIX), &rest, 10);
        struct map_slot *slot = map_find(&counts, &id, sizeof id);
        if (!slot || !text_starts(rest, "/" COMMENTS))
            continue;
        if (comment_id_is_valid(rest + strlen("/" COMMENTS)))
            ++*(size_t *)slot->value;
        else if (text_ends(rest, RESOLVED))
            --*(size_t *)slot->value;
    }
    return 0;
}

struct board {
    const struct commented *of;
    struct record record;
    struct strings names; /* under COMMENTS, sorted */
    struct view *now;
    const struct secret_known *secrets;
};

static void board_drop(struct board *board)
{
    view_drop(&board->now);
    strings_drop(&board->names);
    record_drop(&board->record);
}

static int board_list(struct board *board)
{
    strings_drop(&board->names);
    board->names = (struct strings){ 0 };
    return record_names(&board->record, COMMENTS, &board->names);
}

static int board_open(const struct commented *of, struct board *out)
{
    *out = (struct board){ of };
    TRY(record_open(of->client, of->workspace, &out->record));
    return board_list(out);
}

/* Takes the present and the secrets. It peeks, since ending a step would show in the log. */
static int board_look(struct board *board)
{
    const struct commented *of = board->of;
    AUTO(workspace) struct workspace found = { 0 };
    TRY(view_peek(of->client, of->workspace->name, &board->now));
    TRY(workspace_get(of->client, of->workspace->name, &found));
    if (found.id != of->workspace->id)
        return fail(ENOENT, "the workspace '%s' was removed meanwhile", found.name);
    TRY(known_values_learn(of->checkout, board->now));
    return known_values_get(of->checkout, &board->secrets);
}

static bool is_resolved(const struct board *board, const char *id)
{
    AUTO(mem) char *name = xformat("%s" RESOLVED, id);
    return strings_has(&board->names, name);
}

static int check_exists(const struct board *board, const char *id)
{
    if (comment_id_is_valid(id) && strings_has(&board->names, id))
        return 0;
    return fail(ENOENT, "'%s' has no comment %s; list the comments for their ids",
                board->of->workspace->name, comment_id_is_valid(id) ? id : "with such an id");
}

int comments_has(const struct commented *of, const char *id)
{
    AUTO(board) struct board board = { 0 };
    TRY(board_open(of, &board));
    return check_exists(&board, id) == 0;
}

static char *clean(const struct board *board, const char *text)
{
    AUTO(buf) struct buf redacted = { 0 }, escaped = { 0 };
    buf_puts(&redacted, text);
    secret_known_redact(board->secrets, &redacted);
    buf_chomp(&redacted);
    text_escape(&escaped, buf_text(&redacted), redacted.len, "\n\t");
    return buf_take(&escaped);
}

static int check_text(const char *text, const char *what, size_t most)
{
    if (!text[strspn(text, " \t\n")])
        return fail(EINVAL, "the %s is empty", what);
    if (strlen(text) > most)
        return fail(EMSGSIZE, "the %s is longer than %s; shorten it", what, text_size(most).text);
    return 0;
}

static char *reply_name(const char *id, const struct comment_reply *reply)
{
    return xformat("%s/%s/%s", id, comment_author_names[reply->author], reply->id);
}

static int put_comment(struct board *board, struct view *files, const struct comment *comment)
{
    const struct place *place = &comment->place;
    AUTO(buf) struct buf note = { 0 };
    wire_put_signed(&note, comment->time);
    wire_put_text(&note, comment->text);
    wire_put_text(&note, place->path);
    wire_put(&note, place->first);
    wire_put(&note, place->last);
    wire_put(&note, place->state);
    wire_put(&note, comment->moment);
    if (*place->path && !comment->resolved)
        TRY(record_set_link(&board->record, COMMENTED, comment->id, files));
    return record_set_note(&board->record, COMMENTS, comment->id, &note);
}

static int put_reply(struct board *board, const char *name, int64_t time, const char *text)
{
    AUTO(buf) struct buf note = { 0 };
    wire_put_signed(&note, time);
    wire_put_text(&note, text);
    return record_set_note(&board->record, COMMENTS, name, &note);
}

static int put_resolved(struct board *board, const char *id)
{
    AUTO(mem) char *name = xformat("%s" RESOLVED, id);
    TRY(record_set_note(&board->record, COMMENTS, name, &(struct buf){ 0 }));
    return record_set_link(&board->record, COMMENTED, id, NULL);
}

static int damaged(const struct board *board)
{
    return fail(EBADMSG, "a comment on '%s' is damaged; run 'wsfs fsck'",
                board->of->workspace->name);
}

/* A value may have become a secret since the text was stored, so it is cleaned again. */
static int get_comment(const struct board *board, const char *id, struct comments *out)
{
    AUTO(buf) struct buf note = { 0 };
    TRY(record_note(&board->record, COMMENTS, id, &note));
    struct wire in = wire_from(note.data, note.len);
    struct comment comment = { .time = wire_get_signed(&in), .resolved = is_resolved(board, id) };
    memcpy(comment.id, id, sizeof comment.id);
    comment.text = clean(board, wire_get_text(&in));
    comment.place.path = xstrdup(wire_get_text(&in));
    comment.place.first = wire_get(&in);
    comment.place.last = wire_get(&in);
    uint64_t state = wire_get(&in);
    comment.place.state = state;
    comment.moment = wire_get(&in);
    VEC_PUSH(out, comment);
    bool whole = !in.bad && state < PLACE_STATES && comment.place.first <= comment.place.last;
    return whole ? 0 : damaged(board);
}

static int get_reply(const struct board *board, const char *name, struct comment *comment)
{
    AUTO(buf) struct buf note = { 0 };
    TRY(record_note(&board->record, COMMENTS, name, &note));
    if (!note.len)
        return 0; /* its writer has found it to be one too many */
    struct wire in = wire_from(note.data, note.len);
    struct comment_reply reply = { .time = wire_get_signed(&in) };
    reply.author = strstr(name, comment_author_names[BY_AGENT]) ? BY_AGENT : BY_PERSON;
    memcpy(reply.id, path_name(name), sizeof reply.id);
    reply.text = clean(board, wire_get_text(&in));
    VEC_PUSH(&comment->replies, reply);
    return in.bad ? damaged(board) : 0;
}

static int locate(const struct board *board, struct place_finder *finder, struct comment *comment)
{
    AUTO(view) struct view *then = NULL;
    AUTO(buf) struct buf path = { 0 };
    TRY(record_link(&board->record, COMMENTED, comment->id, &then));
    if (then)
        TRY(place_follow(finder, then, comment->moment, &comment->place, &comment->quote));
    TRY(known_values_redact(finder->checkout, comment->place.path, &path));
    free(comment->place.path);
    comment->place.path = buf_take(&path);
    return 0;
}

int comments_read(const struct commented *of, struct view *shown, bool all, struct comments *out)
{
    AUTO(board) struct board board = { 0 };
    TRY(board_open(of, &board));
    if (!board.names.count)
        return 0;
    TRY(board_look(&board));
    VEC_EACH (name, &board.names) {
        struct comment *last = out->count ? &out->items[out->count - 1] : NULL;
        if (comment_id_is_valid(*name))
            TRY(all || !is_resolved(&board, *name) ? get_comment(&board, *name, out) : 0);
        else if (last && text_starts(*name, last->id) && comment_id_is_valid(path_name(*name)))
            TRY(get_reply(&board, *name, last));
    }
    VEC_SORT(out, order_comments);
    AUTO(place_finder) struct place_finder finder = { of->checkout, shown ?: board.now };
    VEC_EACH (comment, out) {
        VEC_SORT(&comment->replies, order_replies);
        TRY(locate(&board, &finder, comment));
    }
    return 0;
}

static bool has_room_for_comment(const struct board *board)
{
    size_t count = 0;
    VEC_EACH (name, &board->names)
        count += comment_id_is_valid(*name);
    return count < COMMENTS_MAX;
}

int comments_add(const struct commented *of, struct view *shown, const struct place *place,
                 const char *text, struct buf *id)
{
    AUTO(board) struct board board = { 0 };
    TRY(board_open(of, &board));
    TRY(board_look(&board));
    AUTO(mem) char *cleaned = clean(&board, text);
    TRY(check_text(cleaned, "comment", COMMENT_TEXT_MAX));
    shown = shown ?: board.now;
    TRY(place_check(shown, place));
    if (!has_room_for_comment(&board))
        return fail(ENOSPC, "'%s' has %d comments, which is the limit; go on in a fork of it",
                    of->workspace->name, COMMENTS_MAX);
    struct comment comment = {
        .time = clock_wall(), .text = cleaned, .place = *place, .moment = view_moment(shown)
    };
    do
        TRY(io_random_hex(comment.id, sizeof comment.id));
    while (strings_has(&board.names, comment.id));
    TRY(put_comment(&board, shown, &comment));
    buf_puts(id, comment.id);
    return client_sync(of->client);
}

static int check_replies(const struct board *board, const char *id, enum comment_author author,
                         size_t more)
{
    size_t here = more, everywhere = more;
    VEC_EACH (name, &board->names) {
        bool counts = strstr(*name, comment_author_names[author]);
        everywhere += counts;
        here += counts && text_starts(*name, id);
    }
    if (here > COMMENT_REPLIES_MAX)
        return fail(ENOSPC, "the comment %s has %d replies from the %s, which is the limit", id,
                    COMMENT_REPLIES_MAX, comment_author_names[author]);
    if (everywhere > COMMENTS_REPLIES_MAX)
        return fail(ENOSPC, "'%s' has %d replies from the %s, which is the limit",
                    board->of->workspace->name, COMMENTS_REPLIES_MAX, comment_author_names[author]);
    return 0;
}

int comments_reply(const struct commented *of, const char *id, enum comment_author author,
                   const char *text)
{
    AUTO(board) struct board board = { 0 };
    TRY(board_open(of, &board));
    TRY(check_exists(&board, id));
    if (is_resolved(&board, id))
        return fail(EINVAL, "the comment %s is resolved, and takes no more replies", id);
    TRY(check_replies(&board, id, author, 1));
    TRY(board_look(&board));
    AUTO(mem) char *cleaned = clean(&board, text);
    TRY(check_text(cleaned, "reply", COMMENT_REPLY_TEXT_MAX));
    struct comment_reply reply = { .author = author };
    TRY(io_random_hex(reply.id, sizeof reply.id));
    AUTO(mem) char *name = reply_name(id, &reply);
    TRY(put_reply(&board, name, clock_wall(), cleaned));
    /* Others may have passed the first check at the same time. */
    TRY(board_list(&board));
    int r = check_replies(&board, id, author, 0);
    if (r == 0)
        return client_sync(of->client);
    KEEP_ERROR;
    record_set_note(&board.record, COMMENTS, name, NULL);
    return r;
}

int comments_resolve(const struct commented *of, const char *id)
{
    AUTO(board) struct board board = { 0 };
    TRY(board_open(of, &board));
    TRY(check_exists(&board, id));
    TRY(put_resolved(&board, id));
    return client_sync(of->client);
}

/* Both return how much they left out. */
static int join_reply(struct board *board, const char *id, const struct comment_reply *reply)
{
    AUTO(mem) char *name = reply_name(id, reply);
    if (strings_has(&board->names, name))
        return 0;
    if (check_replies(board, id, reply->author, 1) < 0)
        return 1;
    AUTO(mem) char *text = clean(board, reply->text);
    strings_add(&board->names, name);
    return put_reply(board, name, reply->time, text);
}

static int join_comment(struct board *board, struct view *files, const struct comment *comment)
{
    if (!strings_has(&board->names, comment->id)) {
        if (!has_room_for_comment(board))
            return 1 + (int)comment->replies.count;
        AUTO(mem) char *text = clean(board, comment->text);
        AUTO(buf) struct buf path = { 0 };
        TRY(known_values_redact(board->of->checkout, comment->place.path, &path));
        struct comment cleaned = *comment;
        cleaned.text = text;
        cleaned.place.path = (char *)buf_text(&path);
        TRY(put_comment(board, files, &cleaned));
        strings_add(&board->names, comment->id);
    }
    int left_out = 0;
    VEC_EACH (reply, &comment->replies) {
        int r = join_reply(board, comment->id, reply);
        TRY(r);
        left_out += r;
    }
    TRY(comment->resolved ? put_resolved(board, comment->id) : 0);
    return left_out;
}

int comments_join(const struct commented *of, struct view *files, const struct comments *list)
{
    if (!list->count)
        return 0;
    AUTO(board) struct board board = { 0 };
    TRY(board_open(of, &board));
    TRY(board_look(&board));
    int left_out = 0;
    VEC_EACH (comment, list) {
        int r = join_comment(&board, files, comment);
        TRY(r);
        left_out += r;
    }
    TRY(client_sync(of->client));
    return left_out;
}

/* No note ever changes, so their names stand for them. None give nothing. */
static void digest(struct strings *names, struct buf *out)
{
    AUTO(buf) struct buf all = { 0 };
    strings_sort(names);
    wire_put_strings(&all, names);
    if (names->count)
        buf_puts(out, oid_of(OID_SHA256, NULL, &all).hex);
}

int comments_note_synced(const struct commented *of, const struct comments *list)
{
    AUTO(strings) struct strings names = { 0 };
    VEC_EACH (comment, list) {
        strings_add(&names, comment->id);
        if (comment->resolved)
            strings_adopt(&names, xformat("%s" RESOLVED, comment->id));
        VEC_EACH (reply, &comment->replies)
            strings_adopt(&names, reply_name(comment->id, reply));
    }
    AUTO(record) struct record record = { 0 };
    AUTO(buf) struct buf note = { 0 };
    digest(&names, &note);
    TRY(record_open(of->client, of->workspace, &record));
    return record_set_note(&record, SYNCED, "", note.len ? &note : NULL);
}

int comments_differ_from_synced(const struct commented *of)
{
    AUTO(board) struct board board = { 0 };
    AUTO(buf) struct buf then = { 0 }, now = { 0 };
    TRY(board_open(of, &board));
    TRY(record_note(&board.record, SYNCED, "", &then));
    digest(&board.names, &now);
    return !buf_equal(&then, &now);
}
