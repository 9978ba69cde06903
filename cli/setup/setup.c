#include "cli/setup/setup.h"

#include <stdio.h>

#include "cli/setup/forwards.h"
#include "cli/setup/git_settings.h"
#include "cli/setup/profiles/own_setup.h"
#include "cli/setup/profiles/profiles.h"
#include "cli/setup/project.h"
#include "cli/setup/registries/registries.h"
#include "cli/setup/visible_paths.h"
#include "sandbox/launch/caches.h"
#include "sandbox/launch/environment.h"
#include "sandbox/launch/sandbox.h"
#include "secrets/known/placeholder.h"
#include "secrets/rules/words.h"
#include "util/text.h"

#define SECTION "wsfs.sandbox."

void setup_drop(struct setup *setup)
{
    config_drop(&setup->config);
    venue_drop(&setup->venue);
    proxy_policy_drop(&setup->policy);
    forwards_drop(&setup->forwards);
    sandbox_layout_drop(&setup->layout);
    strings_drop(&setup->env);
    strings_drop(&setup->defaults);
    strings_drop(&setup->home_dirs);
    home_files_drop(&setup->home_files);
    agents_drop(&setup->agents);
    strings_drop(&setup->command);
    strings_drop(&setup->resume);
    strings_drop(&setup->resume_batch);
    buf_drop(&setup->git_config);
    strings_drop(&setup->warnings);
}

void setup_warn(const struct setup *setup)
{
    VEC_EACH (warning, &setup->warnings)
        cli_say("%s", *warning);
}

/* The other command may stand in another directory. */
static char *spell(const struct cli_given *given)
{
    const char *name = given->option->name;
    bool is_path = text_equal(name, "image") && image_is_file(given->value);
    AUTO(mem) char *path = is_path ? path_resolve(given->value) : NULL;
    return given->value ? xformat("--%s=%s", name, path ?: given->value) : xformat("--%s", name);
}

void setup_given_options(const struct cli *cli, struct strings *out)
{
    static const struct cli_option options[] = { SETUP_OPTIONS };
    VEC_EACH (given, &cli->given)
        for (size_t i = 0; i < COUNT(options); i++)
            if (text_equal(given->option->name, options[i].name))
                strings_adopt(out, spell(given));
}

int setup_probe(const struct setup *setup)
{
    AUTO(strings) struct strings remarks = { 0 };
    int r = venue_is_far(&setup->venue) ? 0 : sandbox_probe(P_tmpdir, &remarks);
    return r < 0 ? fail(ENOEXEC, "the sandbox cannot start: %s", error_text(r)) : 0;
}

/* The first part of the path that is one program's own. */
static void add_home_root(const char *path, struct strings *out)
{
    static const char *const shared[] = { ".local/share/", ".local/state/", ".local/", ".config/",
                                          ".cache/" };
    size_t lead = 0;
    for (size_t i = 0; i < COUNT(shared) && !lead; i++)
        lead = text_starts(path, shared[i]) ? strlen(shared[i]) : 0;
    strings_adopt(out, xmemdup(path, lead + strcspn(path + lead, "/")));
}

void setup_home_roots(const struct setup *setup, struct strings *out)
{
    VEC_EACH (file, &setup->home_files)
        add_home_root(file->path, out);
    VEC_EACH (dir, &setup->home_dirs)
        add_home_root(*dir, out);
    VEC_EACH (agent, &setup->agents) {
        AUTO(strings) struct strings state = { 0 };
        profile_list_builtin(agent->name, "state", &state);
        VEC_EACH (path, &state)
            add_home_root(*path, out);
    }
    strings_sort(out);
}

static int check_keys(const struct config *config)
{
    VEC_EACH (entry, config) {
        if (!text_starts(entry->key, SECTION))
            continue;
        const char *name = entry->key + strlen(SECTION);
        if (!word_in(name, strlen(name), "share env registry forward cache packagecaches"))
            return fail(EINVAL,
                        "there is no setting %s; " SECTION
                        "* has share, env, registry, forward, cache and packageCaches",
                        entry->key);
    }
    return 0;
}

/* A setting serves many shells, so only a variable that was asked for just now is missed. */
static int load_environment(const struct cli *cli, struct setup *setup)
{
    AUTO(strings) struct strings entries = { 0 };
    config_get_all(&setup->config, SECTION "env", &entries);
    size_t settings = entries.count;
    cli_values(cli, "env", &entries);
    for (size_t i = 0; i < entries.count; i++) {
        int r = environment_add(&setup->env, entries.items[i]);
        if (r == -ENOENT && i >= settings)
            strings_add(&setup->warnings, error_text(r));
        else if (r < 0 && r != -ENOENT)
            return fail(r, "%s: %s", i < settings ? SECTION "env" : "--env", error_text(r));
    }
    return 0;
}

static int load_grants(const struct cli *cli, struct setup *setup)
{
    setup->policy = proxy_policy_new();
    VEC_EACH (entry, &setup->config)
        TRY(proxy_policy_set(setup->policy, entry->key, entry->value));
    AUTO(strings) struct strings rules = { 0 };
    cli_values(cli, "allow-host", &rules);
    VEC_EACH (rule, &rules)
        TRY(proxy_policy_add_rule(setup->policy, PROXY_ALLOW, *rule));

    AUTO(strings) struct strings profiles = { 0 };
    cli_values(cli, "agent", &profiles);
    VEC_EACH (profile, &profiles)
        TRY(profile_apply(setup, *profile));

    AUTO(strings) struct strings managers = { 0 };
    config_get_all(&setup->config, SECTION "registry", &managers);
    cli_values(cli, "registry", &managers);
    strings_sort(&managers);
    setup->has_registries = managers.count;
    VEC_EACH (manager, &managers)
        TRY(registries_grant(setup, *manager));
    if (cli_value(cli, "on") &&
        (strings_has(&managers, "maven") || strings_has(&managers, "gradle")))
        strings_add(&setup->warnings, "Maven and Gradle reach no registry from another machine, "
                                      "since Java ignores the proxy variables");
    return 0;
}

static int load_caches(const struct cli *cli, struct setup *setup)
{
    bool usual = true;
    TRY(config_get_bool(&setup->config, SECTION "packageCaches", &usual));
    if (usual)
        caches_add_usual(&setup->layout, &setup->defaults, &setup->warnings);
    caches_pin_pnpm_store(&setup->layout, cli->repo.worktree, usual, &setup->defaults);
    AUTO(strings) struct strings paths = { 0 };
    config_get_all(&setup->config, SECTION "cache", &paths);
    VEC_EACH (path, &paths) {
        int r = caches_add_path(&setup->layout, *path);
        if (r == -ENOENT)
            strings_adopt(&setup->warnings, xformat(SECTION "cache: %s", error_text(r)));
        else if (r < 0)
            return fail(r, SECTION "cache: %s", error_text(r));
    }
    return 0;
}

int setup_load(const struct cli *cli, struct setup *setup)
{
    TRY(config_load(&cli->repo, &setup->config));
    TRY(check_keys(&setup->config));
    git_settings_copy(setup);
    TRY(venue_load(cli, &setup->config, &setup->venue, &setup->layout, &setup->env,
                   &setup->warnings));
    TRY(load_environment(cli, setup));
    TRY(load_grants(cli, setup));
    struct secret_key key;
    TRY(secret_key_load(cli->repo.store, &key));
    TRY(proxy_policy_resolve(setup->policy, cli->repo.worktree, &key));
    AUTO(strings) struct strings shares = { 0 };
    bool is_far = venue_is_far(&setup->venue);
    if (!is_far)
        config_get_all(&setup->config, SECTION "share", &shares);
    TRY(visible_paths_plan(&cli->repo, venue_is_host(&setup->venue), &shares, &setup->layout,
                           &setup->warnings));
    project_add_paths(cli, &setup->layout);
    TRY(is_far ? 0 : load_caches(cli, setup));
    TRY(own_setup_load(&cli->repo, &key, setup));
    return forwards_load(cli, setup);
}

uint64_t setup_quota(const struct setup *setup)
{
    uint64_t quota = 0;
    return config_get_size(&setup->config, "wsfs.quota", &quota) < 0 ? 0 : quota;
}
