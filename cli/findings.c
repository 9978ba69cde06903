#include "cli/findings.h"

#include "util/text.h"

int cli_say_findings(struct checkout *checkout, const struct findings *findings)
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
            TRY(known_values_redact(checkout, text, &shown));
            AUTO(mem) char *safe = text_safe(buf_text(&shown));
            cli_say("%s: %s", finding_kind_name(finding->kind), safe);
        }
    }
    return 0;
}

int cli_json_set_redacted(json_t *object, const char *key, struct checkout *checkout,
                          const char *text)
{
    AUTO(buf) struct buf shown = { 0 };
    TRY(known_values_redact(checkout, text, &shown));
    json_object_set_new(object, key, json_text(buf_text(&shown)));
    return 0;
}

int cli_print_with_findings(json_t *object, struct checkout *checkout,
                            const struct findings *findings)
{
    AUTO(json) json_t *all = object;
    json_t *array = json_array();
    json_object_set_new(all, "findings", array);
    VEC_EACH (finding, findings) {
        json_t *item = json_pack("{s:s}", "kind", finding_kind_name(finding->kind));
        json_array_append_new(array, item);
        TRY(cli_json_set_redacted(item, "path", checkout, finding->path));
        TRY(cli_json_set_redacted(item, "reason", checkout, finding->reason));
    }
    cli_print_json(TAKE(all));
    return 0;
}
