/* Network rules: [METHODS] HOST[:PORT][/PATH]. */
#pragma once

#include "sandbox/proxy/address.h"
#include "sandbox/proxy/policy.h"
#include "sandbox/proxy/url.h"

struct rule {
    enum proxy_grant grant;
    uint32_t methods;     /* a bit for each that it lists; 0 for any */
    bool wildcard;        /* any name beneath the host; any host at all if that is "" */
    struct endpoint host; /* without the wildcard */
    char *glob;           /* for the decoded path, less its first slash; NULL for any path */
};

struct rules {
    struct rule *items;
    size_t count, room;
};

enum verdict {
    VERDICT_ALLOW,
    VERDICT_ASK,
    VERDICT_DENY,
};

enum reach {
    REACH_NONE,
    REACH_SOME, /* each request has to be judged */
    REACH_ALL,
};

/* -EINVAL, with a message that quotes the rule. */
int rules_add(struct rules *rules, enum proxy_grant grant, const char *text);
void rules_drop(struct rules *list);

enum reach rules_reach(const struct rules *rules, const struct endpoint *host);
/* Whether some rule covers this name, at any port. A rule for `*` counts only with `any`. */
bool rules_cover_name(const struct rules *rules, const struct endpoint *name, bool any);
/* Whether the verdict on this method at this host depends on the path. */
bool rules_need_path(const struct rules *rules, const struct endpoint *host, const char *method);
/* `path` is normalised, strictly if rules_need_path(). */
enum verdict rules_judge(const struct rules *rules, const struct endpoint *host, const char *method,
                         const char *path);
/* Whether the proxy may connect there: the address is public, or some rule names it. */
bool rules_admit(const struct rules *rules, const struct address *address, uint16_t port);
/* Appends the narrowest rule that allows the request; `method` and `path` may be "". */
void rule_suggest(struct buf *out, const struct endpoint *host, const char *method,
                  const char *path);
