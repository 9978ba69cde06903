#include "sandbox/remote/steps.h"

#include "client/client.h"
#include "util/text.h"

enum {
    MARKS_MAX = 128,
    TEXT_KEPT = 16 << 10,
};

int far_steps_join(struct far_steps *steps)
{
    return steps->client ? 0 : client_join(steps->store, steps->worktree, &steps->client);
}

void far_steps_leave(struct far_steps *steps)
{
    client_close(TAKE(steps->client));
    steps->is_open = false;
}

int far_steps_begin(struct far_steps *steps)
{
    if (steps->is_open)
        return 0;
    const char *label =
        steps->marks.count ? steps->marks.items[steps->marks.count - 1].text : steps->command;
    TRY(far_steps_join(steps));
    TRY(workspace_begin_step(steps->client, steps->workspace, STEP_FAR, label));
    steps->is_open = true;
    return 0;
}

int far_steps_settle(struct far_steps *steps, bool may_go_on)
{
    if (!steps->is_open)
        return 0;
    if (may_go_on && steps->marks.count)
        return client_sync(steps->client);
    steps->is_open = false;
    return workspace_end_step(steps->client, NULL);
}

/* As in fs/marks.c, a mark with an id lasts until the end of that id, or of the turn. */
static bool is_ended(const struct far_mark *open, const struct step_mark *by)
{
    const char *id = by->id ?: "";
    return by->kind == MARK_TURN || by->kind == MARK_END_TURN || !*open->id ||
           text_equal(open->id, id) || (by->kind == MARK_END && !*id);
}

void far_steps_mark(struct far_steps *steps, const struct step_mark *mark)
{
    size_t kept = 0, count = steps->marks.count;
    for (size_t i = 0; i < count; i++) {
        struct far_mark *open = &steps->marks.items[i];
        if (!is_ended(open, mark) && count - i < MARKS_MAX) {
            steps->marks.items[kept++] = *open;
            continue;
        }
        free(open->id);
        free(open->text);
    }
    steps->marks.count = kept;
    if (mark->kind == MARK_BEGIN)
        VEC_PUSH(&steps->marks, (struct far_mark){ xformat("%.*s", TEXT_KEPT, mark->id ?: ""),
                                                   xformat("%.*s", TEXT_KEPT, mark->text ?: "") });
}
