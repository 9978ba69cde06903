#include "cli/merge/summary.h"

#include "cli/inspect/pager.h"
#include "util/text.h"

enum {
    IGNORED_LISTED_MAX = 10, /* more are only counted: a dependency tree would bury the rest */
};

static int print_json(const struct summary *summary, const struct outcome *outcome)
{
    AUTO(json) json_t *files = json_array();

    VEC_EACH (file, &outcome->files) {
        json_t *item = json_pack("{s:s#}", "status", &file->status, 1);
        json_array_append_new(files, item);
        TRY(cli_json_set_redacted(item, "path", summary->checkout, file->path));
    }
    bool dry_run = summary->options->dry_run;
    json_t *all =
        json_pack("{s:o, s:b, s:b, s:O, s:I, s:o}", "workspace", json_text(summary->workspace),
                  "applied", !outcome->refused && !dry_run, "dry_run", dry_run, "files", files,
                  "ignored", (json_int_t)outcome->ignored, "step",
                  outcome->step ? json_integer((json_int_t)outcome->step) : json_null());
    if (summary->more)
        json_object_update(all, summary->more);
    if (!summary->list)
        return cli_print_with_findings(all, summary->checkout, &outcome->findings);
    json_array_append_new(summary->list, all);
    return cli_json_set_findings(all, summary->checkout, &outcome->findings);
}

static int print_files(const struct summary *summary, const struct outcome *outcome)
{
    size_t ignored = 0;
    VEC_EACH (file, &outcome->files)
        ignored += file->ignored;
    AUTO(printer) struct printer printer = { 0 };
    output_to_stdout(&printer);
    VEC_EACH (file, &outcome->files) {
        if (file->ignored && ignored > IGNORED_LISTED_MAX)
            continue;
        AUTO(buf) struct buf path = { 0 };
        TRY(printer_quote_path(&printer, summary->checkout, "", file->path, &path));
        printer_line(&printer, NULL, "%c\t%s", file->status, buf_text(&path));
    }
    int r = printer_flush(&printer);
    if (ignored > IGNORED_LISTED_MAX)
        cli_say("%zu ignored files are not listed", ignored);
    return printer.reader_left ? 0 : r;
}

static void advise(const struct summary *summary, const struct outcome *outcome)
{
    AUTO(buf) struct buf advice = { 0 };
    bool is_merge = !summary->target && summary->cli->args.count;
    if (findings_count(&outcome->findings, FINDING_CONFLICT) && !summary->options->markers) {
        buf_puts(&advice, "; --markers writes both sides of each conflict");
        if (is_merge)
            buf_printf(&advice, ", and 'wsfs update %s --markers' does that in the workspace",
                       summary->workspace);
    }
    if (findings_count(&outcome->findings, FINDING_HELD))
        buf_puts(&advice, "; read each held file, and approve it with --allow PATH");
    if (is_merge && findings_count(&outcome->findings, FINDING_REFUSED))
        buf_puts(&advice, "; leave a refused path out with -- ':!PATH'");
    cli_say("nothing %s changed%s", summary->options->dry_run ? "would be" : "was",
            buf_text(&advice));
}

static void conclude(const struct summary *summary, const struct outcome *outcome)
{
    size_t files = outcome->files.count,
           conflicts = findings_count(&outcome->findings, FINDING_CONFLICT);
    AUTO(buf) struct buf line = { 0 };
    if (!files)
        buf_puts(&line, summary->nothing);
    else if (summary->options->dry_run)
        buf_printf(&line, "%zu file%s would change", files, plural(files));
    else
        buf_printf(&line, "%s: %zu file%s changed", summary->done, files, plural(files));
    if (conflicts)
        buf_printf(&line, ", with %zu conflict%s to resolve", conflicts, plural(conflicts));
    if (files && outcome->step)
        buf_printf(&line, ", as step %llu of '%s'", (unsigned long long)outcome->step,
                   summary->target);
    cli_say("%s", buf_text(&line));
}

static int print_text(const struct summary *summary, const struct outcome *outcome)
{
    if (!outcome->refused)
        TRY(print_files(summary, outcome));
    if (outcome->ignored)
        cli_say("%zu ignored file%s %s", outcome->ignored, plural(outcome->ignored),
                summary->ignored);
    TRY(cli_say_findings(summary->checkout, &outcome->findings));
    if (outcome->refused)
        advise(summary, outcome);
    else
        conclude(summary, outcome);
    return 0;
}

int summary_print(const struct summary *summary, const struct outcome *outcome)
{
    AUTO(printer) struct printer secrets = { 0 };
    VEC_EACH (path, &outcome->redacted)
        TRY(printer_note_secret(&secrets, summary->checkout, *path));
    output_advise_rotation(&secrets);
    TRY(summary->cli->json ? print_json(summary, outcome) : print_text(summary, outcome));
    return outcome->refused || findings_count(&outcome->findings, FINDING_CONFLICT) ? EXIT_NO
                                                                                    : EXIT_DONE;
}
