/* The certificate authorities that the host trusts. */
#pragma once

#include "util/buf.h"

/* The variables through which programs take a file of certificates. It ends with NULL. */
extern const char *const trust_variables[];
/* Where systems keep their roots, likewise. */
extern const char *const trust_system_bundles[];

/* Whether the environment names any certificates but the system's. */
bool trust_is_custom(const struct strings *env);
/* Appends, as PEM and once each, the system's roots and the certificates that the environment
 * names. Nothing else in those files is copied, and one that cannot be read is passed over. */
void trust_collect(const struct strings *env, struct buf *out);
/* Appends a Java trust store (JKS) of the certificates in such a bundle. */
void trust_write_java_store(const char *bundle, struct buf *out);
