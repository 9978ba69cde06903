#include "cli/setup/venue.h"

#include "cli/setup/devcontainer.h"
#include "sandbox/image/account.h"
#include "sandbox/launch/environment.h"
#include "util/text.h"

#define IMAGE_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

enum {
    MEMORY_MIN = 4 << 20,
    CPUS_MAX = 100000,
    PIDS_MAX = 4000000,
};

void venue_drop(struct venue *venue)
{
    image_drop(&venue->image);
    remote_target_drop(&venue->target);
}

static int load_limits(const struct cli *cli, struct run_limits *limits)
{
    const char *memory = cli_value(cli, "memory"), *cpus = cli_value(cli, "cpus");
    if (memory && (text_parse_size(memory, &limits->memory) < 0 || limits->memory < MEMORY_MIN ||
                   limits->memory > INT64_MAX))
        return fail(EINVAL, "--memory takes a size of 4m or more, such as 512m or 2g, not '%s'",
                    memory);
    char *end = NULL;
    double count = cpus ? strtod(cpus, &end) : 0;
    if (cpus && (*end || !(count >= 0.01 && count <= CPUS_MAX)))
        return fail(EINVAL, "--cpus takes a number of 0.01 or more, such as 2 or 0.5, not '%s'",
                    cpus);
    limits->millicpus = (uint64_t)(count * 1000 + 0.5);
    return cli_number(cli, "pids", 1, PIDS_MAX, &limits->pids);
}

static int load_target(const struct cli *cli, const struct config *config, struct venue *venue)
{
    struct remote_target *target = &venue->target;
    TRY(target_load(config, cli_value(cli, "on"), cli->repo.worktree, target));
    target->account_is_sandbox |= cli_flag(cli, "account-is-sandbox");
    const char *image = cli_value(cli, "image") ?: target->image;
    if (target->kind != TARGET_KUBE)
        return image ? fail(EINVAL, "an image runs on this machine or in a pod, and not on %s",
                            target->name)
                     : 0;
    if (venue->limits.pids)
        return fail(ENOTSUP, "--pids cannot be enforced, so nothing ran: a pod has no such "
                             "resource, and only its node can set podPidsLimit");
    if (image && image_is_file(image))
        return fail(EINVAL, "a cluster cannot run the tar %s; push the image, and give its name",
                    image);
    if (!image && !target->template)
        return fail(EINVAL, "a pod needs an image; pass --image, or set wsfs.target.%s.image",
                    target->name);
    return 0;
}

/* The private home would hide the tools that an image keeps at its path. */
static bool has_tools_in_home(const struct strings *env)
{
    AUTO(mem) char *home = xformat("%s/", getenv("HOME") ?: "");
    VEC_EACH (entry, env)
        if (home[1] && strstr(*entry, home))
            return true;
    return false;
}

static int enter_image(const struct cli *cli, const char *name, struct devcontainer *container,
                       struct image *image, struct sandbox_layout *layout, struct strings *env)
{
    TRY(image_open(cli->repo.store, name, cli_say, image));
    if (container->user) {
        free(image->user);
        image->user = TAKE(container->user);
    }
    TRY(image_enter(image, layout, env));
    env_set(env, "PATH", IMAGE_PATH);
    env_change(env, (const char *const *)image->env.items);
    env_set(env, "HOME", NULL);
    layout->home_stands_apart = has_tools_in_home(&image->env);
    return 0;
}

int venue_load(const struct cli *cli, const struct config *config, struct venue *venue,
               struct sandbox_layout *layout, struct strings *env, struct strings *warnings)
{
    TRY(load_limits(cli, &venue->limits));
    TRY(cli_value(cli, "on") ? load_target(cli, config, venue) : 0);
    bool is_far = venue_is_far(venue);
    if (!is_far && cli_flag(cli, "account-is-sandbox"))
        return fail(EINVAL, "--account-is-sandbox needs --on");
    const char *name = cli_value(cli, "image") ?: venue->target.image;
    environment_inherit(env, !name && !is_far);
    layout->home_stands_apart = is_far;
    if (!name)
        return 0;
    if (!*name)
        return fail(EINVAL, "--image is empty; give an image's name, a tar, or " DEVCONTAINER);
    AUTO(devcontainer) struct devcontainer container = { 0 };
    if (text_equal(name, DEVCONTAINER))
        TRY(devcontainer_load(cli, !is_far, &container, warnings));
    AUTO(mem) char *chosen = xstrdup(container.image ?: name);
    if (is_far && container.user)
        strings_add(warnings,
                    "devcontainer.json's user is left out; a pod's is 1000, or its template's");
    if (is_far) {
        free(venue->target.image);
        venue->target.image = TAKE(chosen);
    } else {
        TRY(enter_image(cli, chosen, &container, &venue->image, layout, env));
    }
    env_change(env, (const char *const *)container.env.items);
    return 0;
}
