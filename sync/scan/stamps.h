/* Telling from stat alone that a file on the host has not changed. */
#pragma once

#include "overlay/volume/attr.h"

/* What the top of a working tree says of all the files in it. */
struct stamp_home {
    dev_t device;
    /* It is another account's. git would refuse a mount with that owner, and a sandbox, which has
     * one account, could not write there. So in workspaces its files are this user's. */
    bool foreign;
};

/* As attr_from_stat. A file on another device than home's gets a number that none there has. */
void stamp_attr(const struct stat *st, struct stamp_home home, struct attr *out);

/* Whether the two describe the same state of one file. Marks and the inode do not count. */
bool stamp_same(const struct attr *a, const struct attr *b);
/* A number that changes with the file, and not with the number of its device. */
uint64_t stamp_digest(const struct attr *attr);

/* Timestamps move in ticks, and two writes in one tick leave the same stat. This waits, if need be,
 * for the tick of `attr` to pass: what is read afterwards is current for as long as the stat is. */
void stamp_settle(const struct attr *attr);

struct stamp {
    char *path;
    uint64_t value;
    bool through_links; /* a directory on the way may be one */
};

/* Files, present or not, on which a result depends. Zero is empty. */
struct stamps {
    struct stamp *items;
    size_t count, room;
};

/* Call before reading the file. It covers both a symbolic link and its target, unless that
 * is in a workspace. */
uint64_t stamps_add(struct stamps *stamps, const char *dir, const char *name);
/* The same for a directory and all under it. */
void stamps_add_tree(struct stamps *stamps, const char *dir, const char *name);
bool stamps_current(const struct stamps *stamps);
void stamps_drop(struct stamps *list);
