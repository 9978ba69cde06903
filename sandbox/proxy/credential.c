/* From a credential's settings to its value and its placeholder. */
#include "sandbox/proxy/http.h"
#include "sandbox/proxy/settings.h"
#include "secrets/mask/mask.h"
#include "secrets/rules/words.h"
#include "util/error.h"
#include "util/io.h"
#include "util/process.h"
#include "util/text.h"
#include "util/thread.h"

int credential_check_value(const struct buf *value)
{
    if (!value->len)
        return fail(EINVAL, "is empty");
    if (value->len > CREDENTIAL_LIMIT)
        return fail(EINVAL, "is larger than %d KiB", CREDENTIAL_LIMIT >> 10);
    if (!http_is_value(value->data, value->len))
        return fail(EINVAL, "holds a line break or another control character");
    return 0;
}

static int check_host(struct credential *credential)
{
    const char *host = credential->host;
    if (!host)
        return fail(EINVAL, "'host' is not set; name the one host that may receive the value");
    if (strpbrk(host, "*/ "))
        return fail(EINVAL, "'host' must be one HOST[:PORT], with no scheme, path or wildcard");
    int r = endpoint_parse(host, strlen(host), PORT_HTTPS, &credential->bound);
    return r < 0 ? fail(r, "'host' is bad: %s", error_text(r)) : 0;
}

static int check_settings(struct credential *credential)
{
    TRY(check_host(credential));
    if (!credential->env)
        return fail(EINVAL, "'env' is not set; name the variable that holds the placeholder");
    if (!word_is_variable(credential->env))
        return fail(EINVAL, "'env' must be the name of a variable, such as API_KEY");
    const char *base = credential->base_url_env, *path = credential->base_path;
    if (base && (!word_is_variable(base) || text_equal(base, credential->env)))
        return fail(EINVAL, "'baseUrlEnv' must name another variable, such as API_BASE_URL");
    if (path &&
        (!base || *path != '/' || strpbrk(path, " ?#") || !http_is_value(path, strlen(path))))
        return fail(EINVAL, "'basePath' must be a path such as /v1, and needs 'baseUrlEnv'");
    const char *header = credential->header;
    if (header && (!http_is_token(header) || strcasecmp(header, "Host") == 0 ||
                   http_is_hop_field(&(struct http_head){ 0 }, header)))
        return fail(EINVAL, "'header' must name a header that can hold a key, such as X-Api-Key");
    uint64_t ttl = UINT64_MAX;
    if (credential->ttl && text_parse_duration(credential->ttl, &ttl) < 0)
        return fail(EINVAL, "'ttl' must be a time such as 900 or 15m");
    credential->lifetime = ttl < INT64_MAX / SECOND ? (int64_t)ttl * SECOND : INT64_MAX;
    return 0;
}

static int read_from_file(const struct credential *credential, const struct strings *env,
                          const char *worktree, const struct secret_key *key, struct buf *value,
                          struct buf *placeholder)
{
    const char *file = credential->file, *home = env_get(env, "HOME");
    AUTO(mem)
    char *path = *file == '/'                      ? xstrdup(file)
                 : text_starts(file, "~/") && home ? path_join(home, file + 2)
                                                   : path_join(worktree, file);
    AUTO(buf) struct buf contents = { 0 };
    int r = io_read_file(AT_FDCWD, path, SECRET_SIZE_LIMIT, &contents);
    if (r < 0)
        return fail_cause(r, "cannot read its file %s", path);
    r = secret_file_value(key, file, &contents, credential->env, value, placeholder);
    if (r == -ENOENT)
        return fail(r, "%s has no value for %s; add one, or correct 'env'", path, credential->env);
    if (r < 0)
        return fail(r, "%s cannot be parsed; see 'wsfs secrets'", path);
    return 0;
}

/* The value of a command or a login changes, so its placeholder comes from the variable. */
static void name_placeholder(const char *variable, const struct secret_key *key, struct buf *out)
{
    AUTO(mem) char *label = xformat("credential\n%s", variable);
    uint8_t digest[32];
    secret_key_digest(key, label, strlen(label), digest);
    buf_resize(out, 0);
    buf_puts(out, "wsfs_");
    text_hex(out, digest, 20);
}

static int resolve(struct credential *credential, const struct strings *env, const char *worktree,
                   const struct secret_key *key)
{
    TRY(check_settings(credential));
    AUTO(buf) struct buf value = { 0 }, placeholder = { 0 };
    int r =
        credential->file ? read_from_file(credential, env, worktree, key, &value, &placeholder) : 0;
    if (credential->command || credential->login) {
        /* Programs that load the file must end up with a placeholder that works. */
        if (r < 0 || buf_equal(&value, &placeholder))
            name_placeholder(credential->env, key, &placeholder);
        credential->placeholder = buf_take(&placeholder);
        return 0;
    }
    TRY(r);
    if (!credential->file) {
        const char *text = credential->given ?: env_get(env, credential->env);
        if (!text)
            return fail(ENOENT, "%s is not set; export it, or give a 'file' or a 'command'",
                        credential->env);
        buf_puts(&value, text);
    }
    r = credential_check_value(&value);
    if (r < 0)
        return fail(r, "the value of %s %s", credential->env, error_text(r));
    /* Also where the file shows the value as it is: the variable never holds it. */
    if (!placeholder.len || buf_equal(&value, &placeholder)) {
        buf_resize(&placeholder, 0);
        secret_placeholder(key, value.data, value.len, &placeholder);
    }
    credential->value = buf_take(&value);
    credential->placeholder = buf_take(&placeholder);
    return 0;
}

int credential_resolve(struct credential *credential, const struct strings *env,
                       const char *worktree, const struct secret_key *key)
{
    int r = resolve(credential, env, worktree, key);
    return r < 0 ? fail(r, "wsfs.credential.%s: %s", credential->name, error_text(r)) : 0;
}
