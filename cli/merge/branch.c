#include "cli/merge/branch.h"

#include "cli/exchange/report.h"
#include "sync/diff/printer.h"
#include "sync/exchange/branch.h"
#include "util/text.h"

/* A path counts as a message names it, from the top, and also from the current directory. */
static void read_allowed(const struct cli *cli, struct strings *out)
{
    AUTO(strings) struct strings words = { 0 };
    cli_values(cli, "allow", &words);
    VEC_EACH (word, &words) {
        char *path = *word;
        while (text_starts(path, "./"))
            path += 2;
        while (text_ends(path, "/"))
            path[strlen(path) - 1] = '\0';
        if (text_equal(path, ".")) {
            size_t len = strlen(cli->repo.prefix);
            strings_adopt(out, xmemdup(cli->repo.prefix, len ? len - 1 : 0));
        } else if (*path) {
            strings_add(out, path);
            strings_adopt(out, xformat("%s%s", cli->repo.prefix, path));
        }
    }
}

static bool has_held(const struct findings *findings)
{
    VEC_EACH (finding, findings)
        if (finding->kind == FINDING_HELD)
            return true;
    return false;
}

static void show(const struct branch_request *request, const struct branch_result *result)
{
    report_findings(&result->findings);
    if (findings_block(&result->findings)) {
        cli_say("the branch %s was not written%s", request->branch,
                has_held(&result->findings)
                    ? "; approve a held file with --allow PATH, after reading it"
                    : "");
        return;
    }
    VEC_EACH (commit, &result->commits) {
        AUTO(mem) char *subject = text_safe(commit->name);
        cli_print("%.12s %s\n", commit->id.hex, subject);
    }
    VEC_EACH (submodule, &result->submodules)
        cli_print("submodule %s: branch %s at %.12s\n", submodule->name, request->branch,
                  submodule->id.hex);
    size_t count = result->commits.count;
    if (count)
        cli_say("%s %zu commit%s on %sbranch %s", request->dry_run ? "would put" : "put", count,
                plural(count), result->created ? "the new " : "", request->branch);
    else if (oid_set(&result->tip))
        cli_say("nothing to bring; branch %s %s at %.12s", request->branch,
                request->dry_run ? "would be" : "is", result->tip.hex);
    else
        cli_say("nothing to bring");
}

int cli_merge_branch(struct cli *cli)
{
    AUTO(workspace) struct workspace workspace = { 0 };
    AUTO(pathspec) struct pathspec *pathspec = NULL;
    AUTO(strings) struct strings allowed = { 0 };
    AUTO(branch_result) struct branch_result result = { 0 };
    if (strchr(cli->args.items[0], '@'))
        return fail(EINVAL, "--branch takes a workspace as it is now; for an earlier point, "
                            "'wsfs fork NEW --from NAME@POINT' first");
    TRY(workspace_get(cli->client, cli->args.items[0], &workspace));
    TRY(pathspec_parse(&cli->repo, &cli->rest, &pathspec));
    read_allowed(cli, &allowed);
    struct branch_request request = {
        .repo = &cli->repo,
        .workspace = &workspace,
        .branch = cli_value(cli, "branch"),
        .message = cli_value(cli, "message"),
        .pathspec = pathspec,
        .allowed = allowed,
        .dry_run = cli_flag(cli, "dry-run"),
    };
    TRY(branch_merge(cli->client, &request, &result));
    bool blocked = findings_block(&result.findings);
    if (cli->json)
        cli_print_json(json_pack("{so so sb sb so so so so}", "workspace",
                                 json_text(workspace.name), "branch", json_text(request.branch),
                                 "merged", !blocked && !request.dry_run, "dry_run", request.dry_run,
                                 "tip", blocked ? json_null() : report_id_json(&result.tip),
                                 "commits", report_refs_json(&result.commits, "subject"),
                                 "submodules", report_refs_json(&result.submodules, "path"),
                                 "findings", report_findings_json(&result.findings)));
    else
        show(&request, &result);
    return blocked ? EXIT_NO : EXIT_DONE;
}
