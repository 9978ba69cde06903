/* What a working tree on the host says about a path: whether it is ignored, its attributes, and
 * how its bytes become git's. Nothing here comes from a workspace. Submodules and nested
 * repositories answer for the paths inside them. Everything is read at first use, and kept. */
#pragma once

#include "sync/git/config.h"

struct checkout;

/* Borrows the repository. Reads nothing yet. */
struct checkout *checkout_new(const struct repo *repo);
void checkout_free(struct checkout *checkout);
DEFINE_DROP(checkout, checkout_free)
const struct repo *checkout_repo(const struct checkout *checkout);
/* The configuration of the top repository. Borrowed. */
int checkout_config(struct checkout *checkout, const struct config **out);

/* 1 if the ignore rules cover the path, else 0. The path need not exist, and whether it is tracked
 * is not considered. */
int checkout_ignores(struct checkout *checkout, const char *path, bool is_dir);

/* Call on a new checkout: `revise` then gets the path and text of each .gitignore that is read,
 * empty where the host has none, and may change the text. */
typedef int checkout_revise_fn(void *context, const char *path, struct buf *text);
void checkout_revise_ignores(struct checkout *checkout, checkout_revise_fn *revise, void *context);

/* Asks git about all these paths at once. Without it, each new path below costs a process. */
int checkout_expect(struct checkout *checkout, const struct strings *paths);
/* *value, which is borrowed, is "set", "unset", the attribute's value, or NULL. */
int checkout_attribute(struct checkout *checkout, const char *path, const char *name,
                       const char **value);

/* Both replace a regular file's bytes in place, by autocrlf, eol, ident, encodings and filters:
 * as `git add` would store them, and as `git checkout` would write them. */
int checkout_to_git(struct checkout *checkout, const char *path, struct buf *bytes);
int checkout_from_git(struct checkout *checkout, const char *path, struct buf *bytes);
/* 1 if the first of those runs a filter on the file, else 0. */
int checkout_is_filtered(struct checkout *checkout, const char *path);
/* Line ends alone: for a masked file, whose placeholders no filter should encrypt or store. */
int checkout_line_ends_to_git(struct checkout *checkout, const char *path, struct buf *bytes);

/* A place for what a later layer derives from the working tree. It is NULL at first, and `release`
 * gets it when the checkout is freed. */
void **checkout_attachment(struct checkout *checkout, void (*release)(void *));

/* Asks git for one attribute, or with NULL for all, of NUL-terminated paths; with `cached`, by the
 * index alone. Appends a path, a name and a value for each answer. */
int attributes_ask(const struct repo *repo, const char *name, bool cached, const struct buf *paths,
                   struct strings *out);

/* Appends the id, in hex, that these bytes have as a blob of the top repository. */
int checkout_blob_id(struct checkout *checkout, const struct buf *bytes, struct buf *out);
