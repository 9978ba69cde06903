/* A person's remarks on a workspace, and the replies to them. They are notes of the catalog, so no
 * step, undo or restore touches them. Each note is written once, under a name of its own: writers
 * need no lock, and two machines' comments join as a union. Each change is durable on return. */
#pragma once

#include "client/workspace.h"
#include "sync/review/place.h"

enum {
    COMMENT_ID_LEN = 8, /* hex digits */
    COMMENT_TEXT_MAX = 8 << 10,
    COMMENT_REPLY_TEXT_MAX = 4 << 10,
    COMMENTS_MAX = 1000,
    /* For each kind of author, so that an agent cannot use up the person's. */
    COMMENT_REPLIES_MAX = 20,
    COMMENTS_REPLIES_MAX = 1000,
};

enum comment_author {
    BY_PERSON,
    BY_AGENT,
    COMMENT_AUTHORS,
};

extern const char *const comment_author_names[COMMENT_AUTHORS];

/* Texts are UTF-8, redacted, and without control characters other than line breaks and tabs. */
struct comment_reply {
    char id[COMMENT_ID_LEN + 1];
    enum comment_author author;
    int64_t time;
    char *text;
};

struct comment {
    char id[COMMENT_ID_LEN + 1];
    int64_t time;
    char *text;
    struct place place; /* as it is now; of a resolved one, as it was written */
    struct buf quote;   /* the lines that it was written about, redacted, if they are known */
    uint64_t moment;    /* of those lines, or 0 */
    bool resolved;
    VEC(struct comment_reply) replies; /* oldest first */
};

struct comments {
    struct comment *items; /* oldest first */
    size_t count, room;
};

void comments_drop(struct comments *list);

/* Whose comments. The checkout is that of the workspace's working tree. */
struct commented {
    struct client *client;
    struct checkout *checkout;
    const struct workspace *workspace;
};

/* Sets out[i] to the number of open comments of workspaces[i]. However many those are, it makes one
 * list of names and reads no comment. */
int comments_count_open(struct client *client, const struct workspace *workspaces, size_t count,
                        size_t *out);
/* The open ones, or all, with their places in a view of the workspace; NULL is its present. */
int comments_read(const struct commented *of, struct view *shown, bool all, struct comments *out);
/* 1 if the workspace has a comment with this id, else 0. */
int comments_has(const struct commented *of, const char *id);

/* The place is one in `shown`, an unchanged view of the workspace, or with NULL in its present.
 * Appends the new id. */
int comments_add(const struct commented *of, struct view *shown, const struct place *place,
                 const char *text, struct buf *id);
int comments_reply(const struct commented *of, const char *id, enum comment_author author,
                   const char *text);
/* For a person alone: nothing that serves an agent may call it. */
int comments_resolve(const struct commented *of, const char *id);

/* The rest is for comments that travel. */

bool comment_id_is_valid(const char *id);
/* Adds what the workspace lacks of comments whose places are in `files`. Returns how many comments
 * and replies were left out for being over a limit. */
int comments_join(const struct commented *of, struct view *files, const struct comments *list);
/* Notes that a remote has exactly these. */
int comments_note_synced(const struct commented *of, const struct comments *list);
/* 1 if the workspace has others than those, else 0. */
int comments_differ_from_synced(const struct commented *of);
