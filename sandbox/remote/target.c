#include "sandbox/remote/target.h"

#include "secrets/rules/words.h"
#include "util/error.h"
#include "util/process.h"
#include "util/text.h"

#define SECTION "wsfs.target."
#define KEYS "url command directory image template accountissandbox patience deadline"
#define SSH "ssh://"
#define KUBE "kube://"

enum {
    PATIENCE_DEFAULT = 5 * 60,
    DEADLINE_DEFAULT = 24 * 3600,
    SECONDS_MAX = 366 * 24 * 3600,
};

void remote_target_drop(struct remote_target *target)
{
    free(target->name);
    free(target->address);
    free(target->directory);
    free(target->image);
    free(target->template);
}

/* The caller owns the result, which is NULL if the key is unset or empty. */
static char *get(const struct config *config, const char *lead, const char *name)
{
    AUTO(mem) char *key = xformat("%s%s", lead, name);
    const char *value = config_get(config, key);
    return value && *value ? xstrdup(value) : NULL;
}

static int get_seconds(const struct config *config, const char *lead, const char *name,
                       uint64_t *value)
{
    AUTO(mem) char *key = xformat("%s%s", lead, name);
    TRY(config_get_duration(config, key, value));
    return *value && *value <= SECONDS_MAX
               ? 0
               : fail(EINVAL, "%s must be from a second to a year", key);
}

static int check_keys(const struct config *config, const char *lead)
{
    VEC_EACH (entry, config) {
        const char *name = text_starts(entry->key, lead) ? entry->key + strlen(lead) : NULL;
        if (name && !strchr(name, '.') && !word_in(name, strlen(name), KEYS))
            return fail(EINVAL,
                        "there is no setting %s; a target has url, command, directory, image, "
                        "template, accountIsSandbox, patience and deadline",
                        entry->key);
    }
    return 0;
}

static int parse_ssh(const char *url, struct remote_target *out)
{
    const char *host = url + strlen(SSH);
    size_t len = strcspn(host, "/");
    if (!len || *host == '-' || strstr(host, "@-") || strcspn(host, " \t\n") < len)
        return fail(EINVAL, "'%s' is not ssh://[USER@]HOST[:PORT][/DIRECTORY]", url);
    out->kind = TARGET_SSH;
    out->address = xformat(SSH "%.*s", (int)len, host);
    if (host[len] && host[len + 1]) {
        free(out->directory);
        out->directory = xstrdup(host + len + (host[len + 1] == '~'));
    }
    return 0;
}

/* The current context is written out, since it may be another by the time the pod is deleted. */
static int parse_kube(const char *url, struct remote_target *out)
{
    const char *context = url + strlen(KUBE), *slash = strrchr(context, '/');
    AUTO(buf) struct buf current = { 0 };
    AUTO(mem) char *kubectl = process_find("kubectl");
    if (!slash || !slash[1])
        return fail(EINVAL, "'%s' is not kube://CONTEXT/NAMESPACE", url);
    if (!kubectl)
        return fail(ENOENT, "%s needs kubectl, which is not on PATH", url);
    if (slash == context &&
        process_run(&(struct process_spec){ ARGV(kubectl, "config", "current-context") }, NULL,
                    &current, NULL) != 0)
        return fail(ENOENT, "'%s' names no context, and kubectl has no current one", url);
    buf_chomp(&current);
    out->kind = TARGET_KUBE;
    out->address = xformat(KUBE "%s%s", buf_text(&current), context);
    return 0;
}

static int choose_kind(const char *url, char **command, struct remote_target *out)
{
    if (url && *command)
        return fail(EINVAL, "the target '%s' has both a URL and a command; keep one", out->name);
    if (url && text_starts(url, SSH))
        return parse_ssh(url, out);
    if (url && text_starts(url, KUBE))
        return parse_kube(url, out);
    if (url)
        return fail(EINVAL, "'%s' is neither ssh://HOST nor kube://CONTEXT/NAMESPACE", url);
    if (!*command)
        return fail(
            ENOENT,
            "there is no target '%s'; give ssh://HOST or kube://CONTEXT/NAMESPACE, or set " SECTION
            "%s.url or .command",
            out->name, out->name);
    out->kind = TARGET_COMMAND;
    out->address = TAKE(*command);
    return 0;
}

int target_load(const struct config *config, const char *name, const char *worktree,
                struct remote_target *out)
{
    AUTO(mem)
    char *lead = xformat(SECTION "%s.", name), *account = xformat("%saccountIsSandbox", lead);
    AUTO(mem) char *url = strstr(name, "://") ? xstrdup(name) : get(config, lead, "url");
    AUTO(mem)
    char *command = get(config, lead, "command"), *template = get(config, lead, "template");
    *out = (struct remote_target){ .name = text_safe(name),
                                   .directory = get(config, lead, "directory"),
                                   .image = get(config, lead, "image"),
                                   .patience = PATIENCE_DEFAULT,
                                   .deadline = DEADLINE_DEFAULT };
    if (template)
        out->template = *template == '/' ? TAKE(template)
                        : text_starts(template, "~/")
                            ? path_join(getenv("HOME") ?: "/", template + 2)
                            : path_join(worktree, template);
    TRY(check_keys(config, lead));
    TRY(choose_kind(url, &command, out));
    out->directory = out->directory ?: xstrdup(".local/state/wsfs/far");
    if (text_starts(out->directory, "~/"))
        memmove(out->directory, out->directory + 2, strlen(out->directory) - 1);
    TRY(config_get_bool(config, account, &out->account_is_sandbox));
    TRY(get_seconds(config, lead, "patience", &out->patience));
    return get_seconds(config, lead, "deadline", &out->deadline);
}

void target_add_kubectl(const struct remote_target *target, struct strings *argv)
{
    const char *context = target->address + strlen(KUBE), *slash = strrchr(context, '/') ?: context;
    strings_add(argv, "kubectl");
    strings_adopt(argv, xformat("--context=%.*s", (int)(slash - context), context));
    strings_adopt(argv, xformat("--namespace=%s", slash + 1));
}
