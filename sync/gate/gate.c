#include "sync/gate/change.h"

#include <strings.h>

#include "util/error.h"
#include "util/text.h"

int gate_approvals_add(struct gate_approvals *approvals, const struct repo *repo,
                       const struct strings *words)
{
    AUTO(strings) struct strings literal = { 0 };
    VEC_EACH (word, words) {
        if (!**word)
            return fail(EINVAL, "--allow needs a path, and got an empty word");
        map_put(&approvals->exact, *word, NULL);
        strings_adopt(&literal, xformat(":(literal)%s", *word));
    }
    int r = pathspec_parse(repo, &literal, &approvals->pathspec);
    return r == -EINVAL ? fail(r, "--allow takes paths inside %s", repo->worktree) : r;
}

void gate_approvals_add_loosely(struct gate_approvals *approvals, const struct repo *repo,
                                const struct strings *words)
{
    VEC_EACH (word, words) {
        const char *starts[] = { repo->prefix, "" };
        for (size_t i = 0; **word && **word != '/' && i < COUNT(starts); i++) {
            AUTO(mem) char *whole = xformat("%s%s", starts[i], *word);
            AUTO(buf) struct buf path = { 0 };
            if (follow_path(&(struct follow_tree){ ARGV(repo->worktree) }, &path, whole) == 0 &&
                (path.len || i == 0))
                strings_add(&approvals->named, buf_text(&path));
        }
    }
}

void gate_approvals_drop(struct gate_approvals *approvals)
{
    map_drop(&approvals->exact);
    strings_drop(&approvals->named);
    pathspec_drop(&approvals->pathspec);
}

int gate_open(struct gate *gate, struct view *host)
{
    TRY(known_values_learn(gate->checkout, host));
    TRY(scan_report_load(host, &gate->report));
    return secret_context_load(checkout_repo(gate->checkout), &gate->report, &gate->secrets);
}

static int learn_in_git(struct gate *gate, struct view *scan)
{
    AUTO(scan_report) struct scan_report report = { 0 };
    TRY(scan_report_load(scan, &report));
    VEC_EACH (finding, &report)
        if (scan_finding_is_in_git(finding))
            map_put(&gate->in_git, finding->path, NULL);
    return 0;
}

int gate_open_for_commits(struct gate *gate, struct view *inherited)
{
    AUTO(view) struct view *host = NULL;
    TRY(view_host(view_client(inherited), NULL, &host));
    TRY(standins_load(host, &gate->standins));
    TRY(standins_load(inherited, &gate->standins));
    TRY(learn_in_git(gate, host));
    TRY(learn_in_git(gate, inherited));
    TRY(gate_open(gate, host));
    /* A file that has lost its secret since it was committed. */
    VEC_EACH (standin, &gate->standins) {
        AUTO(mem) char *path = path_join(standin->checkout, standin->path);
        struct secret_match match = secret_rules_match(gate->secrets.rules, path, SECRET_TRACKED);
        if (standin->masked && !scan_report_find(&gate->report, path) &&
            (match.sniff ? !text_equal(match.rule, standin->rule) : !match.rule))
            map_put(&gate->in_git, path, NULL);
    }
    return 0;
}

void gate_drop(struct gate *gate)
{
    scan_report_drop(&gate->report);
    secret_context_drop(&gate->secrets);
    standins_drop(&gate->standins);
    gate_executables_free(gate->executables);
    map_drop(&gate->in_git);
    map_drop(&gate->filtered);
    map_drop(&gate->restored);
    strings_drop(&gate->leaked);
}

static bool is_approved(const struct gate_approvals *approvals, const char *path)
{
    VEC_EACH (named, &approvals->named)
        if (path_within(path, *named))
            return true;
    return approvals->everything || map_has(&approvals->exact, path) ||
           (approvals->pathspec && pathspec_matches(approvals->pathspec, path));
}

void gate_hold(const struct gate *gate, const char *path, const char *reason)
{
    if (gate->approvals && is_approved(gate->approvals, path))
        return;
    char **said = findings_add(gate->findings, gate->approvals ? FINDING_HELD : FINDING_REFUSED,
                               path, "%s", reason);
    if (!strstr(*said, reason)) {
        AUTO(mem) char *first = *said;
        *said = xformat("%s; %s", first, reason);
    }
}

int gate_change_read(const struct gate_change *change, bool after, size_t limit, struct buf *out)
{
    uint32_t mode = after ? change->mode : change->old_mode;
    if (!S_ISREG(mode) && !S_ISLNK(mode))
        return 0;
    return change->stream(change->context, after, buf_collect,
                          &(struct buf_collector){ out, limit });
}

/* 1 if git would take the directory for a repository, and so obey the configuration in it. */
static int is_bare_repository(const struct gate_change *change, const char *dir)
{
    AUTO(entries) struct entries entries = { 0 };
    TRY(change->list(change->context, dir, &entries));
    bool head = false, objects = false, refs = false, common = false;
    VEC_EACH (entry, &entries) {
        head |= strcasecmp(entry->name, "HEAD") == 0 && !S_ISDIR(entry->attr.mode);
        objects |= strcasecmp(entry->name, "objects") == 0;
        refs |= strcasecmp(entry->name, "refs") == 0;
        common |= strcasecmp(entry->name, "commondir") == 0;
    }
    return head && (common || (objects && refs));
}

/* Tests keep bare repositories as fixtures. A commit may change one with approval, unless it could
 * be making one, or changing its settings. */
static int judge_parent(struct gate *gate, const struct gate_change *change, const char *dir)
{
    static const char *const vital[] = { "HEAD", "objects", "refs", "config", "commondir" };
    if (!map_has(change->judged, dir)) {
        int bare = is_bare_repository(change, dir);
        TRY(bare);
        map_put(change->judged, dir, bare ? gate : NULL);
    }
    if (!map_get(change->judged, dir))
        return 0;
    const char *rest = path_under(change->path, dir);
    AUTO(mem) char *name = xmemdup(rest, strcspn(rest, "/"));
    bool refused = !change->committed;
    for (size_t i = 0; i < COUNT(vital); i++)
        refused |= strcasecmp(name, vital[i]) == 0;
    if (refused)
        findings_add(gate->findings, FINDING_REFUSED, *dir ? dir : ".",
                     "it is a bare repository, whose settings git would obey");
    else
        gate_hold(gate, change->path, "it is part of a bare repository, which git may obey");
    return 0;
}

int gate_judge(struct gate *gate, const struct gate_change *change)
{
    if (!tree_path_valid(change->path)) {
        findings_add(gate->findings, FINDING_REFUSED, change->path,
                     "git could take it for part of a .git");
        return 0;
    }
    AUTO(mem) char *dir = xstrdup(change->path);
    while (change->mode && path_climb(dir))
        TRY(judge_parent(gate, change, dir));
    TRY(change->is_users ? 0 : gate_judge_executable(gate, change));
    return change->is_restored ? 0 : gate_judge_secrets(gate, change);
}
