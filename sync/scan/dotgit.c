/* A checkout's private .git, as layout.h describes it. */
#include <inttypes.h>
#include <xxhash.h>

#include "sync/git/hooks.h"
#include "sync/git/untracked_cache.h"
#include "sync/model/layout.h"
#include "sync/scan/index_location.h"
#include "sync/scan/refs.h"
#include "sync/scan/scan.h"

enum {
    /* With fewer files, looking at each is quicker than running the hook. */
    FSMONITOR_FILES = 1000,
    /* git tries every pattern on every file, so a large hidden directory gets just one. */
    PATTERNS_PER_DIRECTORY = 100,
};

struct dotgit {
    struct scan *scan;
    struct git_checkout *git;
    struct dircache *index;
    const char *rev;
    char *dir;
    struct buf excluded; /* patterns for the tracked secrets */
    struct buf skipped;  /* and for what the user has set skip-worktree on */
    struct buf searched; /* the paths at which history is searched, as the rules encode them */
    struct dircache_vouchers vouchers;
    struct pack_set_spec spec;
};

static void dotgit_drop(struct dotgit *dotgit)
{
    free(dotgit->dir);
    buf_drop(&dotgit->excluded);
    buf_drop(&dotgit->skipped);
    buf_drop(&dotgit->searched);
    free(dotgit->vouchers.items);
    pack_set_spec_drop(&dotgit->spec);
}

static void add_pattern(struct buf *out, const char *path, const char *ending)
{
    buf_putc(out, '!');
    ignore_quote(out, path);
    buf_printf(out, "%s\n", ending);
}

static void exclude(struct dotgit *dotgit, struct dircache_entry *entry, bool with_pattern)
{
    if (!(entry->flags & DIRCACHE_STAGE))
        entry->flags |= DIRCACHE_SKIP_WORKTREE;
    if (with_pattern)
        add_pattern(&dotgit->excluded, entry->path, "");
}

static void exclude_under(struct dotgit *dotgit, const char *dir)
{
    const struct dircache *index = dotgit->index;
    struct dircache_entry *first = dircache_find_under(index, dir);
    size_t count = 0;
    while (first && first + count < index->items + index->count &&
           path_within(first[count].path, dir))
        count++;
    for (size_t i = 0; i < count; i++)
        exclude(dotgit, first + i, count <= PATTERNS_PER_DIRECTORY);
    if (count > PATTERNS_PER_DIRECTORY)
        add_pattern(&dotgit->excluded, dir, "/**");
}

/* The stand-in of such a file's blob is the file itself, so git may work on it. */
static void include(struct dotgit *dotgit, struct dircache_entry *entry, const char *path)
{
    struct dircache_voucher voucher = { entry };
    if (volume_resolve(dotgit->scan->tree, path, &voucher.attr) == 0 &&
        (voucher.attr.marks & (MARK_MASKED | MARK_DIRTY)) == MARK_MASKED)
        VEC_PUSH(&dotgit->vouchers, voucher);
}

/* git must neither see a change in a tracked secret nor write its stand-in out. */
static void exclude_secrets(struct dotgit *dotgit)
{
    const struct dircache *index = dotgit->index;
    VEC_EACH (entry, index)
        if (entry->flags & DIRCACHE_SKIP_WORKTREE && !dotgit->git->sparse)
            add_pattern(&dotgit->skipped, entry->path, "");
    /* The user has taken the secret out, as they should, and history still has it. */
    VEC_EACH (path, &dotgit->scan->state.once_held)
        if (path_within(*path, dotgit->git->prefix) &&
            !scan_report_find(&dotgit->scan->report, *path))
            secret_rules_encode_searched(&dotgit->searched, *path, SECRET_TRACKED);
    VEC_EACH (finding, &dotgit->scan->report) {
        if ((finding->treatment != TREATED_HIDDEN && finding->treatment != TREATED_MASKED) ||
            !path_within(finding->path, dotgit->git->prefix))
            continue;
        const char *path = path_under(finding->path, dotgit->git->prefix);
        struct dircache_entry *entry = dircache_find(index, path);
        if (finding->facts & SECRET_SEARCH)
            secret_rules_encode_searched(&dotgit->searched, finding->path, finding->facts);
        if (entry && scan_finding_is_in_git(finding))
            include(dotgit, entry, finding->path);
        else if (entry && (finding->treatment == TREATED_HIDDEN || finding->count ||
                           S_ISLNK(dircache_mode(entry))))
            exclude(dotgit, entry, true);
        exclude_under(dotgit, path);
        if (*finding->alias && !(finding->facts & SECRET_SEARCH))
            strings_add(&dotgit->spec.aliases, path);
    }
}

static int write_sparse(struct dotgit *dotgit)
{
    AUTO(buf) struct buf patterns = { 0 };
    if (dotgit->git->sparse) {
        TRY(repo_read_file(dotgit->git->repo.git_dir, "info/sparse-checkout", &patterns));
        buf_chomp(&patterns);
        buf_puts(&patterns, patterns.len ? "\n" : "/*\n");
    } else if (dotgit->excluded.len) {
        buf_puts(&patterns, "/*\n");
        /* A sparse checkout would clear the bits that the user has set by hand. */
        buf_add(&patterns, buf_text(&dotgit->skipped), dotgit->skipped.len);
    }
    buf_add(&patterns, buf_text(&dotgit->excluded), dotgit->excluded.len);
    return put_text(dotgit->scan->tree, dotgit->dir, "info/sparse-checkout", &patterns);
}

static int note_location(const struct dotgit *dotgit, const struct buf *file, size_t cache_len,
                         struct timespec written)
{
    const struct git_checkout *git = dotgit->git;
    size_t sum_at = file->len - git->id_len;
    return index_location_note(
        dotgit->scan->tree, &(struct index_location){
                                git->id_len, file->len, written, cache_len ? sum_at - cache_len : 0,
                                oid_from_bytes(file->data + sum_at, git->id_len), git->users_rules,
                                untracked_cache_rules_id(git->id_len, &git->exclude_text) });
}

/* It keeps the host's mtime, by which git tells which entries' stat is too new to trust, unless
 * that would doubt a masked file. */
static int write_index(struct dotgit *dotgit, bool fsmonitor)
{
    struct volume *tree = dotgit->scan->tree;
    struct dircache *index = dotgit->index;
    struct attr dir;
    TRY(volume_put_dir(tree, dotgit->dir, &dir));
    AUTO(buf) struct buf token = { 0 };
    AUTO(buf) struct buf file = { 0 };
    if (fsmonitor)
        buf_printf(&token, "scan-%016" PRIx64,
                   XXH3_64bits(buf_text(&index->data), index->data.len));
    if (!*dotgit->git->prefix)
        TRY(put_note(tree, NOTE_TOKEN, &token));
    if (!index->data.len)
        return volume_prune(tree, dir.inode, "index");
    struct timespec written = { dircache_vouch(&dotgit->vouchers) };
    if (written.tv_sec > index->written.tv_sec && dotgit->vouchers.count) {
        dircache_forget_racy(index);
        dircache_vouch(&dotgit->vouchers);
    } else {
        written = index->written;
    }
    AUTO(buf) struct buf untracked = { 0 };
    if (fsmonitor && !dotgit->rev)
        untracked_cache_encode(index, &untracked);
    TRY(dircache_encode(index, token.data, &untracked, &file));
    TRY(*dotgit->git->prefix ? 0 : note_location(dotgit, &file, untracked.len, written));
    struct attr old, attr = { .mode = S_IFREG | 0644, .uid = dir.uid, .gid = dir.gid };
    attr.atime = attr.mtime = attr.ctime = written;
    if (volume_lookup(tree, dir.inode, "index", &old) == 0)
        attr.number = old.number;
    return put_bytes(tree, dir.inode, "index", &attr, file.data, file.len);
}

/* A reftable holds the heads of a pick and of a revert. The rest are files in any case. */
static int read_operation(const struct git_checkout *git, const char *name, struct buf *out)
{
    const char *storage = config_get(&git->config, "extensions.refstorage");
    if (!storage || !text_starts(storage, "reftable") || text_starts(name, "MERGE_"))
        return repo_read_file(git->repo.git_dir, name, out);
    int found = repo_git_ask(&git->repo, ARGV("rev-parse", "-q", "--verify", name), out);
    buf_puts(out, found > 0 ? "\n" : "");
    return found;
}

/* A merge or a pick that waits for its commit can be finished in the workspace. */
static int write_operation(struct dotgit *dotgit)
{
    static const char *const names[] = { "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD",
                                         "MERGE_MODE", "MERGE_MSG" };
    bool waiting = false;
    for (size_t i = 0; i < COUNT(names); i++) {
        AUTO(buf) struct buf text = { 0 };
        bool has_ids = text_ends(names[i], "_HEAD");
        if (!dotgit->rev && (has_ids || waiting))
            TRY(read_operation(dotgit->git, names[i], &text));
        if (has_ids)
            strings_split(&dotgit->spec.tips, buf_text(&text), text.len, '\n');
        waiting |= text.len > 0;
        TRY(put_text(dotgit->scan->tree, dotgit->dir, names[i], &text));
    }
    return 0;
}

/* The only loose refs in a scan are symbolic, and they rarely change. */
static int write_symbolic(struct dotgit *dotgit, const struct strings *pairs)
{
    struct volume *tree = dotgit->scan->tree;
    AUTO(mem)
    char *note = xformat("scan/refs/%016" PRIx64, XXH3_64bits(dotgit->dir, strlen(dotgit->dir)));
    AUTO(mem) char *refs = path_join(dotgit->dir, "refs");
    AUTO(buf) struct buf old = { 0 };
    AUTO(buf) struct buf now = { 0 };
    wire_put_strings(&now, pairs);
    if (volume_note(tree, note, &old) == 0 && !buf_equal(&old, &now))
        TRY(volume_prune_path(tree, refs));
    for (size_t i = 0; i + 1 < pairs->count; i += 2)
        TRY(put_text(tree, dotgit->dir, pairs->items[i],
                     &(struct buf){ pairs->items[i + 1], strlen(pairs->items[i + 1]) }));
    return put_note(tree, note, &now);
}

static int write_refs(struct dotgit *dotgit)
{
    struct volume *tree = dotgit->scan->tree;
    const struct git_checkout *git = dotgit->git;
    const char *head = dotgit->rev ? dotgit->rev : git->head;
    AUTO(buf) struct buf text = { 0 };
    if (dotgit->rev || !*git->branch)
        buf_printf(&text, "%s\n", head);
    else
        buf_printf(&text, "ref: %s\n", git->branch);
    TRY(put_text(tree, dotgit->dir, "HEAD", &text));
    if (*head)
        strings_add(&dotgit->spec.tips, head);
    TRY(write_operation(dotgit));

    AUTO(host_refs) struct host_refs refs = { 0 };
    TRY(host_refs_read(git, &dotgit->spec, &refs));
    VEC_EACH (tip, &dotgit->spec.tips) {
        if (text_equal(*tip, head)) {
            char *first = dotgit->spec.tips.items[0];
            dotgit->spec.tips.items[0] = *tip;
            *tip = first;
        }
    }
    TRY(put_text(tree, dotgit->dir, "packed-refs", &refs.packed));
    TRY(write_symbolic(dotgit, &refs.symbolic));
    buf_resize(&text, 0);
    VEC_EACH (commit, &dotgit->spec.shallow)
        buf_printf(&text, "%s\n", *commit);
    return put_text(tree, dotgit->dir, "shallow", &text);
}

static void add_indexed(void *context, const uint8_t *id, const char *path, bool is_tree)
{
    struct dotgit *dotgit = context;
    strings_adopt(is_tree ? &dotgit->spec.trees : &dotgit->spec.blobs,
                  xformat("%s %s", oid_from_bytes(id, dotgit->spec.id_len).hex, path));
}

/* Makes `name` the only entry of `parent`: a lazy directory with this origin. */
static int put_lazy(struct dotgit *dotgit, const char *parent, const char *name,
                    const struct origin *origin)
{
    struct volume *tree = dotgit->scan->tree;
    AUTO(mem) char *path = path_join(dotgit->dir, parent);
    AUTO(buf) struct buf bytes = { 0 };
    struct attr dir;
    TRY(volume_prune_path(tree, path));
    TRY(volume_put_dir(tree, path, &dir));
    struct attr attr = dir;
    attr.number = 0;
    origin_encode(origin, &bytes);
    return volume_import(tree, dir.inode, name, &attr, &bytes);
}

static bool is_partial(const struct config *config)
{
    VEC_EACH (entry, config)
        if (text_equal(entry->key, "extensions.partialclone") ||
            (text_starts(entry->key, "remote.") && text_ends(entry->key, ".promisor")))
            return true;
    return false;
}

/* 0 if there are no LFS objects; else it changes with them. */
static uint64_t lfs_stamp(const char *path)
{
    AUTO(strings) struct strings names = { 0 };
    AUTO(stamps) struct stamps stamps = { 0 };
    uint64_t sum = 0;
    io_list(AT_FDCWD, path, &names); /* most repositories have none */
    VEC_EACH (name, &names)
        sum += stamps_add(&stamps, path, *name);
    return sum;
}

static int write_objects(struct dotgit *dotgit)
{
    struct scan *scan = dotgit->scan;
    struct git_checkout *git = dotgit->git;
    dotgit->spec.partial = is_partial(&git->config);
    dotgit->spec.lfs = lfs_stamp(git->lfs);
    dotgit->spec.prefix = xstrdup(git->prefix);
    buf_add(&dotgit->spec.rules, scan->report.rules.data, scan->report.rules.len);
    buf_add(&dotgit->spec.rules, buf_text(&dotgit->searched), dotgit->searched.len);
    dircache_cover(dotgit->index, add_indexed, dotgit);
    TRY(pack_builder_request(scan->builder, git->repo.common_dir, &git->config, &dotgit->spec,
                             &git->set));

    struct short_text name = pack_set_name(git->set.set);
    AUTO(buf) struct buf line = { 0 };
    AUTO(mem) char *path = xformat("%s/" LAYOUT_SETS "/%s", dotgit->dir, name.text);
    struct attr attr;
    if (volume_resolve(scan->tree, path, &attr) == 0)
        return 0;
    TRY(put_lazy(dotgit, LAYOUT_SETS, name.text, &(struct origin){ ORIGIN_OBJECTS, git->set }));
    if (dotgit->spec.lfs)
        TRY(put_lazy(dotgit, "lfs", "objects", &(struct origin){ ORIGIN_LFS, git->set }));
    buf_printf(&line, "../" LAYOUT_SETS "/%s\n", name.text);
    return put_text(scan->tree, dotgit->dir, LAYOUT_ALTERNATES, &line);
}

static int write_rest(struct dotgit *dotgit)
{
    static const char *const dirs[] = { "refs/heads", "refs/tags", "objects/pack", "info" };
    struct volume *tree = dotgit->scan->tree;
    struct git_checkout *git = dotgit->git;
    for (size_t i = 0; i < COUNT(dirs); i++) {
        AUTO(mem) char *path = path_join(dotgit->dir, dirs[i]);
        struct attr attr;
        TRY(volume_put_dir(tree, path, &attr));
    }
    bool fsmonitor = dotgit->index->count >= FSMONITOR_FILES;
    TRY(config_get_bool(&git->config, "wsfs.fsmonitor", &fsmonitor));
    fsmonitor &= !*git->prefix;
    AUTO(buf) struct buf config = { 0 }, hooks_path = { 0 };
    struct private_settings own = { git->sparse || dotgit->excluded.len, fsmonitor };
    TRY(write_sparse(dotgit));
    TRY(hooks_are_given(&dotgit->scan->top->config, &own.hooks));
    TRY(scan_hooks(dotgit->scan, git, own.hooks, &hooks_path));
    own.hooks_path = hooks_path.data;
    settings_write(dotgit->scan, git, &own, &config);
    TRY(put_text(tree, dotgit->dir, "config", &config));
    TRY(put_text(tree, dotgit->dir, "info/exclude", &git->exclude_text));
    TRY(put_text(tree, dotgit->dir, "info/attributes", &git->attribute_text));
    return write_index(dotgit, fsmonitor);
}

/* Of all that a .git depends on, apart from the checkout itself. */
static uint64_t digest_inputs(const struct dotgit *dotgit)
{
    AUTO(buf) struct buf all = { 0 };
    wire_put_bytes(&all, buf_text(&dotgit->excluded), dotgit->excluded.len);
    wire_put_bytes(&all, buf_text(&dotgit->searched), dotgit->searched.len);
    VEC_EACH (voucher, &dotgit->vouchers)
        wire_put(&all, stamp_digest(&voucher->attr));
    wire_put_strings(&all, &dotgit->spec.aliases);
    wire_put_strings(&all, &dotgit->scan->state.digests);
    wire_put_bytes(&all, dotgit->scan->report.rules.data, dotgit->scan->report.rules.len);
    wire_put_text(&all, dotgit->rev);
    return XXH3_64bits(all.data, all.len);
}

int scan_dotgit(struct scan *scan, struct git_checkout *git, struct dircache *index,
                const char *rev)
{
    AUTO(dotgit) struct dotgit dotgit = { scan, git, index, rev, path_join(git->prefix, ".git") };
    exclude_secrets(&dotgit);
    uint64_t inputs = digest_inputs(&dotgit);
    struct attr attr;
    if (inputs == git->written && volume_resolve(scan->tree, dotgit.dir, &attr) == 0)
        return 0;
    const char *history = config_get(&scan->top->config, "wsfs.history");
    if (history && text_parse_number(history, &dotgit.spec.history) < 0)
        return fail(EINVAL, "the setting wsfs.history is '%s'; make it a number of commits",
                    history);
    dotgit.spec.id_len = git->id_len;
    TRY(write_refs(&dotgit));
    TRY(write_objects(&dotgit));
    TRY(write_rest(&dotgit));
    git->written = inputs;
    return 0;
}
