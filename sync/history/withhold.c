/* Which blobs of a history are secret. A blob is judged at every path where it ever stood: each
 * such pair is new in some commit, so the differences of all commits name them all. */
#include "secrets/mask/mask.h"
#include "sync/git/objects.h"
#include "sync/git/tree_edit.h"
#include "sync/history/build.h"
#include "util/error.h"
#include "util/io.h"

#define NOTICE "wsfs withholds this file: it may hold a secret.\n"

struct suspect {
    char *id, *path;
    struct secret_match match;
    unsigned searched; /* the facts of a path that holds a secret now, or 0 */
};

struct search {
    struct pack_build *build;
    struct secret_rules *rules;
    struct secret_key key;
    struct oid empty;
    struct map aliases, seen;
    VEC(struct suspect) suspects;
    struct buf ids; /* of the suspects, one a line */
    struct strings *visible;
    size_t limit; /* of the blobs that are read */
};

static void search_drop(struct search *search)
{
    secret_rules_free(search->rules);
    map_drop(&search->aliases);
    map_drop(&search->seen);
    VEC_FREE(&search->suspects, suspect, free(suspect->id), free(suspect->path));
    buf_drop(&search->ids);
}

typedef void pair_fn(struct search *search, const char *id, const char *path, bool is_link);

/* `text` is NULL for a hidden file. A blob that is hidden anywhere is hidden everywhere. */
static void withhold(struct search *search, const char *id, const char *path, const char *rule,
                     const struct buf *text)
{
    struct pack_set *set = search->build->set;
    standins_add(&set->standins, &(struct standin){ (char *)id, (char *)path, "",
                                                    (char *)(rule ? rule : ""), text != NULL });
    pack_set_put_text(set, id, text ? buf_text(text) : NOTICE, text ? text->len : strlen(NOTICE),
                      !text);
}

static bool is_alias(const struct search *search, const char *path)
{
    for (const char *end = path; search->aliases.count && *end; end += *end == '/') {
        end = strchrnul(end, '/');
        if (map_find(&search->aliases, path, end - path))
            return true;
    }
    return false;
}

static void suspect(struct search *search, const char *id, const char *path, bool is_link)
{
    if (is_link || text_equal(id, search->empty.hex))
        return;
    AUTO(mem) char *full = path_join(search->build->set->spec.prefix, path);
    struct secret_match match = secret_rules_match(search->rules, full, SECRET_TRACKED);
    if (is_alias(search, path))
        match = (struct secret_match){ SECRET_HIDE, "another name for a secret file" };
    unsigned searched = secret_rules_searched(search->rules, full);
    if (match.action == SECRET_PASS && !searched)
        return;
    search->limit = MAX(search->limit, secret_read_limit(searched));
    AUTO(mem) char *pair = xformat("%s %s", id, path);
    if (map_has(&search->seen, pair))
        return;
    map_put(&search->seen, pair, NULL);
    if (match.action == SECRET_HIDE) {
        withhold(search, id, path, match.rule, NULL);
    } else {
        VEC_PUSH(&search->suspects,
                 (struct suspect){ xstrdup(id), xstrdup(path), match, searched });
        buf_printf(&search->ids, "%s\n", id);
    }
}

static int judge(void *context, size_t index, int64_t size, const char *data)
{
    struct search *search = context;
    const struct suspect *blob = &search->suspects.items[index];
    struct oid oid;
    AUTO(buf) struct buf large = { 0 };
    bool pointer = data && lfs_parse(data, size, &oid);
    if (pointer) {
        AUTO(mem) char *path = lfs_path(search->build->lfs, &oid);
        data = io_read_file(AT_FDCWD, path, search->limit, &large) < 0 ? NULL : buf_text(&large);
        size = (int64_t)large.len;
    }
    if (!blob->searched && blob->match.sniff && (!data || size > SECRET_SNIFF_LIMIT))
        return 0;
    if (!data) {
        withhold(search, blob->id, blob->path, blob->match.rule, NULL);
        return 0;
    }
    AUTO(mem) char *full = path_join(search->build->set->spec.prefix, blob->path);
    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    secret_judge(search->rules, &search->key, full, blob->searched ?: SECRET_TRACKED, data, size,
                 &verdict);
    if (verdict.action == SECRET_HIDE)
        withhold(search, blob->id, blob->path, verdict.rule, NULL);
    else if (verdict.action == SECRET_MASK && verdict.count)
        withhold(search, blob->id, blob->path, verdict.rule, &verdict.masked);
    return 0;
}

/* A record of git's --raw format is followed by its path. */
static void visit_change(struct search *search, struct git_stream *diff, const char *dir,
                         pair_fn *visit)
{
    struct tree_edit edit = { 0 };
    tree_edit_parse(diff->record, &edit);
    if (git_stream_next(diff, '\0') && (S_ISREG(edit.mode) || S_ISLNK(edit.mode))) {
        AUTO(mem) char *path = path_join(dir, diff->record);
        visit(search, edit.id.hex, path, S_ISLNK(edit.mode));
    }
}

static int start_diff(const struct search *search, const struct buf *input, struct git_stream *out)
{
    return git_stream_start(
        out, &search->build->pack_repo->repo,
        &(struct git_call){ .args = ARGV("diff-tree", "--stdin", "-r", "-z", "-c", "--raw",
                                         "--root", "--no-abbrev", "--no-renames", "--no-commit-id"),
                            .input = input });
}

static int each_in_history(struct search *search, pair_fn *visit)
{
    AUTO(buf) struct buf commits = { 0 };
    TRY(repo_git(&search->build->pack_repo->repo, ARGV("rev-list", "--stdin"),
                 &search->build->commits, &commits));
    if (!commits.len)
        return 0;
    AUTO(git_stream) struct git_stream diff = { 0 };
    TRY(start_diff(search, &commits, &diff));
    while (git_stream_next(&diff, '\0')) {
        if (diff.record[0] != ':')
            return fail(EIO, "cannot understand the output of git diff-tree");
        visit_change(search, &diff, "", visit);
    }
    return git_stream_finish(&diff, NULL);
}

/* Each tree is compared with the empty one, and git repeats that line before its records. */
static int each_in_index(struct search *search, const struct strings *trees, pair_fn *visit)
{
    const struct pack_set_spec *spec = &search->build->set->spec;
    int hex = 2 * (int)spec->id_len;
    VEC_EACH (line, &spec->blobs) {
        AUTO(mem) char *id = xmemdup(*line, hex);
        visit(search, id, *line + hex + 1, false);
    }
    if (!trees->count)
        return 0;
    struct oid empty = oid_of(spec->id_len, "tree", NULL);
    AUTO(buf) struct buf pairs = { 0 };
    VEC_EACH (line, trees)
        buf_printf(&pairs, "%s %.*s\n", empty.hex, hex, *line);
    AUTO(git_stream) struct git_stream diff = { 0 };
    TRY(start_diff(search, &pairs, &diff));
    size_t done = 0;
    for (int first; (first = getc(diff.out)) != EOF;) {
        ungetc(first, diff.out);
        git_stream_next(&diff, first == ':' ? '\0' : '\n');
        done += first != ':';
        if (!done || done > trees->count)
            break;
        if (first == ':')
            visit_change(search, &diff, trees->items[done - 1] + hex + 1, visit);
    }
    TRY(git_stream_finish(&diff, NULL));
    return done == trees->count
               ? 0
               : fail(EIO, "the index names a tree that git cannot read; run 'git fsck'");
}

static void note_visible(struct search *search, const char *id, const char *path, bool is_link)
{
    const struct standins *list = &search->build->set->standins;
    if (!is_link && standins_find(list, id) && !standins_stood_at(list, id, path))
        strings_add(search->visible, id);
}

int pack_build_withhold(struct pack_build *build, struct strings *visible)
{
    struct pack_set *set = build->set;
    AUTO(search)
    struct search search = { .build = build,
                             .empty = oid_of(set->spec.id_len, "blob", NULL),
                             .visible = visible };
    TRY(secret_rules_decode(set->spec.rules.data, set->spec.rules.len, &search.rules));
    TRY(secret_key_load(build->pack_repo->repo.store, &search.key));
    VEC_EACH (alias, &set->spec.aliases)
        map_put(&search.aliases, *alias, NULL);
    TRY(each_in_history(&search, suspect));
    TRY(each_in_index(&search, &build->staged, suspect));
    TRY(objects_each(&build->pack_repo->repo, &search.ids, search.limit, judge, &search));
    standins_sort(&set->standins);
    return set->standins.count ? each_in_index(&search, &set->spec.trees, note_visible) : 0;
}
