/* wsfs comment and comments */
#include "cli/agents/tell.h"
#include "cli/merge/commands.h"
#include "sync/review/comment_text.h"
#include "util/text.h"

/* Or a forgotten TEXT would make a comment of the place. */
static bool looks_like_place(const char *word)
{
    AUTO(place) struct place place = { 0 };
    return !strpbrk(word, " \t\n") && place_parse(word, "", &place) == 0 && place.first;
}

static int run_comment(struct cli *cli)
{
    const char *name = cli->args.items[0], *text = cli->args.items[cli->args.count - 1];
    AUTO(workspace) struct workspace workspace = { 0 };
    AUTO(place) struct place place = { 0 };
    TRY(cli_refuse_point(cli, name));
    if (cli->args.count == 2 && looks_like_place(text))
        return fail(EINVAL, "the comment's text is missing after its place");
    TRY(cli_connect_to(cli, name, &workspace));
    if (cli->args.count == 2)
        place.path = xstrdup("");
    else
        TRY(place_parse(cli->args.items[1], cli->repo.prefix, &place));
    AUTO(checkout) struct checkout *checkout = checkout_new(&cli->repo);
    AUTO(buf) struct buf id = { 0 };
    TRY(comments_add(&(struct commented){ cli->client, checkout, &workspace }, NULL, &place, text,
                     &id));
    if (cli->json)
        cli_print_json(json_pack("{so ss}", "workspace", json_text(name), "id", id.data));
    else
        cli_print("%s\n", id.data);
    return EXIT_DONE;
}

/* The names of the workspaces that have the comment, or with NULL of those that have any to list.
 */
static int find_commented(struct cli *cli, const char *id, struct strings *out)
{
    AUTO(workspaces) struct workspaces all = { 0 };
    TRY(cli_connect(cli));
    TRY(workspace_list(cli->client, &all));
    AUTO(mem) size_t *open = xcalloc(all.count + 1, sizeof *open);
    TRY(comments_count_open(cli->client, all.items, all.count, open));
    for (size_t i = 0; i < all.count; i++) {
        int has = id ? comments_has(&(struct commented){ cli->client, NULL, &all.items[i] }, id)
                     : open[i] || cli_flag(cli, "all");
        TRY(has);
        if (has)
            strings_add(out, all.items[i].name);
    }
    if (!id || out->count == 1)
        return 0;
    AUTO(mem) char *shown = text_safe(id), *some = text_name_some(out, 5);
    return out->count ? fail(EINVAL, "%s all have the comment %s; name one", some, shown)
                      : fail(ENOENT, "no workspace has a comment %s; see 'wsfs comments'", shown);
}

/* Replies, or without a text resolves. */
static int answer(struct cli *cli, const char *name, const char *id, const char *text)
{
    AUTO(workspace) struct workspace workspace = { 0 };
    TRY(cli_connect_to(cli, name, &workspace));
    AUTO(checkout) struct checkout *checkout = checkout_new(&cli->repo);
    struct commented of = { cli->client, checkout, &workspace };
    TRY(text ? comments_reply(&of, id, BY_PERSON, text) : comments_resolve(&of, id));
    if (cli->json)
        cli_print_json(
            json_pack("{so ss sb}", "workspace", json_text(name), "id", id, "resolved", !text));
    return EXIT_DONE;
}

static int list_one(struct cli *cli, const char *name, json_t *array, struct buf *text)
{
    AUTO(workspace) struct workspace workspace = { 0 };
    TRY(cli_connect_to(cli, name, &workspace));
    AUTO(checkout) struct checkout *checkout = checkout_new(&cli->repo);
    AUTO(comments) struct comments list = { 0 };
    TRY(comments_read(&(struct commented){ cli->client, checkout, &workspace }, NULL,
                      cli_flag(cli, "all"), &list));
    if (cli->json) {
        AUTO(json) json_t *more = comments_json(&workspace, &list);
        json_array_extend(array, more);
    } else if (list.count) {
        buf_puts(text, text->len ? "\n" : "");
        comments_print(&workspace, &list, COMMENTS_PROMPT, SIZE_MAX, text);
    }
    return 0;
}

static int list(struct cli *cli, const struct strings *names)
{
    AUTO(json) json_t *array = json_array();
    AUTO(buf) struct buf text = { 0 };
    VEC_EACH (name, names)
        TRY(list_one(cli, *name, array, &text));
    if (cli->json)
        cli_print_json(TAKE(array));
    else if (text.len)
        cli_print("%s", text.data);
    else
        cli_say("there are no open comments");
    return EXIT_DONE;
}

static int send_open(struct cli *cli, const struct strings *names)
{
    if (names->count > 1) {
        AUTO(mem) char *some = text_name_some(names, 5);
        return fail(EINVAL, "%s all have open comments; name one", some);
    }
    if (!names->count)
        return fail(ENOENT, "there are no open comments to send");
    const char *name = names->items[0];
    AUTO(workspace) struct workspace workspace = { 0 };
    TRY(cli_connect_to(cli, name, &workspace));
    AUTO(checkout) struct checkout *checkout = checkout_new(&cli->repo);
    AUTO(buf) struct buf prompt = { 0 };
    int count = comments_print_open(&(struct commented){ cli->client, checkout, &workspace },
                                    COMMENTS_PROMPT, TELL_MAX, &prompt);
    TRY(count ?: fail(ENOENT, "'%s' has no open comments to send", name));
    client_close(TAKE(cli->client));
    struct told told;
    TRY(agent_tell(cli, &workspace, prompt.data, &told));
    bool has_ended = told.was_resumed && !cli_flag(cli, "detach");
    if (cli->json)
        cli_print_json(json_pack("{so si sb so}", "workspace", json_text(name), "sent", count,
                                 "resumed", told.was_resumed, "exit_status",
                                 has_ended ? json_integer(told.exit_status) : json_null()));
    else if (!has_ended)
        cli_say("sent %d comment%s to '%s'", count, plural(count), name);
    else if (told.exit_status)
        cli_say("the agent ended with status %d", told.exit_status);
    return told.exit_status ? EXIT_NO : EXIT_DONE;
}

static int run_comments(struct cli *cli)
{
    const char *reply = cli_value(cli, "reply"), *id = reply ?: cli_value(cli, "resolve");
    TRY(cli_exclusive(cli, "reply", "resolve"));
    TRY(cli_exclusive(cli, "all", reply ? "reply" : "resolve"));
    TRY(cli_exclusive(cli, "send", reply ? "reply" : id ? "resolve" : "all"));
    if (cli_flag(cli, "detach") && !cli_flag(cli, "send"))
        return fail(EINVAL, "--detach is for the session that --send resumes");
    if (reply && !cli->args.count)
        return fail(EINVAL, "--reply needs an ID and a TEXT; see 'wsfs help comments'");
    if (!reply && cli->args.count > 1)
        return fail(EINVAL, "comments takes one workspace; 'wsfs comment' makes a comment");
    AUTO(strings) struct strings names = { 0 };
    if (cli->args.count > (reply ? 1 : 0)) {
        TRY(cli_refuse_point(cli, cli->args.items[0]));
        strings_add(&names, cli->args.items[0]);
    } else {
        TRY(find_commented(cli, id, &names));
    }
    if (!id)
        return cli_flag(cli, "send") ? send_open(cli, &names) : list(cli, &names);
    return answer(cli, names.items[0], id, reply ? cli->args.items[cli->args.count - 1] : NULL);
}

const struct cli_command cli_comment = {
    .name = "comment",
    .usage = "NAME [PATH:LINE[-LINE]] TEXT",
    .summary = "Leave a remark for a workspace's agent",
    .details = "Prints the new comment's id. Lines are those of the file as the workspace has it\n"
               "now, and the comment follows them through later edits and renames. A PATH alone\n"
               "means that file; with no place the comment is about the whole. Real secrets in\n"
               "TEXT are redacted before it is stored. 'wsfs comments' lists what is open.",
    .example = "wsfs comment fix-login src/login.py:16 'keep the check'",
    .min_args = 2,
    .max_args = 3,
    .name_from_mount = true,
    .run = run_comment,
};

const struct cli_command cli_comments = {
    .name = "comments",
    .usage = "[NAME] [TEXT]",
    .summary = "List the open comments, reply to one, or resolve it",
    .details = "Prints the open comments of NAME, or of every workspace, as text fit for a\n"
               "prompt: each with its id, where its lines are now, what they were, and the\n"
               "replies. An agent has this command in the sandbox too, where it can list and\n"
               "reply. Only a person resolves. Comments travel with push and pull.\n"
               "\n"
               "--send types them to a detached agent. If the agent has ended, it resumes the\n"
               "last session here, and exits 1 if that fails.",
    .example = "wsfs comments fix-login --resolve 5f3a09c1",
    .options =
        (const struct cli_option[]){
            { "reply", 0, "ID", "Answer that comment with TEXT" },
            { "resolve", 0, "ID", "Close that comment" },
            { "send", 0, NULL, "Give the open ones to the workspace's agent" },
            { "detach", 'd', NULL, "With --send: resume an ended agent in the background" },
            { "all", 'a', NULL, "List the resolved ones too" },
            { 0 },
        },
    .max_args = 2,
    .name_from_mount = true,
    .run = run_comments,
};
