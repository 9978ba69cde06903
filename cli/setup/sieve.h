/* The secret rules, for files of the user's home. Safe from any thread. */
#pragma once

#include "secrets/known/placeholder.h"
#include "sync/git/config.h"

struct sieve;

/* Files are judged as "~/PATH". The settings that hide and mask all count; those that reveal are
 * meant for the repository, unless they begin with "~/". `values` are masked wherever they stand.
 */
int sieve_new(const struct config *config, const struct secret_key *key,
              const struct strings *values, struct sieve **out);
void sieve_free(struct sieve *sieve); /* NULL is fine. */
DEFINE_DROP(sieve, sieve_free)

/* Differs whenever the rules or the key do. */
uint64_t sieve_stamp(const struct sieve *sieve);
/* Masks `text` in place, as the file `name` and, unless that is NULL, as `alias`, where a link led.
 * -EPERM, with the reason, if it is hidden. */
int sieve_pass(const struct sieve *sieve, const char *name, const char *alias, struct buf *text);
/* Appends the secrets that it would mask. */
void sieve_find_values(const struct sieve *sieve, const char *name, const struct buf *text,
                       struct strings *out);
