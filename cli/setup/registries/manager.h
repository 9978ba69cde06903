/* What the files for each package manager share. A manager's own settings never enter the sandbox:
 * its addresses are read from them, and written anew without their logins. */
#pragma once

#include "cli/setup/setup.h"
#include "secrets/formats/format.h"

#define MANAGER_NOTICE "wsfs writes this file anew for each run that is given this registry."

/* One manager's grants. */
struct manager {
    struct setup *setup;
    /* Of its addresses, the last one on 127.0.0.1 or localhost, which are the sandbox's own. */
    struct endpoint local;
    bool by_name, by_address; /* which of those two it uses */
};

/* Allows reading from the URL's host, and appends the URL without any login or query. Returns 1, or
 * 0 for what is not a web address, such as a directory. */
int manager_allow_url(struct manager *manager, const char *url, struct buf *bare);
/* The same without allowing anything. */
int manager_strip_url(const char *url, struct buf *bare);
/* Allows each URL in `list`, and gives `variable`, unless it is NULL, the same list. */
int manager_allow_list(struct manager *manager, const char *variable, const char *list,
                       const char *separators);
/* Allows fetching from a git repository at a bare URL whose host is allowed. */
int manager_allow_fetch(struct manager *manager, const char *bare);
int manager_allow_rules(struct manager *manager, const char *const *rules);
/* Whether a bare URL is at this host, on the usual port. */
bool manager_is_at(const char *bare, const char *host);

/* Appends what a program prints. It runs outside the repository. */
int manager_ask(const char *const *argv, struct buf *answer);
/* $VARIABLE/name if that is an absolute path, else ~/usual/name. `variable` may be NULL. The caller
 * owns it. */
char *manager_path(const char *variable, const char *usual, const char *name);
/* Returns 1, or 0 if there is no such file. */
int manager_read(const char *path, struct buf *out);
/* The same for a file's fields. It is hidden if it lies in a directory that the sandbox has. */
int manager_read_fields(struct manager *manager, const char *path, enum format_id format,
                        struct document *out);
/* What a name has between these two, which the caller owns; or NULL. */
char *manager_between(const char *name, const char *prefix, const char *suffix);
/* Appends a string as TOML and YAML write it. */
void manager_quote(struct buf *out, const char *text);
/* A read-only file of this run's alone, at an absolute path. */
int manager_add_file(struct manager *manager, const char *path, const struct buf *text);

int manager_cargo(struct manager *manager);
int manager_go(struct manager *manager);
int manager_gradle(struct manager *manager);
int manager_maven(struct manager *manager);
int manager_npm(struct manager *manager);
int manager_pip(struct manager *manager);
int manager_uv(struct manager *manager);
