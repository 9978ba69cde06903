/* A run's certificate authority. Its key is never written anywhere. Safe from any thread. */
#pragma once

#include <openssl/types.h>

#include "util/buf.h"

struct authority;

/* It lasts as long as the process. */
int authority_new(struct authority **out);
/* Appends its certificate, as PEM. */
int authority_certificate(const struct authority *authority, struct buf *out);
/* The server's side of a connection, with a certificate for this name or address. */
int authority_pose_as(const struct authority *authority, const char *host, SSL **out);
