/* What only git can say of the files that the walk has listed. */
#include "sync/git/objects.h"
#include "sync/scan/scan.h"
#include "util/parallel.h"

enum {
    BLOBS_PER_PROCESS = 20000
};

struct question {
    struct git_checkout *git;
    VEC(struct scan_item *) items;
};

struct questions {
    struct question *items;
    size_t count, room;
};

static void questions_drop(struct questions *questions)
{
    VEC_FREE(questions, question, free(question->items.items));
}

/* Groups the wanted items by checkout, at most `most` to a question. */
static void gather(const struct scan *scan, bool (*wanted)(const struct scan_item *), size_t most,
                   struct questions *out)
{
    AUTO(idmap) struct idmap latest = { 0 };
    VEC_EACH (item, &scan->items) {
        if (!wanted(*item))
            continue;
        uint64_t *number = idmap_insert(&latest, (uintptr_t)(*item)->folder->git);
        if (!out->count || !*number || out->items[*number - 1].items.count == most) {
            VEC_PUSH(out, (struct question){ (*item)->folder->git });
            *number = out->count;
        }
        VEC_PUSH(&out->items[*number - 1].items, *item);
    }
}

static bool may_have_filter(const struct scan_item *item)
{
    return S_ISREG(item->attr.mode) &&
           (item->folder->crypt || (item->folder->filters && item->entry && !item->same));
}

int scan_filters(struct scan *scan)
{
    AUTO(questions) struct questions questions = { 0 };
    gather(scan, may_have_filter, SIZE_MAX, &questions);
    VEC_EACH (question, &questions) {
        AUTO(buf) struct buf paths = { 0 };
        AUTO(strings) struct strings filters = { 0 };
        VEC_EACH (item, &question->items) {
            const char *path = path_under((*item)->path, question->git->prefix);
            buf_add(&paths, path, strlen(path) + 1);
        }
        TRY(git_checkout_filters(&question->git->repo, false, &paths, &filters));
        for (size_t i = 0; i < filters.count; i++) {
            struct scan_item *item = question->items.items[i];
            item->filtered = *filters.items[i];
            item->encrypted = text_starts(filters.items[i], "git-crypt");
            if (item->encrypted)
                item->match = secret_rules_match(scan->secrets.rules, item->path, item_facts(item));
        }
    }
    return 0;
}

static bool may_be_blob(const struct scan_item *item)
{
    return !item->done && item->entry && S_ISREG(item->attr.mode) && item->attr.size &&
           S_ISREG(dircache_mode(item->entry)) && !(item->entry->flags & DIRCACHE_STAGE) &&
           !item->racy && !item->log && !item->is_log;
}

static int note_size(void *context, size_t index, int64_t size, UNUSED const char *data)
{
    struct scan_item *item = ((struct question *)context)->items.items[index];
    item->has_blob = size == (int64_t)item->attr.size;
    return 0;
}

/* Line ends may have been converted under settings that have since changed, so the index alone does
 * not tell. And a partial clone may lack the blob. */
static int ask_sizes(void *context, size_t index)
{
    struct question *question = &((struct questions *)context)->items[index];
    AUTO(buf) struct buf ids = { 0 };
    VEC_EACH (item, &question->items) {
        buf_puts(&ids, dircache_oid(&question->git->index, (*item)->entry).hex);
        buf_putc(&ids, '\n');
    }
    AUTO(pack_repo) struct pack_repo pack_repo = PACK_REPO_CLOSED;
    AUTO(fd) int store = open(question->git->repo.store, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (store < 0)
        return fail_cause(errno, "cannot open %s", question->git->repo.store);
    TRY(pack_repo_open(store, question->git->set.pack_repo, &pack_repo));
    return objects_each(&pack_repo.repo, &ids, 0, note_size, question);
}

int scan_blobs(struct scan *scan)
{
    AUTO(questions) struct questions questions = { 0 };
    gather(scan, may_be_blob, BLOBS_PER_PROCESS, &questions);
    return parallel_each(questions.count, 1, ask_sizes, &questions);
}
