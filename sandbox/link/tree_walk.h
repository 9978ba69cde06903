/* Finding the files of a tree that are to cross, and the order in which they do. */
#pragma once

#include <sys/stat.h>

#include "util/buf.h"

/* Whether a path lies in one of the roots, if there are any, and is not one of git's locks. */
bool tree_path_travels(const struct strings *roots, const char *path);
/* Whether it is one of git's directories of objects, or lies in one. */
bool tree_path_holds_objects(const char *path);

struct tree_visitor {
    void (*found)(void *context, const char *path, const struct stat *st);
    /* A directory that cannot be read. What it holds is not known to be gone. */
    void (*barred)(void *context, const char *path, int code);
    void *context;
    /* These may be NULL: whether to read a directory that was found; and the moment before that,
     * in which the visitor may give its names, which are then not listed. */
    bool (*enters)(void *context, const char *path);
    void (*reads)(void *context, const char *path, int fd, struct strings *names);
    bool is_parallel; /* all four are then called from several threads */
};

/* It follows no link, and sees git's objects after the refs that need them. */
int tree_walk(int root, const struct strings *roots, const struct tree_visitor *visitor);

struct crossing {
    char *path;
    uint64_t stamp; /* 0 if it is gone */
    bool is_dir;
    size_t index; /* the caller's */
    int rank;
};

struct crossings {
    struct crossing *items;
    size_t count, room;
};

/* So that the receiver has lost nothing, and its .git lacks no object, wherever they are cut off.
 */
void crossings_sort(struct crossings *list);
void crossings_drop(struct crossings *list);
