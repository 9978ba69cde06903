#include "daemon/ancestry.h"

#include "client/workspace.h"
#include "util/error.h"
#include "util/fsmonitor.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

#define NOTE_ANCESTRY "ancestry"

int ancestry_begin(struct volume *volume, const struct state *origin, bool from_base)
{
    uint64_t owner;
    AUTO(buf) struct buf note = { 0 };
    TRY(io_random(&owner, sizeof owner));
    wire_put(&note, owner | 1);
    wire_put(&note, origin->moment);
    wire_put(&note, from_base);
    TRY(volume_set_note(volume, NULL, NOTE_ANCESTRY, &note));
    return volume_set_link(volume, NULL, LINK_FORKED_FROM, origin->volume);
}

struct forebear {
    struct volume *volume;
    uint64_t owner; /* the same in all states of one workspace; 0 in the first of a line */
    uint64_t order; /* among the states of that owner */
    bool is_base;   /* which has a scan's notes, but may have other files */
};

/* The state itself first, and a scan or a base last. */
struct line {
    struct forebear *items;
    size_t count, room;
};

static void line_drop(struct line *line)
{
    VEC_FREE(line, forebear, volume_unref(forebear->volume));
}

static int trace(const struct state *state, struct line *out)
{
    VEC_PUSH(out, (struct forebear){ volume_ref(state->volume), 0, state->moment });
    for (;;) {
        struct forebear *last = &out->items[out->count - 1];
        AUTO(buf) struct buf note = { 0 };
        int r = last->order ? volume_note(last->volume, NOTE_ANCESTRY, &note) : fail_bare(ENOENT);
        if (r == -ENOENT) {
            last->order = volume_id(last->volume);
            return 0;
        }
        TRY(r);
        struct wire in = wire_from(note.data, note.len);
        last->owner = wire_get(&in);
        struct forebear next = { .order = wire_get(&in) };
        next.is_base = wire_get(&in);
        TRY(volume_link(last->volume, LINK_FORKED_FROM, &next.volume));
        VEC_PUSH(out, next);
    }
}

int ancestry_common(const struct state *a, const struct state *b, struct volume **out)
{
    AUTO(line) struct line one = { 0 };
    AUTO(line) struct line other = { 0 };
    TRY(trace(a, &one));
    TRY(trace(b, &other));
    VEC_EACH (x, &one)
        VEC_EACH (y, &other)
            if (x->owner == y->owner) {
                *out = volume_ref(x->order <= y->order ? x->volume : y->volume);
                return 0;
            }
    return fail(ENOENT, "the workspaces have nothing in common");
}

int ancestry_changed_since_scan(struct volume *volume, const char *token, struct buf *out)
{
    AUTO(state) struct state now = { volume_copy(volume), UINT64_MAX };
    AUTO(line) struct line line = { 0 };
    AUTO(buf) struct buf expected = { 0 };
    AUTO(changes) struct changes changes = { 0 };
    TRY(trace(&now, &line));
    struct volume *scan = line.items[line.count - 1].volume;
    TRY(volume_note(scan, NOTE_TOKEN, &expected));
    if (!*token || line.items[line.count - 1].is_base || !text_equal(buf_text(&expected), token))
        return fail_bare(ESTALE);
    thread_may_block();
    TRY(volume_changes(scan, now.volume, 0, &changes));
    VEC_EACH (change, &changes)
        buf_add(out, change->path, strlen(change->path) + 1);
    for (const char *const *name = ARGV(NOTE_DIRTY, NOTE_UNTRACKED); *name; name++) {
        int r = volume_note(scan, *name, out);
        TRY(r == -ENOENT ? 0 : r);
    }
    return 0;
}
