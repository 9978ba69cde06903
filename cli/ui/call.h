/* One call of the page's API, with HTTP taken off. Each is answered on a thread of its own. */
#pragma once

#include "cli/merge/summary.h"

/* Zero is empty. */
struct api_call {
    const struct repo *repo;
    struct strings words; /* the parts of the path that its route leaves open, decoded */
    json_t *body;         /* an object; an empty one if none was sent */
    json_t *reply;        /* for the handler to set; NULL sends an empty object */
};

void api_call_drop(struct api_call *call);

/* Members of the body. Each leaves *out alone if the member is absent or null, and gives -EINVAL if
 * it is of another type. Texts are borrowed. */
int call_text(const struct api_call *call, const char *name, const char **out);
int call_number(const struct api_call *call, const char *name, uint64_t *out);
int call_flag(const struct api_call *call, const char *name, bool *out);
/* The same for a text that must be there. */
int call_needed_text(const struct api_call *call, const char *name, const char **out);
/* One of the words. */
int call_word_number(const struct api_call *call, size_t index, uint64_t *out);

/* Readies an empty `cli` as that of a command with --json at the top of the working tree. It has
 * yet to connect. */
void call_begin_cli(const struct api_call *call, struct cli *out);
/* Replies with what the terminal's command prints of an outcome with --json. */
int call_reply_summary(struct api_call *call, struct summary summary,
                       const struct outcome *outcome);
