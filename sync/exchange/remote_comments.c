#include "sync/exchange/remote_comments.h"

#include <limits.h>

#include "sync/git/tree_edit.h"
#include "util/error.h"
#include "util/json.h"
#include "util/text.h"

/* Redacting a value that became known later can lengthen a text. */
static json_t *text_within(const char *text, size_t most)
{
    size_t len = MIN(strlen(text), most);
    while (len && (text[len] & 0xc0) == 0x80)
        len--;
    return json_text_bytes(text, len);
}

static json_t *encode_comment(const struct comment *comment)
{
    const struct place *place = &comment->place;
    json_t *replies = json_array();
    VEC_EACH (reply, &comment->replies)
        json_array_append_new(replies, json_pack("{ss ss sI so}", "id", reply->id, "author",
                                                 comment_author_names[reply->author], "nanoseconds",
                                                 (json_int_t)reply->time, "text",
                                                 text_within(reply->text, COMMENT_REPLY_TEXT_MAX)));
    /* A path is bytes, which JSON cannot hold as they are. */
    AUTO(buf) struct buf path = { 0 };
    for (const char *at = place->path; *at; at++)
        buf_printf(&path, *at == '%' || *at < ' ' || *at > '~' ? "%%%02x" : "%c", (uint8_t)*at);
    return json_pack(
        "{ss sI so ss sI sI ss sb so}", "id", comment->id, "nanoseconds", (json_int_t)comment->time,
        "text", text_within(comment->text, COMMENT_TEXT_MAX), "path", buf_text(&path), "line",
        (json_int_t)place->first, "end_line", (json_int_t)place->last, "state",
        place_state_names[place->state], "resolved", comment->resolved, "replies", replies);
}

int remote_comments_encode(const struct comments *list, struct buf *out)
{
    AUTO(json) json_t *array = json_array();
    VEC_EACH (comment, list)
        json_array_append_new(array, encode_comment(comment));
    AUTO(mem) char *text = json_dumps(array, JSON_COMPACT);
    if (!text || json_array_size(array) != list->count || strlen(text) > REMOTE_COMMENTS_MAX)
        return fail(EFBIG, "the comments are too large to push");
    buf_puts(out, text);
    return 0;
}

/* `count` if it is none of them. */
static size_t find_name(const char *const *names, size_t count, const char *name)
{
    size_t i = 0;
    while (i < count && !text_equal(names[i], name))
        i++;
    return i;
}

/* The bound is for the text as it will be stored. */
static bool text_fits(const char *text, size_t most)
{
    AUTO(buf) struct buf escaped = { 0 };
    text_escape(&escaped, text, strnlen(text, most + 1), "\n\t");
    return escaped.len && escaped.len <= most;
}

static bool decode_path(const char *text, struct buf *out)
{
    for (; *text && out->len < PATH_MAX; text++) {
        char byte = *text;
        if (byte == '%') {
            if (strspn(text + 1, "0123456789abcdef") < 2)
                return false;
            byte = (char)strtoul((char[]){ text[1], text[2], '\0' }, NULL, 16);
            text += 2;
        }
        if (!byte)
            return false;
        buf_putc(out, byte);
    }
    return !*text && (!out->len || tree_path_valid(out->data));
}

static bool decode_reply(json_t *object, struct comment *comment)
{
    const char *id, *author, *text;
    json_int_t time;
    if (json_unpack(object, "{ss ss sI ss}", "id", &id, "author", &author, "nanoseconds", &time,
                    "text", &text) < 0)
        return false;
    struct comment_reply reply = { .author =
                                       find_name(comment_author_names, COMMENT_AUTHORS, author),
                                   .time = time };
    if (!comment_id_is_valid(id) || reply.author == COMMENT_AUTHORS || time <= 0 ||
        !text_fits(text, COMMENT_REPLY_TEXT_MAX))
        return false;
    memcpy(reply.id, id, sizeof reply.id);
    reply.text = xstrdup(text);
    VEC_PUSH(&comment->replies, reply);
    return true;
}

static bool decode_comment(json_t *object, struct comments *out)
{
    const char *id, *text, *path, *state;
    json_int_t time, first, last;
    int resolved;
    json_t *replies;
    if (json_unpack(object, "{ss sI ss ss sI sI ss sb so}", "id", &id, "nanoseconds", &time, "text",
                    &text, "path", &path, "line", &first, "end_line", &last, "state", &state,
                    "resolved", &resolved, "replies", &replies) < 0)
        return false;
    AUTO(buf) struct buf bytes = { 0 };
    struct comment comment = {
        .time = time,
        .place = { NULL, first, last, find_name(place_state_names, PLACE_STATES, state) },
        .resolved = resolved,
    };
    bool has_lines = *path && first > 0 && first <= last && last <= INT32_MAX;
    if (!comment_id_is_valid(id) || time <= 0 || !text_fits(text, COMMENT_TEXT_MAX) ||
        !decode_path(path, &bytes) || (!has_lines && (first || last)) ||
        comment.place.state == PLACE_STATES || !json_is_array(replies))
        return false;
    memcpy(comment.id, id, sizeof comment.id);
    comment.text = xstrdup(text);
    comment.place.path = buf_take(&bytes);
    VEC_PUSH(out, comment);
    for (size_t i = 0; i < json_array_size(replies); i++)
        if (!decode_reply(json_array_get(replies, i), &out->items[out->count - 1]))
            return false;
    return true;
}

int remote_comments_decode(const struct buf *text, struct comments *out)
{
    AUTO(json) json_t *array = json_loadb(buf_text(text), text->len, 0, NULL);
    bool whole = json_is_array(array);
    size_t items = 0;
    for (size_t i = 0; whole && i < json_array_size(array); i++) {
        whole = decode_comment(json_array_get(array, i), out);
        items += whole ? 1 + out->items[out->count - 1].replies.count : 0;
    }
    if (!whole)
        return fail(EBADMSG, "its comments are damaged");
    /* Twice the limits: writers at the same time can pass them by a few. */
    if (items > 2 * (size_t)(COMMENTS_MAX + COMMENT_AUTHORS * COMMENTS_REPLIES_MAX))
        return fail(EBADMSG, "it has more comments than wsfs allows");
    return 0;
}
