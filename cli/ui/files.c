/* The calls that open a comparison and read its files. */
#include "cli/ui/file_json.h"
#include "cli/ui/handlers.h"
#include "sync/review/conflict.h"
#include "sync/review/standing.h"
#include "util/encode.h"
#include "util/thread.h"

/* After so long, counting lets the page's other calls through. */
#define COUNTING_MAX (60 * MILLISECOND)

/* Names are percent-encoded here as in a path, since they need not be UTF-8. */
static int read_name(const struct api_call *call, const char *member, struct buf *out)
{
    const char *text = NULL;
    TRY(call_text(call, member, &text));
    if (text)
        decode_percent(text, strlen(text), out);
    return 0;
}

/* It reads no file, so the first diff does not wait for the others. */
int api_compare(struct api_call *call)
{
    AUTO(buf) struct buf workspace = { 0 }, other = { 0 };
    TRY(read_name(call, "workspace", &workspace));
    TRY(read_name(call, "other", &other));
    struct comparison_request request = { buf_text(&workspace), other.data };
    TRY(call_number(call, "step", &request.step));
    TRY(call_number(call, "turn", &request.turn));
    AUTO(comparison) struct comparison *comparison = NULL;
    AUTO(printer) struct printer printer = { 0 };
    TRY(comparison_open(call, &request, &comparison));
    const struct changeset *set = comparison->set;
    json_t *files;
    TRY(patch_json(set, PATCH_NAMES, &printer, &files));
    for (size_t i = 0; i < set->count; i++)
        json_object_update_new(json_array_get(files, i),
                               json_pack("{sb sb}", "new",
                                         review_is_new(&comparison->review, &set->items[i]),
                                         "lockfile", merge_is_lockfile(set->items[i].path)));
    call->reply =
        json_pack("{ss so sI sb}", "id", comparison->id, "files", files, "ignored",
                  (json_int_t)set->ignored, "was_reviewed", comparison->review.seen != NULL);
    return 0;
}

int api_close(struct api_call *call)
{
    comparison_close(call->words.items[0]);
    return 0;
}

static int open_file(struct comparison *comparison, const struct delta *delta,
                     struct review_file *out)
{
    return comparison->is_review ? review_file_open(&comparison->review, delta, out)
                                 : pieces_load(comparison->set, delta, &out->pieces);
}

static json_t *count_json(const struct review_file *file)
{
    const struct pieces *pieces = &file->pieces;
    json_int_t tally[REJECTED + 1] = { 0 };
    for (size_t i = 0; file->states && i < pieces->count; i++)
        tally[standing_verdict(&file->states[i])]++;
    return json_pack("{sI sI sb sI sI sI sb}", "added", (json_int_t)pieces->patch.hunks.added,
                     "removed", (json_int_t)pieces->patch.hunks.removed, "binary",
                     pieces->patch.binary || pieces->too_large, verdict_names[UNDECIDED],
                     tally[UNDECIDED], verdict_names[TAKEN], tally[TAKEN], verdict_names[REJECTED],
                     tally[REJECTED], "viewed", file->viewed);
}

static int count_file(struct comparison *comparison, const struct delta *delta, json_t **out)
{
    AUTO(review_file) struct review_file file = { 0 };
    TRY(open_file(comparison, delta, &file));
    *out = count_json(&file);
    return 0;
}

int files_decided(struct comparison *comparison, const struct delta *delta, json_t **out)
{
    AUTO(review_file) struct review_file file = { 0 };
    TRY(review_file_open(&comparison->review, delta, &file));
    json_t *verdicts = json_array();
    for (size_t i = 0; i < file.pieces.count; i++)
        json_array_append_new(verdicts,
                              json_string(verdict_names[standing_verdict(&file.states[i])]));
    *out = json_pack("{so so}", "count", count_json(&file), "verdicts", verdicts);
    return 0;
}

/* A file that cannot be read is null here, and says why when it is opened. */
int api_counts(struct api_call *call, struct comparison *comparison)
{
    uint64_t next;
    TRY(call_word_number(call, 1, &next));
    call->reply = json_array();
    for (int64_t began = clock_steady(); next < comparison->set->count; next++) {
        json_t *count = json_null();
        int r = count_file(comparison, &comparison->set->items[next], &count);
        TRY(client_is_lost(comparison->cli.client) ? r : 0);
        json_array_append_new(call->reply, count);
        if (clock_steady() - began > COUNTING_MAX)
            break;
    }
    return 0;
}

static int find_file(const struct api_call *call, const struct comparison *comparison,
                     const struct delta **out)
{
    uint64_t index;
    TRY(call_word_number(call, 1, &index));
    return comparison_file(comparison, index, out);
}

int api_file(struct api_call *call, struct comparison *comparison)
{
    const struct delta *delta;
    AUTO(review_file) struct review_file file = { 0 };
    TRY(find_file(call, comparison, &delta));
    TRY(open_file(comparison, delta, &file));
    TRY(file_json(comparison->set, &file.pieces, &call->reply));
    json_object_set_new(call->reply, "count", count_json(&file));
    return comparison->is_review ? file_json_add_review(&comparison->review, &file, call->reply)
                                 : 0;
}

static int reply_with(struct api_call *call, const struct changeset *set, const struct delta *delta)
{
    AUTO(pieces) struct pieces file = { 0 };
    TRY(pieces_load(set, delta, &file));
    return file_json(set, &file, &call->reply);
}

int api_file_news(struct api_call *call, struct comparison *comparison)
{
    const struct changeset *news = &comparison->review.news;
    const struct delta *delta;
    TRY(find_file(call, comparison, &delta));
    delta = changeset_find(news, delta->path) ?: changeset_find(news, delta_old_path(delta));
    return delta ? reply_with(call, news, delta)
                 : fail(ENOENT, "this file has not changed since your last review");
}

int api_file_conflict(struct api_call *call, struct comparison *comparison)
{
    const struct delta *delta;
    AUTO(conflict) struct conflict conflict = { 0 };
    TRY(find_file(call, comparison, &delta));
    TRY(conflict_open(&comparison->review, delta, &conflict));
    if (!conflict.set.count)
        return fail(ENOENT, "this conflict has no lines to show: your file would stay as it is");
    return reply_with(call, &conflict.set,
                      changeset_find(&conflict.set, delta->path) ?: conflict.set.items);
}
