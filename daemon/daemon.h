/* The one process that has a repository's store open, and serves its mounts. */
#pragma once

/* Leaves the caller's process behind, and returns in the daemon's when that ends. If another daemon
 * has the store, it returns as soon as that one listens. Until then errors go to stderr, and
 * afterwards to the store's log. */
int daemon_main(const char *store);
/* The same for the process that a keeper starts in the place of a daemon that has died. */
int daemon_succeed(const char *store);
/* For a program that is to replace a daemon, while that still serves: whether it could. `format` is
 * that daemon's HAND_OVER_FORMAT. */
int daemon_probe(const char *store, const char *format);
