#include "sync/merge/selection.h"

#include "client/view_ops.h"
#include "util/text.h"

int selection_open(const struct changeset_request *request, struct selection *out)
{
    *out = (struct selection){ .work = request->after, .base = request->before };
    TRY(changeset_make(request, &out->set));
    return view_copy(out->base, &out->accepted);
}

void selection_drop(struct selection *selection)
{
    changeset_drop(&selection->set);
    view_drop(&selection->accepted);
    view_drop(&selection->brought);
    map_drop(&selection->paths);
}

int selection_clear(struct selection *selection)
{
    view_replace(&selection->accepted, NULL);
    view_replace(&selection->brought, NULL);
    map_drop(&selection->paths);
    selection->paths = (struct map){ 0 };
    return view_copy(selection->base, &selection->accepted);
}

/* A base's marks belong to its paths, whichever inode the workspace has moved there. A file that is
 * work although the host ignores it stays work, and so does its deletion. */
static uint32_t marks_at(const struct delta *delta, const char *path)
{
    uint32_t marks =
        text_equal(path, delta_old_path(delta)) ? delta->before.marks & ~MARK_BORROWED : 0;
    return delta_is_admitted(delta) ? (marks & ~MARK_IGNORED) | MARK_TRACKED : marks;
}

static int remove_file(struct selection *selection, struct view *view, const char *path)
{
    map_put(&selection->paths, path, NULL);
    struct attr attr;
    TRY(view_probe_file(view, path, &attr)); /* a directory may have taken its place already */
    if (!attr.inode)
        return 0;
    TRY(view_remove(view, path));
    return view_remove_parents(view, path, selection->work);
}

static int take_whole(struct selection *selection, struct view *view, const struct delta *delta)
{
    if (delta->from || !delta->after.inode)
        TRY(remove_file(selection, view, delta_old_path(delta)));
    if (!delta->after.inode)
        return 0;
    map_put(&selection->paths, delta->path, NULL);
    TRY(view_graft(view, delta->path, selection->work, delta->path));
    uint32_t marks = marks_at(delta, delta->path) | (delta->after.marks & MARK_BORROWED);
    return marks == delta->after.marks ? 0 : view_set_marks(view, delta->path, marks);
}

int selection_accept(struct selection *selection, const struct delta *delta)
{
    TRY(take_whole(selection, selection->accepted, delta));
    return selection->brought ? take_whole(selection, selection->brought, delta) : 0;
}

int selection_accept_all(struct selection *selection)
{
    VEC_EACH (delta, &selection->set)
        TRY(selection_accept(selection, delta));
    return 0;
}

/* Appends the bytes that the workspace would have for this text in git's form. */
static int working_form(const struct selection *selection, const struct file_patch *patch,
                        const struct buf *text, struct buf *out)
{
    const struct delta *delta = patch->delta;
    if (delta->before.inode && buf_equal(text, &patch->before))
        return view_read(selection->base, delta_old_path(delta), PATCH_FILE_MAX, out);
    bool stays = delta->after.inode;
    AUTO(buf) struct buf raw = { 0 };
    TRY(view_read(stays ? selection->work : selection->base, delta->path, PATCH_FILE_MAX, &raw));
    const struct buf *converted = stays ? &patch->after : &patch->before;
    const struct buf *known = buf_equal(text, converted) ? &raw : text;
    buf_add(out, buf_text(known), known->len);
    if (known == &raw || buf_equal(&raw, converted))
        return 0;
    AUTO(buf) struct buf with_crlf = { 0 };
    buf_add(&with_crlf, buf_text(converted), converted->len);
    text_end_lines_with_crlf(&with_crlf);
    if (!delta->masked && !buf_equal(&with_crlf, &raw))
        return checkout_from_git(selection->set.checkout, delta->path, out);
    text_end_lines_with_crlf(out);
    return 0;
}

static int take_part(struct selection *selection, struct view *view, const struct file_patch *patch,
                     const struct part *part, const struct buf *text)
{
    const struct delta *delta = patch->delta;
    if (!part->mode || !text_equal(part->path, delta_old_path(delta)))
        TRY(remove_file(selection, view, delta_old_path(delta)));
    if (!part->mode)
        return 0;
    AUTO(buf) struct buf bytes = { 0 };
    TRY(working_form(selection, patch, text, &bytes));
    uint32_t mode = part->mode == delta_git_mode(&delta->before)  ? delta->before.mode
                    : part->mode == delta_git_mode(&delta->after) ? delta->after.mode
                                                                  : part->mode;
    map_put(&selection->paths, part->path, NULL);
    TRY(view_put(view, part->path, mode, buf_text(&bytes), bytes.len));
    return view_set_marks(view, part->path, marks_at(delta, part->path));
}

int selection_accept_part(struct selection *selection, const struct file_patch *patch,
                          const struct part *part)
{
    const struct delta *delta = patch->delta;
    if (!part->edited && part->mode == delta_git_mode(&delta->after) &&
        text_equal(part->path, delta->path) && buf_equal(part->text, &patch->after))
        return selection_accept(selection, delta);
    if (part->edited && !selection->brought)
        TRY(view_copy(selection->accepted, &selection->brought));
    TRY(take_part(selection, selection->accepted, patch, part, part->text));
    return selection->brought ? take_part(selection, selection->brought, patch, part,
                                          part->edited ? part->edited : part->text)
                              : 0;
}
