/* Credential files: what is served in their place, and what they hold. Safe from any thread. */
#pragma once

#include "secrets/known/known.h"
#include "secrets/known/placeholder.h"
#include "secrets/rules/rules.h"

struct secret_verdict {
    enum secret_action action; /* PASS, HIDE or MASK */
    const char *rule;          /* as in struct secret_match */
    const char *format;        /* "dotenv"; NULL if none was chosen */
    char *reason;              /* why a file that would be masked is hidden instead, or NULL */
    struct buf masked;         /* with MASK: what to serve */
    size_t count;              /* with MASK: values replaced; if 0, `masked` equals the file */
    struct strings known;      /* its known values, for secret_known_new. Real: never store them. */
    bool by_contents;          /* no rule names the file */
    size_t doubts;             /* likely secrets that stay visible */
};

/* Judges any file by path and contents; it cannot fail, since doubt hides. `data` need hold no more
 * than the first secret_read_limit(facts) + 1 bytes. A file that is hidden still gives what known
 * values can be read from it. */
void secret_judge(const struct secret_rules *rules, const struct secret_key *key, const char *path,
                  unsigned facts, const char *data, size_t len, struct secret_verdict *out);
/* The same, and in an untracked file that is masked anyway, copies of known values are masked too.
 */
void secret_judge_knowing(const struct secret_rules *rules, const struct secret_key *key,
                          const struct secret_known *known, const char *path, unsigned facts,
                          const char *data, size_t len, struct secret_verdict *out);
void secret_verdict_drop(struct secret_verdict *verdict);

/* Appends only the known values, which is quicker. */
void secret_read_values(const struct secret_rules *rules, const char *path, unsigned facts,
                        const struct buf *real, struct strings *out);

static inline size_t secret_read_limit(unsigned facts)
{
    return facts & SECRET_SEARCH ? SECRET_TEXT_LIMIT : SECRET_SIZE_LIMIT;
}

struct secret_digests {
    uint64_t *items;
    size_t count, room;
};

/* Appends a digest for each value of a template that would be masked in a copy of it. */
void secret_template_read(const char *path, const char *data, size_t len,
                          struct secret_digests *out);

/* Whether the name's extension is that of a format that wsfs.mask can mask. */
bool secret_is_maskable(const char *path);

/* Appends the real value of `name` in a credential file, without quotes or escapes, and the text
 * that a reader of the masked file finds there. `name` is a variable, or the last part or whole of
 * a dotted key; the last one in the file counts. The format follows from the path or the contents.
 * -ENOENT if there is no such value, -EINVAL if the file cannot be parsed. */
int secret_file_value(const struct secret_key *key, const char *path, const struct buf *contents,
                      const char *name, struct buf *value, struct buf *placeholder);

/* Appends a value of git's configuration, or a subsection's name, with the credentials in its URLs
 * and HTTP headers replaced. Their known values are added to `known` unless that is NULL. Returns
 * whether anything was replaced. */
bool secret_mask_setting(const struct secret_key *key, const char *name, const char *value,
                         struct buf *out, struct strings *known);
