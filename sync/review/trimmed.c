/* A trimmed patch is applied by git, to copies of the base's files in an empty repository of its
 * own. The result is then compared with the workspace, so that a patch can choose but not invent.
 */
#include <limits.h>

#include "sync/diff/lines.h"
#include "sync/git/oid.h"
#include "sync/review/trimmed.h"
#include "util/error.h"
#include "util/io.h"
#include "util/tempdir.h"
#include "util/text.h"

struct trial {
    struct selection *selection;
    const struct buf *patch;
    const char *name;
    struct tempdir tempdir;
    struct strings paths;
    struct buf complaint; /* git's */
};

static void trial_drop(struct trial *trial)
{
    tempdir_drop(&trial->tempdir);
    strings_drop(&trial->paths);
    buf_drop(&trial->complaint);
}

/* Returns git's exit status. No setting of the user's has a say. */
static int run_git(struct trial *trial, const char *const *args, struct buf *out)
{
    AUTO(strings) struct strings words = { 0 };
    strings_add_all(&words, ARGV("-C", trial->tempdir.path));
    strings_add_all(&words, args);
    struct git_call call = { .args = (const char *const *)words.items,
                             .env = ARGV("GIT_DIR=.git", "GIT_WORK_TREE=.", "GIT_CONFIG_COUNT",
                                         "GIT_CONFIG_PARAMETERS", "GIT_CONFIG_NOSYSTEM=1",
                                         "GIT_CONFIG_GLOBAL=/dev/null", "GIT_DEFAULT_HASH"),
                             .input = trial->patch,
                             .out = out,
                             .err = &trial->complaint };
    buf_resize(&trial->complaint, 0);
    return repo_git_status(checkout_repo(trial->selection->set.checkout), &call);
}

static int make_repository(struct trial *trial)
{
    const struct config *config;
    TRY(checkout_config(trial->selection->set.checkout, &config));
    const char *format = config_id_len(config) == OID_SHA256 ? "sha256" : "sha1";
    TRY(tempdir_make(checkout_repo(trial->selection->set.checkout)->store, &trial->tempdir));
    int status = run_git(trial, ARGV("init", "-q", "--template=", "--object-format", format), NULL);
    if (status)
        return status < 0 ? status : fail(EIO, "git init: %s", buf_text(&trial->complaint));
    AUTO(buf) struct buf untouched = { 0 };
    buf_puts(&untouched, "* -text -ident -filter !eol !working-tree-encoding\n");
    return tempdir_write(&trial->tempdir, ".git/info/attributes", S_IFREG, &untouched);
}

/* --numstat names one side of a rename, and in reverse the other. */
static int list_paths(struct trial *trial)
{
    const char *const *forms[] = { ARGV("apply", "--numstat", "-z"),
                                   ARGV("apply", "--numstat", "-z", "-R") };
    for (size_t i = 0; i < COUNT(forms); i++) {
        AUTO(buf) struct buf out = { 0 };
        int status = run_git(trial, forms[i], &out);
        if (status)
            return status < 0 ? status
                              : fail(EINVAL,
                                     "%s is not a valid patch (%s); remove only whole hunks or "
                                     "files from the output of 'wsfs diff'",
                                     trial->name, buf_text(&trial->complaint));
        AUTO(strings) struct strings rows = { 0 };
        strings_split(&rows, out.data, out.len, '\0');
        VEC_EACH (row, &rows) {
            const char *tab = strchr(*row, '\t');
            if (tab && (tab = strchr(tab + 1, '\t')))
                strings_add(&trial->paths, tab + 1);
        }
    }
    strings_sort(&trial->paths);
    return 0;
}

static int stale(const struct trial *trial, const char *why, const char *what)
{
    return fail(ESTALE, "%s is out of date: %s%s; make it again with 'wsfs diff'", trial->name, why,
                what);
}

static int write_originals(struct trial *trial)
{
    const struct changeset *set = &trial->selection->set;
    AUTO(buf) struct buf unknown = { 0 };
    VEC_EACH (path, &trial->paths)
        if (!changeset_find(set, *path))
            buf_printf(&unknown, "%s%s", unknown.len ? ", " : "", *path);
    if (unknown.len)
        return stale(trial, "the workspace has nothing to merge in ", unknown.data);
    TRY(checkout_expect(set->checkout, &trial->paths));
    VEC_EACH (path, &trial->paths) {
        const struct delta *delta = changeset_find(set, *path);
        if (!delta->before.inode)
            continue;
        AUTO(file_patch) struct file_patch patch = { 0 };
        TRY(file_patch_load(set, delta, 0, &patch));
        TRY(tempdir_write(&trial->tempdir, *path, delta->before.mode, &patch.before));
    }
    return 0;
}

/* How often one line occurs. */
struct tally {
    ptrdiff_t gained;         /* by the result, against the base */
    ptrdiff_t added, removed; /* by the workspace */
};

static struct tally *tally_of(struct map *tallies, const char *text, size_t len)
{
    struct map_slot *slot = map_insert(tallies, text, len);
    if (!slot->value)
        slot->value = xcalloc(1, sizeof(struct tally));
    return slot->value;
}

static void count_lines(struct map *tallies, const struct buf *text, int sign)
{
    AUTO(vec) struct lines lines = { 0 };
    lines_split(text, &lines);
    VEC_EACH (line, &lines)
        tally_of(tallies, line->text, line->len)->gained += sign;
}

/* Whether the workspace too adds each line that `text` adds, and removes each that it removes. */
static bool is_part_of(const struct file_patch *patch, const struct buf *text)
{
    if (buf_equal(text, &patch->after) || buf_equal(text, &patch->before))
        return true;
    if (patch->binary)
        return false;
    AUTO(map) struct map tallies = { 0 };
    count_lines(&tallies, text, 1);
    count_lines(&tallies, &patch->before, -1);
    VEC_EACH (hunk, &patch->hunks)
        VEC_EACH (line, &hunk->lines) {
            struct tally *tally = tally_of(&tallies, line->text, line->len);
            tally->added += line->sign == '+';
            tally->removed += line->sign == '-';
        }
    bool within = true;
    MAP_EACH (slot, &tallies) {
        struct tally *tally = slot->value;
        within &= tally->gained <= tally->added && -tally->gained <= tally->removed;
        free(tally);
    }
    return within;
}

/* 1 if the workspace does not have what the patch made of the file. */
static int accept_result(struct trial *trial, const char *path)
{
    const struct delta *delta = changeset_find(&trial->selection->set, path);
    AUTO(buf) struct buf text = { 0 };
    struct stat st = { 0 };
    int r = io_stat(trial->tempdir.fd, path, &st, PATCH_FILE_MAX, &text);
    struct attr result = { .inode = r == 0 && !S_ISDIR(st.st_mode), .mode = st.st_mode };
    struct part part = { path, delta_git_mode(&result), &text };
    if (r < 0 && r != -ENOENT && r != -ENOTDIR && r != -ELOOP)
        return fail_cause(r, "cannot read %s in %s", path, trial->tempdir.path);
    AUTO(file_patch) struct file_patch patch = { 0 };
    TRY(file_patch_load(&trial->selection->set, delta, HUNK_CONTEXT, &patch));
    if ((part.mode != delta_git_mode(&delta->before) &&
         part.mode != delta_git_mode(&delta->after)) ||
        !is_part_of(&patch, &text))
        return 1;
    return selection_accept_part(trial->selection, &patch, &part);
}

/* Undoes what an editor may have done in saving: a byte order mark, CRLF, no last line end. */
static void normalise(const struct buf *saved, struct buf *out)
{
    static const char mark[] = "\xef\xbb\xbf";
    AUTO(vec) struct lines lines = { 0 };
    lines_split(saved, &lines);
    bool crlf = false;
    VEC_EACH (line, &lines) {
        size_t skip = line == lines.items && text_starts(line->text, mark) ? strlen(mark) : 0;
        size_t len = line->len - (line->text[line->len - 1] == '\n');
        bool has_cr = len > skip && line->text[len - 1] == '\r';
        /* The first line is a header, so its line end is no file's own. */
        crlf = line == lines.items ? has_cr : crlf;
        buf_add(out, line->text + skip, len - skip - (crlf && has_cr));
        buf_putc(out, '\n');
    }
}

int selection_accept_patch(struct selection *selection, const struct buf *patch, const char *name)
{
    if (!patch->len)
        return 0;
    AUTO(buf) struct buf normalised = { 0 };
    normalise(patch, &normalised);
    AUTO(trial) struct trial trial = { selection, &normalised, name };
    TRY(make_repository(&trial));
    TRY(list_paths(&trial));
    TRY(write_originals(&trial));
    int status = run_git(&trial, ARGV("apply", "--whitespace=nowarn", "--unidiff-zero"), NULL);
    if (status)
        return status < 0 ? status
                          : stale(&trial, "it does not apply:\n", buf_text(&trial.complaint));
    AUTO(buf) struct buf differing = { 0 };
    VEC_EACH (path, &trial.paths) {
        int differs = accept_result(&trial, *path);
        TRY(differs);
        if (differs)
            buf_printf(&differing, "%s%s", differing.len ? ", " : "", *path);
    }
    return differing.len
               ? stale(&trial, "the workspace does not have its changes to ", differing.data)
               : 0;
}
