/* The real secrets that must not be printed. The trees hold none, so they are read from the host.
 * They are kept with the checkout. */
#pragma once

#include "client/view.h"
#include "secrets/known/known.h"
#include "sync/git/checkout.h"

/* Learns where the host keeps credentials, from the scan that the view descends from and from the
 * latest scans. changeset_make, step_log_json and gate_open call it. */
int known_values_learn(struct checkout *checkout, struct view *view);
/* The values in those files and in git's configuration; NULL if there are none. Borrowed for as
 * long as the checkout lives. */
int known_values_get(struct checkout *checkout, const struct secret_known **out);
/* Appends the text, redacted. Returns 1 if it held a value, else 0. */
int known_values_redact(struct checkout *checkout, const char *text, struct buf *out);
