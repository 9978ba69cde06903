/* The default rules, and how a path is looked up in them. */
#pragma once

#include "secrets/formats/format.h"
#include "secrets/rules/kinds.h"
#include "secrets/rules/rules.h"

struct table_row {
    const char *pattern; /* a name, which may follow its parents' names; any letter case */
    enum secret_action action;
    enum format_id format;
    bool tracked_only;
    bool is_new; /* release 0.1 lacks it */
};

typedef unsigned __int128 table_rows;

/* For each byte, the rows whose pattern can begin, or end, with it. */
struct table_index {
    table_rows first[256], last[256];
};

void table_index_build(struct table_index *index);
/* The first row that matches a file, or NULL. `name` points into `path`. */
const struct table_row *table_find(const struct table_index *index, const char *path,
                                   const char *name, unsigned facts, bool released);
void table_encode(struct buf *out);

struct secret_known;

/* All that a path alone decides. */
struct decision {
    struct secret_match match;
    enum format_id format; /* also of a hidden file, for its known values */
    bool guess_format;
    bool everything;       /* as in struct document */
    bool backup;           /* hide what would be masked */
    struct file_kind kind; /* with SECRET_SEARCH */
    const struct secret_rules *rules;
    bool released; /* they are those of release 0.1 */
    unsigned facts;
    const struct secret_known *known; /* for the caller: copies of these are masked too */
    bool wants_no_view;               /* likewise: only the known values are wanted */
};

struct decision rules_decide(const struct secret_rules *rules, const char *path, unsigned facts);

bool rules_have_keys(const struct secret_rules *rules);
/* The wsfs.maskKey or wsfs.revealKey for this dotted name, as people read it; or NULL. */
const char *rules_find_key(const struct secret_rules *rules, const char *path, const char *name,
                           bool *reveals);
uint64_t rules_stand_in_digest(const char *value, size_t len);
bool rules_have_stand_in(const struct secret_rules *rules, const char *value, size_t len);
