#include "sync/git/tree_edit.h"

#include <strings.h>

#include "util/error.h"

void tree_edits_add(struct tree_edits *list, const char *path, uint32_t mode, const struct oid *id)
{
    struct tree_edit edit = { .path = xstrdup(path), .mode = mode };
    if (mode)
        edit.id = *id;
    VEC_PUSH(list, edit);
}

DEFINE_LIST_DROP(tree_edits, edit, free(edit->path))

/* A colon for each parent, a mode for each and for the result, then the same number of ids. */
bool tree_edit_parse(const char *record, struct tree_edit *out)
{
    size_t parents = strspn(record, ":");
    char *at = (char *)record + parents;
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

int tree_edits_parse(const struct buf *text, struct tree_edits *out)
{
    struct tree_edit edit = { 0 };
    const char *end = buf_text(text) + text->len;
    for (const char *at = buf_text(text); at < end; at += strlen(at) + 1) {
        if (oid_parse(at, &edit.id)) {
            edit.commit = edit.id;
            continue;
        }
        if (*at != ':' || !tree_edit_parse(at, &edit) || (at += strlen(at) + 1) >= end)
            return fail(EIO, "cannot understand the differences that git printed");
        edit.path = xstrdup(at);
        VEC_PUSH(out, edit);
    }
    return 0;
}

/* Other systems take "git~1", and a trailing dot, space or stream name, for .git too. */
static bool names_git(const char *part, size_t len)
{
    size_t at = strncasecmp(part, ".git", 4) == 0 ? 4 : strncasecmp(part, "git~1", 5) == 0 ? 5 : 0;
    if (!at)
        return false;
    at += strspn(part + at, ". ");
    return at == len || part[at] == ':' || part[at] == '\\';
}

bool tree_path_valid(const char *path)
{
    for (const char *part = path;; part++) {
        size_t len = strcspn(part, "/");
        if ((len <= 2 && strspn(part, ".") == len) || names_git(part, len))
            return false;
        part += len;
        if (!*part)
            return true;
    }
}
