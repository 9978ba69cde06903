/* Packing a set. It takes over the packs of an earlier one, unless they hold a blob that is now
 * secret, or history that the host has since purged. */
#include "sync/git/objects.h"
#include "sync/git/pack_index.h"
#include "sync/history/build.h"
#include "util/error.h"
#include "util/io.h"
#include "util/parallel.h"

enum {
    PARENTS_TRIED = 16,
    /* Of the host's packs, only a few large ones are worth sharing. */
    SHARED_PACKS_MAX = 8,
    SHARED_OBJECTS_MIN = 1000,
    MERGED_BYTES_MAX = 32 << 20, /* a larger pack is not written again */
};

static void add_lines(struct buf *out, const char *mark, const struct strings *ids, size_t id_len)
{
    VEC_EACH (id, ids)
        buf_printf(out, "%s%.*s\n", mark, 2 * (int)id_len, *id);
}

static int stop_at_missing(UNUSED void *context, UNUSED size_t index, int64_t size,
                           UNUSED const char *data)
{
    return size < 0 ? fail_bare(ENOENT) : 0;
}

static bool host_has_tips(const struct pack_build *build, const struct pack_set *set)
{
    AUTO(repo) struct repo host = { 0 };
    AUTO(buf) struct buf tips = { 0 };
    repo_copy(&build->pack_repo->repo, ARGV("GIT_ALTERNATE_OBJECT_DIRECTORIES"), &host);
    env_set(&host.env, "GIT_OBJECT_DIRECTORY", buf_text(&build->source));
    add_lines(&tips, "", &set->spec.tips, set->spec.id_len);
    add_lines(&tips, "", &set->abandoned, set->spec.id_len);
    return objects_each(&host, &tips, 0, stop_at_missing, NULL) == 0;
}

struct dated {
    const char *name;
    struct timespec time;
};

static int newest_first(const void *left, const void *right)
{
    const struct timespec *a = &((const struct dated *)left)->time;
    const struct timespec *b = &((const struct dated *)right)->time;
    int order = (a->tv_sec < b->tv_sec) - (a->tv_sec > b->tv_sec);
    return order ? order : (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

/* Leaves *out empty if no set will do. */
static void choose_parent(const struct pack_build *build, struct pack_set *out)
{
    AUTO(strings) struct strings names = { 0 };
    AUTO(vec) VEC(struct dated) sets = { 0 };
    io_list(build->pack_repo->dir, "sets", &names); /* with no parent there is only more to pack */
    VEC_EACH (name, &names) {
        AUTO(mem) char *path = path_join("sets", *name);
        struct stat st;
        if (!strchr(*name, '.') && fstatat(build->pack_repo->dir, path, &st, 0) == 0)
            VEC_PUSH(&sets, (struct dated){ *name, st.st_mtim });
    }
    VEC_SORT(&sets, newest_first);
    size_t tried = 0;
    VEC_EACH (candidate, &sets) {
        if (pack_repo_read_set(build->pack_repo, candidate->name, out) == 0 &&
            out->spec.history == build->set->spec.history &&
            out->spec.id_len == build->set->spec.id_len && tried++ < PARENTS_TRIED &&
            host_has_tips(build, out))
            return;
        pack_set_drop(out);
    }
}

static void list_commits(const struct pack_build *build, const struct pack_set *done,
                         struct buf *out)
{
    add_lines(out, "", &build->set->spec.tips, build->set->spec.id_len);
    if (done)
        add_lines(out, "^", &done->spec.tips, done->spec.id_len);
}

/* Appends "ID NAME" lines, as pack-objects takes them, for the history that `done` lacks and for
 * the index. That may name a blob that a partial clone never fetched; history may not lack a tip.
 */
static int list_objects(const struct pack_build *build, const struct pack_set *done,
                        struct buf *out)
{
    const struct pack_set_spec *spec = &build->set->spec;
    AUTO(buf) struct buf commits = { 0 };
    AUTO(buf) struct buf indexed = { 0 };
    list_commits(build, done, &commits);
    add_lines(&indexed, "", &build->staged, spec->id_len);
    add_lines(&indexed, "", &spec->blobs, spec->id_len);
    if (commits.len)
        TRY(repo_git(&build->pack_repo->repo,
                     ARGV("rev-list", "--objects", "--missing=allow-any", "--stdin"), &commits,
                     out));
    if (indexed.len)
        TRY(repo_git(
            &build->pack_repo->repo,
            ARGV("rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin"),
            &indexed, out));
    return 0;
}

static size_t line_length(const struct buf *text, size_t at)
{
    const char *end = memchr(text->data + at, '\n', text->len - at);
    return end ? (size_t)(end + 1 - text->data) - at : text->len - at;
}

/* Removes the lines of the objects that are withheld, or else in `packed`. `ids`, if wanted, gets
 * the ids of all but the withheld. */
static void drop_lines(const struct pack_build *build, const struct packed *packed,
                       struct buf *objects, struct buf *ids)
{
    size_t hex = 2 * packed->id_len, kept = 0;
    for (size_t at = 0, len; at < objects->len; at += len) {
        const char *line = objects->data + at;
        len = line_length(objects, at);
        if (len <= hex || map_find(&build->set->texts, line, hex))
            continue;
        if (ids)
            buf_printf(ids, "%.*s\n", (int)hex, line);
        if (!packed_has(packed, line)) {
            memmove(objects->data + kept, line, len);
            kept += len;
        }
    }
    buf_resize(objects, kept);
}

/* Takes a pack of the host's as it is, by a hard link, if every object in it is among `objects`,
 * and removes those from the list. */
static bool share_pack(struct pack_build *build, const char *dir, const char *name,
                       struct buf *objects)
{
    AUTO(packed) struct packed one = { .id_len = build->set->spec.id_len };
    if (packed_add(&one, build->pack_repo->dir, dir, name) < 0 ||
        one.items->count < SHARED_OBJECTS_MIN)
        return false;
    size_t unwanted = one.items->count;
    AUTO(mem) bool *wanted = xcalloc(unwanted, sizeof *wanted);
    for (size_t at = 0; at < objects->len; at += line_length(objects, at)) {
        ssize_t place = packed_find(&one, objects->data + at);
        if (place >= 0 && !wanted[place]) {
            wanted[place] = true;
            unwanted--;
        }
    }
    static const char *const endings[] = { "pack", "idx" };
    for (size_t i = 0; i < COUNT(endings); i++) {
        AUTO(mem) char *from = xformat("%s/%s.%s", dir, name, endings[i]);
        AUTO(mem) char *to = path_join(PACK_REPO_PACKS, path_name(from));
        int pack_repo = build->pack_repo->dir;
        if (unwanted || (linkat(pack_repo, from, pack_repo, to, 0) < 0 && errno != EEXIST))
            return false;
    }
    strings_add(&build->set->packs, name);
    drop_lines(build, &one, objects, NULL);
    return true;
}

static void share_packs(struct pack_build *build, struct buf *objects)
{
    AUTO(mem) char *dir = path_join(build->pins, "pack");
    AUTO(strings) struct strings names = { 0 };
    io_list(build->pack_repo->dir, dir, &names); /* with none there is only more to pack */
    size_t shared = 0;
    VEC_EACH (name, &names) {
        if (shared == SHARED_PACKS_MAX || !text_starts(*name, "pack-") || !text_ends(*name, ".idx"))
            continue;
        *strchr(*name, '.') = '\0';
        shared += share_pack(build, dir, *name, objects);
    }
}

/* Deltas that the host has are reused, if their base is in the pack too; no new ones are sought. */
static int write_pack(const struct pack_build *build, struct buf *objects, struct strings *names)
{
    if (!objects->len)
        return 0;
    AUTO(strings) struct strings hashes = { 0 };
    TRY(repo_git_list(&build->pack_repo->repo,
                      ARGV("pack-objects", "-q", "--window=0", "--compression=1",
                           "--delta-base-offset", (PACK_REPO_PACKS "/pack")),
                      objects, '\n', &hashes));
    buf_drop(objects);
    VEC_EACH (hash, &hashes)
        strings_adopt(names, xformat("pack-%s", *hash));
    return 0;
}

/* A clean file whose blob is withheld still needs that blob once the host's file changes. It goes
 * into a pack that no workspace is served. */
static int rescue(struct pack_build *build, const struct strings *visible)
{
    if (!visible->count)
        return 0;
    AUTO(buf) struct buf ids = { 0 };
    AUTO(buf) struct buf present = { 0 };
    add_lines(&ids, "", visible, build->set->spec.id_len);
    TRY(repo_git(&build->pack_repo->repo,
                 ARGV("rev-list", "--objects", "--ignore-missing", "--stdin"), &ids, &present));
    return write_pack(build, &present, &build->set->rescued);
}

/* Opens the parent's packs for reuse, or forgets the parent. */
static void adopt_packs(struct pack_build *build, struct pack_set *parent, struct packed *packed)
{
    bool usable = true;
    VEC_EACH (name, &parent->packs)
        usable = usable && packed_add(packed, build->pack_repo->dir, PACK_REPO_PACKS, *name) == 0;
    MAP_EACH (slot, &build->set->texts)
        usable = usable && !packed_has(packed, slot->key);
    if (!usable) {
        packed_drop(packed);
        pack_set_drop(parent);
    }
    VEC_EACH (name, &parent->packs)
        strings_add(&build->set->packs, *name);
}

/* Notes the parent's tips that no ref reaches any more: their history stays in the packs only for
 * as long as the host has it. */
static int note_abandoned(struct pack_build *build, const struct pack_set *parent)
{
    struct pack_set *set = build->set;
    AUTO(buf) struct buf question = { 0 };
    AUTO(strings) struct strings commits = { 0 };
    AUTO(map) struct map tips = { 0 };
    strings_add_all(&set->abandoned, (const char *const *)parent->abandoned.items);
    VEC_EACH (tip, &set->spec.tips)
        map_put(&tips, *tip, NULL);
    VEC_EACH (tip, &parent->spec.tips)
        if (!map_has(&tips, *tip))
            buf_printf(&question, "%s\n", *tip);
    if (!question.len)
        return 0;
    add_lines(&question, "^", &set->spec.tips, set->spec.id_len);
    TRY(repo_git_list(&build->pack_repo->repo, ARGV("rev-list", "--ignore-missing", "--stdin"),
                      &question, '\n', &commits));
    VEC_EACH (commit, &commits)
        if (strings_has(&parent->spec.tips, *commit))
            strings_add(&set->abandoned, *commit);
    strings_sort(&set->abandoned);
    return 0;
}

/* Moves the objects of the latest packs to the list for the new one, until each pack has more than
 * twice as many as the next. A set then has few packs, and still all the objects of its parent. */
static void merge_small_packs(struct pack_build *build, const struct packed *packed,
                              struct buf *objects)
{
    struct strings *names = &build->set->packs;
    size_t count = 0;
    for (size_t at = 0; at < objects->len; at += line_length(objects, at))
        count++;
    for (size_t i = packed->count; i-- > 0 && packed->items[i].count <= 2 * count;) {
        AUTO(mem) char *path = xformat(PACK_REPO_PACKS "/%s.pack", names->items[i]);
        struct stat st;
        if (fstatat(build->pack_repo->dir, path, &st, 0) < 0 || st.st_size > MERGED_BYTES_MAX ||
            st.st_nlink > 1)
            return;
        packed_list(packed, i, objects);
        count += packed->items[i].count;
        free(names->items[i]);
        memmove(names->items + i, names->items + i + 1, (names->count-- - i) * sizeof(char *));
    }
}

/* The walks of the history cover the others, at the cost of what is new. */
static int find_staged(struct pack_build *build)
{
    const struct pack_set_spec *spec = &build->set->spec;
    size_t hex = 2 * spec->id_len;
    AUTO(buf) struct buf question = { 0 };
    AUTO(strings) struct strings answers = { 0 };
    VEC_EACH (line, &spec->trees)
        if (spec->tips.count)
            buf_printf(&question, "%s:%s\n", spec->tips.items[0],
                       strpbrk(*line, "\r\n") ? "" : *line + hex + 1);
    if (question.len)
        TRY(repo_git_list(&build->pack_repo->repo,
                          ARGV("cat-file", "--buffer", "--batch-check=%(objectname)"), &question,
                          '\n', &answers));
    for (size_t i = 0; i < spec->trees.count; i++) {
        const char *line = spec->trees.items[i], *id = i < answers.count ? answers.items[i] : "";
        if (strlen(id) != hex || strncmp(id, line, hex) != 0 || strpbrk(line, "\r\n"))
            strings_add(&build->staged, line);
    }
    return 0;
}

/* Two walks of the history, which can run side by side. */
struct walks {
    struct pack_build *build;
    const struct pack_set *done; /* whose objects need no listing */
    struct strings visible;
    struct buf objects;
};

static void walks_drop(struct walks *walks)
{
    strings_drop(&walks->visible);
    buf_drop(&walks->objects);
}

static int walk_history(void *context, size_t index)
{
    struct walks *walks = context;
    return index ? list_objects(walks->build, walks->done, &walks->objects)
                 : pack_build_withhold(walks->build, &walks->visible);
}

static int fill(struct pack_build *build)
{
    struct pack_set *set = build->set;
    AUTO(pack_set) struct pack_set parent = { 0 };
    choose_parent(build, &parent);
    bool continues = parent.built && pack_set_spec_same_rules(&parent.spec, &set->spec);
    if (continues) {
        VEC_EACH (standin, &parent.standins)
            standins_add(&set->standins, standin);
        MAP_EACH (slot, &parent.texts)
            pack_set_put_text(set, slot->key, buf_text(slot->value),
                              ((struct buf *)slot->value)->len, false);
    }
    /* The host fetches LFS objects and missing blobs for commits that were judged long ago. */
    bool fetches = set->spec.lfs || set->spec.partial;
    AUTO(walks) struct walks walks = { build, continues && !fetches ? &parent : NULL };
    list_commits(build, walks.done, &build->commits);
    TRY(find_staged(build));
    TRY(parallel_each(2, 1, walk_history, &walks));

    AUTO(packed) struct packed packed = { .id_len = set->spec.id_len };
    adopt_packs(build, &parent, &packed);
    if (walks.done && !parent.built) {
        buf_resize(&walks.objects, 0);
        TRY(list_objects(build, NULL, &walks.objects));
    }
    AUTO(buf) struct buf ids = { 0 };
    drop_lines(build, &packed, &walks.objects, set->spec.lfs ? &ids : NULL);
    share_packs(build, &walks.objects);
    TRY(note_abandoned(build, &parent));
    merge_small_packs(build, &packed, &walks.objects);
    TRY(write_pack(build, &walks.objects, &set->packs));
    TRY(rescue(build, &walks.visible));
    AUTO(fd) int dir = io_open(build->pack_repo->dir, PACK_REPO_PACKS, O_RDONLY | O_DIRECTORY, 0);
    if (dir < 0 || fsync(dir) < 0)
        return fail_cause(dir < 0 ? dir : errno, "cannot save the history");
    return set->spec.lfs ? pack_build_lfs(build, &ids) : 0;
}

static int write_shallow(const struct pack_build *build)
{
    const struct pack_set_spec *spec = &build->set->spec;
    if (!spec->shallow.count)
        return 0;
    AUTO(buf) struct buf text = { 0 };
    add_lines(&text, "", &spec->shallow, spec->id_len);
    /* Not "shallow": that would hold for every reader of the pack repository. */
    env_set(&build->pack_repo->repo.env, "GIT_SHALLOW_FILE", "boundary");
    int r = io_replace_file(build->pack_repo->dir, "boundary", text.data, text.len, 0600);
    return r < 0 ? fail_cause(r, "cannot write in %s", build->pack_repo->repo.worktree) : 0;
}

static void pack_build_drop(struct pack_build *build)
{
    buf_drop(&build->commits);
    strings_drop(&build->staged);
    buf_drop(&build->source);
    free(build->lfs);
}

int pack_set_build(struct pack_repo *pack_repo, uint64_t id)
{
    AUTO(mem) char *done = path_join("sets", pack_set_name(id).text);
    AUTO(mem) char *todo = xformat("%s" SET_TODO, done);
    AUTO(mem) char *pins = path_join("pins", pack_set_name(id).text);
    AUTO(pack_set) struct pack_set set = { 0 };
    AUTO(pack_build)
    struct pack_build build = { .pack_repo = pack_repo, .set = &set, .pins = pins };
    TRY(pack_repo_read_set(pack_repo, path_name(todo), &set));
    TRY(pack_repo_source(pack_repo, &build.source, &build.lfs));
    if (faccessat(pack_repo->dir, pins, F_OK, 0) == 0)
        env_set(&pack_repo->repo.env, "GIT_ALTERNATE_OBJECT_DIRECTORIES", pins);
    TRY(write_shallow(&build));
    TRY(fill(&build));
    AUTO(buf) struct buf bytes = { 0 };
    pack_set_encode(&set, &bytes);
    int r = io_replace_file(pack_repo->dir, done, bytes.data, bytes.len, 0600);
    if (r < 0)
        return fail_cause(r, "cannot write %s/%s", pack_repo->repo.worktree, done);
    /* gc removes these two if this fails. */
    unlinkat(pack_repo->dir, todo, 0);
    io_remove_tree(pack_repo->dir, pins);
    return 0;
}
