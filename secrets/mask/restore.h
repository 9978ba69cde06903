/* Merge-back: from an edited view of a masked file to the file that the host should have. */
#pragma once

#include "secrets/known/known.h"
#include "secrets/mask/mask.h"

/* Shorter placeholders turn up by chance. */
enum {
    RESTORE_DISTINCT_MIN = 8
};

struct secret_edit {
    const char *path;
    unsigned facts;                   /* as for secret_rules_match */
    const struct buf *real;           /* the host's file now; NULL if it has none */
    const struct buf *base;           /* the masked view that the workspace began with, or NULL */
    const struct buf *merged;         /* the three-way merge of the masked views */
    const struct secret_known *known; /* as for secret_judge_knowing */
};

struct secret_restored {
    struct buf text;         /* what to write; it holds real values */
    struct strings held;     /* why it needs approval; they name keys, never values */
    struct strings warnings; /* placeholders that were copied elsewhere, and stay placeholders */
};

/* Puts real bytes back by key, or where the placeholder has stayed. `text` is right whether or not
 * anything is held, and never has a placeholder where the host has a real value. -EINVAL, with the
 * cause, if that cannot be done (the merged text does not parse or has conflict markers, or the
 * host's file is hidden): approval must not override that. A file that no rule masks comes back as
 * it is. */
int secret_restore(const struct secret_rules *rules, const struct secret_key *key,
                   const struct secret_edit *edit, struct secret_restored *out);
void secret_restored_drop(struct secret_restored *restored);

/* Appends the host's side of the three-way merge: edit->real, masked, except for values that
 * edit->base holds as they are. The workspace wrote those and an earlier merge brought them over,
 * so masking them would look like an edit on the host. -EINVAL, with the cause, if the file is
 * hidden.
 */
int secret_host_view(const struct secret_rules *rules, const struct secret_key *key,
                     const struct secret_edit *edit, struct buf *out);

/* For a workspace that got the file under `earlier` rules: appends edit->merged with the
 * placeholders of those exchanged for what today's rules and `facts` show. It fails as
 * secret_restore does. */
int secret_translate(const struct secret_rules *earlier, const struct secret_rules *rules,
                     const struct secret_key *key, const struct secret_edit *edit, unsigned facts,
                     struct buf *out);
