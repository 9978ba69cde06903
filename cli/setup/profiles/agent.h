/* One profile as a run uses it, and what wsfs knows of a particular program beyond its profile. */
#pragma once

#include "sandbox/proxy/login.h"

struct agent;
struct own_setup;

struct subscription {
    const char *file;     /* its usual path in the home */
    const char *variable; /* holds the placeholder */
    const char *host;
    struct login_format format;
    const char *const *requests; /* rules for inference, ending with NULL */
};

struct agent_program {
    const char *profile;
    /* Takes keys and base URLs from the user's settings and logins into the agent. */
    void (*read)(struct agent *agent);
    const struct subscription *subscription; /* or NULL */
    /* Puts its settings into the private home, with the answers to its dialogs. */
    void (*furnish)(const struct agent *agent, struct own_setup *own);
};

extern const struct agent_program aider_program, claude_program, codex_program, gemini_program,
    opencode_program;

struct agent {
    char *name;
    const struct agent_program *program; /* or NULL */
    /* The rows of its profile, to which `read` may add. */
    struct strings keys, base_urls, logins, copies;
    /* NAME=VALUE. Its settings count for more than the user's variables, and its logins for less.
     */
    struct strings settings, stored;
    char *key_command; /* prints its first key, if that has no value; or NULL */
    /* Once bound: */
    struct strings urls; /* NAME=URL, for each base URL as the sandbox is to spell it */
    bool is_subscribed;
};

struct agents {
    struct agent *items;
    size_t count, room;
};

void agents_drop(struct agents *list);
/* One of its login files, or NULL if that is not listed, or of no use. The caller owns it. */
json_t *agent_login(const struct agent *agent, const char *usual);
/* Sets a variable in `settings` or `stored`, unless the value is NULL or empty. */
void agent_note(struct strings *variables, const char *name, const char *value);
/* Takes over a row, which then counts before the others. */
void agent_put_first(struct strings *rows, char *row);
/* Has the key in `variable` go to the URL in `url_variable`, which the caller notes. */
void agent_add_provider(struct agent *agent, const char *variable, const char *url_variable);
