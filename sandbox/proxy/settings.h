/* The inside of a policy, for the proxy's own files. */
#pragma once

#include "sandbox/proxy/rule.h"

struct credential {
    char *name;
    /* The settings as they were written, or NULL. */
    char *host, *env, *command, *file, *ttl, *header, *base_url_env, *base_path;
    char *given; /* the value, where it is not the variable's; or NULL */
    /* For a subscription; else `login` is NULL. */
    const struct login_format *login;
    char *login_file;
    struct rules requests; /* the only ones that get its token */
    /* Once resolved: */
    struct endpoint bound;
    int64_t lifetime; /* of what the command prints, in nanoseconds */
    char *value;      /* NULL with a command or a login */
    char *placeholder;
};

struct proxy_policy {
    struct rules rules;
    VEC(struct credential) credentials;
    int64_t timeout, ask_timeout; /* nanoseconds */
    struct strings env;           /* the host's, once resolved */
};

enum {
    CREDENTIAL_LIMIT = 16 << 10, /* bytes in a value */
};

/* Whether some credential is bound to the host. */
bool policy_binds(const struct proxy_policy *policy, const struct endpoint *host);

/* Checks the settings and fills in the rest. */
int credential_resolve(struct credential *credential, const struct strings *env,
                       const char *worktree, const struct secret_key *key);
/* -EINVAL unless the value can be sent in a header. The message reads on from its source's name. */
int credential_check_value(const struct buf *value);
