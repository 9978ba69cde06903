#include "daemon/points.h"

#include <inttypes.h>

#include "util/text.h"

#define POINT_BASE "base"

static char *snapshot_key(const struct ws *ws, const char *label)
{
    return xformat("snapshot/%" PRIu64 "/%s", volume_id(ws->volume), label);
}

/* The note holds the moment, and the kept volume's id, which orders snapshots of one moment. */
static int read_snapshot(struct ws *ws, const char *key, struct snapshot *out)
{
    AUTO(buf) struct buf note = { 0 };
    TRY(volume_note(store_catalog(ws->registry->store), key, &note));
    struct wire in = wire_from(note.data, note.len);
    out->moment = wire_get(&in);
    out->serial = wire_get(&in);
    return 0;
}

int point_find_snapshot(struct ws *ws, const char *label, struct state *out)
{
    struct snapshot found;
    AUTO(mem) char *key = snapshot_key(ws, label);
    TRY(read_snapshot(ws, key, &found));
    out->moment = found.moment;
    return volume_link(store_catalog(ws->registry->store), key, &out->volume);
}

static int open_snapshot(struct ws *ws, const char *label, struct state *out)
{
    AUTO(state) struct state kept = { 0 };
    int r = point_find_snapshot(ws, label, &kept);
    if (r == -ENOENT)
        return fail(ENOENT,
                    "'%s' has no snapshot '%.220s'; after '@' comes a label or a step's number "
                    "from 'wsfs log %s', or 'base'",
                    ws->name, label, ws->name);
    TRY(r);
    *out = (struct state){ volume_copy(kept.volume), kept.moment };
    return 0;
}

static int open_step(struct ws *ws, uint64_t number, struct state *out)
{
    AUTO(history) struct history history = { 0 };
    TRY(history_read(ws->volume, (struct history_range){ 0, UINT64_MAX, number, number }, 0,
                     &history));
    if (!history.count)
        return fail(ENOENT,
                    "'%s' has no step %" PRIu64 ", or no longer keeps it; see 'wsfs log %s'",
                    ws->name, number, ws->name);
    out->moment = step_last_row(history.items);
    return history_rewind(ws->volume, out->moment, &out->volume);
}

/* As a workspace that has just been forked from the base would be. */
static int open_base(struct ws *ws, struct state *out)
{
    AUTO(state) struct state base = { 0 };
    TRY(volume_link(ws->volume, LINK_BASE, &base.volume));
    *out = (struct state){ volume_copy(base.volume), 0 };
    TRY(volume_set_link(out->volume, NULL, LINK_BASE, base.volume));
    TRY(volume_set_link(out->volume, NULL, LINK_FORKED_FROM, base.volume));
    return scanner_name_branch(out->volume, ws->name);
}

int point_open(struct registry *registry, const char *spec, struct ws **ws, struct state *out)
{
    const char *point = strchr(spec, '@');
    AUTO(mem) char *name = xmemdup(spec, strcspn(spec, "@"));
    uint64_t number;
    TRY(registry_find(registry, name, ws));
    writers_end_steps((*ws)->writers);
    if (!point) {
        out->volume = volume_copy((*ws)->volume);
        out->moment = history_moment(out->volume);
        return 0;
    }
    if (text_equal(++point, POINT_BASE))
        return open_base(*ws, out);
    if (text_parse_number(point, &number) == 0)
        return open_step(*ws, number, out);
    return open_snapshot(*ws, point, out);
}

static bool has_snapshot(struct ws *ws, const char *label)
{
    AUTO(mem) char *key = snapshot_key(ws, label);
    return read_snapshot(ws, key, &(struct snapshot){ 0 }) == 0;
}

static int choose_label(struct ws *ws, const char *wanted, struct buf *out)
{
    if (*wanted) {
        TRY(workspace_check_name(wanted, "label"));
        if (text_equal(wanted, POINT_BASE) || !wanted[strspn(wanted, "0123456789")])
            return fail(EINVAL, "'%s' is not a valid label: %s@%s already means %s", wanted,
                        ws->name, wanted, *wanted == 'b' ? "its base" : "a step");
        if (has_snapshot(ws, wanted))
            return fail(EEXIST, "'%s' already has a snapshot '%s'; choose another label", ws->name,
                        wanted);
        buf_puts(out, wanted);
        return 0;
    }
    for (unsigned number = 1; !out->len || has_snapshot(ws, out->data); number++) {
        buf_resize(out, 0);
        buf_printf(out, "s%u", number);
    }
    return 0;
}

int point_snapshot(struct ws *ws, const char *label, struct buf *out)
{
    struct registry *registry = ws->registry;
    LOCKED(&registry->change_lock);
    if (ws->removed)
        return fail(ENOENT, "'%s' has been removed", ws->name);
    TRY(choose_label(ws, label, out));
    writers_end_steps(ws->writers);
    AUTO(volume) struct volume *copy = volume_copy(ws->volume);
    AUTO(mem) char *key = snapshot_key(ws, out->data);
    AUTO(buf) struct buf note = { 0 };
    wire_put(&note, history_moment(copy));
    TRY(volume_set_link(store_catalog(registry->store), NULL, key, copy));
    wire_put(&note, volume_id(copy));
    TRY(volume_set_note(store_catalog(registry->store), NULL, key, &note));
    return store_sync(registry->store);
}

DEFINE_ORDER(by_serial, struct snapshot, serial)

int point_snapshots(struct ws *ws, struct snapshots *out)
{
    AUTO(mem) char *prefix = snapshot_key(ws, "");
    AUTO(strings) struct strings keys = { 0 };
    volume_names(store_catalog(ws->registry->store), prefix, &keys);
    VEC_EACH (key, &keys) {
        struct snapshot found = { 0 };
        int r = read_snapshot(ws, *key, &found);
        if (r == -ENOENT)
            continue;
        TRY(r);
        TRY(history_step_at(ws->volume, found.moment, &found.step));
        found.label = xstrdup(*key + strlen(prefix));
        VEC_PUSH(out, found);
    }
    VEC_SORT(out, by_serial);
    return 0;
}
