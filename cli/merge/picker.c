#include "cli/merge/picker.h"

#include <ctype.h>
#include <inttypes.h>
#include <regex.h>

#include "cli/merge/dialogue.h"
#include "cli/merge/edit.h"
#include "sync/review/blame.h"
#include "util/text.h"

enum {
    LABELS_MAX = 4,
    HEADING_MAX = 80,
};

enum verdict {
    UNDECIDED,
    TAKEN,
    REJECTED,
};

/* What one question is about: the pieces from `first` to `last`. */
struct topic {
    size_t first, last;
    enum verdict verdict;
};

struct picker {
    struct review *review;
    struct pieces file;
    struct blame blame;
    VEC(struct topic) topics;
    size_t at;
    bool held;
    bool moved; /* the topic is to be shown before the next question */
    bool done;
};

static void picker_drop(struct picker *picker)
{
    pieces_drop(&picker->file);
    blame_drop(&picker->blame);
    free(picker->topics.items);
}

static void find_topics(struct picker *picker)
{
    const struct pieces *file = &picker->file;
    for (size_t i = 0; i < file->count; i++) {
        const struct piece *piece = &file->items[i];
        if (!picker->review->ask_again && rejections_has(picker->review->rejections, file, piece))
            continue;
        struct topic *last =
            picker->topics.count ? &picker->topics.items[picker->topics.count - 1] : NULL;
        if (last && last->last == i - 1 && piece[-1].kind == PIECE_LINES &&
            piece->old_first - piece[-1].old_end <= 2 * (size_t)HUNK_CONTEXT)
            last->last = i;
        else
            VEC_PUSH(&picker->topics, (struct topic){ i, i });
    }
}

static void add_lines(struct hunk *hunk, char sign, const struct lines *lines, size_t first,
                      size_t end)
{
    for (size_t i = first; i < end; i++)
        VEC_PUSH(&hunk->lines,
                 (struct hunk_line){ sign, lines->items[i].text, lines->items[i].len });
    hunk->old_count += sign == '+' ? 0 : end - first;
    hunk->new_count += sign == '-' ? 0 : end - first;
}

static void hunk_drop(struct hunk *hunk)
{
    free(hunk->lines.items);
    free(hunk->heading);
}

/* As git finds it by default: the nearest line that begins like a name. */
static char *heading_above(const struct lines *lines, size_t index)
{
    while (index-- > 0) {
        const struct line *line = &lines->items[index];
        if (!isalpha((unsigned char)*line->text) && *line->text != '_' && *line->text != '$')
            continue;
        size_t len = MIN(line->len, HEADING_MAX);
        while (isspace((unsigned char)line->text[len - 1]))
            len--;
        return xmemdup(line->text, len);
    }
    return NULL;
}

/* Returns the index of its first old line. With `own`, it shares no context with a neighbour. */
static size_t make_hunk(const struct pieces *file, const struct topic *topic, bool own,
                        struct hunk *out)
{
    const struct piece *first = &file->items[topic->first], *last = &file->items[topic->last];
    size_t above = first->old_first, below = file->before.count - last->old_end;
    if (topic->first && first[-1].kind == PIECE_LINES)
        above = (first->old_first - first[-1].old_end) / (own ? 2 : 1);
    if (topic->last + 1 < file->count)
        below = (last[1].old_first - last->old_end) / (own ? 2 : 1);
    above = MIN(above, HUNK_CONTEXT);
    size_t start = first->old_first - above, next = start;
    for (const struct piece *piece = first; piece <= last; piece++) {
        add_lines(out, ' ', &file->before, next, piece->old_first);
        add_lines(out, '-', &file->before, piece->old_first, piece->old_end);
        add_lines(out, '+', &file->after, piece->new_first, piece->new_end);
        next = piece->old_end;
    }
    add_lines(out, ' ', &file->before, next, next + MIN(below, HUNK_CONTEXT));
    out->old_start = start + (out->old_count > 0);
    out->new_start = first->new_first - above + (out->new_count > 0);
    out->heading = heading_above(&file->before, start);
    return start;
}

static int print_topic(const struct picker *picker, const struct topic *topic,
                       struct printer *printer)
{
    const struct pieces *file = &picker->file;
    const struct changeset *set = &picker->review->selection->set;
    const struct delta *delta = file->delta;
    enum piece_kind kind = file->items[topic->first].kind;
    if (file->too_large)
        return dialogue_quote(printer, set->checkout, COLOUR_BOLD, "%s %s: %s, too large to show",
                              delta->after.inode ? "write" : "delete", delta->path,
                              text_size(MAX(delta->before.size, delta->after.size)).text);
    if (kind == PIECE_WHOLE) {
        AUTO(file_patch) struct file_patch patch = { 0 };
        TRY(file_patch_load(set, delta, HUNK_CONTEXT, &patch));
        return patch_print_file(set, &patch, printer);
    }
    if (kind == PIECE_RENAME)
        return dialogue_quote(printer, set->checkout, COLOUR_CYAN, "rename %s to %s", delta->from,
                              delta->path);
    if (kind == PIECE_MODE)
        return dialogue_quote(printer, set->checkout, COLOUR_CYAN, "change the mode from %o to %o",
                              delta_git_mode(&delta->before), delta_git_mode(&delta->after));
    AUTO(hunk) struct hunk hunk = { 0 };
    make_hunk(file, topic, false, &hunk);
    return patch_print_hunk(set, &file->patch, &hunk, printer);
}

static int print_authors(const struct picker *picker, const struct topic *topic)
{
    const struct review *review = picker->review;
    size_t named = 0;
    for (size_t i = review->log->history.count; i-- > 0;) {
        const struct history_step *step = &review->log->history.items[i];
        bool wrote = false;
        for (size_t piece = topic->first; piece <= topic->last; piece++)
            wrote |= blame_names(&picker->blame, &picker->file.items[piece], step->number);
        if (wrote && named++ < LABELS_MAX)
            TRY(dialogue_quote(review->printer, review->selection->set.checkout, COLOUR_YELLOW,
                               "step %" PRIu64 ": %s", step->number, step->command));
    }
    if (named > LABELS_MAX)
        printer_line(review->printer, COLOUR_YELLOW, "and %zu earlier", named - LABELS_MAX);
    if (!named)
        printer_line(review->printer, COLOUR_YELLOW, "from no step in this workspace's log");
    return 0;
}

static int print_findings(struct picker *picker)
{
    const struct review *review = picker->review;
    const struct delta *delta = picker->file.delta;
    VEC_EACH (finding, review->findings) {
        bool concerns = text_equal(finding->path, delta_old_path(delta)) ||
                        (*finding->path && path_within(delta->path, finding->path));
        if (!concerns || finding->kind > FINDING_CONFLICT)
            continue;
        picker->held |= finding->kind == FINDING_HELD;
        TRY(dialogue_quote(review->printer, review->selection->set.checkout, COLOUR_RED, "%s: %s",
                           finding_kind_name(finding->kind), finding->reason));
    }
    return 0;
}

static struct topic *current(const struct picker *picker)
{
    return &picker->topics.items[picker->at];
}

static int show(struct picker *picker)
{
    TRY(print_topic(picker, current(picker), picker->review->printer));
    TRY(print_authors(picker, current(picker)));
    return print_findings(picker);
}

static int go_to(struct picker *picker, size_t index)
{
    picker->at = index;
    picker->moved = true;
    return 0;
}

static int complain(const struct picker *picker, const char *text)
{
    printer_line(picker->review->printer, COLOUR_RED, "%s", text);
    return 0;
}

/* The nearest one in that direction, or SIZE_MAX. */
static size_t neighbour(const struct picker *picker, int direction, bool undecided)
{
    for (size_t i = picker->at + direction; i < picker->topics.count; i += direction)
        if (!undecided || picker->topics.items[i].verdict == UNDECIDED)
            return i;
    return SIZE_MAX;
}

static int move_on(struct picker *picker)
{
    size_t next = neighbour(picker, 1, true);
    for (size_t i = 0; next == SIZE_MAX && i < picker->at; i++)
        if (picker->topics.items[i].verdict == UNDECIDED)
            next = i;
    picker->done = next == SIZE_MAX;
    return picker->done ? 0 : go_to(picker, next);
}

static void settle(struct picker *picker, struct topic *topic, enum verdict verdict)
{
    topic->verdict = verdict;
    picker->file.items[topic->first].edited = false;
}

static int key_decide(struct picker *picker, const char *answer)
{
    int key = tolower((unsigned char)*answer);
    enum verdict verdict = key == 'y' || key == 'a' ? TAKEN : REJECTED;
    settle(picker, current(picker), verdict);
    for (size_t i = picker->at; (key == 'a' || key == 'd') && i < picker->topics.count; i++)
        if (picker->topics.items[i].verdict == UNDECIDED)
            settle(picker, &picker->topics.items[i], verdict);
    return move_on(picker);
}

static int key_quit(struct picker *picker, UNUSED const char *answer)
{
    picker->done = picker->review->quit = true;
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
    return out->len ? 0 : dialogue_ask(picker->review->printer, question, out);
}

static int key_go(struct picker *picker, const char *answer)
{
    for (size_t i = 0; !answer[1] && i < picker->topics.count; i++) {
        const struct topic *topic = &picker->topics.items[i];
        printer_line(picker->review->printer, NULL, "%c%3zu: at line %zu", " +-"[topic->verdict],
                     i + 1, picker->file.items[topic->first].new_first + 1);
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
        r = print_topic(picker, &picker->topics.items[index], &shown);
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
    settle(picker, current(picker), UNDECIDED);
    for (size_t i = 0; i < more; i++)
        VEC_PUSH(&picker->topics, whole);
    memmove(current(picker) + 1 + more, current(picker) + 1, after * sizeof whole);
    for (size_t i = 0; i <= more; i++)
        current(picker)[i] = (struct topic){ whole.first + i, whole.first + i };
    printer_line(picker->review->printer, COLOUR_BOLD, "Split into %zu hunks.", more + 1);
    return go_to(picker, picker->at);
}

static int key_edit(struct picker *picker, UNUSED const char *answer)
{
    const struct pieces *file = &picker->file;
    struct piece *piece = &file->items[current(picker)->first];
    bool new_text = !file->delta->before.inode && S_ISREG(file->delta->after.mode);
    if (piece->kind != PIECE_LINES && !(new_text && file->after.count))
        return complain(picker, "Only lines of text can be edited.");
    if (file->patch.redaction)
        return complain(picker, "This file holds a real secret, which no editor is given.");
    AUTO(hunk) struct hunk hunk = { 0 };
    AUTO(buf) struct buf lines = { 0 };
    size_t start = make_hunk(file, current(picker), true, &hunk);
    int r = edit_hunk(checkout_repo(picker->review->selection->set.checkout), file, &hunk, start,
                      &lines);
    if (r <= 0) {
        printer_line(picker->review->printer, COLOUR_RED, "The hunk stays as it was%s%s.",
                     r ? ": " : "", r ? error_text(r) : "");
        return 0;
    }
    settle(picker, current(picker), TAKEN);
    buf_resize(&piece->edit, 0);
    buf_add(&piece->edit, buf_text(&lines), lines.len);
    piece->edited = true;
    piece->edit_first = start;
    piece->edit_end = start + hunk.old_count;
    return move_on(picker);
}

static int key_print(struct picker *picker, UNUSED const char *answer)
{
    return go_to(picker, picker->at);
}

static const struct key {
    char letter;
    int (*act)(struct picker *picker, const char *answer);
    const char *help;
} keys[] = {
    { 'y', key_decide, "merge this hunk" },
    { 'n', key_decide, "reject this hunk; it will not be offered again" },
    { 'q', key_quit, "merge what was accepted so far, and leave the rest undecided" },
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
};

static const struct key *find_key(int letter)
{
    for (size_t i = 0; i < COUNT(keys); i++)
        if (keys[i].letter == letter)
            return &keys[i];
    return NULL;
}

static const char *subject(const struct picker *picker)
{
    const struct delta *delta = picker->file.delta;
    enum piece_kind kind = picker->file.items[current(picker)->first].kind;
    if (kind == PIECE_WHOLE)
        return !delta->before.inode ? "new file" : delta->after.inode ? "change" : "deletion";
    return kind == PIECE_RENAME ? "rename" : kind == PIECE_MODE ? "mode change" : "hunk";
}

static int ask(struct picker *picker)
{
    struct printer *printer = picker->review->printer;
    AUTO(mem)
    char *question = xformat("(%zu/%zu) %s this %s [y,n,q,a,d,j%s%s,e,?]", picker->at + 1,
                             picker->topics.count, picker->held ? "Approve and merge" : "Merge",
                             subject(picker), picker->topics.count > 1 ? ",J,k,K,g,/" : "",
                             current(picker)->last > current(picker)->first ? ",s" : "");
    AUTO(buf) struct buf answer = { 0 };
    TRY(dialogue_ask(printer, question, &answer));
    if (!answer.len)
        return 0;
    const struct key *key = find_key(*answer.data);
    if (!key)
        key = find_key(tolower((unsigned char)*answer.data));
    if (key)
        return key->act(picker, answer.data);
    for (size_t i = 0; i < COUNT(keys); i++)
        printer_line(printer, COLOUR_RED, "%c - %s", keys[i].letter, keys[i].help);
    printer_line(printer, COLOUR_RED, "Ctrl-C or Ctrl-D ends the review, and merges nothing");
    return 0;
}

/* Returns how many topics have the verdict. */
static size_t record(struct picker *picker, enum verdict verdict)
{
    size_t count = 0;
    VEC_EACH (topic, &picker->topics) {
        count += topic->verdict == verdict;
        for (size_t i = topic->first; topic->verdict == verdict && i <= topic->last; i++) {
            picker->file.items[i].taken = verdict == TAKEN;
            if (verdict != UNDECIDED)
                rejections_set(picker->review->rejections, &picker->file, &picker->file.items[i],
                               verdict == REJECTED);
        }
    }
    return count;
}

int picker_run(struct review *review, const struct delta *delta)
{
    const struct changeset *set = &review->selection->set;
    AUTO(picker) struct picker picker = { .review = review, .moved = true, .done = review->quit };
    TRY(pieces_load(set, delta, &picker.file));
    find_topics(&picker);
    if (picker.topics.count && !picker.done) {
        TRY(blame_file(review->log, set->checkout, &picker.file, &picker.blame));
        printer_add(review->printer, NULL, "\n", 1);
        if (picker.file.items[0].kind != PIECE_WHOLE)
            TRY(patch_print_header(set, &picker.file.patch, review->printer));
    }
    while (picker.topics.count && !picker.done) {
        if (picker.moved)
            TRY(show(&picker));
        picker.moved = false;
        TRY(ask(&picker));
    }
    /* Where the same edit was taken in one place and rejected in another, the rejection lasts. */
    if (record(&picker, TAKEN) && picker.held) {
        map_put(&review->approvals->exact, delta->path, NULL);
        map_put(&review->approvals->exact, delta_old_path(delta), NULL);
    }
    review->rejected += record(&picker, REJECTED);
    review->undecided += record(&picker, UNDECIDED);
    return pieces_accept(&picker.file, review->selection);
}
