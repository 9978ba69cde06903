#include "cli/secrets/survey.h"

#include "cli/secrets/search.h"
#include "secrets/mask/mask.h"
#include "secrets/mask/report.h"
#include "sync/model/scan_notes.h"
#include "sync/model/secret_context.h"
#include "util/ignore.h"
#include "util/text.h"

struct survey {
    struct view *tree, *scan, *host;
    struct scan_report report, current; /* of `scan`, and of `host` */
    struct secret_context secrets;
    json_t *json;
};

static void survey_drop(struct survey *survey)
{
    view_drop(&survey->tree);
    view_drop(&survey->scan);
    view_drop(&survey->host);
    scan_report_drop(&survey->report);
    scan_report_drop(&survey->current);
    secret_context_drop(&survey->secrets);
    json_decref(survey->json);
}

/* Even a file's name may hold a secret. Null for "". */
static json_t *redacted(const struct survey *survey, const char *text)
{
    AUTO(buf) struct buf copy = { 0 };
    buf_puts(&copy, text);
    secret_known_redact(survey->secrets.known, &copy);
    return json_text(*text ? copy.data : NULL);
}

static int load_report(struct view *view, struct scan_report *out)
{
    AUTO(buf) struct buf note = { 0 };
    int r = view_note(view, NOTE_REPORT, &note);
    return r < 0 && r != -ENOENT ? r : scan_report_decode(&note, out);
}

static int open_views(struct survey *survey, struct cli *cli, const char *spec)
{
    TRY(spec ? cli_connect_to(cli, spec, NULL) : cli_connect(cli));
    if (spec) {
        TRY((strchr(spec, '@') ? view_open : view_peek)(cli->client, spec, &survey->tree));
        int r = view_link(survey->tree, LINK_BASE, &survey->scan);
        TRY(r == -ENOENT ? view_copy(survey->tree, &survey->scan) : r);
    }
    TRY(view_host(cli->client, NULL, &survey->host));
    if (!spec) {
        TRY(view_copy(survey->host, &survey->tree));
        TRY(view_copy(survey->host, &survey->scan));
    }
    TRY(load_report(survey->scan, &survey->report));
    TRY(load_report(survey->host, &survey->current));
    return secret_context_load(&cli->repo, &survey->current, &survey->secrets);
}

/* The command that adds the path to a setting; with a key, to one that takes PATTERN:KEY. */
static json_t *setting_command(const struct survey *survey, const char *setting, const char *path,
                               const char *key)
{
    AUTO(buf) struct buf pattern = { 0 }, command = { 0 };
    ignore_quote(&pattern, path);
    if (key)
        buf_printf(&pattern, ":%s", key);
    buf_printf(&command, "git config --add wsfs.%s ", setting);
    text_shell_quote(&command, pattern.data);
    return redacted(survey, command.data);
}

static bool can_name_key(const char *path, const char *key)
{
    return key && *key && !strchr(path, ':');
}

static json_t *covering_command(const struct survey *survey, const char *path, const char *key)
{
    return can_name_key(path, key)
               ? setting_command(survey, "maskKey", path, key)
               : setting_command(survey, secret_is_maskable(path) ? "mask" : "hide", path, NULL);
}

/* What would turn a file's treatment around. Copies of a known value follow that value's file. */
static json_t *reversing_command(const struct survey *survey, const struct scan_finding *finding)
{
    if (finding->treatment == TREATED_VISIBLE)
        return covering_command(survey, finding->path, NULL);
    return finding->treatment == TREATED_SCRUBBED || *finding->alias
               ? json_null()
               : setting_command(survey, "reveal", finding->path, NULL);
}

static json_t *finding_json(const struct survey *survey, const struct scan_finding *finding)
{
    static const char *const treatments[] = {
        [TREATED_HIDDEN] = "hidden",
        [TREATED_MASKED] = "masked",
        [TREATED_SCRUBBED] = "scrubbed",
        [TREATED_VISIBLE] = "visible",
    };
    return json_pack(
        "{so ss so so so so sI sb sb so}", "path", redacted(survey, finding->path), "treatment",
        treatments[finding->treatment], "rule", redacted(survey, finding->rule), "format",
        redacted(survey, finding->format), "reason", redacted(survey, finding->reason), "same_as",
        redacted(survey, finding->alias), "values", (json_int_t)finding->count, "tracked",
        !!(finding->facts & SECRET_TRACKED), "directory", !!(finding->facts & SECRET_DIRECTORY),
        "command", reversing_command(survey, finding));
}

static json_t *add_list(const struct survey *survey, const char *name)
{
    json_t *list = json_array();
    json_object_set_new(survey->json, name, list);
    return list;
}

static int add_files(const struct survey *survey, const struct repo *repo)
{
    json_t *files = add_list(survey, "files");
    VEC_EACH (finding, &survey->report)
        json_array_append_new(files, finding_json(survey, finding));
    AUTO(config) struct config config = { 0 };
    AUTO(strings) struct strings values = { 0 };
    TRY(config_load(repo, &config));
    secret_context_setting_values(&survey->secrets, &config, &values);
    strings_sort(&values);
    json_object_set_new(survey->json, "git_credentials", json_integer((json_int_t)values.count));
    return 0;
}

static int compare_paths(const void *one, const void *other)
{
    const struct standin *a = one, *b = other;
    int order = strcmp(a->checkout, b->checkout);
    return order ? order : strcmp(a->path, b->path);
}

static int add_history(const struct survey *survey)
{
    json_t *history = add_list(survey, "history");
    AUTO(standins) struct standins standins = { 0 };
    TRY(standins_load(survey->scan, &standins));
    VEC_SORT(&standins, compare_paths);
    for (size_t first = 0, end = 0; first < standins.count; first = end) {
        const struct standin *standin = &standins.items[first];
        size_t masked = 0;
        for (; end < standins.count && !compare_paths(standin, &standins.items[end]); end++)
            masked += standins.items[end].masked;
        AUTO(mem) char *path = path_join(standin->checkout, standin->path);
        json_array_append_new(history, json_pack("{so so sI sI}", "path", redacted(survey, path),
                                                 "rule", redacted(survey, standin->rule), "masked",
                                                 (json_int_t)masked, "hidden",
                                                 (json_int_t)(end - first - masked)));
    }
    return 0;
}

static int add_likely(const struct survey *survey, bool all)
{
    json_t *likely = add_list(survey, "likely"), *unread = add_list(survey, "unread");
    AUTO(search) struct search search = { &survey->secrets, &survey->report, all };
    TRY(search_view(&search, survey->tree));
    VEC_EACH (seen, &search.sightings)
        json_array_append_new(likely,
                              json_pack("{so sI ss sI so}", "path", redacted(survey, seen->path),
                                        "line", (json_int_t)seen->line, "kind", seen->kind, "count",
                                        (json_int_t)seen->count, "command",
                                        covering_command(survey, seen->path, seen->key)));
    VEC_EACH (path, &search.unread)
        json_array_append_new(unread, redacted(survey, *path));
    json_object_set_new(survey->json, "skipped", json_integer((json_int_t)search.skipped));
    return 0;
}

static bool is_covered(const struct scan_finding *finding)
{
    return finding &&
           (finding->treatment == TREATED_HIDDEN || finding->treatment == TREATED_MASKED);
}

/* Judged by the scan that it was forked from: an update cannot take back what was once there. */
static int add_outdated(const struct survey *survey)
{
    AUTO(scan_report) struct scan_report first = { 0 };
    TRY(load_report(survey->tree, &first));
    bool outdated = !secret_rules_same(&first.rules, &survey->current.rules);
    json_object_set_new(survey->json, "outdated", json_boolean(outdated));
    json_t *exposed = add_list(survey, "exposed");
    VEC_EACH (now, &survey->current) {
        const struct scan_finding *then = scan_report_find(&first, now->path);
        struct attr attr;
        if (!outdated || !is_covered(now) ||
            (is_covered(then) && (then->treatment == TREATED_HIDDEN ||
                                  (now->treatment == TREATED_MASKED && then->count >= now->count))))
            continue;
        int r = view_stat(survey->tree, now->path, &attr);
        if (r == 0)
            json_array_append_new(exposed, finding_json(survey, now));
        else if (r != -ENOENT)
            return r;
    }
    return 0;
}

/* Of the host's files as they are now, under the rules of the scan. */
static int add_keys(const struct survey *survey, const struct repo *repo)
{
    json_t *keys = add_list(survey, "keys");
    AUTO(secret_rules) struct secret_rules *rules = NULL;
    TRY(secret_rules_decode(survey->report.rules.data, survey->report.rules.len, &rules));
    VEC_EACH (finding, &survey->report) {
        AUTO(buf) struct buf real = { 0 };
        AUTO(secret_key_notes) struct secret_key_notes notes = { 0 };
        struct stat st;
        if (finding->treatment != TREATED_MASKED ||
            secret_context_read(repo->worktree, finding->path, finding->facts, &real, &st) < 0)
            continue;
        secret_explain(rules, &survey->secrets.key, survey->secrets.known,
                       *finding->alias ? finding->alias : finding->path, finding->facts, &real,
                       &notes);
        VEC_EACH (note, &notes)
            json_array_append_new(
                keys,
                json_pack("{so sI so sb so so}", "path", redacted(survey, finding->path), "line",
                          (json_int_t)note->line, "key", redacted(survey, note->name ?: ""),
                          "masked", note->masked, "reason", redacted(survey, note->why), "command",
                          can_name_key(finding->path, note->name) && !strpbrk(note->name, "*?[")
                              ? setting_command(survey, note->masked ? "revealKey" : "maskKey",
                                                finding->path, note->name)
                              : json_null()));
    }
    return 0;
}

int survey_make(struct cli *cli, const char *spec, json_t **out)
{
    AUTO(survey) struct survey survey = { .json = json_pack("{so}", "workspace", json_text(spec)) };
    TRY(open_views(&survey, cli, spec));
    TRY(add_files(&survey, &cli->repo));
    TRY(cli_flag(cli, "keys") ? add_keys(&survey, &cli->repo) : 0);
    TRY(add_history(&survey));
    TRY(add_likely(&survey, cli_flag(cli, "all")));
    TRY(add_outdated(&survey));
    *out = TAKE(survey.json);
    return 0;
}
