#include "cli/merge/edit.h"

#include "util/error.h"
#include "util/io.h"
#include "util/tempdir.h"
#include "util/text.h"

#define HUNK_FILE "hunk.diff"

static void write_hunk(const struct hunk *hunk, struct buf *out)
{
    buf_printf(out, "@@ -%zu,%zu +%zu,%zu @@\n", hunk->old_start, hunk->old_count, hunk->new_start,
               hunk->new_count);
    VEC_EACH (line, &hunk->lines) {
        buf_putc(out, line->sign);
        buf_add(out, line->text, line->len);
        if (line->text[line->len - 1] != '\n')
            buf_puts(out, "\n\\ No newline at end of file\n");
    }
    buf_puts(out, "# To keep a '-' line, turn its '-' into a space.\n"
                  "# To leave out a '+' line, delete it. You may change and add '+' lines.\n"
                  "# Lines that start with # are dropped. To give up, delete everything.\n");
}

static int run_editor(const struct repo *repo, const char *path)
{
    AUTO(buf) struct buf editor = { 0 };
    int r = repo_git(repo, ARGV("var", "GIT_EDITOR"), NULL, &editor);
    if (r < 0)
        return fail(EBADMSG, "there is no editor; set core.editor or EDITOR");
    buf_chomp(&editor);
    AUTO(mem) char *line = xformat("%s \"$@\"", buf_text(&editor));
    struct process_spec spec = { .argv = ARGV("sh", "-c", line, "sh", path) };
    AUTO(process) struct process child = { 0 };
    TRY(process_start(&spec, STDIN_FILENO, STDERR_FILENO, STDERR_FILENO, &child));
    int status = process_wait(&child);
    return status > 0 ? fail(EBADMSG, "the editor ended with status %d", status) : status;
}

static int read_hunk(const struct buf *text, const struct line *old, size_t old_count,
                     struct buf *out)
{
    AUTO(vec) struct lines lines = { 0 };
    lines_split(text, &lines);
    size_t matched = 0;
    bool any = false;
    for (size_t i = 0; i < lines.count; i++) {
        struct line line = lines.items[i];
        char sign = *line.text;
        if (sign == '#' || sign == '@' || sign == '\\')
            continue;
        any = true;
        /* Editors strip the lone space of an empty line of context. */
        if (sign == '\n' || sign == '\r')
            sign = ' ';
        else
            line = (struct line){ line.text + 1, line.len - 1 };
        if (i + 1 < lines.count && *lines.items[i + 1].text == '\\')
            line.len--;
        if (sign != '+' && ((sign != ' ' && sign != '-') || matched == old_count ||
                            !line_equal(&line, &old[matched++])))
            return fail(EBADMSG, "line %zu of the edited hunk is not the file's own", i + 1);
        if (sign == '-')
            continue;
        if (out->len && out->data[out->len - 1] != '\n')
            buf_putc(out, '\n');
        buf_add(out, line.text, line.len);
    }
    if (any && matched < old_count)
        return fail(EBADMSG, "the edited hunk lacks some of the file's own lines");
    return any;
}

int edit_hunk(const struct repo *repo, const struct pieces *file, const struct hunk *hunk,
              size_t old_first, struct buf *out)
{
    AUTO(tempdir) struct tempdir tempdir = { 0 };
    AUTO(buf) struct buf text = { 0 };
    write_hunk(hunk, &text);
    TRY(tempdir_make(repo->store, &tempdir));
    TRY(tempdir_write(&tempdir, HUNK_FILE, S_IFREG, &text));
    AUTO(mem) char *path = path_join(tempdir.path, HUNK_FILE);
    TRY(run_editor(repo, path));
    buf_resize(&text, 0);
    int r = io_read_file(tempdir.fd, HUNK_FILE, PATCH_FILE_MAX, &text);
    if (r < 0)
        return fail_cause(r, "cannot read %s", path);
    return read_hunk(&text, hunk->old_count ? &file->before.items[old_first] : NULL,
                     hunk->old_count, out);
}
