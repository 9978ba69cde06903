/* The calls that are one of wsfs's commands. Each runs it with --json, and replies with what it
 * prints, also when that is a "no". */
#include <inttypes.h>

#include "cli/ui/handlers.h"
#include "sandbox/launch/child.h"
#include "util/text.h"

/* In a session of its own, so that a Ctrl-C for the server lets it finish. */
static int relay(struct api_call *call, const struct strings *words)
{
    const struct repo *repo = call->repo;
    AUTO(mem) char *self = NULL;
    AUTO(strings) struct strings argv = { 0 }, env = { 0 }, lines = { 0 };
    AUTO(buf) struct buf out = { 0 }, said = { 0 };
    TRY(child_own_path(&self));
    strings_add(&argv, "wsfs");
    strings_add_all(&argv, (const char *const *)words->items);
    strings_add(&argv, "--json");
    cli_child_environment(repo, &env);
    int status = process_run(&(struct process_spec){ (const char *const *)argv.items, env.items,
                                                     repo->worktree, true, self },
                             NULL, &out, &said);
    if (status < 0)
        return fail_cause(status, "cannot run %s", self);
    call->reply = json_loadb(buf_text(&out), out.len, JSON_ALLOW_NUL, NULL);
    if (call->reply && status <= EXIT_NO)
        return 0;
    strings_split(&lines, buf_text(&said), said.len, '\n');
    buf_resize(&said, 0);
    VEC_EACH (line, &lines)
        buf_printf(&said, "%s%s", said.len ? "\n" : "",
                   *line + (text_starts(*line, "wsfs: ") ? strlen("wsfs: ") : 0));
    return said.len ? fail(ECANCELED, "%s", said.data)
                    : fail(EIO, "'wsfs %s' ended with status %d", *words->items, status);
}

/* A valid name is no option. */
static int begin(const struct api_call *call, const char *command, struct strings *words)
{
    strings_add(words, command);
    strings_add_all(words, (const char *const *)call->words.items);
    return call->words.count ? workspace_check_name(*call->words.items, "workspace name") : 0;
}

static int add_flag(const struct api_call *call, const char *member, const char *option,
                    struct strings *words)
{
    bool on = false;
    TRY(call_flag(call, member, &on));
    if (on)
        strings_add(words, option);
    return 0;
}

int api_secrets(struct api_call *call)
{
    AUTO(strings) struct strings words = { 0 };
    TRY(begin(call, "secrets", &words));
    strings_add(&words, "--keys");
    return relay(call, &words);
}

int api_undo(struct api_call *call)
{
    AUTO(strings) struct strings words = { 0 };
    uint64_t step = 0, turn = 0;
    TRY(begin(call, "undo", &words));
    TRY(call_number(call, "step", &step));
    TRY(call_number(call, "turn", &turn));
    if (!step == !turn)
        return fail(EINVAL, "the request needs either \"step\" or \"turn\"");
    strings_adopt(&words, xformat("%s%" PRIu64, turn ? "--turn=" : "", step ?: turn));
    TRY(add_flag(call, "dry_run", "--dry-run", &words));
    TRY(add_flag(call, "markers", "--markers", &words));
    return relay(call, &words);
}

/* NAME@POINT. The caller owns it. */
static int read_point(const struct api_call *call, char **out)
{
    const char *point;
    TRY(workspace_check_name(*call->words.items, "workspace name"));
    TRY(call_needed_text(call, "point", &point));
    *out = xformat("%s@%s", *call->words.items, point);
    return 0;
}

int api_restore(struct api_call *call)
{
    AUTO(strings) struct strings words = { 0 };
    AUTO(mem) char *spec = NULL;
    TRY(read_point(call, &spec));
    strings_add_all(&words, ARGV("restore", spec));
    TRY(add_flag(call, "dry_run", "--dry-run", &words));
    return relay(call, &words);
}

int api_fork(struct api_call *call)
{
    AUTO(strings) struct strings words = { 0 };
    AUTO(mem) char *spec = NULL;
    const char *name;
    TRY(read_point(call, &spec));
    TRY(call_needed_text(call, "name", &name));
    TRY(workspace_check_name(name, "workspace name"));
    strings_add_all(&words, ARGV("fork", name, "--from", spec));
    return relay(call, &words);
}

int api_send(struct api_call *call)
{
    AUTO(strings) struct strings words = { 0 };
    TRY(begin(call, "comments", &words));
    strings_add_all(&words, ARGV("--send", "--detach"));
    return relay(call, &words);
}
