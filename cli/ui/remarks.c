/* The calls about a review's comments. */
#include "cli/findings.h"
#include "cli/ui/handlers.h"
#include "sync/review/comment_text.h"

/* Their places are those at the review's instant. Each also has the index of its file, or null. */
int api_comments(struct api_call *call, struct comparison *comparison)
{
    const struct review *review = &comparison->review;
    AUTO(comments) struct comments list = { 0 };
    TRY(comments_read(&review->of, review->log.present, true, &list));
    call->reply = comments_json(&comparison->workspace, &list);
    for (size_t i = 0; i < list.count; i++) {
        const char *path = list.items[i].place.path;
        const struct delta *delta = changeset_find(comparison->set, path);
        json_t *item = json_array_get(call->reply, i);
        json_object_set_new(item, "file",
                            delta ? json_integer(delta - comparison->set->items) : json_null());
        TRY(*path ? cli_json_set_redacted(item, "path", comparison->checkout, path) : 0);
    }
    return 0;
}

/* With no file it is about the whole, and with no line about the file. */
static int read_place(const struct api_call *call, const struct comparison *comparison,
                      struct place *out)
{
    uint64_t index = UINT64_MAX, line = 0;
    const struct delta *delta;
    TRY(call_number(call, "file", &index));
    TRY(call_number(call, "line", &line));
    uint64_t end_line = line;
    TRY(call_number(call, "end_line", &end_line));
    if (index == UINT64_MAX)
        return 0;
    TRY(comparison_file(comparison, index, &delta));
    if (end_line < line || (end_line && !line))
        return fail(EINVAL, "lines count from 1, and the last cannot come before the first");
    *out = (struct place){ delta->path, line, end_line };
    return 0;
}

int api_comment(struct api_call *call, struct comparison *comparison)
{
    struct place place = { "" };
    const char *text;
    AUTO(buf) struct buf id = { 0 };
    TRY(call_needed_text(call, "text", &text));
    TRY(read_place(call, comparison, &place));
    TRY(review_comment(&comparison->review, &place, text, &id));
    call->reply = json_pack("{ss}", "id", id.data);
    return 0;
}

int api_reply(struct api_call *call, struct comparison *comparison)
{
    const char *text;
    TRY(call_needed_text(call, "text", &text));
    return comments_reply(&comparison->review.of, call->words.items[1], BY_PERSON, text);
}

int api_resolve(struct api_call *call, struct comparison *comparison)
{
    return comments_resolve(&comparison->review.of, call->words.items[1]);
}
