#include "cli/merge/summary.h"

#include "cli/inspect/pager.h"
#include "util/text.h"

enum {
    IGNORED_LISTED_MAX = 10, /* more are only counted: a dependency tree would bury the rest */
};

/* A path or a reason may quote what an agent chose, a real secret too. */
static int redact(struct checkout *checkout, const char *text, struct buf *out)
{
    AUTO(printer) struct printer unused = { 0 };
    return printer_redact_path(&unused, checkout, text, out);
}

static int add_text(struct checkout *checkout, json_t *object, const char *key, const char *text)
{
    AUTO(buf) struct buf shown = { 0 };
    TRY(redact(checkout, text, &shown));
    json_object_set_new(object, key, json_text(buf_text(&shown)));
    return 0;
}

static json_t *append(json_t *array, json_t *object)
{
    json_array_append_new(array, object);
    return object;
}

static int print_json(const struct summary *summary, const struct outcome *outcome)
{
    AUTO(json) json_t *files = json_array();
    AUTO(json) json_t *findings = json_array();
    VEC_EACH (file, &outcome->files) {
        json_t *item = json_pack("{s:s#}", "status", &file->status, 1);
        TRY(add_text(summary->checkout, append(files, item), "path", file->path));
    }
    VEC_EACH (finding, &outcome->findings) {
        json_t *item =
            append(findings, json_pack("{s:s}", "kind", finding_kind_name(finding->kind)));
        TRY(add_text(summary->checkout, item, "path", finding->path));
        TRY(add_text(summary->checkout, item, "reason", finding->reason));
    }
    bool dry_run = summary->options->dry_run;
    json_t *all =
        json_pack("{s:o, s:b, s:b, s:O, s:O, s:I, s:o}", "workspace", json_text(summary->workspace),
                  "applied", !outcome->refused && !dry_run, "dry_run", dry_run, "files", files,
                  "findings", findings, "ignored", (json_int_t)outcome->ignored, "step",
                  outcome->step ? json_integer((json_int_t)outcome->step) : json_null());
    if (summary->more)
        json_object_update(all, summary->more);
    cli_print_json(all);
    return 0;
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

int summary_print_findings(struct checkout *checkout, const struct findings *findings)
{
    /* What stops the command comes last, where it is seen. */
    for (int kind = FINDING_NOTE; kind >= FINDING_REFUSED; kind--) {
        VEC_EACH (finding, findings) {
            if ((int)finding->kind != kind)
                continue;
            AUTO(mem)
            char *text =
                xformat("%s%s%s", finding->path, *finding->path ? ": " : "", finding->reason);
            AUTO(buf) struct buf shown = { 0 };
            TRY(redact(checkout, text, &shown));
            AUTO(mem) char *safe = text_safe(buf_text(&shown));
            cli_say("%s: %s", finding_kind_name(finding->kind), safe);
        }
    }
    return 0;
}

static void advise(const struct summary *summary, const struct outcome *outcome)
{
    AUTO(buf) struct buf advice = { 0 };
    bool is_merge = !summary->target && summary->cli->args.count;
    if (outcome_count(outcome, FINDING_CONFLICT) && !summary->options->markers) {
        buf_puts(&advice, "; --markers writes both sides of each conflict");
        if (is_merge)
            buf_printf(&advice, ", and 'wsfs update %s --markers' does that in the workspace",
                       summary->workspace);
    }
    if (outcome_count(outcome, FINDING_HELD))
        buf_puts(&advice, "; read each held file, and approve it with --allow PATH");
    if (is_merge && outcome_count(outcome, FINDING_REFUSED))
        buf_puts(&advice, "; leave a refused path out with -- ':!PATH'");
    cli_say("nothing %s changed%s", summary->options->dry_run ? "would be" : "was",
            buf_text(&advice));
}

static void conclude(const struct summary *summary, const struct outcome *outcome)
{
    size_t files = outcome->files.count, conflicts = outcome_count(outcome, FINDING_CONFLICT);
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
    TRY(summary_print_findings(summary->checkout, &outcome->findings));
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
    return outcome->refused || outcome_count(outcome, FINDING_CONFLICT) ? EXIT_NO : EXIT_DONE;
}
