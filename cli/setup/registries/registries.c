/* Only the user's own settings count. The repository's must not widen what an agent reaches. */
#include "cli/setup/registries/registries.h"

#include "cli/setup/registries/manager.h"
#include "util/text.h"

/* How a manager can be made to ask the proxy for a registry on the host's loopback. */
enum local_way {
    LOCAL_ALWAYS,
    LOCAL_BY_NO_PROXY,
    LOCAL_NEVER,
};

static const struct kind {
    const char *name;
    int (*grant)(struct manager *manager);
    enum local_way local_way;
} kinds[] = {
    { "cargo", manager_cargo, LOCAL_BY_NO_PROXY }, { "go", manager_go, LOCAL_NEVER },
    { "gradle", manager_gradle, LOCAL_NEVER },     { "maven", manager_maven, LOCAL_NEVER },
    { "npm", manager_npm, LOCAL_BY_NO_PROXY },     { "pip", manager_pip, LOCAL_ALWAYS },
    { "uv", manager_uv, LOCAL_BY_NO_PROXY },
};

/* A no_proxy that the user has passed in stays as it is. */
static void narrow_no_proxy(const struct kind *kind, const struct manager *manager)
{
    static const char *const lists[] = { "127.0.0.1,::1", "localhost,::1", "::1" };
    struct setup *setup = manager->setup;
    const char *before = env_get(&setup->env, "no_proxy");
    if (before && !text_equal(before, lists[0]) && !text_equal(before, lists[1]))
        return;
    bool by_name = manager->by_name || (before && text_equal(before, lists[0]));
    bool by_address = manager->by_address || (before && text_equal(before, lists[1]));
    const char *left = lists[by_address + (by_name && by_address)];
    env_set(&setup->env, "no_proxy", left);
    strings_adopt(&setup->warnings, xformat("%s's registry is on this machine, so servers in the "
                                            "sandbox are reached only as %s",
                                            kind->name, left));
}

static void advise_forward(const struct kind *kind, const struct manager *manager)
{
    AUTO(strings) struct strings forwards = { 0 };
    AUTO(mem) char *port = xformat("%u", manager->local.port);
    config_get_all(&manager->setup->config, "wsfs.sandbox.forward", &forwards);
    if (!strings_has(&forwards, port))
        strings_adopt(&manager->setup->warnings,
                      xformat("%s's registry is at %s, which is the sandbox's own; "
                              "wsfs.sandbox.forward %s reaches it, for uploads too",
                              kind->name, manager->local.host, port));
}

static int grant(struct setup *setup, const struct kind *kind)
{
    struct manager manager = { setup };
    int r = kind->grant(&manager);
    if (r < 0)
        return fail(r, "cannot find %s's registries: %s", kind->name, error_text(r));
    if (manager.local.port && kind->local_way == LOCAL_BY_NO_PROXY)
        narrow_no_proxy(kind, &manager);
    if (manager.local.port && kind->local_way == LOCAL_NEVER)
        advise_forward(kind, &manager);
    return 0;
}

int registries_grant(struct setup *setup, const char *name)
{
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (text_equal(name, kinds[i].name))
            return grant(setup, &kinds[i]);
    return fail(EINVAL,
                "'%s' is not npm (which serves pnpm and Yarn too), pip, uv, go, cargo, maven or "
                "gradle; allow another registry with --allow-host 'GET,HEAD HOST'",
                name);
}
