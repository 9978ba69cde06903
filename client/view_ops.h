/* Questions about views, and changes to private ones, that every kind of plan needs. */
#pragma once

#include "client/view.h"

/* As view_stat, but an absent path is no error: *out is then all zero. */
int view_probe(struct view *view, const char *path, struct attr *out);
/* The same, and a directory counts as absent. */
int view_probe_file(struct view *view, const char *path, struct attr *out);
/* The same, and only what git can store counts: a regular file or a link. */
int view_probe_blob(struct view *view, const char *path, struct attr *out);
/* Returns the mode at the path, or 0, and appends a link's target. */
int view_look_up(struct view *view, const char *path, struct buf *target);
/* Feeds a file's bytes, or a link's target, to `take`. */
int view_stream(struct view *view, const struct attr *attr, piece_fn *take, void *context);
/* The same for a search, at a cost that follows the data: past the first `head` bytes, a hole
 * stands as at most `hole_max` zeros. */
int view_skim(struct view *view, const struct attr *attr, uint64_t head, uint64_t hole_max,
              piece_fn *take, void *context);
/* As view_note, but a missing note is empty. */
int view_probe_note(struct view *view, const char *name, struct buf *out);
/* Appends a file's bytes or a link's target; nothing if `attr` is absent. */
int view_read_probed(struct view *view, const char *path, const struct attr *attr, size_t limit,
                     struct buf *out);

/* 1 if both are absent, or of one type and with the same contents, else 0. Modes do not count. */
int view_same_probed(struct view *a, const struct attr *in_a, struct view *b,
                     const struct attr *in_b);
/* 1 if git would see no difference between the two sides of a change, else 0. Contents that are no
 * longer kept differ. */
int view_change_is_none(struct view *before, struct view *after, const struct change *change);
/* The same for whatever the two views have at a path. */
int view_same_at(struct view *a, struct view *b, const char *path);
/* 1 if the views have the same files, else 0. */
int view_same_files(struct view *a, struct view *b);
/* 1 if anything but directories lies under this one, else 0. */
int view_holds_files(struct view *view, const char *dir);
/* The length of the first parent of `path` that exists and is no directory, or 0. */
ssize_t view_obstacle(struct view *view, const char *path);

/* Removes the directory if it is empty; returns 1 if it did. */
int view_remove_empty(struct view *view, const char *dir);
/* The same for each parent of `path` in turn, up to one that `keep`, if given, has. */
int view_remove_parents(struct view *view, const char *path, struct view *keep);
/* Makes `path` what it is in `source`: the same file or link, a directory, or nothing. */
int view_mirror(struct view *view, const char *path, struct view *source);

/* Makes the note or link of this name what it is in `source`. It works on a live view too. */
int view_copy_note(struct view *view, const char *name, struct view *source);

/* As view_link, but a missing link is no error: *out is then NULL. */
int view_probe_link(struct view *view, const char *name, struct view **out);
/* Frees *view, and puts `next` in its place. */
void view_replace(struct view **view, struct view *next);
