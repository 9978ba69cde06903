#include "sync/git/commits.h"

#include "util/error.h"
#include "util/text.h"

void revs_add(struct buf *revs, const struct oid *id, bool exclude)
{
    if (oid_set(id))
        buf_printf(revs, "%s%s\n", exclude ? "^" : "", id->hex);
}

/* git would take a missing commit for a bad argument, and stops at a missing parent or tree. */
static int rev_list(struct quarantine *q, const char *const *options, const struct buf *revs,
                    enum commits_except except, struct strings *lines)
{
    AUTO(strings) struct strings args = { 0 };
    strings_add(&args, "rev-list");
    for (; *options; options++)
        strings_add(&args, *options);
    strings_add(&args, "--stdin");
    if (except != EXCEPT_NONE) {
        const char *head = oid_set(&q->head) ? q->head.hex : NULL;
        for (const char *const *arg = ARGV("--not", HOST_REFS, head); *arg; arg++)
            strings_add(&args, *arg);
    }
    if (except == EXCEPT_HOST_PAST)
        strings_add(&args, "--reflog");
    strings_add(&args, "--");
    AUTO(buf) struct buf out = { 0 };
    AUTO(buf) struct buf err = { 0 };
    int status = quarantine_status(q, (const char *const *)args.items, revs, &out, &err);
    if (status > 0)
        return quarantine_lacks(q, buf_text(&err));
    strings_split(lines, buf_text(&out), out.len, '\n');
    return status;
}

static int add_lines(const struct quarantine *q, const struct strings *lines, struct refs *out)
{
    VEC_EACH (line, lines) {
        struct oid id;
        if (**line == '?')
            return quarantine_lacks(q, *line + 1);
        const char *rest = *line + oid_parse(*line, &id);
        if (oid_set(&id))
            refs_add(out, rest + (*rest == ' '), &id);
    }
    return 0;
}

int commits_list(struct quarantine *q, const struct buf *revs, enum commits_except except,
                 struct refs *out)
{
    AUTO(strings) struct strings lines = { 0 };
    TRY(rev_list(q, ARGV("--topo-order", "--reverse", "--no-commit-header", "--format=%H %s"), revs,
                 except, &lines));
    return add_lines(q, &lines, out);
}

int commits_objects(struct quarantine *q, const struct buf *revs, enum commits_except except,
                    struct refs *out)
{
    AUTO(strings) struct strings lines = { 0 };
    TRY(rev_list(q, ARGV("--objects", "--missing=print"), revs, except, &lines));
    return add_lines(q, &lines, out);
}

static int is_excluded(struct quarantine *q, const struct oid *commit, const struct oid *tip,
                       enum commits_except except)
{
    struct object_info info;
    int r = quarantine_stat(q, commit->hex, &info);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    AUTO(buf) struct buf revs = { 0 };
    AUTO(strings) struct strings lines = { 0 };
    revs_add(&revs, commit, false);
    revs_add(&revs, tip, true);
    TRY(rev_list(q, ARGV("--max-count=1"), &revs, except, &lines));
    return lines.count == 0;
}

int commits_contain(struct quarantine *q, const struct oid *tip, const struct oid *commit)
{
    if (!oid_set(commit) || oid_equal(tip, commit))
        return 1;
    return oid_set(tip) ? is_excluded(q, commit, tip, EXCEPT_NONE) : 0;
}

int commits_on_host(struct quarantine *q, const struct oid *commit)
{
    return oid_set(commit) ? is_excluded(q, commit, &(struct oid){ 0 }, EXCEPT_HOST) : 1;
}

int commits_ancestor(struct quarantine *q, const struct oid *a, const struct oid *b,
                     struct oid *out)
{
    *out = (struct oid){ 0 };
    if (!oid_set(a) || !oid_set(b))
        return 0;
    AUTO(buf) struct buf text = { 0 };
    AUTO(buf) struct buf err = { 0 };
    int status = quarantine_status(q, ARGV("merge-base", a->hex, b->hex), NULL, &text, &err);
    oid_parse(buf_text(&text), out);
    return status > 1 ? quarantine_lacks(q, buf_text(&err)) : MIN(status, 0);
}

static struct oid empty_tree(const struct quarantine *q)
{
    static const char header[] = "tree 0";
    AUTO(oid_hash) struct oid_hash hash = oid_hash_start(q->id_len);
    oid_hash_add(&hash, header, sizeof header);
    return oid_hash_end(&hash);
}

int commits_tree(struct quarantine *q, const struct oid *commit, struct oid *out)
{
    AUTO(mem) char *name = xformat("%s^{tree}", commit->hex);
    struct object_info info = { .id = empty_tree(q) };
    int r = oid_set(commit) ? quarantine_stat(q, name, &info) : 0;
    *out = info.id;
    return r == -ENOENT ? quarantine_lacks(q, name) : r;
}

int commits_make(struct quarantine *q, const struct oid *tree, const struct oid *parents,
                 size_t count, const char *message, struct oid *out)
{
    static const char *const nameless[] = { "-c", "user.name=wsfs", "-c",
                                            "user.email=wsfs@localhost" };
    AUTO(strings) struct strings args = { 0 };
    AUTO(buf) struct buf text = { 0 };
    for (size_t i = 0; i < COUNT(nameless); i++)
        strings_add(&args, nameless[i]);
    strings_add(&args, "commit-tree");
    strings_add(&args, tree->hex);
    for (size_t i = 0; i < count; i++) {
        if (!oid_set(&parents[i]) || strings_has(&args, parents[i].hex))
            continue;
        strings_add(&args, "-p");
        strings_add(&args, parents[i].hex);
    }
    buf_puts(&text, message);
    buf_chomp(&text);
    buf_putc(&text, '\n');
    const char *const *argv = (const char *const *)args.items;
    if (quarantine_git_id(q, argv + COUNT(nameless), &text, out) == 0)
        return 0;
    return quarantine_git_id(q, argv, &text, out);
}

int commits_extend(struct quarantine *q, const struct oid *parent, const struct oid *tree,
                   const char *message, struct oid *out)
{
    struct oid before;
    TRY(commits_tree(q, parent, &before));
    if (!oid_equal(&before, tree))
        return commits_make(q, tree, parent, 1, message, out);
    *out = *parent;
    return 0;
}

int commits_merge(struct quarantine *q, const struct oid *ours, const struct oid *theirs,
                  struct oid *out, struct strings *conflicts)
{
    AUTO(buf) struct buf text = { 0 };
    AUTO(buf) struct buf err = { 0 };
    int status =
        quarantine_status(q,
                          ARGV("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages",
                               "--allow-unrelated-histories", ours->hex, theirs->hex),
                          NULL, &text, &err);
    TRY(status);
    size_t len = oid_parse(buf_text(&text), out);
    if (status > 1 || !len || len >= text.len)
        return fail(EIO, "git cannot merge %s and %s: %s", ours->hex, theirs->hex, buf_text(&err));
    if (status) {
        *out = (struct oid){ 0 };
        strings_split(conflicts, text.data + len + 1, text.len - len - 1, '\0');
    }
    return 0;
}

void tree_edits_add(struct tree_edits *list, const char *path, uint32_t mode, const struct oid *id)
{
    struct tree_edit edit = { .path = xstrdup(path), .mode = mode };
    if (mode)
        edit.id = *id;
    VEC_PUSH(list, edit);
}

void tree_edits_drop(struct tree_edits *list)
{
    VEC_EACH (edit, list)
        free(edit->path);
    free(list->items);
    *list = (struct tree_edits){ 0 };
}

/* A colon for each parent, a mode for each and for the result, then the same number of ids. */
static bool parse_raw(const char *text, struct tree_edit *out)
{
    size_t parents = strspn(text, ":");
    char *at = (char *)text + parents;
    for (size_t i = 0; i <= parents; i++) {
        out->mode = strtoul(at, &at, 8);
        out->old_mode = i ? out->old_mode : out->mode;
    }
    for (size_t i = 0; i <= parents; i++) {
        size_t len = *at == ' ' ? oid_parse(++at, &out->id) : 0;
        if (!len)
            return false;
        at += len;
        out->old_id = i ? out->old_id : out->id;
    }
    return true;
}

static int diff_tree(struct quarantine *q, const char *first, const char *second,
                     const struct buf *input, struct tree_edits *out)
{
    AUTO(buf) struct buf text = { 0 };
    AUTO(buf) struct buf err = { 0 };
    int status =
        quarantine_status(q,
                          ARGV("diff-tree", "-r", "-z", "--raw", "--root", "--no-abbrev",
                               "--no-renames", "--ignore-submodules=none", first, second, "--"),
                          input, &text, &err);
    if (status)
        return status < 0 ? status : quarantine_lacks(q, buf_text(&err));
    struct tree_edit edit = { 0 };
    const char *end = buf_text(&text) + text.len;
    for (const char *at = buf_text(&text); at < end; at += strlen(at) + 1) {
        if (oid_parse(at, &edit.id)) {
            edit.commit = edit.id;
            continue;
        }
        if (*at != ':' || !parse_raw(at, &edit) || (at += strlen(at) + 1) >= end)
            return fail(EIO, "cannot understand what git diff-tree printed");
        edit.path = xstrdup(at);
        VEC_PUSH(out, edit);
    }
    return 0;
}

int commits_edits(struct quarantine *q, const struct refs *commits, struct tree_edits *out)
{
    AUTO(buf) struct buf list = { 0 };
    VEC_EACH (commit, commits)
        revs_add(&list, &commit->id, false);
    return commits->count ? diff_tree(q, "-c", "--stdin", &list, out) : 0;
}

int commits_tree_diff(struct quarantine *q, const struct oid *from, const struct oid *to,
                      struct tree_edits *out)
{
    if (oid_equal(from, to))
        return 0;
    struct oid empty = empty_tree(q);
    return diff_tree(q, (oid_set(from) ? from : &empty)->hex, (oid_set(to) ? to : &empty)->hex,
                     NULL, out);
}

/* An entry is "MODE NAME", a NUL, and the id's bytes. Replaces *id with the entry's. */
static int find_entry(struct quarantine *q, const char *name, size_t len, struct oid *id)
{
    const struct buf *tree;
    TRY(quarantine_tree(q, id, &tree));
    size_t id_bytes = q->id_len / 2;
    for (size_t at = 0; at < tree->len;) {
        char *space;
        unsigned long mode = strtoul(tree->data + at, &space, 8);
        size_t end = at + strlen(tree->data + at) + 1;
        if (*space != ' ' || end + id_bytes > tree->len)
            return quarantine_lacks(q, id->hex);
        if (strlen(space + 1) == len && memcmp(space + 1, name, len) == 0) {
            *id = oid_from_bytes(tree->data + end, id_bytes);
            return (int)(mode & (S_IFMT | ACCESSPERMS));
        }
        at = end + id_bytes;
    }
    return 0;
}

int tree_lookup(struct quarantine *q, const struct oid *root, const char *path, struct oid *id)
{
    *id = *root;
    int mode = oid_set(root) ? S_IFDIR : 0;
    while (*path && mode > 0) {
        size_t len = strcspn(path, "/");
        mode = S_ISDIR(mode) ? find_entry(q, path, len, id) : 0;
        path += len + (path[len] == '/');
    }
    if (mode <= 0)
        *id = (struct oid){ 0 };
    return mode;
}

static int tree_stage(struct quarantine *q, const struct tree_edits *edits)
{
    AUTO(buf) struct buf lines = { 0 };
    VEC_EACH (edit, edits) {
        if (edit->mode)
            buf_printf(&lines, "%o %s\t%s", edit->mode, edit->id.hex, edit->path);
        else
            buf_printf(&lines, "0 %0*d\t%s", (int)q->id_len, 0, edit->path);
        buf_putc(&lines, '\0');
    }
    AUTO(buf) struct buf err = { 0 };
    int status =
        quarantine_status(q, ARGV("update-index", "-z", "--index-info"), &lines, NULL, &err);
    /* git passes over a path that it does not like, says so, and succeeds. */
    if (status > 0 || strstr(buf_text(&err), "Ignoring path"))
        return fail(EINVAL, "git cannot store every file: %s", buf_text(&err));
    return status;
}

int tree_edit(struct quarantine *q, const struct oid *from, const struct tree_edits *edits,
              struct oid *out)
{
    if (!edits->count && oid_set(from))
        return commits_tree(q, from, out);
    TRY(quarantine_git(q, ARGV("read-tree", oid_set(from) ? from->hex : "--empty"), NULL, NULL));
    TRY(tree_stage(q, edits));
    /* A partial clone lacks the blobs outside its sparse checkout. */
    return quarantine_git_id(q, ARGV("write-tree", "--missing-ok"), NULL, out);
}
