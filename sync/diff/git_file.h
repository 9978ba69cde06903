/* One version of one file, in the form in which git stores it. */
#pragma once

#include "client/view.h"
#include "sync/diff/content.h"
#include "sync/git/checkout.h"
#include "sync/git/quarantine.h"
#include "sync/git/tree_edit.h"

/* Zero is no file. */
struct git_file {
    uint32_t mode; /* git's */
    struct buf text;
};

void git_file_drop(struct git_file *file);

/* From a view, and from a commit or a tree. Both give -EFBIG past CONTENT_MERGE_MAX. */
int git_file_read(struct checkout *checkout, struct view *view, const char *path,
                  struct git_file *out);
int git_file_load(struct quarantine *q, const struct oid *root, const char *path,
                  struct git_file *out);

/* The other way, into a private view. The text is used up. */
int git_file_write(struct checkout *checkout, struct git_file *file, struct view *view,
                   const char *path);

/* Puts a view's file into the quarantine, and gives its mode and id; zero if there is none. */
int git_file_store(struct checkout *checkout, struct view *view, const char *path,
                   struct quarantine *q, struct tree_edit *out);
/* The mode and id that a view's file would have, of whatever size; zero if there is none. */
int git_file_identify(struct checkout *checkout, struct view *view, const char *path, size_t id_len,
                      struct tree_edit *out);

bool git_file_equal(const struct git_file *a, const struct git_file *b);

/* Three-way, by lines. Returns 1, or 0 for a conflict. */
int git_file_merge(const struct git_file *base, const struct git_file *ours,
                   const struct git_file *theirs, struct git_file *out);

/* 1 if `later` has the whole change from `before` to `after`, whatever else it has; else 0. */
int git_file_keeps(const struct git_file *before, const struct git_file *after,
                   const struct git_file *later);
