/* The default rules, and how a path is looked up in them. */
#pragma once

#include "secrets/formats/format.h"
#include "secrets/rules/rules.h"

struct table_row {
    const char *pattern; /* a name, which may follow its parents' names; any letter case */
    enum secret_action action;
    enum format_id format;
    bool tracked_only;
};

/* For each byte, the rows whose pattern can begin, or end, with it. */
struct table_index {
    uint64_t first[256], last[256];
};

void table_index_build(struct table_index *index);
/* The first row that matches a file, or NULL. `name` points into `path`. */
const struct table_row *table_find(const struct table_index *index, const char *path,
                                   const char *name, unsigned facts);
void table_encode(struct buf *out);

/* All that a path alone decides. */
struct decision {
    struct secret_match match;
    enum format_id format; /* also of a hidden file, for its known values */
    bool guess_format;
    bool everything; /* as in struct document */
    bool backup;     /* hide what would be masked */
};

struct decision rules_decide(const struct secret_rules *rules, const char *path, unsigned facts);
