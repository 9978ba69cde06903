/* Knowing what has changed in a working tree without looking at every file. */
#pragma once

#include "util/buf.h"
#include "util/map.h"

/* Paths from the top of the working tree. Zero is empty. */
struct touched_dirs {
    struct map listed; /* directories to list again, and all above them */
    struct map whole;  /* directories to look at with all under them */
};

void touched_dirs_add(struct touched_dirs *touched, const char *dir);
void touched_dirs_add_parent(struct touched_dirs *touched, const char *path);
void touched_dirs_add_whole(struct touched_dirs *touched, const char *dir);
void touched_dirs_drop(struct touched_dirs *touched);

struct watch;

/* NULL if the system has no more inotify instances to give. */
struct watch *watch_new(void);
void watch_free(struct watch *watch);
/* Call before listing the directory, which is open as `fd`. Safe from any thread. */
void watch_add(struct watch *watch, int fd, const char *path);
/* The same at half the cost, by the path under `top`, while nothing renames directories. */
void watch_add_under(struct watch *watch, const char *top, const char *path);
/* Whether every directory that was added is watched. */
bool watch_complete(const struct watch *watch);
/* Adds what has happened since the last call. False if some of it was lost. */
bool watch_drain(struct watch *watch, struct touched_dirs *out);
/* Whether inotify hears of all writes on this type of filesystem. */
bool watch_trusts(const char *type);

/* Appends the files under `worktree` that some process can write to through memory, unseen. */
void watch_mapped(const char *worktree, struct strings *out);
