/* git is never given the remote's name, or it would move remote-tracking refs to objects that only
 * the quarantine has. From 2.56 a push finds that name by the URL, so it gets a remote of its own.
 */
#include "sync/git/remote.h"

#include "secrets/known/known.h"
#include "sync/git/commits.h"
#include "sync/git/config.h"
#include "util/error.h"
#include "util/text.h"

#define PUSH_REMOTE "wsfs-quarantine"

static char *redacted(const char *text)
{
    struct buf shown = { 0 };
    buf_puts(&shown, text);
    secret_redact_command(NULL, &shown);
    return buf_take(&shown);
}

static int choose(const struct config *config, const struct strings *names, bool to_push,
                  const char **out)
{
    *out = to_push ? config_get(config, "remote.pushdefault") : NULL;
    if (!*out)
        *out = strings_has(names, "origin") ? "origin" : names->count == 1 ? *names->items : NULL;
    if (*out)
        return 0;
    return fail(ENOENT, "this repository has no remote 'origin'; name a remote, a URL or a path "
                        "after the workspace");
}

static const char *setting(const struct config *config, const char *name, const char *key)
{
    AUTO(mem) char *whole = xformat("remote.%s.%s", name, key);
    return config_get(config, whole);
}

static int resolve(struct remote *remote, const char *given, bool to_push)
{
    const struct repo *repo = remote->q->host;
    AUTO(config) struct config config = { 0 };
    AUTO(buf) struct buf text = { 0 };
    AUTO(strings) struct strings names = { 0 };
    TRY(config_load(repo, &config));
    TRY(repo_git_list(repo, ARGV("remote"), NULL, '\n', &names));
    if (!given)
        TRY(choose(&config, &names, to_push, &given));
    remote->label = redacted(given);
    if (!*given || *given == '-')
        return fail(EINVAL, "'%s' is no remote, URL or path", remote->label);
    if (!strings_has(&names, given)) {
        remote->url = xstrdup(given);
        return 0;
    }

    TRY(repo_git(repo, ARGV("remote", "get-url", to_push ? "--push" : "--no-push", given), NULL,
                 &text));
    buf_chomp(&text);
    remote->url = buf_take(&text);
    const char *upload = setting(&config, given, "uploadpack");
    const char *receive = setting(&config, given, "receivepack");
    if (upload)
        strings_adopt(&remote->options, xformat("--upload-pack=%s", upload));
    if (receive)
        strings_adopt(&remote->options, xformat("--receive-pack=%s", receive));
    return 0;
}

static int talk(struct remote *remote, const char *const *args, const char *refspec,
                const struct buf *input, struct buf *out)
{
    AUTO(strings) struct strings argv = { 0 };
    AUTO(buf) struct buf err = { 0 };
    bool pushing = text_equal(*args, "push");
    AUTO(mem) char *own = xformat("remote." PUSH_REMOTE ".url=%s", remote->url);
    strings_add_all(&argv, pushing ? ARGV("-c", own) : NULL);
    strings_add_all(&argv, args);
    VEC_EACH (option, &remote->options)
        if (text_starts(*option, "--receive-pack") == pushing)
            strings_add(&argv, *option);
    strings_add_all(&argv, ARGV("--", pushing ? PUSH_REMOTE : remote->url, refspec));
    struct git_call call = { (const char *const *)argv.items, .input = input, .out = out,
                             .err = &err };
    int status = repo_git_status(&remote->q->git, &call);
    if (!status || (status < 0 && !err.len))
        return status;
    const char *verdict = pushing ? strchr(buf_text(out), '[') : NULL;
    if (verdict)
        buf_printf(&err, "\n%.*s", (int)strcspn(verdict, "\n"), verdict);
    AUTO(mem) char *words = redacted(buf_text(&err));
    return fail(status == -ENOSPC ? ENOSPC : EIO, "cannot %s %s: %s",
                pushing ? "push to" : "read from", remote->label, words);
}

int remote_open(struct quarantine *q, const char *given, bool to_push, struct remote *out)
{
    *out = (struct remote){ .q = q };
    /* Here a person may well be asked for a password. */
    const char *prompt = getenv("GIT_TERMINAL_PROMPT");
    env_set(&q->git.env, "GIT_TERMINAL_PROMPT", prompt ?: "1");
    TRY(resolve(out, given, to_push));
    AUTO(buf) struct buf text = { 0 };
    AUTO(strings) struct strings lines = { 0 };
    TRY(talk(out, ARGV("ls-remote", "--refs"), NULL, NULL, &text));
    strings_split(&lines, buf_text(&text), text.len, '\n');
    VEC_EACH (line, &lines) {
        struct oid id;
        size_t len = oid_parse(*line, &id);
        if (len && len != 2 * q->id_len)
            return fail(EINVAL, "%s names objects by another hash function than this repository",
                        out->label);
        if (oid_set(&id) && (*line)[len] == '\t')
            refs_add(&out->refs, *line + len + 1, &id);
    }
    return 0;
}

void remote_drop(struct remote *remote)
{
    free(remote->label);
    free(remote->url);
    strings_drop(&remote->options);
    refs_drop(&remote->refs);
}

struct oid remote_find(const struct remote *remote, const char *ref)
{
    VEC_EACH (item, &remote->refs)
        if (text_equal(item->name, ref))
            return item->id;
    return (struct oid){ 0 };
}

int remote_fetch(struct remote *remote, const struct buf *ids)
{
    return talk(remote,
                ARGV("fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head",
                     "--no-recurse-submodules", "--no-auto-maintenance", "--no-write-commit-graph",
                     "--stdin"),
                NULL, ids, NULL);
}

/* 1 if the quarantine has the commit that the ref leads to, which is then *out. */
static int peel(struct remote *remote, const struct ref *ref, struct oid *out)
{
    AUTO(mem) char *name = xformat("%s^{commit}", ref->id.hex);
    struct object_info info = { 0 };
    int r = object_stat(&remote->q->objects, name, &info);
    *out = info.id;
    return r == -ENOENT ? 0 : r < 0 ? r : 1;
}

/* Remote-tracking refs would not do: the remote may have been rewritten to be rid of a secret. And
 * git leaves out only what lies behind tips that it has, so the branches that have moved on are
 * fetched. Should that fail, more is sent, and all of it is checked. */
int remote_exclude(struct remote *remote, struct buf *revs)
{
    AUTO(buf) struct buf unknown = { 0 };
    struct oid commit;
    VEC_EACH (ref, &remote->refs) {
        int known = text_starts(ref->name, "refs/heads/") ? peel(remote, ref, &commit) : 1;
        TRY(known);
        if (!known)
            buf_printf(&unknown, "%s\n", ref->id.hex);
    }
    if (unknown.len)
        remote_fetch(remote, &unknown); /* what is still missing does not count */
    VEC_EACH (ref, &remote->refs) {
        bool counts = text_starts(ref->name, "refs/heads/") || text_starts(ref->name, "refs/tags/");
        int known = counts ? peel(remote, ref, &commit) : 0;
        TRY(known);
        if (known)
            revs_add(revs, &commit, true);
    }
    return 0;
}

int remote_push(struct remote *remote, const char *ref, const struct oid *id)
{
    AUTO(mem) char *lease = xformat("--force-with-lease=%s:%s", ref, remote_find(remote, ref).hex);
    AUTO(mem) char *refspec = xformat("%s:%s", id->hex, ref);
    AUTO(buf) struct buf out = { 0 };
    int r = talk(remote,
                 ARGV("push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no",
                      "--no-force-if-includes", lease),
                 refspec, NULL, &out);
    return r < 0 && strstr(buf_text(&out), "(stale info)") ? fail_bare(ESTALE) : r;
}
