#include "daemon/settings.h"

#include "daemon/session.h"
#include "sync/git/config.h"
#include <inttypes.h>

/* Notes in the catalog, each a number: the quota, and what a workspace keeps outside its tree. */
#define NOTE_QUOTA "quota"
#define NOTE_CHARGE "of/%" PRIu64 "/charge"

static uint64_t read_number(struct registry *registry, const char *name)
{
    AUTO(buf) struct buf note = { 0 };
    volume_note(store_catalog(registry->store), name, &note);
    struct wire in = wire_from(note.data, note.len);
    return wire_get(&in);
}

static int write_number(struct registry *registry, const char *name, uint64_t number)
{
    AUTO(buf) struct buf note = { 0 };
    wire_put(&note, number);
    return volume_set_note(store_catalog(registry->store), NULL, name, number ? &note : NULL);
}

void settings_limit(struct ws *ws)
{
    AUTO(volume) struct volume *origin = NULL;
    AUTO(mem) char *name = xformat(NOTE_CHARGE, volume_id(ws->volume));
    uint64_t quota = read_number(ws->registry, NOTE_QUOTA);
    uint64_t charge = quota ? MIN(read_number(ws->registry, name), quota - 1) : 0;
    if (volume_link(ws->volume, LINK_FORKED_FROM, &origin) == 0)
        volume_limit(ws->volume, origin, quota - charge);
}

void settings_restore(struct registry *registry)
{
    AUTO(ws_list) struct ws_list all = registry_list(registry);
    VEC_EACH (ws, &all)
        if ((*ws)->mount)
            settings_limit(*ws);
}

int serve_charge(struct session *session, struct ws *ws, uint64_t bytes)
{
    AUTO(mem) char *name = xformat(NOTE_CHARGE, volume_id(ws->volume));
    TRY(write_number(session->registry, name, bytes));
    settings_limit(ws);
    return 0;
}

int settings_apply(struct registry *registry, const struct repo *repo, struct settings *out)
{
    AUTO(config) struct config config = { 0 };
    AUTO(ws_list) struct ws_list all = registry_list(registry);
    uint64_t quota = 0, keep = 7 * 24 * 3600ULL, keep_ignored = 1ULL << 30;
    *out = (struct settings){ .keep = UINT64_MAX, .keep_ignored = UINT64_MAX };
    TRY(config_load(repo, &config));
    int quota_read = config_get_size(&config, "wsfs.quota", &quota);
    int keep_read = config_get_duration(&config, "wsfs.keep", &keep);
    int ignored_read = config_get_size(&config, "wsfs.keepIgnored", &keep_ignored);
    *out = (struct settings){ quota_read < 0 ? 0 : quota, keep_read < 0 ? UINT64_MAX : keep,
                              ignored_read < 0 ? UINT64_MAX : keep_ignored };
    KEEP_ERROR;
    if (quota_read >= 0 && write_number(registry, NOTE_QUOTA, quota) == 0)
        VEC_EACH (ws, &all)
            settings_limit(*ws);
    return MIN(quota_read, MIN(keep_read, ignored_read));
}
