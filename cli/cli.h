/* What every command is made of. Dispatch, help, and the tests of the man page and the completions
 * read the same rows. */
#pragma once

#include "client/workspace.h"
#include "sync/git/run.h"
#include "util/error.h"
#include "util/json.h"

enum {
    EXIT_DONE = 0,
    EXIT_NO = 1,
    EXIT_ERROR = 2,
    EXIT_RUN_FAILED = 125,
};

/* How often work that only reads begins again when the daemon crashes under it. */
enum {
    CLI_REPEATS = 3
};

/* Among an option's choices: any number. */
#define CHOICE_NUMBER "0"

/* -C, --json and --help belong to every command and are not listed. */
struct cli_option {
    const char *name;  /* the long form, without dashes */
    char letter;       /* the short form, or 0 */
    const char *value; /* "FILE", or NULL for a flag */
    const char *help;
    /* If set, the value is optional: the next word if it is one of these, or else the first. */
    const char *const *choices;
};

struct cli;

struct cli_command {
    const char *name;
    const char *usage;   /* what follows the name: "NAME [OTHER] [-- PATH...]" */
    const char *summary; /* one line; NULL for a command that only wsfs itself runs */
    const char *details; /* paragraphs for its help, wrapped at 80 columns */
    const char *example;
    const struct cli_option *options; /* NULL, or ends with an empty row */
    size_t min_args, max_args;        /* words before "--" */
    bool takes_rest;                  /* words after "--" */
    bool name_from_mount;             /* inside a workspace, its first word may be left out */
    int error_status;                 /* if not EXIT_ERROR */
    bool only_reads;                  /* so it may begin again, until it has printed something */
    /* Returns the exit status, or a negative errno whose message is then printed. */
    int (*run)(struct cli *cli);
};

struct cli_given {
    const struct cli_option *option;
    const char *value;
};

struct cli {
    const struct cli_command *command;
    struct strings args, rest;
    VEC(struct cli_given) given;
    bool json;
    char *line;            /* the whole command line, quoted, to label a step with */
    struct repo repo;      /* after cli_find_repo */
    struct client *client; /* after cli_connect */
};

/* Each folder's commands, ending with NULL. */
extern const struct cli_command *const cli_workspace_commands[];
extern const struct cli_command *const cli_inspect_commands[];
extern const struct cli_command *const cli_merge_commands[];
extern const struct cli_command *const cli_ui_commands[];
extern const struct cli_command *const cli_secrets_commands[];
extern const struct cli_command *const cli_agent_commands[];
extern const struct cli_command *const cli_mcp_commands[];
extern const struct cli_command *const cli_exchange_commands[];
extern const struct cli_command *const cli_upkeep_commands[];

/* Options, by their long names. */
bool cli_flag(const struct cli *cli, const char *name);
/* The last one given, or NULL. */
const char *cli_value(const struct cli *cli, const char *name);
void cli_values(const struct cli *cli, const char *name, struct strings *out);
/* Leaves *value alone if the option was not given. */
int cli_number(const struct cli *cli, const char *name, uint64_t least, uint64_t most,
               uint64_t *value);
/* Fails if both were given. */
int cli_exclusive(const struct cli *cli, const char *one, const char *other);

/* -C has already changed the current directory. */
int cli_find_repo(struct cli *cli);
/* They borrow from `repo`, and show progress and notices on stderr. */
struct client_options cli_client_options(const struct repo *repo);
/* The environment for another wsfs command that this one starts in the working tree. */
void cli_child_environment(const struct repo *repo, struct strings *out);
/* Finds the repository, reaches its daemon, and settles a merge that was interrupted. */
int cli_connect(struct cli *cli);
/* Inside a workspace's mount, puts its name first among the words unless they name one. */
int cli_default_name(struct cli *cli);
/* Connects, and gives the workspace whose mount this is: -ENOENT outside one. */
int cli_workspace_here(struct cli *cli, struct workspace *out);
/* The same as cli_connect for a command about one workspace. If that came from another linked
 * worktree, cli->repo and cli->client become that worktree's. `spec` is NAME or NAME@POINT; `out`
 * may be NULL. */
int cli_connect_to(struct cli *cli, const char *spec, struct workspace *out);

/* Both escape control characters other than line breaks and tabs; pass an agent's names through
 * text_safe as well. A failed write to stdout makes the command fail when it ends. */
void cli_print(const char *format, ...) PRINTF(1);
/* One message on stderr, behind "wsfs: ". */
void cli_say(const char *format, ...) PRINTF(1);
/* Prints the value and releases it. */
void cli_print_json(json_t *value);
/* Writes the bytes to stdout as they are, and at once. */
int cli_write(const char *data, size_t len);
bool cli_has_printed(void);
/* Whether stdout takes colour. */
bool cli_colour(void);
