/* Descriptors and whole files. Results are a negative errno on failure, with no message. */
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include "util/buf.h"

/* Opens `path` beneath `dir`, through no symbolic link, close-on-exec. "" is `dir` itself. */
int io_open(int dir, const char *path, int flags, mode_t mode);
/* Opens the directory that holds `path` in the same way, and points *name at the last part. */
int io_open_parent(int dir, const char *path, const char **name);
/* Opens a directory in the same way, as O_PATH, and first makes what is missing of its path. */
int io_make_dirs_beneath(int dir, const char *path, mode_t mode);
/* Sets the mode of what io_open would open, so -ELOOP for a link. fchmodat would follow it. */
int io_chmod(int dir, const char *path, mode_t mode);

/* As lstat, with the parents opened as by io_open. With `contents`, it appends a link's target and,
 * unless `limit` is 0, a regular file's bytes: -EFBIG if there are more. */
int io_stat(int dir, const char *path, struct stat *st, size_t limit, struct buf *contents);

/* Reads until `len` bytes or the end; returns the count. */
ssize_t io_read(int fd, void *data, size_t len);
ssize_t io_pread(int fd, void *data, size_t len, off_t offset);
int io_write(int fd, const void *data, size_t len);
int io_pwrite(int fd, const void *data, size_t len, off_t offset);
/* Appends the rest of the file to `out`; -EFBIG past `limit` bytes. */
int io_read_all(int fd, size_t limit, struct buf *out);

/* The next four follow symbolic links: they are for paths that wsfs or its user chose. */
int io_read_file(int dir, const char *path, size_t limit, struct buf *out);
/* Replaces the file in one step, durably. */
int io_replace_file(int dir, const char *path, const void *data, size_t len, mode_t mode);
int io_make_dirs(int dir, const char *path, mode_t mode);
/* Appends the names in a directory, without "." and "..". */
int io_list(int dir, const char *path, struct strings *out);

/* Renames an entry to NAME.WORD-N, with the first N that is free. The caller owns *aside, which is
 * that name. */
int io_set_aside(int dir, const char *name, const char *word, char **aside);

/* Removes a tree of any depth, following no link inside it and entering no other filesystem.
 * A missing one is no error. */
int io_remove_tree(int dir, const char *path);

/* An unnamed file in memory with these bytes, if any, to be read from its start. */
int io_memory_file(const struct buf *contents);
int io_random(void *data, size_t len);
/* Fills `size` bytes with random hex digits, and a NUL at the end. */
int io_random_hex(char *out, size_t size);

/* Unix stream sockets at `name` in `dir`, however long the directory's path. */
int io_listen(int dir, const char *name);
int io_connect(int dir, const char *name);
/* The result does not block; -EAGAIN if the backlog is full. */
int io_connect_at_once(int dir, const char *name);
