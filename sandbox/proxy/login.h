/* A subscription's access token, in the file where an agent on the host keeps it. The file is only
 * ever read: a refresh token works once, so renewing from here would log the host out. */
#pragma once

#include "util/json.h"

struct login_format {
    const char *object, *token; /* the token is file[object][token] */
    const char *expiry;         /* beside it, in milliseconds; NULL if the token is a JWT */
    const char *renewal;        /* what a person does for a new one */
};

/* Appends the present token. -EPERM, saying what to do, if there is none or it has expired; one
 * that has expired is appended all the same. */
int login_read(const char *path, const struct login_format *format, struct buf *out);
/* The claims of a JSON Web Token, unverified, or NULL. The caller owns them. */
json_t *login_claims(const char *token);
