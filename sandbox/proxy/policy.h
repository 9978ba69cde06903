/* What a sandbox may reach, and with which credentials. Fill a policy, resolve it, and from then on
 * only read it. Every failure leaves a message that names the rule or setting. */
#pragma once

#include "util/buf.h"

enum proxy_grant {
    PROXY_ALLOW,
    PROXY_ASK,
};

struct proxy_policy;

struct proxy_policy *proxy_policy_new(void) __attribute__((returns_nonnull));
void proxy_policy_free(struct proxy_policy *policy);
DEFINE_DROP(proxy_policy, proxy_policy_free)

/* `rule` is [METHODS] HOST[:PORT][/PATH]. */
int proxy_policy_add_rule(struct proxy_policy *policy, enum proxy_grant grant, const char *rule);
/* Takes one setting, such as "wsfs.net.allow" or "wsfs.credential.api.host". Keys outside wsfs.net
 * and wsfs.credential are passed over, so a whole configuration can be fed in. Rules add up; of the
 * other keys the last wins. `value` is NULL for a key that stands alone. */
int proxy_policy_set(struct proxy_policy *policy, const char *key, const char *value);
/* Whether some credential puts its placeholder in this variable. */
bool proxy_policy_has_credential(const struct proxy_policy *policy, const char *variable);

struct endpoint;

/* Whether such a credential is for this host. */
bool proxy_policy_sends(const struct proxy_policy *policy, const char *variable,
                        const struct endpoint *host);
/* Gives a credential a value that is in no variable. */
void proxy_policy_set_value(struct proxy_policy *policy, const char *name, const char *value);

struct login_format;

/* Makes a credential's value the token that `file` has at each use. It opens a whole account, so it
 * goes only into `requests`: rules, ending with NULL, which are allowed too. Borrows `format`. */
int proxy_policy_set_login(struct proxy_policy *policy, const char *name, const char *file,
                           const struct login_format *format, const char *const *requests);

struct secret_key;

/* Checks that the settings fit together, and reads what they need from this process's environment
 * (values, the upstream proxy) and from files, whose paths start at `worktree`. It runs no command.
 * `key` is the repository's, so that a placeholder is the one that its masked file shows. */
int proxy_policy_resolve(struct proxy_policy *policy, const char *worktree,
                         const struct secret_key *key);

/* What the sandbox has in a credential's variable, or NULL. */
const char *proxy_policy_placeholder(const struct proxy_policy *policy, const char *variable);
/* Appends the real values that are known without running a command. */
void proxy_policy_values(const struct proxy_policy *policy, struct strings *out);

/* Whether any host's TLS is opened. */
bool proxy_policy_decrypts(const struct proxy_policy *policy);
/* Whether the sandbox needs the bundle of certificates: for that, or for the host's extra ones. */
bool proxy_policy_needs_bundle(const struct proxy_policy *policy);
/* Sets the sandbox's proxy variables, placeholders and base URLs in `env`, over all that is
 * there but no_proxy. `ports` are those of the first entrances. `bundle` is the path at which the
 * sandbox sees the bundle from proxy_open; with NULL the certificate variables are left alone. */
void proxy_policy_environment(const struct proxy_policy *policy, const uint16_t *ports,
                              const char *bundle, struct strings *env);
