/* The real values of a run's credentials. Safe from any thread. */
#pragma once

#include "sandbox/proxy/scrub.h"
#include "sandbox/proxy/settings.h"

struct vault;

/* Borrows the policy. A command is given up once `stop` is readable. */
struct vault *vault_new(const struct proxy_policy *policy, int stop)
    __attribute__((returns_nonnull));
void vault_free(struct vault *vault); /* NULL is fine. */

/* Appends the present value, running the credential's command if the last one is too old. A
 * command's failure is -EIO and a login's -EPERM, which no client retries; both with a message. */
int vault_value(struct vault *vault, const struct credential *credential, struct buf *out);
/* Runs the commands of this host's credentials that have never run, and reads its logins: the host
 * may show a value that it was given by someone else. */
void vault_learn(struct vault *vault, const struct endpoint *host);
/* Adds the values of all credentials, and the last few that each has had, if at least so long. */
void vault_scrub(struct vault *vault, size_t shortest, struct scrub *scrub);
