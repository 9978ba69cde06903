#include "sync/log/step_reader.h"

enum {
    PAGE_STEPS_MAX = 256
};

int step_reader_narrow(struct step_reader *reader, enum history_clue clue, const char *const *texts,
                       uint64_t after)
{
    AUTO(strings) struct strings list = { 0 };
    strings_add_all(&list, texts);
    reader->is_narrowed = true;
    TRY(view_find_steps(reader->view, clue, &list, after, &reader->candidates));
    numbers_sort(&reader->candidates);
    return 0;
}

int step_reader_narrow_to(struct step_reader *reader, const struct pathspec *pathspec)
{
    AUTO(strings) struct strings roots = { 0 };
    return pathspec && pathspec_roots(pathspec, &roots)
               ? step_reader_narrow(reader, CLUE_PATH, (const char *const *)roots.items, 0)
               : 0;
}

/* The latest candidates, as far as their numbers follow each other. */
static int read_candidates(struct step_reader *reader)
{
    struct numbers *candidates = &reader->candidates;
    while (candidates->count && !reader->page.count) {
        const uint64_t *last = &candidates->items[candidates->count - 1], *first = last;
        while (first > candidates->items && first[-1] + 1 == *first &&
               *last - *first < reader->size)
            first--;
        TRY(view_steps(reader->view, *first, *last, reader->size, &reader->page));
        uint64_t lowest = reader->page.count ? reader->page.items->number : *first;
        while (candidates->count && candidates->items[candidates->count - 1] >= lowest)
            candidates->count--;
    }
    return 0;
}

/* Pages grow from a single step, so a reader who stops early has paid for little more. */
static int turn_page(struct step_reader *reader)
{
    history_drop(&reader->page);
    reader->size = reader->size ? MIN(2 * reader->size, PAGE_STEPS_MAX) : 1;
    /* Below 0 comes the highest number. */
    TRY(reader->is_narrowed
            ? read_candidates(reader)
            : view_steps(reader->view, 0, reader->below - 1, reader->size, &reader->page));
    reader->left = reader->page.count;
    if (reader->left)
        reader->below = reader->page.items->number;
    return 0;
}

int step_reader_next(struct step_reader *reader, const struct history_step **out)
{
    TRY(reader->left ? 0 : turn_page(reader));
    *out = reader->left ? &reader->page.items[--reader->left] : NULL;
    return 0;
}

void step_reader_keep(struct step_reader *reader, struct history *list)
{
    VEC_PUSH(list, reader->page.items[reader->left]);
    reader->page.items[reader->left] = (struct history_step){ 0 };
}

void step_reader_drop(struct step_reader *reader)
{
    numbers_drop(&reader->candidates);
    history_drop(&reader->page);
}
