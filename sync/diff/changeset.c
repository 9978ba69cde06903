#include "sync/diff/changeset.h"

#include "sync/diff/renames.h"
#include "sync/model/findings.h"
#include "util/error.h"
#include "util/text.h"

/* The base's marks, read a directory at a time: one request, and none below a missing directory,
 * however many files changed there. */
struct marks {
    struct view *base;
    struct map listings; /* path to struct entries; NULL for what is no directory */
};

static void marks_drop(struct marks *marks)
{
    MAP_EACH (slot, &marks->listings) {
        if (slot->value)
            entries_drop(slot->value);
        free(slot->value);
    }
    map_drop(&marks->listings);
}

static int compare_entry(const void *name, const void *entry)
{
    return strcmp(name, ((const struct entry *)entry)->name);
}

static const struct attr *listed(const struct entries *entries, const char *name)
{
    const struct entry *entry =
        entries && entries->count
            ? bsearch(name, entries->items, entries->count, sizeof *entries->items, compare_entry)
            : NULL;
    return entry ? &entry->attr : NULL;
}

/* *out is NULL if the base has no such directory. */
static int marks_listing(struct marks *marks, const char *dir, const struct entries **out)
{
    struct map_slot *slot = map_find(&marks->listings, dir, strlen(dir));
    if (!slot) {
        struct entries entries = { 0 };
        int r = view_list(marks->base, dir, &entries);
        if (r < 0 && r != -ENOENT && r != -ENOTDIR)
            return r;
        slot = map_insert(&marks->listings, dir, strlen(dir));
        slot->value = r < 0 ? NULL : xmemdup(&entries, sizeof entries);
    }
    *out = slot->value;
    return 0;
}

static int marks_read(struct marks *marks, const char *path, uint32_t *out)
{
    AUTO(mem) char *walked = xstrdup(path);
    const struct entries *entries = NULL;
    TRY(marks_listing(marks, "", &entries));
    char *name = walked;
    for (char *slash; entries && (slash = strchr(name, '/')); name = slash + 1) {
        *slash = '\0';
        const struct attr *dir = listed(entries, name);
        entries = NULL;
        if (dir && S_ISDIR(dir->mode))
            TRY(marks_listing(marks, walked, &entries));
        *slash = '/';
    }
    const struct attr *attr = listed(entries, name);
    *out = attr ? attr->marks : 0;
    return 0;
}

uint32_t delta_git_mode(const struct attr *attr)
{
    if (!attr->inode)
        return 0;
    return S_ISLNK(attr->mode) ? S_IFLNK : S_IFREG | (attr->mode & S_IXUSR ? 0755 : 0644);
}

static struct attr file_side(const struct attr *attr)
{
    return attr->inode && (S_ISREG(attr->mode) || S_ISLNK(attr->mode)) ? *attr : (struct attr){ 0 };
}

static bool is_dir(const struct attr *attr)
{
    return attr->inode && S_ISDIR(attr->mode);
}

static bool is_chosen(const struct changeset_request *request, const char *path)
{
    if (request->only) {
        size_t len = strlen(path);
        while (!map_find(request->only, path, len)) {
            const char *slash = memrchr(path, '/', len);
            if (!slash)
                return false;
            len = slash - path;
        }
    }
    return pathspec_matches(request->pathspec, path);
}

/* 1 if the two sides of a file that stayed differ in a way that counts. */
static int really_differs(const struct changeset_request *request, const struct change *change)
{
    const struct attr *before = &change->before, *after = &change->after;
    if (before->size != after->size || delta_git_mode(before) != delta_git_mode(after))
        return 1;
    if (before->mode == after->mode ? !change->unsure : request->flags & CHANGESET_PERMISSIONS)
        return 1;
    int same = view_same_contents(request->before, before->inode, request->after, after->inode);
    if (same == -ESTALE)
        return 1; /* a borrowed file whose old contents are gone */
    return same < 0 ? fail(same, "cannot compare %s: %s", change->path, error_text(same)) : !same;
}

static int classify(const struct changeset_request *request, struct marks *base,
                    struct work_rules *rules, struct delta *delta)
{
    uint32_t marks = delta->before.marks;
    if (base->base != request->before)
        TRY(marks_read(base, delta->path, &marks));
    delta->masked = marks & MARK_MASKED;
    if (marks & MARK_TRACKED)
        return 0;
    int verdict = work_rules_judge(rules, delta->path, false);
    TRY(verdict);
    delta->verdict = verdict;
    delta->ignored = verdict >= WORK_IGNORED || (delta->masked && verdict != WORK_PLAIN);
    return 0;
}

static int add_file(const struct changeset_request *request, struct marks *base,
                    struct work_rules *rules, struct change *change, struct changeset *set)
{
    struct delta delta = { .path = change->path,
                           .before = file_side(&change->before),
                           .after = file_side(&change->after) };
    if (!delta.before.inode && !delta.after.inode)
        return 0;
    delta.status = !delta.before.inode                                       ? 'A'
                   : !delta.after.inode                                      ? 'D'
                   : S_ISLNK(delta.before.mode) != S_ISLNK(delta.after.mode) ? 'T'
                                                                             : 'M';
    TRY(classify(request, base, rules, &delta));
    if (delta.verdict == WORK_ELSEWHERE && !(request->flags & CHANGESET_IGNORED))
        return 0;
    /* Ignored files are counted unread: there may be gigabytes of them. */
    if (delta.ignored && !(request->flags & CHANGESET_IGNORED) &&
        !(delta.masked && delta.after.inode)) {
        set->ignored++;
        return delta.verdict == WORK_IGNORED_HERE
                   ? work_rules_name_ignored(rules, delta.path, &set->ignored_here)
                   : 0;
    }
    int differs = delta.status == 'M' ? really_differs(request, change) : 1;
    if (differs <= 0)
        return differs;
    delta.path = TAKE(change->path);
    VEC_PUSH(set, delta);
    return 0;
}

static int add_dir(const struct changeset_request *request, struct work_rules *rules,
                   const struct change *change, struct changeset *set)
{
    if (is_dir(&change->before) == is_dir(&change->after))
        return 0;
    int verdict = request->flags & CHANGESET_IGNORED ? WORK_PLAIN
                                                     : work_rules_judge(rules, change->path, true);
    TRY(verdict);
    if (verdict < WORK_IGNORED)
        strings_add(is_dir(&change->after) ? &set->dirs_made : &set->dirs_gone, change->path);
    return 0;
}

int changeset_make(const struct changeset_request *request, struct changeset *out)
{
    *out = (struct changeset){ .before = request->before,
                               .after = request->after,
                               .checkout = request->checkout };
    AUTO(changes) struct changes changes = { 0 };
    AUTO(marks) struct marks base = { .base = request->base ? request->base : request->before };
    AUTO(work_rules)
    struct work_rules *rules =
        work_rules_new(request->checkout, base.base, request->work ?: request->after);
    TRY(view_changes(request->before, request->after, 0, &changes));
    TRY(known_values_learn(request->checkout, request->before));
    TRY(known_values_learn(request->checkout, request->after));
    VEC_EACH (change, &changes) {
        if (!is_chosen(request, change->path))
            continue;
        TRY(add_dir(request, rules, change, out));
        TRY(add_file(request, &base, rules, change, out));
    }
    strings_sort(&out->ignored_here);
    return request->flags & CHANGESET_RENAMES ? renames_find(out) : 0;
}

void changeset_omit_ignored(struct changeset *set, struct strings *omitted)
{
    size_t kept = 0;
    VEC_EACH (delta, set) {
        if (!delta->ignored) {
            set->items[kept++] = *delta;
            continue;
        }
        strings_adopt(omitted, delta->path);
        free(delta->from);
        set->ignored++;
    }
    set->count = kept;
}

void changeset_note_ignored(const struct changeset *set, struct findings *findings)
{
    VEC_EACH (path, &set->ignored_here)
        findings_add(findings, FINDING_LEFT_OUT, *path, "only the workspace's own rules ignore it");
}

static int compare_delta(const void *path, const void *delta)
{
    return strcmp(path, ((const struct delta *)delta)->path);
}

struct delta *changeset_find(const struct changeset *set, const char *path)
{
    return set->count ? bsearch(path, set->items, set->count, sizeof *set->items, compare_delta)
                      : NULL;
}

void changeset_drop(struct changeset *set)
{
    VEC_FREE(set, delta, free(delta->path), free(delta->from));
    strings_drop(&set->dirs_made);
    strings_drop(&set->dirs_gone);
    strings_drop(&set->ignored_here);
    *set = (struct changeset){ 0 };
}
