/* A git remote, reached from a quarantine: no ref or object of the repository changes. */
#pragma once

#include "sync/git/quarantine.h"

#define REMOTE_PREFIX "refs/wsfs/"

struct remote {
    struct quarantine *q; /* borrowed */
    char *label;          /* as the user knows it, without credentials */
    char *url;
    struct strings options; /* for git, from the remote's settings */
    struct refs refs;       /* all that it advertises */
};

/* `given` is a remote's name, a URL or a path; NULL chooses as git would. Lists its refs. */
int remote_open(struct quarantine *q, const char *given, bool to_push, struct remote *out);
void remote_drop(struct remote *remote);

/* Zero if it has no such ref. */
struct oid remote_find(const struct remote *remote, const char *ref);
/* Brings advertised commits, one id a line, into the quarantine. */
int remote_fetch(struct remote *remote, const struct buf *ids);
/* Leaves out of `revs` the history that the remote is known to have. */
int remote_exclude(struct remote *remote, struct buf *revs);
/* Moves the ref. -ESTALE if someone else has moved it since remote_open. */
int remote_push(struct remote *remote, const char *ref, const struct oid *id);
