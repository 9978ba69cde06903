#include "cli/merge/branch.h"

#include "cli/findings.h"
#include "sync/diff/printer.h"
#include "util/text.h"

static json_t *refs_json(const struct refs *refs, const char *label)
{
    json_t *array = json_array();
    VEC_EACH (ref, refs)
        json_array_append_new(array,
                              json_pack("{ssso}", "id", ref->id.hex, label, json_text(ref->name)));
    return array;
}

static void show(const struct branch_request *request, const struct branch_result *result)
{
    if (findings_block(&result->findings)) {
        cli_say("the branch %s was not written%s", request->branch,
                findings_count(&result->findings, FINDING_HELD)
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

json_t *cli_branch_json(const struct branch_request *request, const struct branch_result *result)
{
    bool blocked = findings_block(&result->findings);
    return json_pack("{so so sb sb so so so}", "workspace", json_text(request->workspace->name),
                     "branch", json_text(request->branch), "merged", !blocked && !request->dry_run,
                     "dry_run", request->dry_run, "tip",
                     json_text(!blocked && oid_set(&result->tip) ? result->tip.hex : NULL),
                     "commits", refs_json(&result->commits, "subject"), "submodules",
                     refs_json(&result->submodules, "path"));
}

int cli_merge_branch(const struct cli *cli, struct branch_request *request)
{
    AUTO(branch_result) struct branch_result result = { 0 };
    if (strchr(cli->args.items[0], '@'))
        return fail(EINVAL, "--branch takes a workspace as it is now; for an earlier point, "
                            "'wsfs fork NEW --from NAME@POINT' first");
    request->branch = cli_value(cli, "branch");
    request->message = cli_value(cli, "message");
    request->dry_run = cli_flag(cli, "dry-run");
    request->onto = cli_value(cli, "onto");
    request->squash = cli_flag(cli, "squash");
    request->clean = cli_flag(cli, "clean") || request->onto || request->squash;
    TRY(branch_merge(cli->client, request, &result));
    if (cli->json) {
        TRY(cli_print_with_findings(cli_branch_json(request, &result), request->checkout,
                                    &result.findings));
    } else {
        TRY(cli_say_findings(request->checkout, &result.findings));
        show(request, &result);
    }
    return findings_block(&result.findings) ? EXIT_NO : EXIT_DONE;
}
