#include "cli/merge/picker.h"

#include <ctype.h>
#include <regex.h>

#include "cli/merge/dialogue.h"
#include "cli/merge/edit.h"
#include "cli/merge/topic.h"
#include "util/text.h"

struct tally {
    size_t hunks[REJECTED + 1]; /* by verdict */
};

/* The way through the files. */
struct tour {
    struct review *review;
    struct printer *printer;
    struct tally *tallies; /* by file */
    size_t at;             /* the file, or their count at the end */
    enum {
        ASKING,
        ACCEPTING, /* the rest, without asking */
        QUITTING,
        LEAVING,
    } mode;
    bool jumped;    /* `at` was set by a key */
    bool came_back; /* so the file is shown although it is decided */
    bool with_seen; /* a resumed review also asks about what was seen */
    bool confirms;  /* the end comes with a question */
};

struct picker {
    struct tour *tour;
    struct review *review;
    struct printer *printer;
    struct review_file file;
    struct blame blame;
    VEC(struct topic) topics;
    size_t at;
    bool moved; /* the topic is to be shown before the next question */
    bool whole; /* also where only part of it is new */
    bool done;
};

static void picker_drop(struct picker *picker)
{
    review_file_drop(&picker->file);
    blame_drop(&picker->blame);
    free(picker->topics.items);
}

static bool passes_seen(const struct tour *tour)
{
    return tour->review->resumed && !tour->with_seen;
}

static bool joins_previous(const struct picker *picker, size_t index)
{
    const struct piece *piece = &picker->file.pieces.items[index];
    const struct piece_state *state = &picker->file.states[index];
    if (!index || state[-1].passed_over || piece[-1].kind != PIECE_LINES ||
        piece->old_first - piece[-1].old_end > 2 * (size_t)HUNK_CONTEXT ||
        state->verdict != state[-1].verdict)
        return false;
    if (state->verdict != UNDECIDED)
        return state->continues;
    return !passes_seen(picker->tour) || state->seen == state[-1].seen;
}

static void find_topics(struct picker *picker)
{
    for (size_t i = 0; i < picker->file.pieces.count; i++) {
        if (picker->file.states[i].passed_over)
            continue;
        if (picker->topics.count && joins_previous(picker, i))
            picker->topics.items[picker->topics.count - 1].last = i;
        else
            VEC_PUSH(&picker->topics, (struct topic){ i, i, picker->file.states[i].verdict });
    }
}

static bool is_pending(const struct picker *picker, const struct topic *topic)
{
    return topic->verdict == UNDECIDED &&
           (!passes_seen(picker->tour) || topic_is_new(&picker->file, topic));
}

static struct topic *current(const struct picker *picker)
{
    return &picker->topics.items[picker->at];
}

static int go_to(struct picker *picker, size_t index)
{
    picker->at = index;
    picker->moved = true;
    return 0;
}

static int complain(const struct picker *picker, const char *text)
{
    printer_line(picker->printer, COLOUR_RED, "%s", text);
    return 0;
}

/* The nearest one in that direction, or SIZE_MAX. */
static size_t neighbour(const struct picker *picker, int direction, bool undecided)
{
    for (size_t i = picker->at + direction; i < picker->topics.count; i += direction)
        if (!undecided || is_pending(picker, &picker->topics.items[i]))
            return i;
    return SIZE_MAX;
}

static int move_on(struct picker *picker)
{
    size_t next = neighbour(picker, 1, true);
    for (size_t i = 0; next == SIZE_MAX && i < picker->at; i++)
        if (is_pending(picker, &picker->topics.items[i]))
            next = i;
    picker->done = next == SIZE_MAX;
    return picker->done ? 0 : go_to(picker, next);
}

static int settle(struct picker *picker, struct topic *topic, struct review_decision decision)
{
    topic->verdict = decision.verdict;
    return review_decide(picker->review, &picker->file, topic->first, topic->last, &decision);
}

static int settle_later(struct picker *picker, struct review_decision decision)
{
    for (size_t i = picker->at; i < picker->topics.count; i++)
        if (is_pending(picker, &picker->topics.items[i]))
            TRY(settle(picker, &picker->topics.items[i], decision));
    return 0;
}

static int key_decide(struct picker *picker, const char *answer)
{
    int key = tolower((unsigned char)*answer);
    struct review_decision decision = { key == 'y' || key == 'a' ? TAKEN : REJECTED,
                                        picker->file.held };
    TRY(settle(picker, current(picker), decision));
    TRY(key == 'a' || key == 'd' ? settle_later(picker, decision) : 0);
    return move_on(picker);
}

static int key_end(struct picker *picker, const char *answer)
{
    picker->done = true;
    picker->tour->mode = *answer == 'l' ? LEAVING : *answer == 'm' ? ACCEPTING : QUITTING;
    if (*answer != 'm')
        return 0;
    struct review_decision decision = { TAKEN, picker->file.held };
    TRY(current(picker)->verdict == UNDECIDED ? settle(picker, current(picker), decision) : 0);
    return settle_later(picker, decision);
}

static void jump(struct tour *tour, size_t file, bool back)
{
    tour->at = file;
    tour->jumped = true;
    tour->came_back = back;
}

/* To the nearest file that has anything to ask about. */
static bool go_back(struct tour *tour)
{
    for (size_t i = tour->at; i-- > 0;) {
        const size_t *hunks = tour->tallies[i].hunks;
        if (hunks[UNDECIDED] + hunks[TAKEN] + hunks[REJECTED]) {
            jump(tour, i, true);
            return true;
        }
    }
    printer_line(tour->printer, COLOUR_RED, "There is no file before this.");
    return false;
}

static int key_back(struct picker *picker, UNUSED const char *answer)
{
    picker->done = go_back(picker->tour);
    return 0;
}

static int key_resume(struct picker *picker, UNUSED const char *answer)
{
    if (picker->review->resumed || !picker->review->kept.by_key.count)
        return complain(picker, "There are no earlier answers to take up.");
    review_resume(picker->review);
    jump(picker->tour, 0, false);
    picker->done = picker->tour->confirms = true;
    return 0;
}

static int key_step(struct picker *picker, const char *answer)
{
    bool forward = *answer == 'j' || *answer == 'J';
    size_t index = neighbour(picker, forward ? 1 : -1, *answer == 'j' || *answer == 'k');
    if (index != SIZE_MAX)
        return go_to(picker, index);
    picker->done = forward;
    return forward ? 0 : complain(picker, "There is no such hunk before this one in this file.");
}

/* What follows the key, or else the answer to a further question. */
static int argument(const struct picker *picker, const char *answer, const char *question,
                    struct buf *out)
{
    buf_puts(out, answer + 1 + strspn(answer + 1, " "));
    return out->len ? 0 : dialogue_ask(picker->printer, question, out);
}

static int key_go(struct picker *picker, const char *answer)
{
    for (size_t i = 0; !answer[1] && i < picker->topics.count; i++) {
        const struct topic *topic = &picker->topics.items[i];
        printer_line(picker->printer, NULL, "%c%3zu: at line %zu", " +-"[topic->verdict], i + 1,
                     picker->file.pieces.items[topic->first].new_first + 1);
    }
    AUTO(buf) struct buf word = { 0 };
    TRY(argument(picker, answer, "Go to which hunk", &word));
    uint64_t number;
    if (text_parse_number(buf_text(&word), &number) < 0 || !number || number > picker->topics.count)
        return complain(picker, "This file has no such hunk.");
    return go_to(picker, number - 1);
}

static int key_search(struct picker *picker, const char *answer)
{
    AUTO(buf) struct buf word = { 0 };
    TRY(argument(picker, answer, "Search for which regular expression", &word));
    regex_t pattern;
    if (regcomp(&pattern, buf_text(&word), REG_EXTENDED | REG_NOSUB | REG_NEWLINE) != 0)
        return complain(picker, "That is no regular expression.");
    int r = 0;
    for (size_t i = 1; i <= picker->topics.count && r == 0 && !picker->moved; i++) {
        size_t index = (picker->at + i) % picker->topics.count;
        AUTO(printer) struct printer shown = { .for_people = true };
        r = topic_print(&(struct topic_stage){ picker->review, &picker->file, .printer = &shown },
                        &picker->topics.items[index]);
        if (r == 0 && regexec(&pattern, buf_text(&shown.text), 0, NULL, 0) == 0)
            go_to(picker, index);
    }
    regfree(&pattern);
    return r < 0 || picker->moved ? r : complain(picker, "No hunk of this file matches.");
}

static int key_split(struct picker *picker, UNUSED const char *answer)
{
    struct topic whole = *current(picker);
    size_t more = whole.last - whole.first, after = picker->topics.count - picker->at - 1;
    if (!more)
        return complain(picker, "This hunk cannot be split; e edits it.");
    TRY(settle(picker, current(picker), (struct review_decision){ UNDECIDED }));
    for (size_t i = 0; i < more; i++)
        VEC_PUSH(&picker->topics, whole);
    memmove(current(picker) + 1 + more, current(picker) + 1, after * sizeof whole);
    for (size_t i = 0; i <= more; i++)
        current(picker)[i] = (struct topic){ whole.first + i, whole.first + i };
    printer_line(picker->printer, COLOUR_BOLD, "Split into %zu hunks.", more + 1);
    return go_to(picker, picker->at);
}

static int key_edit(struct picker *picker, UNUSED const char *answer)
{
    const struct pieces *file = &picker->file.pieces;
    struct piece *piece = &file->items[current(picker)->first];
    bool new_text = !file->delta->before.inode && S_ISREG(file->delta->after.mode);
    if (piece->kind != PIECE_LINES && !(new_text && file->after.count))
        return complain(picker, "Only lines of text can be edited.");
    if (file->patch.redaction)
        return complain(picker, "This file holds a real secret, which no editor is given.");
    AUTO(hunk) struct hunk hunk = { 0 };
    AUTO(buf) struct buf lines = { 0 };
    size_t start = topic_hunk(file, current(picker), true, &hunk);
    int r = edit_hunk(checkout_repo(picker->review->selection.set.checkout), file, &hunk, start,
                      &lines);
    if (r <= 0) {
        printer_line(picker->printer, COLOUR_RED, "The hunk stays as it was%s%s.", r ? ": " : "",
                     r ? error_text(r) : "");
        return 0;
    }
    TRY(settle(picker, current(picker),
               (struct review_decision){ TAKEN, picker->file.held, &lines, start,
                                         start + hunk.old_count }));
    return move_on(picker);
}

static int key_comment(struct picker *picker, const char *answer)
{
    AUTO(buf) struct buf text = { 0 }, id = { 0 };
    TRY(argument(picker, answer, "What should the agent know [nothing]", &text));
    if (!text.len)
        return 0;
    struct place place = review_place(&picker->file, current(picker)->first, current(picker)->last);
    /* A filter can give git other lines than the file has. */
    if (place_check(picker->review->log.present, &place) < 0)
        place.first = place.last = 0;
    int r = review_comment(picker->review, &place, text.data, &id);
    if (r < 0)
        return complain(picker, error_text(r));
    picker->tour->confirms = true;
    printer_line(picker->printer, COLOUR_BOLD, "That is comment %s.", id.data);
    return 0;
}

static int key_print(struct picker *picker, UNUSED const char *answer)
{
    picker->whole = true;
    return go_to(picker, picker->at);
}

static const struct key {
    char letter;
    int (*act)(struct picker *picker, const char *answer);
    const char *help;
} keys[] = {
    { 'y', key_decide, "merge this hunk" },
    { 'n', key_decide, "reject this hunk; it will not be offered again" },
    { 'q', key_end, "merge what was accepted so far, and leave the rest undecided" },
    { 'a', key_decide, "merge this hunk and the later ones in this file" },
    { 'd', key_decide, "reject this hunk and the later ones in this file" },
    { 'j', key_step, "leave it undecided, and see the next undecided hunk or the next file" },
    { 'J', key_step, "leave it undecided, and see the next hunk or the next file" },
    { 'k', key_step, "leave it undecided, and see the previous undecided hunk" },
    { 'K', key_step, "leave it undecided, and see the previous hunk" },
    { 'g', key_go, "go to a hunk of this file by its number" },
    { '/', key_search, "go to a hunk of this file that matches a regular expression" },
    { 's', key_split, "split this hunk into smaller ones" },
    { 'e', key_edit, "edit this hunk, and merge the result" },
    { 'p', key_print, "print this hunk again" },
    { 'c', key_comment, "comment on this hunk, for the agent" },
    { 'b', key_back, "go back to the file before" },
    { 'm', key_end, "merge this hunk and all the later ones, in every file" },
    { 'l', key_end, "leave, merge nothing, and keep the answers for the next review" },
    { 'u', key_resume, "take up the answers that are kept from an earlier review" },
};

/* Any word that begins with one of git's keys will do, in either case. The others must stand alone:
 * "maybe" must not merge the rest. */
static const struct key *find_key(const char *answer)
{
    for (int pass = 0; pass < 2; pass++)
        for (const struct key *key = keys; key < keys + COUNT(keys); key++) {
            bool is_word = answer[1] && (answer[1] != ' ' || key->letter != 'c');
            if (strchr("cbmlu", key->letter)
                    ? key->letter == *answer && !is_word
                    : key->letter == (pass ? tolower((unsigned char)*answer) : *answer))
                return key;
        }
    return NULL;
}

static const char *subject(const struct picker *picker)
{
    const struct delta *delta = picker->file.pieces.delta;
    enum piece_kind kind = picker->file.pieces.items[current(picker)->first].kind;
    if (kind == PIECE_WHOLE)
        return !delta->before.inode ? "new file" : delta->after.inode ? "change" : "deletion";
    return kind == PIECE_RENAME ? "rename" : kind == PIECE_MODE ? "mode change" : "hunk";
}

static int ask(struct picker *picker)
{
    struct printer *printer = picker->printer;
    AUTO(mem)
    char *question = xformat(
        "file %zu of %zu: (%zu/%zu) %s this %s [y,n,q,a,d,j%s%s,e,c%s,m,l,?]", picker->tour->at + 1,
        picker->review->selection.set.count, picker->at + 1, picker->topics.count,
        picker->file.held ? "Approve and merge" : "Merge", subject(picker),
        picker->topics.count > 1 ? ",J,k,K,g,/" : "",
        current(picker)->last > current(picker)->first ? ",s" : "", picker->tour->at ? ",b" : "");
    AUTO(buf) struct buf answer = { 0 };
    TRY(dialogue_ask(printer, question, &answer));
    if (!answer.len)
        return 0;
    const struct key *key = find_key(answer.data);
    if (key)
        return key->act(picker, answer.data);
    for (size_t i = 0; i < COUNT(keys); i++)
        printer_line(printer, COLOUR_RED, "%c - %s", keys[i].letter, keys[i].help);
    printer_line(printer, COLOUR_RED, "Ctrl-C or Ctrl-D ends the review, and merges nothing");
    return 0;
}

static int converse(struct picker *picker)
{
    const struct changeset *set = &picker->review->selection.set;
    const struct pieces *file = &picker->file.pieces;
    struct topic_stage stage = { picker->review, &picker->file, &picker->blame, picker->printer };
    TRY(blame_file(&picker->review->walk, set->checkout, file, &picker->blame));
    printer_add(picker->printer, NULL, "\n", 1);
    if (file->items[0].kind != PIECE_WHOLE)
        TRY(patch_print_header(set, &file->patch, picker->printer));
    while (!picker->done) {
        if (picker->moved)
            TRY(topic_show(&stage, current(picker), !picker->whole && passes_seen(picker->tour)));
        picker->moved = false;
        TRY(ask(picker));
    }
    return 0;
}

static int visit(struct tour *tour)
{
    size_t index = tour->at;
    bool came_back = tour->came_back;
    AUTO(picker) struct picker picker = { tour, tour->review, tour->printer, .moved = true };
    tour->jumped = tour->came_back = false;
    TRY(review_file_open(tour->review, &tour->review->selection.set.items[index], &picker.file));
    find_topics(&picker);
    while (picker.at < picker.topics.count && !is_pending(&picker, current(&picker)))
        picker.at++;
    if (came_back && picker.at == picker.topics.count)
        picker.at = 0;
    /* A held file that was not shown gets a question of its own before the merge. */
    if (tour->mode == ACCEPTING)
        TRY(settle_later(&picker, (struct review_decision){ TAKEN }));
    else if (tour->mode == ASKING && picker.at < picker.topics.count)
        TRY(converse(&picker));
    tour->tallies[index] = (struct tally){ 0 };
    VEC_EACH (topic, &picker.topics)
        tour->tallies[index].hunks[topic->verdict]++;
    tour->at += !tour->jumped;
    return 0;
}

static size_t total(const struct tour *tour, enum review_verdict verdict)
{
    size_t count = 0;
    for (size_t i = 0; i < tour->review->selection.set.count; i++)
        count += tour->tallies[i].hunks[verdict];
    return count;
}

/* Earlier answers are not merged unasked, nor is work that has just been commented on. */
static int confirm(struct tour *tour)
{
    AUTO(buf) struct buf answer = { 0 };
    AUTO(mem)
    char *question =
        xformat("%zu accepted, %zu rejected, %zu undecided. Merge what is accepted [y,l%s,b,?]",
                total(tour, TAKEN), total(tour, REJECTED), total(tour, UNDECIDED),
                total(tour, UNDECIDED) ? ",g,m" : "");
    TRY(dialogue_ask(tour->printer, question, &answer));
    int key = answer.len == 1 ? *answer.data : 0;
    tour->mode = key == 'y' || key == 'q'   ? QUITTING
                 : key == 'l' || key == 'n' ? LEAVING
                 : key == 'm'               ? ACCEPTING
                                            : ASKING;
    if (key == 'g' || key == 'm') {
        tour->with_seen = true;
        tour->confirms = key == 'g';
        jump(tour, 0, false);
    } else if (key == 'b') {
        go_back(tour);
    } else if (tour->mode == ASKING) {
        printer_line(tour->printer, COLOUR_RED,
                     "y - merge what is accepted\n"
                     "l - leave, merge nothing, and keep the answers\n"
                     "g - go through the undecided hunks\n"
                     "m - accept the undecided hunks too, and merge\n"
                     "b - go back to the last file");
    }
    return 0;
}

int picker_run(struct review *review, struct printer *printer, struct picked *out)
{
    size_t files = review->selection.set.count;
    AUTO(mem) struct tally *tallies = xcalloc(files + 1, sizeof *tallies);
    struct tour tour = { review, printer, tallies, .confirms = review->resumed && files };
    while (tour.at < files || (tour.confirms && tour.mode < QUITTING))
        TRY(tour.at < files ? visit(&tour) : confirm(&tour));
    *out = (struct picked){ tour.mode == LEAVING, total(&tour, REJECTED), total(&tour, UNDECIDED) };
    return 0;
}
