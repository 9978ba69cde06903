/* Which files are hidden or masked, judged by path alone. secrets/mask/mask.h takes over where
 * contents are needed. Rules never change once made, and are safe from any thread. */
#pragma once

#include "util/buf.h"

enum secret_action {
    SECRET_PASS,
    SECRET_HIDE,
    SECRET_MASK,
    SECRET_INSPECT, /* the contents decide: call secret_judge */
};

/* What is known of a path, as bits. */
enum {
    SECRET_TRACKED = 1, /* in the index, or a path in history */
    SECRET_DIRECTORY = 2,
    SECRET_GIT_CRYPT = 4, /* has the attribute filter=git-crypt */
    SECRET_SEARCH = 8,    /* where no rule names it, its contents are to be searched */
};

enum {
    /* A credential file larger than this is hidden. */
    SECRET_SIZE_LIMIT = 1 << 20,
    /* A file that only its contents could mark as a credential passes if larger than this. */
    SECRET_SNIFF_LIMIT = 64 << 10,
    /* No larger file is searched. */
    SECRET_TEXT_LIMIT = 32 << 20,
};

enum secret_origin {
    SECRET_FROM_USER,       /* the user's own git configuration */
    SECRET_FROM_REPOSITORY, /* .wsfsconfig, which can only tighten */
};

struct secret_rules;

/* The default rules. */
struct secret_rules *secret_rules_new(void) __attribute__((returns_nonnull));
void secret_rules_free(struct secret_rules *rules); /* NULL is fine. */
DEFINE_DROP(secret_rules, secret_rules_free)

/* Give it every configuration entry, in order, before the first look-up: `name` in lower case, and
 * `value` NULL for a key that stands alone. It takes wsfs.hide, wsfs.mask, wsfs.maskKey and, only
 * from the user, wsfs.reveal and wsfs.revealKey. -EINVAL, naming the setting, if one is invalid. */
int secret_rules_configure(struct secret_rules *rules, enum secret_origin origin, const char *name,
                           const char *value);

/* Appends bytes that differ whenever a setting, or this program's own table, does. */
void secret_rules_encode(const struct secret_rules *rules, struct buf *out);
/* Rules with the settings that were encoded, and today's table; or those of release 0.1, if that
 * encoded them. */
int secret_rules_decode(const void *data, size_t len, struct secret_rules **out);

/* Whether two encodings have the same table and settings, whatever their stand-ins. */
bool secret_rules_same(const struct buf *one, const struct buf *other);

/* A value of a committed template is a stand-in wherever else it stands. The rules keep digests,
 * which secret_template_read makes; they can also be taken from an encoding. */
void secret_rules_add_stand_in(struct secret_rules *rules, uint64_t digest);
void secret_rules_take_stand_ins(struct secret_rules *rules, const struct buf *encoded);
/* Whether the name is like .env.example or config.sample.yml. */
bool secret_is_template(const char *path);

/* History is searched only at the paths that are added to an encoding. The second gives the facts
 * of such a path in the decoded rules, and 0 for any other. */
void secret_rules_encode_searched(struct buf *encoded, const char *path, unsigned facts);
unsigned secret_rules_searched(const struct secret_rules *rules, const char *path);

/* How a file that no rule names is searched, with SECRET_SEARCH. */
enum secret_depth {
    SECRET_DEPTH_NONE, /* it is binary, revealed, a dependency or a fixture */
    SECRET_DEPTH_TEXT, /* as far as wsfs.scanLimit goes */
    SECRET_DEPTH_SETTINGS,
};

enum secret_depth secret_rules_depth(const struct secret_rules *rules, const char *path,
                                     unsigned facts);

struct secret_match {
    /* PASS, HIDE or INSPECT. A directory gets PASS or HIDE, which then holds for all beneath it. */
    enum secret_action action;
    /* The rule, as people read it: ".env.*", "wsfs.hide *.db". It lives as long as the rules do.
     * With PASS it is NULL, unless the file is worth listing: a rule would cover it, but it is
     * revealed, a dependency or a fixture, and this says which. */
    const char *rule;
    /* With INSPECT: the name is an ordinary one (any *.json). Such a file passes unread if it is
     * larger than SECRET_SNIFF_LIMIT, and is no secret path unless secret_judge says so. Any other
     * is to be hidden if it cannot be read. */
    bool sniff;
};

/* `path` is relative to the top of the working tree. Its parents are judged too. */
struct secret_match secret_rules_match(const struct secret_rules *rules, const char *path,
                                       unsigned facts);

/* Whether a directory of this name holds other people's code. */
bool secret_is_dependency(const char *name);

/* Whether the file lies in one. */
bool secret_in_dependency(const char *path);
