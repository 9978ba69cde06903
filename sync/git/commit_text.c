#include "sync/git/commit_text.h"

#include "sync/git/commits.h"
#include "sync/git/run.h"
#include "util/error.h"
#include "util/text.h"

enum {
    COMMIT_MAX = 16 << 20
};

static const char *next_line(const char *line)
{
    line = strchrnul(line, '\n');
    return line + (*line == '\n');
}

/* The rest of the header's line with this start, which the caller owns; or NULL. */
static char *header_value(const struct commit_text *commit, const char *start)
{
    for (const char *line = buf_text(&commit->bytes); line < commit->message;
         line = next_line(line))
        if (text_starts(line, start))
            return xmemdup(line + strlen(start), strcspn(line + strlen(start), "\n"));
    return NULL;
}

int commit_text_read(struct quarantine *q, const struct oid *id, struct commit_text *out)
{
    TRY(quarantine_read(q, id, COMMIT_MAX, &out->bytes));
    const char *line = buf_text(&out->bytes);
    for (; *line && *line != '\n'; line = next_line(line)) {
        struct oid parent;
        if (text_starts(line, "tree ") && !oid_set(&out->tree))
            oid_parse(line + strlen("tree "), &out->tree);
        if (text_starts(line, "parent ") && oid_parse(line + strlen("parent "), &parent))
            oids_add(&out->parents, &parent);
        out->is_signed |= text_starts(line, "gpgsig");
    }
    out->message = next_line(line);
    return oid_set(&out->tree) ? 0 : quarantine_lacks(q, id->hex);
}

void commit_text_drop(struct commit_text *commit)
{
    buf_drop(&commit->bytes);
    free(commit->parents.items);
}

/* An author is "NAME <ADDRESS> SECONDS ZONE". */
static int copy_signed(struct quarantine *q, const struct commit_text *commit,
                       const struct oid *tree, const struct oids *parents, struct oid *out)
{
    AUTO(mem) char *author = header_value(commit, "author ");
    AUTO(mem) char *encoding = header_value(commit, "encoding ");
    AUTO(strings) struct strings env = { 0 };
    char *rest = author;
    strings_adopt(&env, xformat("GIT_AUTHOR_NAME=%s", strsep(&rest, "<") ?: ""));
    strings_adopt(&env, xformat("GIT_AUTHOR_EMAIL=%s", strsep(&rest, ">") ?: ""));
    strings_adopt(&env, xformat("GIT_AUTHOR_DATE=@%s", rest && *rest ? rest + 1 : ""));

    AUTO(mem) char *setting = xformat("i18n.commitEncoding=%s", encoding ?: "UTF-8");
    AUTO(buf) struct buf id = { 0 };
    AUTO(strings) struct strings args = { 0 };
    strings_add_all(&args, ARGV("-c", setting, "commit-tree", "-S", tree->hex));
    VEC_EACH (parent, parents)
        if (oid_set(parent))
            strings_add_all(&args, ARGV("-p", parent->hex));
    struct git_call call = {
        (const char *const *)args.items,
        .env = (const char *const *)env.items,
        .input = &(struct buf){ (char *)commit->message, strlen(commit->message) },
        .out = &id,
    };
    int r = repo_git_call(&q->git, &call);
    if (r < 0)
        return commits_not_signed(r);
    return oid_parse(buf_text(&id), out) ? 0 : fail(EIO, "git commit-tree printed no id");
}

int commit_text_copy(struct quarantine *q, const struct commit_text *commit, const struct oid *tree,
                     const struct oids *parents, struct oid *out)
{
    if (q->signs)
        return copy_signed(q, commit, tree, parents, out);
    AUTO(buf) struct buf text = { 0 };
    buf_printf(&text, "tree %s\n", tree->hex);
    VEC_EACH (parent, parents)
        if (oid_set(parent))
            buf_printf(&text, "parent %s\n", parent->hex);
    for (const char *const *start = ARGV("author ", "committer ", "encoding "); *start; start++) {
        AUTO(mem) char *value = header_value(commit, *start);
        if (value)
            buf_printf(&text, "%s%s\n", *start, value);
    }
    buf_printf(&text, "\n%s", commit->message);
    return quarantine_put(q, "commit", &text, out);
}
