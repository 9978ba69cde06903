#include "daemon/settings.h"

#include "sync/git/config.h"

void settings_limit(const struct settings *settings, struct ws *ws)
{
    AUTO(volume) struct volume *origin = NULL;
    if (volume_link(ws->volume, LINK_FORKED_FROM, &origin) == 0)
        volume_limit(ws->volume, origin, settings->quota);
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
    VEC_EACH (ws, &all)
        if (quota_read >= 0)
            settings_limit(out, *ws);
    return MIN(quota_read, MIN(keep_read, ignored_read));
}
