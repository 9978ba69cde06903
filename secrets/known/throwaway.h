/* Placeholders for private keys that a program parses at start-up: well-formed keys of the same
 * kind and length, which open nothing. Safe from any thread. */
#pragma once

#include "secrets/known/placeholder.h"
#include "secrets/vendors/vendors.h"

/* `token` is a private key in `real`. Writes one over the same bytes of `masked`, with its armour
 * and its layout. False, with nothing written, unless it is an unencrypted RSA, EC or Edwards key.
 */
bool throwaway_write(const struct secret_key *key, const char *real, size_t len,
                     const struct vendor_token *token, char *masked);
