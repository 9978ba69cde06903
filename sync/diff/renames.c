#include "sync/diff/renames.h"

#include <xxhash.h>

#include "sync/diff/hunks.h"
#include "util/text.h"

enum {
    SCORE_FULL = 60000,
    SCORE_LEAST = SCORE_FULL / 2,
    SCORE_LEAST_BY_NAME = SCORE_FULL * 3 / 4,
    PIECE_MAX = 64,
    BEST_KEPT = 4,           /* sources remembered for each target */
    READ_BUDGET = 512 << 20, /* bytes that are read to judge likeness */
};

/* A line, or PIECE_MAX bytes of a long one, and how many of the file's bytes lie in such pieces. */
struct piece {
    uint32_t hash, bytes;
};

/* A file that went or came. */
struct candidate {
    struct delta *delta;
    struct view *view;
    struct attr attr;
    bool paired, read;
    bool has_digest;
    uint64_t digest;
    VEC(struct piece) pieces; /* by hash */
    struct piece tail;        /* the last of them, if nothing but the end of the file ended it */
};

struct candidates {
    struct candidate *items;
    size_t count, room;
};

struct search {
    struct candidates sources, targets;
    uint64_t bytes_read;
};

struct rename_match {
    struct candidate *source, *target;
    unsigned score;
    bool same_name;
};

static void candidates_drop(struct candidates *list)
{
    VEC_FREE(list, candidate, free(candidate->pieces.items));
}

static void search_drop(struct search *search)
{
    candidates_drop(&search->sources);
    candidates_drop(&search->targets);
}

DEFINE_ORDER(compare_pieces, struct piece, hash)

static void cut_into_pieces(struct candidate *file, const struct buf *bytes)
{
    bool text = !hunks_is_binary(bytes);
    char piece[PIECE_MAX];
    size_t len = 0;
    for (size_t at = 0; at < bytes->len; at++) {
        char byte = bytes->data[at];
        if (text && byte == '\r' && bytes->data[at + 1] == '\n')
            continue;
        piece[len++] = byte;
        if (len == PIECE_MAX || byte == '\n' || at + 1 == bytes->len) {
            VEC_PUSH(&file->pieces, (struct piece){ XXH3_64bits(piece, len), len });
            if (len < PIECE_MAX && byte != '\n')
                file->tail = file->pieces.items[file->pieces.count - 1];
            len = 0;
        }
    }
    VEC_SORT(&file->pieces, compare_pieces);
    size_t kept = 0;
    VEC_EACH (next, &file->pieces) {
        if (kept && file->pieces.items[kept - 1].hash == next->hash)
            file->pieces.items[kept - 1].bytes += next->bytes;
        else
            file->pieces.items[kept++] = *next;
    }
    file->pieces.count = kept;
}

/* A file that is too large, or past the budget, or borrowed and gone, resembles nothing. */
static int study(struct search *search, struct candidate *file)
{
    if (file->read || file->attr.size > RENAME_FILE_MAX || search->bytes_read > READ_BUDGET)
        return 0;
    file->read = true;
    search->bytes_read += file->attr.size;
    AUTO(buf) struct buf bytes = { 0 };
    int r = view_read(file->view, file->delta->path, RENAME_FILE_MAX, &bytes);
    if (r < 0)
        return r == -ESTALE ? 0 : r;
    file->has_digest = true;
    file->digest = XXH3_64bits_withSeed(buf_text(&bytes), bytes.len, file->attr.mode & S_IFMT);
    if (S_ISREG(file->attr.mode))
        cut_into_pieces(file, &bytes);
    return 0;
}

static void pair(struct candidate *source, struct candidate *target, unsigned score)
{
    source->paired = target->paired = true;
    source->delta->status = '\0';
    struct delta *delta = target->delta;
    delta->from = xstrdup(source->delta->path);
    delta->before = source->attr;
    delta->status = 'R';
    delta->similarity = score * 100 / SCORE_FULL;
    if (score < SCORE_FULL && source->tail.hash == target->tail.hash)
        delta->faint = score < SCORE_LEAST + source->tail.bytes * (uint64_t)SCORE_FULL /
                                                 MAX(source->attr.size, target->attr.size);
}

static int pair_if_equal(struct candidate *source, struct candidate *target)
{
    if (!source || source->paired || target->paired || source->attr.size != target->attr.size ||
        (source->attr.mode & S_IFMT) != (target->attr.mode & S_IFMT))
        return 0;
    int same =
        view_same_contents(source->view, source->attr.inode, target->view, target->attr.inode);
    if (same > 0)
        pair(source, target, SCORE_FULL);
    return same == -ESTALE ? 0 : MIN(same, 0);
}

/* What was moved and not written since needs no reading. */
static int pair_moved(struct search *search)
{
    AUTO(map) struct map by_inode = { 0 };
    VEC_EACH (source, &search->sources)
        map_insert(&by_inode, &source->attr.inode, sizeof source->attr.inode)->value = source;
    VEC_EACH (target, &search->targets) {
        struct map_slot *slot = map_find(&by_inode, &target->attr.inode, sizeof target->attr.inode);
        TRY(pair_if_equal(slot ? slot->value : NULL, target));
    }
    return 0;
}

static void sizes_of(const struct candidates *list, struct map *sizes)
{
    VEC_EACH (file, list)
        if (!file->paired)
            map_insert(sizes, &file->attr.size, sizeof file->attr.size);
}

/* Gives "" for a file that can have no equal. */
static int equality_key(struct search *search, struct candidate *file, const struct map *sizes,
                        bool with_name, struct buf *key)
{
    buf_resize(key, 0);
    if (file->paired || !map_find(sizes, &file->attr.size, sizeof file->attr.size))
        return 0;
    TRY(study(search, file));
    buf_add(key, file->has_digest ? &file->digest : &file->attr.size, sizeof(uint64_t));
    if (with_name)
        buf_puts(key, path_name(file->delta->path));
    return 0;
}

static int pair_equal(struct search *search, bool with_name)
{
    AUTO(map) struct map source_sizes = { 0 };
    AUTO(map) struct map target_sizes = { 0 };
    AUTO(map) struct map first = { 0 };
    AUTO(buf) struct buf key = { 0 };
    AUTO(mem) struct candidate **next = xcalloc(search->sources.count, sizeof *next);
    sizes_of(&search->sources, &source_sizes);
    sizes_of(&search->targets, &target_sizes);
    for (size_t i = search->sources.count; i-- > 0;) {
        TRY(equality_key(search, &search->sources.items[i], &target_sizes, with_name, &key));
        if (!key.len)
            continue;
        struct map_slot *slot = map_insert(&first, key.data, key.len);
        next[i] = slot->value;
        slot->value = &search->sources.items[i];
    }
    VEC_EACH (target, &search->targets) {
        TRY(equality_key(search, target, &source_sizes, with_name, &key));
        struct map_slot *slot = key.len ? map_find(&first, key.data, key.len) : NULL;
        struct candidate *source = slot ? slot->value : NULL;
        TRY(pair_if_equal(source, target));
        if (source && source->paired)
            slot->value = next[source - search->sources.items];
    }
    return 0;
}

/* The share of the larger file that both have. Equal files have been paired, so it is never full.
 */
static int likeness(struct search *search, struct candidate *source, struct candidate *target)
{
    uint64_t larger = MAX(source->attr.size, target->attr.size);
    uint64_t smaller = MIN(source->attr.size, target->attr.size);
    if (!smaller || larger > RENAME_FILE_MAX || smaller * SCORE_FULL < larger * SCORE_LEAST)
        return 0;
    TRY(study(search, source));
    TRY(study(search, target));
    uint64_t shared = 0;
    for (size_t s = 0, t = 0; s < source->pieces.count && t < target->pieces.count;) {
        struct piece one = source->pieces.items[s], other = target->pieces.items[t];
        if (one.hash == other.hash)
            shared += MIN(one.bytes, other.bytes);
        s += one.hash <= other.hash;
        t += other.hash <= one.hash;
    }
    return MIN(shared * SCORE_FULL / larger, SCORE_FULL - 1);
}

/* Maps each name to the one unpaired file that has it, or to NULL if several do. */
static void index_names(struct candidates *list, struct map *names)
{
    VEC_EACH (file, list) {
        const char *name = path_name(file->delta->path);
        if (!file->paired)
            map_put(names, name, map_has(names, name) ? NULL : file);
    }
}

static int pair_namesakes(struct search *search)
{
    AUTO(map) struct map sources = { 0 };
    AUTO(map) struct map targets = { 0 };
    index_names(&search->sources, &sources);
    index_names(&search->targets, &targets);
    VEC_EACH (target, &search->targets) {
        const char *name = path_name(target->delta->path);
        struct candidate *source = map_get(&sources, name);
        if (!source || map_get(&targets, name) != target)
            continue;
        int score = likeness(search, source, target);
        TRY(score);
        if (score >= SCORE_LEAST_BY_NAME)
            pair(source, target, score);
    }
    return 0;
}

static int best_first(const void *a, const void *b)
{
    const struct rename_match *one = a, *other = b;
    if (one->score != other->score)
        return one->score > other->score ? -1 : 1;
    if (one->same_name != other->same_name)
        return one->same_name ? -1 : 1;
    if (one->target != other->target)
        return one->target < other->target ? -1 : 1;
    return (one->source > other->source) - (one->source < other->source);
}

static int best_sources(struct search *search, struct candidate *target,
                        struct rename_match best[BEST_KEPT])
{
    VEC_EACH (source, &search->sources) {
        int score = likeness(search, source, target);
        TRY(score);
        if (score < SCORE_LEAST)
            continue;
        struct rename_match match = { source, target, score,
                                      text_equal(path_name(source->delta->path),
                                                 path_name(target->delta->path)) };
        if (best_first(&match, &best[BEST_KEPT - 1]) < 0) {
            best[BEST_KEPT - 1] = match;
            qsort(best, BEST_KEPT, sizeof *best, best_first);
        }
    }
    return 0;
}

static void forget_paired(struct candidates *list)
{
    size_t kept = 0;
    VEC_EACH (file, list) {
        if (file->paired)
            free(file->pieces.items);
        else
            list->items[kept++] = *file;
    }
    list->count = kept;
}

static int pair_similar(struct search *search)
{
    forget_paired(&search->sources);
    forget_paired(&search->targets);
    uint64_t pairs = (uint64_t)search->sources.count * search->targets.count;
    if (!pairs || pairs > RENAME_PAIRS_MAX)
        return 0;
    size_t count = search->targets.count * BEST_KEPT;
    AUTO(mem) struct rename_match *matches = xcalloc(count, sizeof *matches);
    for (size_t i = 0; i < search->targets.count; i++)
        TRY(best_sources(search, &search->targets.items[i], &matches[i * BEST_KEPT]));
    qsort(matches, count, sizeof *matches, best_first);
    for (struct rename_match *match = matches; match < matches + count && match->score; match++)
        if (!match->source->paired && !match->target->paired)
            pair(match->source, match->target, match->score);
    return 0;
}

static void remove_sources(struct changeset *set)
{
    size_t kept = 0;
    VEC_EACH (delta, set) {
        if (delta->status)
            set->items[kept++] = *delta;
        else
            free(delta->path);
    }
    set->count = kept;
}

int renames_find(struct changeset *set)
{
    AUTO(search) struct search search = { 0 };
    VEC_EACH (delta, set) {
        if (delta->masked)
            continue;
        if (delta->status == 'D')
            VEC_PUSH(&search.sources, (struct candidate){ delta, set->before, delta->before });
        if (delta->status == 'A')
            VEC_PUSH(&search.targets, (struct candidate){ delta, set->after, delta->after });
    }
    if (!search.sources.count || !search.targets.count)
        return 0;
    TRY(pair_moved(&search));
    TRY(pair_equal(&search, true));
    TRY(pair_equal(&search, false));
    TRY(pair_namesakes(&search));
    TRY(pair_similar(&search));
    remove_sources(set);
    return 0;
}
