#include "sync/git/commits.h"

#include <sys/stat.h>

#include "util/error.h"
#include "util/text.h"

void revs_add(struct buf *revs, const struct oid *id, bool exclude)
{
    if (oid_set(id))
        buf_printf(revs, "%s%s\n", exclude ? "^" : "", id->hex);
}

void revs_add_all(struct buf *revs, const struct oids *ids, bool exclude)
{
    VEC_EACH (id, ids)
        revs_add(revs, id, exclude);
}

/* git would take a missing commit for a bad argument, and stops at a missing parent or tree. */
static int rev_list(struct quarantine *q, const char *const *options, const struct buf *revs,
                    enum commits_except except, struct refs *out)
{
    AUTO(strings) struct strings args = { 0 };
    strings_add_all(&args, ARGV("rev-list", "--stdin"));
    if (except != EXCEPT_NONE)
        strings_add_all(&args, ARGV("--not", HOST_REFS, oid_set(&q->head) ? q->head.hex : NULL));
    if (except == EXCEPT_HOST_PAST)
        strings_add(&args, "--reflog");
    strings_add_all(&args, options);
    strings_add(&args, "--");

    AUTO(buf) struct buf text = { 0 };
    TRY(quarantine_walk(q, (const char *const *)args.items, false, revs, &text));
    for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
        struct oid id;
        if (*line == '?')
            return quarantine_lacks(q, line + 1);
        line += oid_parse(line, &id);
        if (oid_set(&id))
            refs_add(out, line + (*line == ' '), &id);
    }
    return 0;
}

int commits_list(struct quarantine *q, const struct buf *revs, enum commits_except except,
                 struct refs *out)
{
    return rev_list(q, ARGV("--topo-order", "--reverse", "--no-commit-header", "--format=%H %s"),
                    revs, except, out);
}

int commits_objects(struct quarantine *q, const struct buf *revs, enum commits_except except,
                    struct refs *out)
{
    return rev_list(q, ARGV("--objects", "--missing=print"), revs, except, out);
}

static int is_excluded(struct quarantine *q, const struct oid *commit, const struct oid *tip,
                       enum commits_except except)
{
    struct object_info info;
    int r = object_stat(&q->objects, commit->hex, &info);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    AUTO(buf) struct buf revs = { 0 };
    AUTO(refs) struct refs lines = { 0 };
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

int commits_keep_present(struct quarantine *q, struct oids *commits)
{
    size_t kept = 0;
    VEC_EACH (id, commits) {
        struct object_info info;
        int r = object_stat(&q->objects, id->hex, &info);
        if (r != -ENOENT)
            TRY(r);
        if (text_equal(info.type, "commit"))
            commits->items[kept++] = *id;
    }
    commits->count = kept;
    return 0;
}

int commits_scaffold(struct quarantine *q, const struct oid *tree, const struct oids *parents,
                     struct oid *out)
{
    AUTO(buf) struct buf text = { 0 };
    buf_printf(&text, "tree %s\n", tree->hex);
    VEC_EACH (parent, parents)
        buf_printf(&text, "parent %s\n", parent->hex);
    /* git walks by date, so this is the newest. */
    buf_puts(&text, "author wsfs <> 4000000000 +0000\ncommitter wsfs <> 4000000000 +0000\n\n");
    return quarantine_put(q, "commit", &text, out);
}

/* Replaces *out with what git prints for `merge-base OPTION FIRST OTHERS...`. */
static int merge_base(struct quarantine *q, const char *option, const struct oid *first,
                      const struct oids *others, struct oids *out)
{
    AUTO(strings) struct strings args = { 0 };
    AUTO(buf) struct buf text = { 0 };
    strings_add_all(&args, ARGV("merge-base", option, first->hex));
    VEC_EACH (other, others)
        strings_add(&args, other->hex);
    TRY(quarantine_walk(q, (const char *const *)args.items, true, NULL, &text));
    out->count = 0;
    for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
        struct oid id;
        oid_parse(line, &id);
        oids_add(out, &id);
    }
    return 0;
}

int commits_bases(struct quarantine *q, const struct oids *tips, const struct oids *others,
                  struct oids *out)
{
    if (!tips->count || !others->count) {
        out->count = 0;
        return 0;
    }
    struct oid tip = *tips->items, empty = oid_of(q->id_len, "tree", NULL);
    if (tips->count > 1)
        TRY(commits_scaffold(q, &empty, tips, &tip));
    if (!oids_has(others, &tip))
        return merge_base(q, "--all", &tip, others, out);
    oids_assign(out, OIDS_OF(&tip));
    return 0;
}

int commits_reduce(struct quarantine *q, struct oids *commits)
{
    AUTO(vec) struct oids needed = { 0 };
    if (commits->count < 2)
        return 0;
    TRY(merge_base(q, "--independent", commits->items, commits, &needed));
    size_t kept = 0;
    VEC_EACH (id, commits)
        if (oids_has(&needed, id))
            commits->items[kept++] = *id;
    commits->count = kept;
    return 0;
}

int commits_ancestor(struct quarantine *q, const struct oid *a, const struct oid *b,
                     struct oid *out)
{
    AUTO(vec) struct oids bases = { 0 };
    TRY(commits_bases(q, OIDS_OF(a), OIDS_OF(b), &bases));
    *out = bases.count ? *bases.items : (struct oid){ 0 };
    return 0;
}

int commits_holder(struct quarantine *q, const struct oid *commit, struct buf *out)
{
    TRY(repo_git(&q->git,
                 ARGV("for-each-ref", "--count=1", "--sort=committerdate",
                      "--format=%(refname:short)", "--contains", commit->hex, "refs/heads",
                      "refs/remotes", "refs/tags"),
                 NULL, out));
    buf_chomp(out);
    return 0;
}

int commits_tree(struct quarantine *q, const struct oid *commit, struct oid *out)
{
    AUTO(mem) char *name = xformat("%s^{tree}", commit->hex);
    struct object_info info = { .id = oid_of(q->id_len, "tree", NULL) };
    int r = oid_set(commit) ? object_stat(&q->objects, name, &info) : 0;
    *out = info.id;
    return r == -ENOENT ? quarantine_lacks(q, name) : r;
}

int commits_not_signed(int code)
{
    return fail(code, "cannot sign a commit, as commit.gpgSign asks, so nothing was changed: %s",
                error_text(code));
}

int commits_make(struct quarantine *q, const struct oid *tree, const struct oid *parents,
                 size_t count, const char *message, struct oid *out)
{
    enum {
        NAMELESS = 4 /* the words that only a user without a name needs */
    };
    AUTO(strings) struct strings args = { 0 };
    AUTO(buf) struct buf text = { 0 };
    strings_add_all(&args, ARGV("-c", "user.name=wsfs", "-c", "user.email=wsfs@localhost",
                                "commit-tree", tree->hex));
    for (size_t i = 0; i < count; i++) {
        if (oid_set(&parents[i]) && !strings_has(&args, parents[i].hex))
            strings_add_all(&args, ARGV("-p", parents[i].hex));
    }
    strings_add_all(&args, q->signs ? ARGV("-S") : NULL);
    buf_puts(&text, message);
    buf_chomp(&text);
    buf_putc(&text, '\n');
    const char *const *argv = (const char *const *)args.items;
    int r = quarantine_git_id(q, argv + NAMELESS, &text, out);
    if (r == 0 || q->signs)
        return r < 0 ? commits_not_signed(r) : 0;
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
    int clean =
        repo_git_ask(&q->git,
                     ARGV("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages",
                          "--allow-unrelated-histories", ours->hex, theirs->hex),
                     &text);
    TRY(clean);
    size_t len = oid_parse(buf_text(&text), out);
    if (!len || len >= text.len)
        return fail(EIO, "git cannot merge %s and %s", ours->hex, theirs->hex);
    if (!clean)
        strings_split(conflicts, text.data + len + 1, text.len - len - 1, '\0');
    return clean;
}

/* git before 2.40 takes no base, so each side becomes a child of that. */
int commits_merge_from(struct quarantine *q, const struct oid *base, const struct oid *ours,
                       const struct oid *theirs, struct oid *out, struct strings *conflicts)
{
    struct oid trees[3], root, sides[2];
    TRY(commits_tree(q, base, &trees[0]));
    TRY(commits_tree(q, ours, &trees[1]));
    TRY(commits_tree(q, theirs, &trees[2]));
    bool ours_moved = !oid_equal(&trees[0], &trees[1]);
    if (!ours_moved || oid_equal(&trees[0], &trees[2])) {
        *out = trees[ours_moved ? 1 : 2];
        return 1;
    }
    TRY(commits_scaffold(q, &trees[0], &(struct oids){ 0 }, &root));
    TRY(commits_scaffold(q, &trees[1], OIDS_OF(&root), &sides[0]));
    TRY(commits_scaffold(q, &trees[2], OIDS_OF(&root), &sides[1]));
    return commits_merge(q, &sides[0], &sides[1], out, conflicts);
}

int commits_virtual(struct quarantine *q, const struct oids *commits, struct oid *out)
{
    struct oid merged = commits->count ? *commits->items : (struct oid){ 0 };
    for (size_t i = 1; i < commits->count; i++) {
        AUTO(strings) struct strings conflicts = { 0 };
        struct oid parents[] = { merged, commits->items[i] }, tree;
        TRY(commits_merge(q, &parents[0], &parents[1], &tree, &conflicts));
        TRY(commits_scaffold(q, &tree, &(struct oids){ parents, COUNT(parents) }, &merged));
    }
    *out = merged;
    return 0;
}

static int diff_tree(struct quarantine *q, const char *first, const char *second,
                     const struct buf *input, struct tree_edits *out)
{
    AUTO(buf) struct buf text = { 0 };
    TRY(quarantine_walk(q,
                        ARGV("diff-tree", "-r", "-z", "--raw", "--root", "--no-abbrev",
                             "--no-renames", "--ignore-submodules=none", first, second, "--"),
                        false, input, &text));
    return tree_edits_parse(&text, out);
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
    struct oid empty = oid_of(q->id_len, "tree", NULL);
    return diff_tree(q, (oid_set(from) ? from : &empty)->hex, (oid_set(to) ? to : &empty)->hex,
                     NULL, out);
}

int tree_list(struct quarantine *q, const struct oid *id, const char *name, struct tree_edits *out)
{
    const struct buf *tree;
    TRY(quarantine_tree(q, id, &tree));
    /* An entry is "MODE NAME", a NUL, and the id's bytes. */
    for (size_t at = 0, end; at < tree->len; at = end + q->id_len) {
        char *space;
        uint32_t mode = strtoul(tree->data + at, &space, 8) & (S_IFMT | ACCESSPERMS);
        end = at + strlen(tree->data + at) + 1;
        if (*space != ' ' || end + q->id_len > tree->len)
            return quarantine_lacks(q, id->hex);
        if (name && !text_equal(space + 1, name))
            continue;
        struct oid entry = oid_from_bytes(tree->data + end, q->id_len);
        tree_edits_add(out, space + 1, mode, &entry);
        if (name)
            break;
    }
    return 0;
}

int tree_lookup(struct quarantine *q, const struct oid *root, const char *path, struct oid *id)
{
    AUTO(mem) char *names = xstrdup(path);
    int mode = oid_set(root) ? S_IFDIR : 0;
    *id = *root;
    for (char *rest = *path ? names : NULL; rest && mode;) {
        AUTO(tree_edits) struct tree_edits found = { 0 };
        TRY(S_ISDIR(mode) ? tree_list(q, id, strsep(&rest, "/"), &found) : 0);
        mode = found.count ? (int)found.items->mode : 0;
        *id = found.count ? found.items->id : (struct oid){ 0 };
    }
    return mode;
}

static int tree_stage(struct quarantine *q, const struct tree_edits *edits)
{
    AUTO(buf) struct buf lines = { 0 };
    VEC_EACH (edit, edits) {
        if (edit->mode)
            buf_printf(&lines, "%o %s\t%s", edit->mode, edit->id.hex, edit->path);
        else
            buf_printf(&lines, "0 %0*d\t%s", 2 * (int)q->id_len, 0, edit->path);
        buf_putc(&lines, '\0');
    }
    AUTO(buf) struct buf err = { 0 };
    int status =
        repo_git_status(&q->git, &(struct git_call){ ARGV("update-index", "-z", "--index-info"),
                                                     .input = &lines, .err = &err });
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
    TRY(repo_git(&q->git, ARGV("read-tree", oid_set(from) ? from->hex : "--empty"), NULL, NULL));
    TRY(tree_stage(q, edits));
    /* A partial clone lacks the blobs outside its sparse checkout. */
    return quarantine_git_id(q, ARGV("write-tree", "--missing-ok"), NULL, out);
}

int tree_take(struct quarantine *q, const struct oid *source, const struct strings *paths,
              struct oid *tree)
{
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    VEC_EACH (path, paths) {
        struct oid id;
        int mode = tree_lookup(q, source, *path, &id);
        TRY(mode);
        tree_edits_add(&edits, *path, S_ISDIR(mode) ? 0 : mode, &id);
    }
    struct oid from = *tree;
    return tree_edit(q, &from, &edits, tree);
}
