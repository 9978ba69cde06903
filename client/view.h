/* Trees that the daemon holds for a command. Paths, notes, links and changes are those of
 * overlay/volume/volume.h. Free every view before its client. Most of these functions, and of those
 * in client/workspace.h, are generated from the table in client/protocol.h. */
#pragma once

#include "client/client.h"

struct view;

/* Each of these is a private copy of one instant, which costs nothing to make. */

/* NAME, with pages dirtied through mmap included, or NAME@POINT. It ends the workspace's steps. */
int view_open(struct client *client, const char *spec, struct view **out);
/* The present of NAME, without disturbing what runs there. */
int view_peek(struct client *client, const char *name, struct view **out);
/* The connection's working tree, scanned now: no secrets, and a private .git. With `rev`, tracked
 * files come from that commit. */
int view_host(struct client *client, const char *rev, struct view **out);
int view_empty(struct client *client, struct view **out);
int view_copy(struct view *view, struct view **out);
/* An earlier moment (overlay/volume/history.h) of an unchanged view of a workspace. It costs the
 * rows in between, so walk backwards from one result to the next. */
int view_rewind(struct view *view, uint64_t moment, struct view **out);
/* -ENOENT if there is no such link. */
int view_link(struct view *view, const char *name, struct view **out);
/* The latest state that both descend from, by their LINK_FORKED_FROM chains; for workspaces forked
 * from the host at different times, the older scan. */
int view_ancestor(struct view *view, struct view *other, struct view **out);

/* What is kept of the history of the workspace that a view shows (overlay/volume/history.h), up to
 * the view's moment. None of these ends a step. */

/* As history_read. */
int view_steps(struct view *view, uint64_t first, uint64_t last, uint64_t most,
               struct history *out);
/* This alone may reach beyond the view's moment. */
int view_history_between(struct view *view, uint64_t after, uint64_t until, struct history *out);
/* As history_find, in the rows after a moment. It appends. */
int view_find_steps(struct view *view, enum history_clue clue, const struct strings *texts,
                    uint64_t after, struct numbers *out);
/* As history_of_paths, from the step `first` on. */
int view_history_of(struct view *view, const struct strings *paths, uint64_t first,
                    struct history *out);
/* As history_take_back. */
int view_take_back(struct view *view, struct numbers *rows, struct view **out);

/* These two are the real thing: notes and links set on them are journalled, in order, and are
 * durable after client_sync. Their files change only through a mount. */

int view_live(struct client *client, const char *name, struct view **out);
/* For what belongs to the whole store. Names under "ws/", "snapshot/" and "host/" are taken. Those
 * under "of/ID/" go when the workspace with that id does. */
int view_catalog(struct client *client, struct view **out);

void view_free(struct view *view);
DEFINE_DROP(view, view_free)
struct client *view_client(const struct view *view);
uint64_t view_moment(const struct view *view);

/* -ENOENT also where a parent is no directory. */
int view_stat(struct view *view, const char *path, struct attr *out);
int view_list(struct view *view, const char *path, struct entries *out);
ssize_t view_pread(struct view *view, uint64_t inode, uint64_t offset, void *data, size_t len);
/* Appends a file's bytes or a link's target; -EFBIG past `limit`. */
int view_read(struct view *view, const char *path, size_t limit, struct buf *out);
/* The next run of data from an offset on. Both ends are the file's size if there is none. */
int view_seek(struct view *view, const struct attr *attr, uint64_t offset, uint64_t *start,
              uint64_t *end);
/* Writes the whole file to an empty regular file, leaving holes as holes. */
int view_export(struct view *view, const struct attr *attr, int fd);
int view_changes(struct view *view, struct view *after, unsigned flags, struct changes *out);
/* As volume_lost_files. */
int view_lost_files(struct view *view, struct strings *out);
/* 1 or 0. */
int view_same_contents(struct view *a, uint64_t a_inode, struct view *b, uint64_t b_inode);

/* Changing a private copy, as volume_put_file, volume_put_dir, volume_prune_path and volume_graft
 * do. */

int view_put(struct view *view, const char *path, uint32_t mode, const void *data, size_t len);
int view_put_dir(struct view *view, const char *path);
int view_remove(struct view *view, const char *path);
/* Also works on a live view, for one purpose: to fill an empty directory that was just made through
 * the mount. The kernel has cached nothing of that yet. */
int view_graft(struct view *view, const char *path, struct view *source, const char *source_path);
int view_set_marks(struct view *view, const char *path, uint32_t marks);
int view_set_mode(struct view *view, const char *path, uint32_t permissions);

int view_note(struct view *view, const char *name, struct buf *out);
int view_set_note(struct view *view, const char *name, const struct buf *value);
/* Links to the target as it is now. NULL removes the link. */
int view_set_link(struct view *view, const char *name, struct view *target);
int view_names(struct view *view, const char *prefix, struct strings *out);
