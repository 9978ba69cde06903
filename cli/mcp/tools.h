/* The tools of `wsfs mcp`, and what one call of a tool works with. */
#pragma once

#include "cli/cli.h"
#include "cli/mcp/background.h"
#include "cli/mcp/beneath.h"
#include "cli/mcp/params.h"
#include "util/map.h"

enum {
    TOOL_FILE_MAX = 16 << 20,
    TOOL_OUTPUT_MAX = 64 << 10,
};

/* What lasts as long as the client's connection. */
struct mcp_session {
    const struct repo *repo;
    const char *confined; /* the workspace that, with its forks, is all there is; or NULL */
    bool read_only;
    struct map seen; /* files.c: what the client last saw in each file */
    struct backgrounds backgrounds;
};

void mcp_session_drop(struct mcp_session *session);

struct call {
    struct mcp_session *session;
    json_t *arguments;
    const int *cancel; /* as in struct job */
    struct buf text;   /* the result */
    bool failed;       /* the result tells of a failure */

    struct client *client;
    struct workspace workspace; /* the one that the call is about, if its name is set */
    char *spec;                 /* its name, with @POINT if the tool takes that */
    char *label;                /* the call as the journal shows it */
    bool refused, journalled;
};

struct tool {
    const char *name;
    const char *description;
    const struct param *params; /* a "workspace" among them is looked up before `run` */
    const char *subject;        /* the parameter that labels its step, or NULL */
    enum {
        TOOL_READS,
        TOOL_ADDS,
        TOOL_CHANGES,
        TOOL_RUNS,
    } effect;
    bool takes_point;
    bool waits; /* in a thread of its own, so of the session it changes only `backgrounds` */
    /* It is about a background command: it needs no daemon, and a read-only server has no use for
     * it. */
    bool takes_id;
    int (*run)(struct call *call);
};

#define WORKSPACE_PARAM \
    { \
        "workspace", PARAM_TEXT, true, "The workspace's name" \
    }
#define PATH_PARAM \
    { \
        "path", PARAM_TEXT, true, "A path from the top of the workspace" \
    }

extern const struct tool tool_fork, tool_list, tool_read_file, tool_write_file, tool_edit_file,
    tool_search, tool_run, tool_snapshot, tool_restore, tool_diff, tool_log;
extern const struct tool tool_start, tool_read_output, tool_stop;
extern const struct tool tool_comments, tool_reply;

/* Those that the session offers, as tools/list shows them. */
json_t *tools_describe(const struct mcp_session *session);
const struct tool *tools_find(const char *name);
/* Takes a call with its first three members set, and leaves `text`, which the caller drops, and
 * `failed`. */
void tools_call(const struct tool *tool, struct call *call);

/* 1 if the session may use the workspace, else 0. */
int call_may_use(struct call *call, const struct workspace *workspace);
/* Looks up NAME or NAME@POINT among the workspaces that the session may use. */
int call_find(struct call *call, const char *spec, struct workspace *out);
/* Mounts the call's workspace and opens its top. */
int call_open_top(struct call *call, struct beneath *out);
/* Makes what `work` writes through the mount one step. */
int call_in_step(struct call *call, int (*work)(void *context), void *context);

static inline void beneath_drop(struct beneath *root)
{
    fd_drop(&root->top);
}
