/* `fork --rev`: a scan whose tracked files give way to those of a commit. What the two have in
 * common stays, with its times, and git checks the rest out. */
#include <limits.h>

#include "sync/git/objects.h"
#include "sync/scan/scan.h"

enum {
    COPY_LEN = 1 << 20
};

struct target {
    struct git_checkout *git;
    struct oid commit;
};

struct targets {
    struct target *items;
    size_t count, room;
};

struct revision {
    struct scan *scan;
    struct git_checkout *git;
    struct targets *targets; /* submodules join it */
    struct tempdir tempdir;

    struct repo repo; /* with that index; it may fetch, as a checkout would */
    struct dircache index;
    struct ignore sparse;
    VEC(struct dircache_entry *) wanted, suspects;
    struct scan_report found;
};

static void revision_drop(struct revision *rev)
{
    tempdir_drop(&rev->tempdir);

    repo_drop(&rev->repo);
    dircache_drop(&rev->index);
    ignore_drop(&rev->sparse);
    free(rev->wanted.items);
    free(rev->suspects.items);
    scan_report_drop(&rev->found);
}

static int read_tree(struct revision *rev, const char *commit)
{
    TRY(tempdir_make(rev->git->repo.store, &rev->tempdir));
    AUTO(mem) char *path = path_join(rev->tempdir.path, "index");

    repo_copy(&rev->git->repo, ARGV("GIT_NO_LAZY_FETCH"), &rev->repo);
    env_set(&rev->repo.env, "GIT_INDEX_FILE", path);

    TRY(repo_git(&rev->repo,
                 ARGV("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "read-tree",
                      "--no-recurse-submodules", commit),
                 NULL, NULL));
    AUTO(buf) struct buf patterns = { 0 };
    if (rev->git->sparse)
        TRY(repo_read_file(rev->git->repo.git_dir, "info/sparse-checkout", &patterns));
    ignore_add_text(&rev->sparse, "", buf_text(&patterns), patterns.len);
    return git_checkout_read_index(rev->git, path, &rev->index);
}

/* The nearest pattern decides, from the file upwards. */
static bool is_outside_sparse(const struct revision *rev, const char *path)
{
    AUTO(mem) char *part = rev->sparse.count ? xstrdup(path) : NULL;
    for (bool is_dir = false; part; is_dir = true) {
        const struct ignore_pattern *last = ignore_last(&rev->sparse, part, is_dir);
        char *slash = strrchr(part, '/');
        if (last || !slash)
            return !last || last->negated;
        *slash = '\0';
    }
    return false;
}

/* Whether the scanned file is the commit's. */
static bool stays(const struct revision *rev, const char *path, const struct attr *attr)
{
    const char *inner = path_under(path, rev->git->prefix);
    const struct dircache_entry *host = dircache_find(&rev->git->index, inner);
    struct dircache_entry *entry = dircache_find(&rev->index, inner);
    if (!entry || !host || (attr->marks & (MARK_TRACKED | MARK_DIRTY)) != MARK_TRACKED ||
        dircache_mode(entry) != dircache_mode(host) ||
        memcmp(dircache_id(entry), dircache_id(host), rev->index.id_len) != 0)
        return false;
    dircache_set_stat(entry, attr);
    entry->verified = true;
    return true;
}

/* Whether the commit has a submodule there, which is then brought to its own commit. */
static bool follow_submodule(struct revision *rev, struct git_checkout *nested)
{
    const struct dircache_entry *entry =
        dircache_find(&rev->index, path_under(nested->prefix, rev->git->prefix));
    if (!entry || dircache_mode(entry) != GITLINK_MODE)
        return false;
    struct target target = { nested, dircache_oid(&rev->index, entry) };
    AUTO(buf) struct buf id = { 0 };
    nested->submodule = true;
    if (repo_resolve_commit(&nested->repo, target.commit.hex, &id) == 0)
        VEC_PUSH(rev->targets, target);
    else
        scan_notice(rev->scan, "warning: the submodule %s lacks commit %.12s, and stays as it is",
                    nested->prefix, target.commit.hex);
    return true;
}

/* Leaves what is ignored, and what the commit has too. */
static int clear(struct revision *rev)
{
    struct volume *tree = rev->scan->tree;
    AUTO(strings) struct strings dirs = { 0 };
    struct attr dir;
    strings_add(&dirs, rev->git->prefix);
    for (size_t i = 0; i < dirs.count; i++) {
        AUTO(entries) struct entries entries = { 0 };
        TRY(volume_resolve(tree, dirs.items[i], &dir));
        TRY(volume_entries(tree, dir.inode, &entries));
        VEC_EACH (entry, &entries) {
            AUTO(mem) char *path = path_join(dirs.items[i], entry->name);
            struct git_checkout *nested = map_get(&rev->scan->cache->gits, path);
            if (text_equal(entry->name, ".git") || (nested && follow_submodule(rev, nested)) ||
                entry->attr.marks & MARK_IGNORED)
                continue;
            if (S_ISDIR(entry->attr.mode) && !nested)
                strings_adopt(&dirs, TAKE(path));
            else if (!stays(rev, path, &entry->attr))
                TRY(volume_prune(tree, dir.inode, entry->name));
        }
    }
    for (size_t i = dirs.count; i-- > 1;) {
        AUTO(entries) struct entries entries = { 0 };
        TRY(volume_resolve(tree, dirs.items[i], &dir));
        TRY(volume_entries(tree, dir.inode, &entries));
        if (!entries.count)
            TRY(volume_prune_path(tree, dirs.items[i]));
    }
    return 0;
}

/* Makes way for a file of the commit, and starts its record. */
static int place(struct revision *rev, const struct dircache_entry *entry, uint64_t *dir,
                 struct attr *out)
{
    AUTO(mem) char *path = path_join(rev->git->prefix, entry->path);
    AUTO(mem) char *parent = path_parent(path);
    struct attr above;
    TRY(volume_put_dir(rev->scan->tree, parent, &above));
    *dir = above.inode;
    uint32_t mode = dircache_mode(entry);
    *out = (struct attr){ .mode = S_ISLNK(mode) ? S_IFLNK | 0777 : mode,
                          .uid = above.uid,
                          .gid = above.gid,
                          .marks = MARK_TRACKED };
    clock_gettime(CLOCK_REALTIME, &out->mtime);
    out->atime = out->ctime = out->mtime;
    return volume_prune(rev->scan->tree, *dir, path_name(path));
}

static int vouch(struct revision *rev, struct dircache_entry *entry, uint64_t inode)
{
    struct attr attr;
    TRY(volume_stat(rev->scan->tree, inode, &attr));
    dircache_set_stat(entry, &attr);
    return 0;
}

static int conceal(struct revision *rev, struct dircache_entry *entry,
                   const struct secret_verdict *verdict)
{
    AUTO(mem) char *path = path_join(rev->git->prefix, entry->path);
    bool masked = verdict->action == SECRET_MASK;
    scan_report_add(&rev->found,
                    &(struct scan_finding){ .path = path,
                                            .rule = (char *)verdict->rule,
                                            .format = (char *)verdict->format,
                                            .reason = verdict->reason,
                                            .treatment = masked ? TREATED_MASKED : TREATED_HIDDEN,
                                            .facts = SECRET_TRACKED |
                                                     (verdict->by_contents ? SECRET_SEARCH : 0),
                                            .count = verdict->count });
    if (!masked)
        return volume_prune_path(rev->scan->tree, path);
    uint64_t dir;
    struct attr attr;
    TRY(place(rev, entry, &dir, &attr));
    attr.marks |= MARK_MASKED;
    TRY(put_bytes(rev->scan->tree, dir, path_name(path), &attr, buf_text(&verdict->masked),
                  verdict->masked.len));
    return vouch(rev, entry, attr.inode);
}

/* 1 if the contents make it a secret, which has then been dealt with. */
static int judge(struct revision *rev, struct dircache_entry *entry, unsigned facts,
                 const char *data, size_t len)
{
    const struct secret_context *secrets = &rev->scan->secrets;
    AUTO(mem) char *path = path_join(rev->git->prefix, entry->path);
    struct secret_match match = secret_rules_match(secrets->rules, path, SECRET_TRACKED);
    AUTO(secret_verdict) struct secret_verdict verdict = { SECRET_HIDE, match.rule };
    if (!data && (match.action == SECRET_PASS || match.sniff))
        return 0;
    if (data)
        secret_judge(secrets->rules, &secrets->key, path, facts, data, len, &verdict);
    if (verdict.action == SECRET_PASS)
        return 0;
    TRY(conceal(rev, entry, &verdict));
    return 1;
}

static int judge_blob(void *context, size_t index, int64_t size, const char *data)
{
    struct revision *rev = context;
    int secret = judge(rev, rev->suspects.items[index], SECRET_TRACKED, data, size);
    if (secret == 0)
        VEC_PUSH(&rev->wanted, rev->suspects.items[index]);
    return secret;
}

static int sort_out(struct revision *rev, struct dircache_entry *entry, const char *filter)
{
    AUTO(mem) char *path = path_join(rev->git->prefix, entry->path);
    bool encrypted = text_starts(filter, "git-crypt"), is_link = S_ISLNK(dircache_mode(entry));
    struct secret_match match = secret_rules_match(
        rev->scan->secrets.rules, path, SECRET_TRACKED | (encrypted ? SECRET_GIT_CRYPT : 0));
    const struct scan_finding *on_host = scan_report_find(&rev->scan->report, path);
    if (on_host && *on_host->alias)
        match = (struct secret_match){ SECRET_HIDE, on_host->rule };
    if (match.action == SECRET_PASS || (is_link && match.sniff))
        VEC_PUSH(&rev->wanted, entry);
    else if (match.action == SECRET_INSPECT && !encrypted && !is_link)
        VEC_PUSH(&rev->suspects, entry);
    else
        return conceal(rev, entry, &(struct secret_verdict){ SECRET_HIDE, match.rule });
    return 0;
}

/* Fills in `wanted`. Secrets are judged from their blobs, so that git never writes one out. */
static int choose(struct revision *rev)
{
    AUTO(vec) VEC(struct dircache_entry *) missing = { 0 };
    AUTO(buf) struct buf paths = { 0 };
    VEC_EACH (entry, &rev->index) {
        AUTO(mem) char *path = path_join(rev->git->prefix, entry->path);
        struct attr attr;
        if (entry->verified)
            continue;
        if (is_outside_sparse(rev, entry->path)) {
            entry->flags |= DIRCACHE_SKIP_WORKTREE;
        } else if (dircache_mode(entry) != GITLINK_MODE) {
            VEC_PUSH(&missing, entry);
            buf_add(&paths, entry->path, strlen(entry->path) + 1);
        } else if (secret_rules_match(rev->scan->secrets.rules, path, SECRET_DIRECTORY).action ==
                   SECRET_PASS) {
            TRY(volume_put_dir(rev->scan->tree, path, &attr));
        }
    }
    AUTO(strings) struct strings filters = { 0 };
    TRY(git_checkout_filters(&rev->repo, true, &paths, &filters));
    for (size_t i = 0; i < missing.count; i++)
        TRY(sort_out(rev, missing.items[i], filters.items[i]));
    AUTO(buf) struct buf ids = { 0 };
    VEC_EACH (entry, &rev->suspects)
        buf_printf(&ids, "%s\n", dircache_oid(&rev->index, *entry).hex);
    return objects_each(&rev->repo, &ids, SECRET_SIZE_LIMIT, judge_blob, rev);
}

/* A filter may have made something else of the blob. */
static int judge_file(struct revision *rev, int files, struct dircache_entry *entry)
{
    AUTO(buf) struct buf text = { 0 };
    int r = io_read_file(files, entry->path, SECRET_TEXT_LIMIT, &text);
    if (r < 0 && r != -EFBIG)
        return fail_cause(r, "cannot read %s of the commit", entry->path);
    return judge(rev, entry, SECRET_TRACKED | SECRET_SEARCH, r < 0 ? NULL : buf_text(&text),
                 text.len);
}

/* `data` has room for COPY_LEN bytes. */
static int take_file(struct revision *rev, int files, struct dircache_entry *entry, char *data)
{
    struct volume *tree = rev->scan->tree;
    uint64_t dir;
    struct attr attr;
    TRY(place(rev, entry, &dir, &attr));
    ssize_t len = readlinkat(files, entry->path, data, PATH_MAX);
    if (len > 0) {
        TRY(put_bytes(tree, dir, path_name(entry->path), &attr, data, len));
        return vouch(rev, entry, attr.inode);
    }
    /* With core.symlinks off, a link is a plain file. */
    attr.mode = S_ISLNK(attr.mode) ? S_IFREG | 0644 : attr.mode;
    AUTO(fd) int fd = io_open(files, entry->path, O_RDONLY, 0);
    int secret = fd < 0 ? 0 : judge_file(rev, files, entry);
    if (secret)
        return MIN(secret, 0);
    len = fd < 0 ? fd : io_read(fd, data, COPY_LEN);
    TRY(put_file(tree, dir, path_name(entry->path), &attr, NULL));
    for (uint64_t at = 0; len > 0; len = io_read(fd, data, COPY_LEN)) {
        TRY(volume_fill(tree, attr.inode, at, data, len, -1));
        at += len;
    }
    return len < 0 ? fail_cause(len, "cannot read %s of the commit", entry->path)
                   : vouch(rev, entry, attr.inode);
}

static int check_out(struct revision *rev)
{
    if (!rev->wanted.count)
        return 0;
    AUTO(buf) struct buf paths = { 0 };
    VEC_EACH (entry, &rev->wanted)
        buf_add(&paths, (*entry)->path, strlen((*entry)->path) + 1);
    AUTO(mem) char *prefix = xformat("--prefix=%s/files/", rev->tempdir.path);
    scan_progress(rev->scan, "Checking out %zu files", rev->wanted.count);
    TRY(repo_git(&rev->repo,
                 ARGV("-c", "core.sparseCheckout=false", "checkout-index", prefix, "-z", "--stdin"),
                 &paths, NULL));
    AUTO(fd) int files = open(strchr(prefix, '/'), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (files < 0)
        return fail_cause(errno, "cannot open %s", strchr(prefix, '/'));
    AUTO(mem) char *data = xmalloc(COPY_LEN);
    VEC_EACH (entry, &rev->wanted)
        TRY(take_file(rev, files, *entry, data));
    return 0;
}

/* The host's secrets stay in the report even where the commit lacks them: a merge must know them.
 */
static void join_reports(struct revision *rev)
{
    struct scan_report *report = &rev->scan->report, joined = { 0 };
    scan_report_sort(&rev->found);
    VEC_EACH (finding, &rev->found) {
        const struct scan_finding *on_host = scan_report_find(report, finding->path);
        if (!on_host || text_equal(on_host->path, finding->path))
            scan_report_add(&joined, finding);
    }
    VEC_EACH (finding, report)
        if (!scan_report_find(&rev->found, finding->path))
            scan_report_add(&joined, finding);
    buf_add(&joined.rules, report->rules.data, report->rules.len);
    scan_report_sort(&joined);
    scan_report_drop(report);
    *report = joined;
}

static int revise(struct scan *scan, struct target target, struct targets *targets)
{
    AUTO(revision) struct revision rev = { scan, target.git, targets };
    TRY(read_tree(&rev, target.commit.hex));
    TRY(clear(&rev));
    TRY(choose(&rev));
    TRY(check_out(&rev));
    join_reports(&rev);
    clock_gettime(CLOCK_REALTIME, &rev.index.written);
    free(target.git->head);
    target.git->head = xstrdup(target.commit.hex);
    *target.git->branch = '\0';
    TRY(scan_dotgit(scan, target.git, &rev.index, target.commit.hex));
    if (target.git != scan->top)
        return 0;
    AUTO(buf) struct buf dirty = { 0 };
    VEC_EACH (entry, &rev.index)
        if (dircache_mode(entry) == GITLINK_MODE)
            buf_add(&dirty, entry->path, strlen(entry->path) + 1);
    return put_note(scan->tree, NOTE_DIRTY, &dirty);
}

int scan_rev(struct scan *scan, const char *commit)
{
    AUTO(vec) struct targets targets = { 0 };
    struct target top = { scan->top };
    oid_parse(commit, &top.commit);
    VEC_PUSH(&targets, top);
    for (size_t i = 0; i < targets.count; i++)
        TRY(revise(scan, targets.items[i], &targets));
    return scan_write_notes(scan);
}
