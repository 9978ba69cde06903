/* A change set as text and as JSON. Known secrets are redacted in all of it. */
#pragma once

#include "sync/diff/changeset.h"
#include "sync/diff/hunks.h"
#include "sync/diff/printer.h"
#include "util/json.h"

enum {
    PATCH_FILE_MAX = 256 << 20, /* a larger file has no patch, and gives -EFBIG */
    PATCH_LINES_MAX = 4000000,  /* a file with more lines counts as binary */
};

/* One delta's contents, in git's form and not redacted. */
struct file_patch {
    const struct delta *delta;
    struct buf before, after;
    bool binary;                 /* then there are no hunks */
    struct hunks hunks;          /* of a type change: as if both sides were files */
    struct redaction *redaction; /* what is printed instead, if a side holds a secret */
};

int file_patch_load(const struct changeset *set, const struct delta *delta, unsigned context,
                    struct file_patch *out);
void file_patch_drop(struct file_patch *patch);
/* Call before loading many deltas of a set: it saves a process for each. */
int file_patch_expect(const struct changeset *set);
/* 1 if file_patch_load would refuse the delta for its size, else 0. */
int file_patch_too_large(const struct changeset *set, const struct delta *delta);

/* Each of these flushes. They are `git diff --binary`, --stat, --numstat, --name-status and
 * --name-only. */
int patch_print(const struct changeset *set, struct printer *printer);
int patch_print_stat(const struct changeset *set, struct printer *printer);
int patch_print_shortstat(const struct changeset *set, struct printer *printer);
int patch_print_numstat(const struct changeset *set, struct printer *printer);
int patch_print_name_status(const struct changeset *set, struct printer *printer);
int patch_print_names(const struct changeset *set, struct printer *printer);
/* patch_print refuses a file that is too large, unless it prints for people. This only names it. */
int patch_print_all_that_fit(const struct changeset *set, struct printer *printer);

/* The parts of patch_print: one file; its lines from "diff --git" to "+++"; one hunk. */
int patch_print_file(const struct changeset *set, const struct file_patch *patch,
                     struct printer *printer);
int patch_print_header(const struct changeset *set, const struct file_patch *patch,
                       struct printer *printer);
int patch_print_hunk(const struct changeset *set, const struct file_patch *patch,
                     const struct hunk *hunk, struct printer *printer);

/* From now on white space makes no difference in the set's patches. Files that differ by nothing
 * else leave it. */
int patch_ignore_space(struct changeset *set);

struct patch_totals {
    size_t files, added, removed;
};

int patch_count(const struct changeset *set, struct patch_totals *out);

enum patch_detail {
    PATCH_NAMES, /* path, status, from, similarity, old_mode, new_mode, ignored, masked */
    PATCH_LINES, /* and binary, added, removed */
    PATCH_TEXT,  /* and patch */
};

/* An array with an object for each file. The printer gives the context and takes `redacted`. */
int patch_json(const struct changeset *set, enum patch_detail detail, struct printer *printer,
               json_t **out);
