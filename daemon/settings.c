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
    AUTO(ws_list) struct ws_list all = { 0 };
    *out = (struct settings){ .keep = 7 * 24 * 3600ULL, .keep_ignored = 1ULL << 30 };
    TRY(config_load(repo, &config));
    TRY(config_get_size(&config, "wsfs.quota", &out->quota));
    TRY(config_get_duration(&config, "wsfs.keep", &out->keep));
    TRY(config_get_size(&config, "wsfs.keepIgnored", &out->keep_ignored));
    registry_list(registry, &all);
    VEC_EACH (ws, &all)
        settings_limit(out, *ws);
    return 0;
}
