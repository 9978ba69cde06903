#include "sync/review/review.h"

#include "sync/review/since.h"
#include "sync/review/viewed.h"
#include "util/error.h"
#include "util/text.h"

#define IN_ROUNDS "review/rounds"

void review_drop(struct review *review)
{
    map_drop(&review->viewed);
    map_drop(&review->present);
    map_drop(&review->touched);
    map_drop(&review->shown);
    answers_drop(&review->answers);
    answers_drop(&review->kept);
    changeset_drop(&review->known);
    changeset_drop(&review->news);
    view_drop(&review->seen);
    record_drop(&review->record);
    comments_drop(&review->comments);
    rejections_drop(&review->rejections);
    gate_approvals_drop(&review->approvals);
    outcome_drop(&review->forecast);
    selection_drop(&review->selection);
    base_drop(&review->base);
    step_walk_drop(&review->walk);
    step_log_drop(&review->log);
}

static int set_in_rounds(const struct record *record, bool on)
{
    return record_set_note(record, IN_ROUNDS, "", on ? &(struct buf){ "1", 1 } : NULL);
}

static struct changeset_request comparing(const struct review *review, struct view *before,
                                          struct view *after, unsigned flags)
{
    return (struct changeset_request){ .checkout = review->of.checkout,
                                       .before = before,
                                       .after = after,
                                       .base = review->base.view,
                                       .pathspec = review->pathspec,
                                       .flags = flags,
                                       .work = review->log.present };
}

static int open_offer(const struct review *review, unsigned flags, struct selection *out)
{
    struct changeset_request offer =
        comparing(review, review->base.view, review->log.present, flags);
    return selection_open(&offer, out);
}

static int open_earlier(struct review *review)
{
    AUTO(buf) struct buf note = { 0 };
    TRY(record_open(review->of.client, review->of.workspace, &review->record));
    TRY(record_note(&review->record, IN_ROUNDS, "", &note));
    review->in_rounds = note.len;
    TRY(rejections_load(review->log.present, &review->rejections));
    TRY(answers_load(&review->record, &review->kept));
    TRY(viewed_load(&review->record, &review->viewed));
    TRY(comments_read(&review->of, review->log.present, false, &review->comments));
    TRY(since_open(review->of.workspace, &review->base, &review->seen));
    if (!review->seen)
        return 0;
    struct changeset_request news =
        comparing(review, review->seen, review->log.present, CHANGESET_RENAMES);
    struct changeset_request known =
        comparing(review, review->base.view, review->seen, CHANGESET_RENAMES);
    TRY(changeset_make(&news, &review->news));
    TRY(changeset_make(&known, &review->known));
    return file_patch_expect(&review->news);
}

int review_open(struct review *review)
{
    TRY(step_log_open(review->of.client, review->of.workspace->name, &review->log));
    review->walk.present = review->log.present;
    TRY(base_open(&(struct base_request){ review->of.checkout, review->log.present },
                  &review->base));
    TRY(open_offer(review, CHANGESET_RENAMES, &review->selection));
    TRY(file_patch_expect(&review->selection.set));
    return open_earlier(review);
}

int review_is_overtaken(const struct review *review)
{
    const char *name = review->of.workspace->name;
    AUTO(workspace) struct workspace found = { 0 };
    AUTO(view) struct view *present = NULL;
    AUTO(view) struct view *base = NULL;
    TRY(workspace_get(review->of.client, name, &found));
    TRY(view_peek(review->of.client, name, &present));
    TRY(view_link(present, LINK_BASE, &base));
    int same =
        found.id == review->of.workspace->id ? view_same_files(base, review->base.stored) : 0;
    return same < 0 ? same : !same;
}

int review_count_later(const struct review *review, struct view *now, size_t *out)
{
    AUTO(changeset) struct changeset later = { 0 };
    struct changeset_request request = comparing(review, review->log.present, now, 0);
    request.work = now;
    TRY(changeset_make(&request, &later));
    *out = later.count;
    return 0;
}

static int merge_offer(struct review *review, const struct merge_lock *lock,
                       struct selection *selection, struct merge_options options,
                       struct outcome *out)
{
    int overtaken = review_is_overtaken(review);
    TRY(overtaken);
    if (overtaken)
        return fail(EAGAIN,
                    "'%s' was merged or updated during the review; review it again, with "
                    "--resume to keep your answers",
                    review->of.workspace->name);
    return merge_to_host(&(struct merge){ lock, review->of.workspace, &review->base, selection,
                                          options, &review->approvals },
                         out);
}

int review_forecast(struct review *review, const struct merge_lock *lock)
{
    AUTO(selection) struct selection everything = { 0 };
    TRY(open_offer(review, 0, &everything));
    TRY(selection_accept_all(&everything));
    return merge_offer(review, lock, &everything, (struct merge_options){ .dry_run = true },
                       &review->forecast);
}

void review_resume(struct review *review)
{
    review->resumed = true;
    MAP_EACH (slot, &review->kept.by_key)
        if (!map_has(&review->answers.by_key, slot->key))
            answers_put(&review->answers, slot->key, slot->value);
}

bool review_finding_concerns(const struct path_finding *finding, const struct delta *delta)
{
    return finding->kind <= FINDING_CONFLICT &&
           (text_equal(finding->path, delta_old_path(delta)) ||
            (*finding->path && path_within(delta->path, finding->path)));
}

bool review_is_new(const struct review *review, const struct delta *delta)
{
    return !review->seen || changeset_find(&review->news, delta->path) ||
           changeset_find(&review->news, delta_old_path(delta));
}

static int find_seen(const struct review *review, struct review_file *file)
{
    const struct delta *delta = file->pieces.delta;
    const struct delta *new = changeset_find(&review->news, delta->path);
    bool all = !review_is_new(review, delta);
    const struct delta *known =
        changeset_find(&review->known, new ? delta_old_path(new) : delta->path);
    AUTO(pieces) struct pieces then = { 0 };
    AUTO(strings) struct strings keys = { 0 };
    AUTO(map) struct map seen = { 0 };
    if (known && !all) {
        TRY(pieces_load(&review->known, known, &then));
        answer_keys(&then, &keys);
    }
    VEC_EACH (key, &keys)
        map_put(&seen, *key, NULL);
    for (size_t i = 0; i < file->pieces.count; i++)
        file->states[i].seen = all || map_has(&seen, file->keys.items[i]);
    return 0;
}

/* A rejection stands for every equal edit of a file, but not while answers tell them apart. */
static void find_answered_rejections(const struct review *review, const struct review_file *file,
                                     struct rejections *out)
{
    for (size_t i = 0; i < file->pieces.count; i++) {
        const struct answer *answer = map_get(&review->answers.by_key, file->keys.items[i]);
        if (answer && answer->verdict == REJECTED)
            rejections_set(out, &file->pieces, &file->pieces.items[i], true);
    }
}

static void apply_answers(const struct review *review, struct review_file *file)
{
    struct pieces *pieces = &file->pieces;
    AUTO(rejections) struct rejections answered = { 0 };
    if (review->is_standing)
        find_answered_rejections(review, file, &answered);
    for (size_t i = 0, edit_end = 0; i < pieces->count; i++) {
        struct piece_state *state = &file->states[i];
        const struct answer *answer = map_get(&review->answers.by_key, file->keys.items[i]);
        if (answer && answer->edit.len && i >= edit_end)
            edit_end = i + answer_unpack_edit(pieces, i, &answer->edit);
        if (i < edit_end) {
            state->verdict = TAKEN;
            state->continues = !pieces->items[i].edited;
        } else if (answer && !answer->edited) {
            state->verdict = answer->verdict;
            state->continues = answer->continues;
        }
        state->approves = answer && answer->approves;
        state->passed_over = !answer && i >= edit_end && !review->ask_again &&
                             rejections_has(&review->rejections, pieces, &pieces->items[i]) &&
                             !rejections_has(&answered, pieces, &pieces->items[i]);
    }
}

int review_file_open(struct review *review, const struct delta *delta, struct review_file *out)
{
    *out = (struct review_file){ 0 };
    TRY(pieces_load(&review->selection.set, delta, &out->pieces));
    out->states = xcalloc(out->pieces.count, sizeof *out->states);
    answer_keys(&out->pieces, &out->keys);
    apply_answers(review, out);
    out->key = viewed_key(&out->keys);
    out->viewed = map_has(&review->viewed, out->key);
    VEC_EACH (finding, &review->forecast.findings)
        out->held |= finding->kind == FINDING_HELD && review_finding_concerns(finding, delta);
    return review->seen ? find_seen(review, out) : 0;
}

void review_file_drop(struct review_file *file)
{
    pieces_drop(&file->pieces);
    strings_drop(&file->keys);
    free(file->key);
    free(file->states);
}

void review_note_shown(struct review *review, const struct review_file *file, size_t first,
                       size_t last)
{
    map_put(&review->touched, file->pieces.delta->path, NULL);
    for (size_t i = first; i <= last; i++)
        map_put(&review->shown, file->keys.items[i], NULL);
}

int review_decide(struct review *review, struct review_file *file, size_t first, size_t last,
                  const struct review_decision *decision)
{
    const struct buf *edit = decision->edit;
    const struct secret_known *secrets;
    AUTO(buf) struct buf packed = { 0 };
    TRY(known_values_get(review->of.checkout, &secrets));
    bool storable = !edit || !secret_known_found(secrets, buf_text(edit), edit->len);
    map_put(&review->touched, file->pieces.delta->path, NULL);
    for (size_t i = first; i <= last; i++) {
        struct piece *piece = &file->pieces.items[i];
        struct piece_state *state = &file->states[i];
        struct answer answer = { decision->verdict, i > first || decision->continues, edit != NULL,
                                 decision->approves };
        piece->edited = edit && i == first;
        if (piece->edited) {
            buf_resize(&piece->edit, 0);
            buf_add(&piece->edit, buf_text(edit), edit->len);
            piece->edit_first = decision->edit_first;
            piece->edit_end = decision->edit_end;
            answer_pack_edit(&file->pieces, first, last, &packed);
            answer.edit = packed;
        }
        *state = (struct piece_state){ answer.verdict, answer.continues, answer.approves, false,
                                       state->seen };
        answers_put(&review->answers, file->keys.items[i], &answer);
        TRY(answer_store(&review->record, file->keys.items[i], storable ? &answer : NULL));
    }
    return 0;
}

struct place review_place(const struct review_file *file, size_t first, size_t last)
{
    const struct pieces *pieces = &file->pieces;
    struct place place = { pieces->delta->path };
    if (pieces->items[first].kind != PIECE_LINES || pieces->delta->after.size > PLACE_FILE_MAX)
        return place;
    /* Of lines that were only removed, the next is left, or at the end the one before. */
    place.first = MIN(pieces->items[first].new_first + 1, pieces->after.count);
    place.last = MAX(pieces->items[last].new_end, place.first);
    return place;
}

int review_comment(struct review *review, const struct place *place, const char *text,
                   struct buf *id)
{
    TRY(comments_add(&review->of, review->log.present, place, text, id));
    review->in_rounds = true;
    return set_in_rounds(&review->record, true);
}

/* Where the same edit was taken in one place and rejected in another, the rejection lasts. */
bool review_note_rejections(const struct review_file *file, struct rejections *rejections)
{
    const struct pieces *pieces = &file->pieces;
    bool changed = false;
    for (enum review_verdict verdict = TAKEN; verdict <= REJECTED; verdict++)
        for (size_t i = 0; i < pieces->count; i++) {
            if (file->states[i].verdict != verdict ||
                rejections_has(rejections, pieces, &pieces->items[i]) == (verdict == REJECTED))
                continue;
            rejections_set(rejections, pieces, &pieces->items[i], verdict == REJECTED);
            changed = true;
        }
    return changed;
}

static bool was_seen_whole(const struct review *review, const struct review_file *file)
{
    for (size_t i = 0; i < file->pieces.count && !file->viewed; i++) {
        const struct piece_state *state = &file->states[i];
        if (state->verdict == UNDECIDED && !state->seen && !state->passed_over &&
            !map_has(&review->shown, file->keys.items[i]))
            return false;
    }
    return true;
}

static int accept(struct review *review, struct review_file *file)
{
    const struct delta *delta = file->pieces.delta;
    for (size_t i = 0; i < file->pieces.count; i++) {
        bool taken = file->pieces.items[i].taken = file->states[i].verdict == TAKEN;
        review->leaves_work |= !taken;
        if (taken && file->held && file->states[i].approves) {
            map_put(&review->approvals.exact, delta->path, NULL);
            map_put(&review->approvals.exact, delta_old_path(delta), NULL);
        }
    }
    return pieces_accept(&file->pieces, &review->selection);
}

/* 1 if the file may have answers, and is now open. One whose contents are gone has none. */
static int open_answered(struct review *review, const struct delta *delta, struct review_file *out)
{
    if (!review->kept.by_key.count && !review->is_standing &&
        !map_has(&review->touched, delta->path))
        return 0;
    int r = review_file_open(review, delta, out);
    return r == -ESTALE && review->is_standing ? 0 : r < 0 ? r : 1;
}

/* `unseen` gets the paths that were not seen whole. The rejections are read anew, since another
 * review may have added some. */
static int sum_up(struct review *review, bool accepts, struct map *unseen)
{
    AUTO(view) struct view *now = NULL;
    AUTO(rejections) struct rejections rejections = { 0 };
    const char *name = review->of.workspace->name;
    bool changed = false;
    TRY(view_peek(review->of.client, name, &now));
    TRY(rejections_load(now, &rejections));
    VEC_EACH (delta, &review->selection.set) {
        AUTO(review_file) struct review_file file = { 0 };
        int answered = open_answered(review, delta, &file);
        TRY(answered);
        review->leaves_work |= !answered;
        VEC_EACH (key, &file.keys)
            map_put(&review->present, *key, NULL);
        changed |= review_note_rejections(&file, &rejections);
        TRY(accepts && answered ? accept(review, &file) : 0);
        if (!answered || !was_seen_whole(review, &file)) {
            const struct delta *new = changeset_find(&review->news, delta->path);
            map_put(unseen, delta->path, NULL);
            map_put(unseen, delta_old_path(delta), NULL);
            map_put(unseen, delta_old_path(new ?: delta), NULL);
        }
    }
    return changed ? rejections_store(review->of.client, name, &rejections) : 0;
}

/* Those about pieces that have changed or gone. */
static int forget_stale_answers(struct review *review)
{
    MAP_EACH (slot, &review->kept.by_key)
        if (!review->pathspec && !map_has(&review->present, slot->key))
            TRY(answer_store(&review->record, slot->key, NULL));
    return 0;
}

int review_leave(struct review *review)
{
    AUTO(map) struct map unseen = { 0 };
    TRY(sum_up(review, false, &unseen));
    TRY(set_in_rounds(&review->record, true));
    return since_mark(review->of.workspace, &review->base, review->pathspec, &unseen);
}

int review_conclude(struct review *review)
{
    AUTO(map) struct map unseen = { 0 };
    review->leaves_work = false;
    TRY(selection_clear(&review->selection));
    TRY(sum_up(review, true, &unseen));
    return since_mark(review->of.workspace, &review->base, review->pathspec,
                      review->is_standing ? &unseen : NULL);
}

/* What was taken is merged now, and what was rejected is among the rejections. */
static int forget_answers(struct review *review)
{
    MAP_EACH (slot, &review->answers.by_key)
        if (map_has(&review->present, slot->key))
            TRY(answer_store(&review->record, slot->key, NULL));
    TRY(forget_stale_answers(review));
    if (!review->leaves_work && !review->pathspec) {
        TRY(review->in_rounds ? set_in_rounds(&review->record, false) : 0);
        MAP_EACH (slot, &review->viewed)
            TRY(viewed_store(&review->record, slot->key, false));
    }
    return client_sync(review->of.client);
}

int review_merge(struct review *review, const struct merge_lock *lock, struct merge_options options,
                 struct outcome *out)
{
    TRY(merge_offer(review, lock, &review->selection, options, out));
    int r = out->refused || options.dry_run ? 0 : forget_answers(review);
    if (r < 0)
        findings_add(&out->findings, FINDING_NOTE, "", "the review's answers are still kept: %s",
                     error_text(r));
    return 0;
}

int review_note_seen(const struct commented *of, struct pathspec *pathspec)
{
    AUTO(view) struct view *work = NULL;
    AUTO(base) struct base base = { 0 };
    AUTO(record) struct record record = { 0 };
    TRY(view_open(of->client, of->workspace->name, &work));
    TRY(base_open(&(struct base_request){ of->checkout, work }, &base));
    TRY(record_open(of->client, of->workspace, &record));
    TRY(set_in_rounds(&record, true));
    return since_mark(of->workspace, &base, pathspec, NULL);
}
