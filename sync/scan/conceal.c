/* Secrets stop here: what is hidden leaves the tree, and what is masked enters it masked. */
#include <limits.h>

#include "sync/scan/copy.h"
#include "sync/scan/scan.h"
#include "util/parallel.h"

enum {
    FILES_PER_THREAD = 50,
    /* How far a rule is followed through a link to a directory. */
    BEYOND_DEPTH = 2,
    BEYOND_ENTRIES = 1000,
};

struct judgement {
    struct scan_item *item;
    struct secret_verdict verdict;
    struct attr file; /* what the path leads to; its mode is 0 if nothing */
    unsigned facts;
    char *end;    /* of a link to a directory: where that is */
    char *beyond; /* judged instead of the item: a path through such a link */
};

static const char *judged_path(const struct judgement *judgement)
{
    return judgement->beyond ? judgement->beyond : judgement->item->path;
}

struct trial {
    struct scan *scan;
    VEC(struct judgement) cases;
    struct idmap aliases;      /* by number: the place in `cases`, from 1 */
    struct strings workspaces; /* their mounts, into which no link is followed */
};

static void trial_drop(struct trial *trial)
{
    VEC_FREE(&trial->cases, judgement, secret_verdict_drop(&judgement->verdict),
             free(judgement->end), free(judgement->beyond));
    idmap_drop(&trial->aliases);
    strings_drop(&trial->workspaces);
}

static bool enters_workspace(const struct trial *trial, const char *dir, const char *path)
{
    AUTO(buf) struct buf end = { 0 };
    return mount_resolve(&trial->workspaces, dir, path, &end) == -EXDEV;
}

static bool withholds(const struct secret_verdict *verdict)
{
    return verdict->action == SECRET_HIDE || (verdict->action == SECRET_MASK && verdict->count);
}

static void hide(struct judgement *judgement, const char *rule, const char *reason)
{
    judgement->verdict =
        (struct secret_verdict){ SECRET_HIDE, rule, .reason = reason ? xstrdup(reason) : NULL };
}

/* Judges the file that the item is or leads to, as if its path were `name`. */
static void judge_as(const struct scan *scan, struct judgement *judgement, const char *name,
                     struct secret_match match)
{
    if (match.action == SECRET_PASS && !(judgement->facts & SECRET_SEARCH))
        return;
    AUTO(buf) struct buf data = { 0 };
    struct stat st = { 0 };
    int r = secret_context_read(scan->top->repo.worktree, judged_path(judgement), judgement->facts,
                                &data, &st);
    if (st.st_mode)
        stamp_attr(&st, scan->home, &judgement->file);
    if (r == 0) {
        secret_judge_knowing(scan->secrets.rules, &scan->secrets.key, scan->secrets.known, name,
                             judgement->facts, buf_text(&data), data.len, &judgement->verdict);
        explicit_bzero(data.data, data.len);
        /* One that has outgrown the search cannot be shown to have lost its secret. */
        if (judgement->facts & SECRET_SEARCH && data.len > SECRET_TEXT_LIMIT)
            hide(judgement, "it held a secret", "it has grown too large to be searched");
    } else if (r != -EISDIR && (!match.sniff || judgement->facts & SECRET_SEARCH)) {
        hide(judgement, match.rule,
             r == -EXDEV                   ? "it leads into a workspace"
             : match.action == SECRET_HIDE ? NULL
             : r == -EINVAL                ? "it is not a regular file"
                                           : strerror(-r));
    }
}

/* A relative link leads to a name in the workspace, which has been judged. An absolute one leads
 * back to the host, so it is judged by where it ends. */
static void judge_link(const struct trial *trial, struct judgement *judgement)
{
    const struct scan *scan = trial->scan;
    const struct scan_item *item = judgement->item;
    const char *worktree = scan->top->repo.worktree, *name = item->path;
    char target[PATH_MAX] = "";
    if (readlinkat(scan->root, item->path, target, sizeof target - 1) < 0)
        return;
    judge_as(scan, judgement, name, item->match);
    /* A package manager's many relative links lead to dependencies. */
    if (judgement->verdict.action != SECRET_PASS ||
        (*target != '/' && strstr(name, "node_modules/")))
        return;
    AUTO(buf) struct buf end = { 0 };
    struct stat st;
    if (mount_resolve(&trial->workspaces, worktree, item->path, &end) < 0 ||
        stat(end.data, &st) < 0)
        return;
    stamp_attr(&st, scan->home, &judgement->file);
    secret_verdict_drop(&judgement->verdict);
    bool inside = path_within(end.data, worktree) && end.len > strlen(worktree);
    name = end.data + 1 + (inside ? strlen(worktree) : 0);
    if (!S_ISDIR(st.st_mode)) {
        if (*target == '/')
            judge_as(scan, judgement, name,
                     secret_rules_match(scan->secrets.rules, name, judgement->facts));
        return;
    }
    struct secret_match match =
        secret_rules_match(scan->secrets.rules, item->path, SECRET_DIRECTORY);
    if (match.action == SECRET_PASS && *target == '/')
        match = secret_rules_match(scan->secrets.rules, name, SECRET_DIRECTORY);
    if (match.action == SECRET_HIDE)
        hide(judgement, match.rule, NULL);
    else
        judgement->end = buf_take(&end);
}

/* Whether a rule covers this path only because of the link's name, as .kube/config is covered. */
static bool needs_link(const struct scan *scan, const char *path, const char *rest,
                       struct secret_match *out)
{
    *out = secret_rules_match(scan->secrets.rules, path, 0);
    struct secret_match alone = secret_rules_match(scan->secrets.rules, rest, 0);
    return out->action != SECRET_PASS && !out->sniff &&
           (alone.action == SECRET_PASS || alone.sniff);
}

/* Adds a case for each such file. One in the working tree then has another name, and one outside it
 * can be withheld only by hiding the link. */
static void judge_beyond(struct trial *trial, size_t place)
{
    struct scan *scan = trial->scan;
    struct scan_item *link = trial->cases.items[place].item;
    const char *end = trial->cases.items[place].end;
    bool inside = path_within(end, scan->top->repo.worktree);
    AUTO(strings) struct strings queue = { 0 };
    strings_add(&queue, link->path);
    for (size_t done = 0, depth = 0; depth < BEYOND_DEPTH; depth++) {
        for (size_t level = queue.count; done < level && queue.count < BEYOND_ENTRIES; done++) {
            AUTO(strings) struct strings names = { 0 };
            if (!enters_workspace(trial, end, queue.items[done] + strlen(link->path)))
                io_list(scan->root, queue.items[done], &names); /* most are files */
            VEC_EACH (name, &names)
                strings_adopt(&queue, path_join(queue.items[done], *name));
        }
    }
    for (size_t i = 1; i < queue.count; i++) {
        struct secret_match match;
        if (!needs_link(scan, queue.items[i], queue.items[i] + strlen(link->path) + 1, &match))
            continue;
        struct judgement beyond = { link, .beyond = xstrdup(queue.items[i]) };
        judge_as(scan, &beyond, beyond.beyond, match);
        struct judgement *own = &trial->cases.items[place];
        if (!inside && withholds(&beyond.verdict) && own->verdict.action == SECRET_PASS)
            hide(own, beyond.verdict.rule, "it leads to credentials outside the repository");
        VEC_PUSH(&trial->cases, beyond);
    }
    if (!link->ignored_tree)
        map_put(&scan->cache->dir_links, link->path, NULL);
}

static int judge(void *context, size_t index)
{
    struct trial *trial = context;
    struct judgement *judgement = &trial->cases.items[index];
    const struct scan_item *item = judgement->item;
    const struct scan *scan = trial->scan;
    if (S_ISLNK(item->attr.mode)) {
        judge_link(trial, judgement);
    } else if (S_ISDIR(item->attr.mode)) {
        judgement->file = item->attr;
        judgement->facts = SECRET_DIRECTORY;
        hide(judgement, item->match.rule, NULL);
        secret_context_path_values(&scan->secrets, scan->top->repo.worktree, item->path, 0,
                                   &judgement->verdict.known);
    } else {
        stamp_settle(&item->attr);
        judge_as(scan, judgement, item->path, item->match);
    }
    return 0;
}

static bool is_suspect(const struct scan_item *item)
{
    if (S_ISLNK(item->attr.mode) || item->holds_secret)
        return true;
    if (item->match.sniff)
        return !item->same && !item->is_cleared && !item_borrowed(item) &&
               item->attr.size <= SECRET_SNIFF_LIMIT;
    return item->match.action != SECRET_PASS;
}

/* A file in a hidden directory can have a second name outside it. */
static void find_linked_under(struct trial *trial, const struct scan_item *dir, uint64_t place)
{
    const struct scan *scan = trial->scan;
    AUTO(strings) struct strings queue = { 0 };
    strings_add(&queue, dir->path);
    for (size_t i = 0; i < queue.count; i++) {
        AUTO(strings) struct strings names = { 0 };
        io_list(scan->root, queue.items[i], &names); /* it need not be readable */
        VEC_EACH (name, &names) {
            AUTO(mem) char *path = path_join(queue.items[i], *name);
            struct stat st;
            struct attr attr;
            if ((S_ISLNK(dir->attr.mode) &&
                 enters_workspace(trial, scan->top->repo.worktree, path)) ||
                fstatat(scan->root, path, &st, AT_SYMLINK_NOFOLLOW) < 0)
                continue;
            stamp_attr(&st, scan->home, &attr);
            if (S_ISDIR(st.st_mode))
                strings_adopt(&queue, TAKE(path));
            else if (st.st_nlink > 1 && attr.number)
                *idmap_insert(&trial->aliases, attr.number) = place;
        }
    }
}

static void find_aliases(struct trial *trial)
{
    const struct scan *scan = trial->scan;
    bool any_linked = scan->cache->linked.count;
    VEC_EACH (item, &scan->items)
        any_linked |= S_ISREG((*item)->attr.mode) && (*item)->attr.links > 1;
    VEC_EACH (judgement, &trial->cases) {
        const struct attr *file = &judgement->file;
        uint64_t place = judgement - trial->cases.items + 1;
        if (!withholds(&judgement->verdict) || !file->number)
            continue;
        if (S_ISLNK(judgement->item->attr.mode) || (S_ISREG(file->mode) && file->links > 1))
            *idmap_insert(&trial->aliases, file->number) = place;
        if (S_ISDIR(file->mode) && any_linked)
            find_linked_under(trial, judgement->item, place);
    }
}

static bool same_keys(const struct idmap *a, const struct idmap *b)
{
    for (size_t i = 0; i < a->room; i++)
        if (a->slots[i].key && !idmap_find(b, a->slots[i].key))
            return false;
    return a->count == b->count;
}

static void find_values(struct trial *trial)
{
    struct scan *scan = trial->scan;
    strings_drop(&scan->values);
    MAP_EACH (slot, &scan->cache->gits)
        secret_context_setting_values(&scan->secrets, &((struct git_checkout *)slot->value)->config,
                                      &scan->values);
    VEC_EACH (judgement, &trial->cases)
        VEC_EACH (value, &judgement->verdict.known)
            strings_add(&scan->values, *value);
    scan->secrets.known = secret_known_new(&scan->secrets.key, &scan->values);
    secret_known_digests(scan->secrets.known, &scan->state.digests);
}

/* A bundle or a log that has only copies of the credential files' values is left to be scrubbed. It
 * holds no secret of its own, so neither its history nor its values need a look. */
static void leave_to_scrubbing(struct trial *trial)
{
    const struct scan *scan = trial->scan;
    AUTO(strings) struct strings values = { 0 };
    AUTO(secret_known) struct secret_known *known = NULL;
    VEC_EACH (judgement, &trial->cases)
        if (!judgement->verdict.by_contents)
            strings_add_all(&values, (const char *const *)judgement->verdict.known.items);
    VEC_EACH (judgement, &trial->cases) {
        struct secret_verdict *verdict = &judgement->verdict;
        AUTO(buf) struct buf text = { 0 };
        struct stat st;
        size_t count = 0;
        if (!verdict->by_contents || verdict->action != SECRET_MASK || judgement->item->entry ||
            !values.count || judgement->item->depth == SECRET_DEPTH_SETTINGS ||
            secret_context_read(scan->top->repo.worktree, judgement->item->path, judgement->facts,
                                &text, &st) < 0)
            continue;
        known = known ?: secret_known_new(&scan->secrets.key, &values);
        secret_known_replace(known, text.data, text.len, true, true, &count);
        if (buf_equal(&text, &verdict->masked)) {
            secret_verdict_drop(verdict);
            judgement->item->holds_secret = judgement->item->is_searched = false;
        }
        explicit_bzero(text.data, text.len);
    }
}

/* A file that is masked is not scrubbed, so it loses the other files' values here. */
static void mask_copies(struct trial *trial)
{
    const struct scan *scan = trial->scan;
    VEC_EACH (judgement, &trial->cases) {
        const struct buf *masked = &judgement->verdict.masked;
        AUTO(vec) struct matches copies = { 0 };
        if (!(judgement->facts & SECRET_TRACKED) && !judgement->beyond)
            secret_known_copies(scan->secrets.known, buf_text(masked), masked->len, &copies);
        if (copies.count) {
            secret_verdict_drop(&judgement->verdict);
            judge(trial, judgement - trial->cases.items);
        }
    }
}

static bool has_new_values(const struct scan *scan)
{
    const struct strings *old = &scan->last_state.digests;
    size_t at = 0;
    VEC_EACH (digest, &scan->state.digests) {
        while (at < old->count && strcmp(old->items[at], *digest) < 0)
            at++;
        if (at == old->count || !text_equal(old->items[at], *digest))
            return true;
    }
    return false;
}

static void report(struct scan *scan, const char *path, unsigned facts,
                   const struct judgement *judgement)
{
    const struct secret_verdict *verdict = &judgement->verdict;
    const char *judged = judged_path(judgement);
    struct scan_finding finding = {
        .path = (char *)path,
        .rule = (char *)verdict->rule,
        .format = (char *)verdict->format,
        .reason = verdict->reason,
        .alias = path == judged ? NULL : (char *)judged,
        .treatment = verdict->action == SECRET_MASK ? TREATED_MASKED : TREATED_HIDDEN,
        .facts = facts,
        .count = verdict->count,
        .stamp = stamp_digest(&judgement->file),
    };
    scan_report_add(&scan->report, &finding);
}

/* git cannot tell by reading that a masked file is unchanged, so that is settled here. */
static int verify(struct scan *scan, struct scan_item *item)
{
    bool same_mode = !((dircache_mode(item->entry) ^ item->attr.mode) & (S_IFMT | S_IXUSR));
    int is_blob =
        same_mode && !(item->entry->flags & DIRCACHE_STAGE) ? copy_is_blob(scan, item) : 0;
    if (is_blob > 0) {
        item->entry->verified = true;
        item->attr.marks &= ~MARK_DIRTY;
    }
    return MIN(is_blob, 0);
}

static int carry_out(struct scan *scan, struct scan_item *item, const struct judgement *judgement)
{
    const struct secret_verdict *verdict = &judgement->verdict;
    item->done = true;
    item->holds_secret = verdict->by_contents;
    report(scan, item->path, S_ISDIR(item->attr.mode) ? SECRET_DIRECTORY : item_facts(item),
           judgement);
    if (verdict->action != SECRET_MASK)
        return volume_prune(scan->tree, item->folder->inode, path_name(item->path));
    TRY(item->holds_secret && item->entry && !item->entry->verified ? verify(scan, item) : 0);
    struct attr attr = judgement->file;
    attr.number = item->attr.number;
    attr.marks = (item->attr.marks & ~(MARK_SCRUBBED | MARK_BORROWED)) | MARK_MASKED;
    if (item->entry && S_ISLNK(item->attr.mode))
        item->entry->verified = false;
    return put_bytes(scan->tree, item->folder->inode, path_name(item->path), &attr,
                     buf_text(&verdict->masked), verdict->masked.len);
}

static int treat_others(struct trial *trial, struct scan_item *item)
{
    struct scan *scan = trial->scan;
    const uint64_t *place = idmap_find(&trial->aliases, item->attr.number);
    bool revealed = item->match.rule && text_starts(item->match.rule, "wsfs.reveal");
    if (place && !revealed)
        return carry_out(scan, item, &trial->cases.items[*place - 1]);
    if (item->match.action == SECRET_PASS && item->match.rule)
        scan_report_add(&scan->report,
                        &(struct scan_finding){ .path = item->path,
                                                .rule = (char *)item->match.rule,
                                                .treatment = TREATED_VISIBLE,
                                                .facts = item_facts(item),
                                                .stamp = stamp_digest(&item->attr) });
    /* A directory is an item only to be hidden. */
    item->done = S_ISDIR(item->attr.mode);
    return 0;
}

/* A change to one of these may come with no event in the working tree. The stamp is that of the
 * state that was judged. */
static void stamp_secrets(struct trial *trial)
{
    struct scan *scan = trial->scan;
    VEC_EACH (judgement, &trial->cases) {
        const struct scan_item *item = judgement->item;
        if (judgement->verdict.action == SECRET_PASS)
            continue;
        struct stamp stamp = { path_join(scan->top->repo.worktree, judged_path(judgement)),
                               .through_links = judgement->beyond != NULL };
        if (S_ISLNK(item->attr.mode) && !judgement->beyond)
            stamp.value = stamp_digest(&item->attr);
        if (judgement->file.mode)
            stamp.value ^= stamp_digest(&judgement->file);
        VEC_PUSH(&scan->cache->secrets, stamp);
    }
}

int scan_conceal(struct scan *scan)
{
    AUTO(trial) struct trial trial = { scan };
    VEC_EACH (mount, &scan->mounts)
        if (mount->worktree)
            strings_add(&trial.workspaces, mount->path);
    VEC_EACH (item, &scan->items)
        if (is_suspect(*item))
            VEC_PUSH(&trial.cases, (struct judgement){ *item, .facts = item_facts(*item) });
    secret_known_free(TAKE(scan->secrets.known));
    TRY(parallel_each(trial.cases.count, FILES_PER_THREAD, judge, &trial));
    if (scan->full)
        map_drop(&scan->cache->dir_links);
    for (size_t i = 0; i < trial.cases.count; i++)
        if (trial.cases.items[i].end)
            judge_beyond(&trial, i);
    leave_to_scrubbing(&trial);
    find_aliases(&trial);
    find_values(&trial);

    bool new_aliases = !same_keys(&trial.aliases, &scan->cache->aliases);
    bool new_values = !scan->afresh && has_new_values(scan);
    if (new_aliases || new_values) {
        idmap_drop(&scan->cache->aliases);
        scan->cache->aliases = trial.aliases;
        trial.aliases = (struct idmap){ 0 };
        scan->full = true;
        scan->afresh |= new_values;
        return 1;
    }
    mask_copies(&trial);
    VEC_EACH (judgement, &trial.cases) {
        if (judgement->verdict.action != SECRET_PASS && judgement->beyond)
            report(scan, judgement->beyond, 0, judgement);
        else if (judgement->verdict.action != SECRET_PASS)
            TRY(carry_out(scan, judgement->item, judgement));
    }
    VEC_EACH (item, &scan->items)
        if (!(*item)->done)
            TRY(treat_others(&trial, *item));
    stamp_secrets(&trial);
    scan_report_sort(&scan->report);
    strings_add_all(&scan->state.once_held, (const char *const *)scan->last_state.once_held.items);
    VEC_EACH (finding, &scan->report)
        if (scan_finding_is_in_git(finding))
            strings_add(&scan->state.once_held, finding->path);
    strings_sort(&scan->state.once_held);
    return 0;
}
