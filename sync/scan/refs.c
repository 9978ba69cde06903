#include "sync/scan/refs.h"

#include <inttypes.h>

#include "util/error.h"
#include "util/text.h"

/* Adds the latest commits of the tips to `kept`, with their lines from rev-list --parents. */
static int add_latest(const struct git_checkout *git, const struct strings *tips, uint64_t count,
                      struct map *kept, struct strings *lines)
{
    AUTO(buf) struct buf input = { 0 };
    VEC_EACH (tip, tips)
        buf_printf(&input, "%s\n", *tip);
    AUTO(mem)
    char *limit =
        count ? xformat("--max-count=%" PRIu64, MIN(count, INT32_MAX)) : xstrdup("--no-walk");
    size_t first = lines->count;
    if (input.len)
        TRY(repo_git_list(&git->repo,
                          ARGV("rev-list", "--parents", "--date-order", limit, "--stdin"), &input,
                          '\n', lines));
    for (size_t i = first; i < lines->count; i++)
        map_insert(kept, lines->items[i], strcspn(lines->items[i], " "));
    return 0;
}

static void find_boundary(const struct map *kept, const struct strings *lines, struct strings *out)
{
    VEC_EACH (line, lines) {
        size_t hex = strcspn(*line, " ");
        for (const char *parent = *line + hex; *parent; parent += hex + 1)
            if (strlen(parent) <= hex || !map_find(kept, parent + 1, hex)) {
                strings_adopt(out, xmemdup(*line, hex));
                break;
            }
    }
}

struct host_ref {
    const char *id, *name, *target, *commit;
};

/* False for a ref that leads to no commit: nothing would judge the files of a tagged tree. */
static bool parse_ref(char *line, struct host_ref *out)
{
    char *fields[6];
    for (size_t i = 0; i < COUNT(fields); i++)
        if (!(fields[i] = strsep(&line, " ")))
            return false;
    *out = (struct host_ref){ fields[0], fields[1], fields[2], *fields[4] ? fields[4] : fields[0] };
    return text_equal(*fields[5] ? fields[5] : fields[3], "commit");
}

/* With wsfs.history: that many commits of HEAD, the last of each local branch, and the other refs
 * that lie among those. */
static int bound(const struct git_checkout *git, struct pack_set_spec *spec,
                 const struct strings *branches, struct map *kept)
{
    AUTO(strings) struct strings lines = { 0 };
    struct strings head = { spec->tips.items, MIN(spec->tips.count, 1) };
    TRY(add_latest(git, &head, spec->history, kept, &lines));
    TRY(add_latest(git, &spec->tips, 0, kept, &lines));
    TRY(add_latest(git, branches, 0, kept, &lines));
    find_boundary(kept, &lines, &spec->shallow);
    return 0;
}

int host_refs_read(const struct git_checkout *git, struct pack_set_spec *spec,
                   struct host_refs *out)
{
    static const char format[] = "--format=%(objectname) %(refname) %(symref) %(objecttype) "
                                 "%(*objectname) %(*objecttype)";
    AUTO(buf) struct buf text = { 0 };
    AUTO(strings) struct strings lines = { 0 };
    TRY(repo_read_file(git->repo.common_dir, "shallow", &text));
    strings_split(&spec->shallow, buf_text(&text), text.len, '\n');
    TRY(repo_git_list(&git->repo,
                      ARGV("for-each-ref", format, "refs/heads", "refs/remotes", "refs/tags"), NULL,
                      '\n', &lines));
    AUTO(vec) VEC(struct host_ref) refs = { 0 };
    AUTO(strings) struct strings branches = { 0 };
    VEC_EACH (line, &lines) {
        struct host_ref ref;
        if (!parse_ref(*line, &ref))
            continue;
        /* The branch may have moved since the index was read. */
        if (text_equal(ref.name, git->branch))
            ref.id = ref.commit = git->head;
        if (!*ref.id)
            continue;
        VEC_PUSH(&refs, ref);
        if (spec->history && text_starts(ref.name, "refs/heads/"))
            strings_add(&branches, ref.commit);
    }
    AUTO(map) struct map kept = { 0 };
    if (spec->history)
        TRY(bound(git, spec, &branches, &kept));
    VEC_EACH (ref, &refs) {
        if (spec->history && !map_has(&kept, ref->commit))
            continue;
        if (*ref->target) {
            strings_add(&out->symbolic, ref->name);
            strings_adopt(&out->symbolic, xformat("ref: %s\n", ref->target));
        } else {
            buf_printf(&out->packed, "%s %s\n", ref->id, ref->name);
            strings_add(&spec->tips, ref->id);
        }
    }
    strings_sort(&spec->tips);
    strings_sort(&spec->shallow);
    return 0;
}

void host_refs_drop(struct host_refs *refs)
{
    buf_drop(&refs->packed);
    strings_drop(&refs->symbolic);
}
