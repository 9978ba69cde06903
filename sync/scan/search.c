/* Searching the contents of files that no rule names. One that has not changed is not read again.
 */
#include <fcntl.h>

#include "secrets/mask/mask.h"
#include "sync/scan/scan.h"
#include "util/error.h"
#include "util/parallel.h"
#include "util/text.h"

enum {
    FILES_PER_THREAD = 32,
    LEVELS = 32,
    /* A larger one that can be run, and has no extension, is a program. */
    SCRIPT_MAX = 1 << 20,
};

struct items {
    struct scan_item **items;
    size_t count, room;
};

struct search {
    struct scan *scan;
    struct items chosen;
    /* Text takes its turn by depth, after what the user has not committed. */
    struct items levels[LEVELS];
};

static void search_drop(struct search *search)
{
    free(search->chosen.items);
    for (size_t i = 0; i < LEVELS; i++)
        free(search->levels[i].items);
}

static size_t level_of(const struct scan_item *item)
{
    size_t level = 1;
    if (!(item->attr.marks & MARK_IGNORED) && (!item->entry || item->attr.marks & MARK_DIRTY))
        return 0;
    for (const char *slash = item->path; (slash = strchr(slash + 1, '/'));)
        level++;
    return MIN(level, LEVELS - 1);
}

static void pass_over(struct scan *scan, const struct scan_item *item)
{
    const char *slash = strchr(item->path, '/');
    struct strings *list = &scan->state.unsearched;
    AUTO(mem) char *top = slash ? xmemdup(item->path, slash + 1 - item->path) : xstrdup(item->path);
    if (!list->count || !text_starts(list->items[list->count - 1], top))
        strings_add(list, top);
}

static bool is_candidate(const struct scan_item *item)
{
    return S_ISREG(item->attr.mode) && item->attr.size && !item->same && !item_borrowed(item) &&
           item->match.action != SECRET_HIDE &&
           !(item->attr.mode & S_IXUSR && item->attr.size > SCRIPT_MAX &&
             !strchr(path_name(item->path), '.'));
}

static int classify(void *context, size_t index)
{
    struct scan *scan = context;
    struct scan_item *item = scan->items.items[index];
    if (is_candidate(item))
        item->depth = secret_rules_depth(scan->secrets.rules, item->path, item_facts(item));
    return 0;
}

static void sort_out(struct search *search, struct scan_item *item)
{
    const struct scan_finding *last = scan_report_find(&search->scan->last_report, item->path);
    bool held_secret = last && last->facts & SECRET_SEARCH;
    if (item->attr.size > SECRET_TEXT_LIMIT && !held_secret)
        pass_over(search->scan, item);
    else if (item->depth == SECRET_DEPTH_SETTINGS || held_secret)
        VEC_PUSH(&search->chosen, item);
    else
        VEC_PUSH(&search->levels[level_of(item)], item);
}

static int by_path(const void *left, const void *right)
{
    return strcmp((*(struct scan_item *const *)left)->path,
                  (*(struct scan_item *const *)right)->path);
}

static void choose_text(struct search *search)
{
    uint64_t left = search->scan->state.scan_limit;
    for (struct items *level = search->levels; level < search->levels + LEVELS; level++) {
        uint64_t bytes = 0;
        VEC_EACH (item, level)
            bytes += (*item)->attr.size;
        /* So that the same files are left out each time. */
        if (left && bytes > left)
            VEC_SORT(level, by_path);
        bool is_last = bytes > left;
        VEC_EACH (item, level) {
            if ((*item)->attr.size > left) {
                pass_over(search->scan, *item);
                continue;
            }
            left -= (*item)->attr.size;
            VEC_PUSH(&search->chosen, *item);
        }
        left = is_last ? 0 : left;
    }
}

/* What cannot be read is left to the copy, which says so. */
static int search_item(void *context, size_t index)
{
    const struct search *search = context;
    struct scan *scan = search->scan;
    struct scan_item *item = search->chosen.items[index];
    stamp_settle(&item->attr);
    AUTO(fd) int fd = io_open(scan->root, item->path, O_RDONLY | O_NONBLOCK | O_NOCTTY, 0);
    size_t most = MIN(item->attr.size, SECRET_TEXT_LIMIT + 1);
    AUTO(mem) char *data = xmalloc(most + 1);
    ssize_t len = fd < 0 ? fd : io_read(fd, data, most);
    struct stat st;
    struct attr now;
    if (len < 0 || fstat(fd, &st) < 0)
        return 0;
    data[len] = '\0';
    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    secret_judge(scan->secrets.rules, &scan->secrets.key, item->path,
                 item_facts(item) | SECRET_SEARCH, data, len, &verdict);
    item->is_searched = true;
    item->holds_secret =
        (verdict.action != SECRET_PASS && verdict.by_contents) || len > SECRET_TEXT_LIMIT;
    item->is_cleared = verdict.action == SECRET_PASS;
    item->has_doubts = verdict.doubts;
    /* The blob was not what has just been read. */
    stamp_attr(&st, scan->home, &now);
    if (item->entry && !stamp_same(&now, &item->attr)) {
        item->entry->verified = false;
        item->racy = true;
    }
    return 0;
}

/* What earlier scans found of the files that this one has not read. */
static void keep_earlier(struct scan *scan, const struct search *search)
{
    AUTO(map) struct map read = { 0 };
    struct attr attr;
    if (scan->searches_anew)
        return;
    for (size_t i = 0; scan->last_state.readable.count && i < search->chosen.count; i++)
        map_put(&read, search->chosen.items[i]->path, NULL);
    VEC_EACH (path, &scan->last_state.readable)
        if (!map_has(&read, *path) && volume_resolve(scan->tree, *path, &attr) == 0)
            strings_add(&scan->state.readable, *path);
    strings_add_all(&scan->state.unsearched,
                    (const char *const *)scan->last_state.unsearched.items);
}

int scan_search(struct scan *scan)
{
    AUTO(search) struct search search = { scan };
    scan->state.scan_limit = scan->scan_limit;
    TRY(parallel_each(scan->items.count, 100 * FILES_PER_THREAD, classify, scan));
    VEC_EACH (item, &scan->items)
        if ((*item)->depth)
            sort_out(&search, *item);
    choose_text(&search);
    TRY(parallel_each(search.chosen.count, FILES_PER_THREAD, search_item, &search));
    VEC_EACH (item, &search.chosen)
        if ((*item)->has_doubts)
            strings_add(&scan->state.readable, (*item)->path);
    keep_earlier(scan, &search);
    return 0;
}
