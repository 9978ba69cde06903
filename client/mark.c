#include "client/mark.h"

#include "client/call.h"

int workspace_mark(struct client *client, const char *name, pid_t caller, pid_t sandbox,
                   const struct step_mark *mark)
{
    return ask_mark(client, name, caller, sandbox, mark->kind, mark->text, mark->id, mark->command,
                    mark->path, mark->from_hook);
}

int workspace_prompt(struct view *view, uint64_t id, struct buf *out)
{
    AUTO(buf) struct buf note = { 0 };
    int r = view_note(view, NOTE_TURN, &note);
    struct wire in = wire_from(note.data, note.len);
    if (r >= 0 && wire_get(&in) == id && wire_get(&in))
        buf_puts(out, wire_get_text(&in));
    return r == -ENOENT ? 0 : r;
}
