#include "sync/log/noise.h"

#include "client/view_ops.h"
#include "sync/log/step_summary.h"
#include "util/error.h"
#include "util/text.h"

int noise_judge_open(const struct step_log *log, struct checkout *checkout, struct noise_judge *out)
{
    out->log = log;
    TRY(view_link(log->present, LINK_BASE, &out->base));
    out->rules = work_rules_new(checkout, out->base, log->present);
    return 0;
}

void noise_judge_drop(struct noise_judge *judge)
{
    work_rules_drop(&judge->rules);
    view_drop(&judge->base);
}

bool request_asks_model(const char *method, const char *path)
{
    static const char *const ends[] = {
        "/v1/messages",
        "/messages/count_tokens",
        "/responses",
        "/responses/compact",
        "/completions",
        "/api/chat",
        ":generateContent",
        ":streamGenerateContent",
        ":countTokens",
        ":streamRawPredict",
        "/invoke-with-response-stream",
    };
    for (size_t i = 0; i < COUNT(ends); i++)
        if (text_ends(path, ends[i]))
            return text_equal(method, "POST");
    return false;
}

/* Its text is "METHOD HOST/PATH STATUS", and may go on. */
bool noise_is_model_request(const struct history_op *op)
{
    if (!text_equal(op->op, "request"))
        return false;
    AUTO(strings) struct strings words = { 0 };
    strings_split(&words, op->path, strlen(op->path), ' ');
    return words.count >= 3 && *words.items[2] == '2' &&
           request_asks_model(words.items[0], words.items[1]);
}

/* An edit to a masked file is merged, though the file is ignored. */
static int is_work(const struct noise_judge *judge, const char *path)
{
    int verdict = work_rules_judge(judge->rules, path, false);
    if (verdict < WORK_IGNORED)
        return verdict < 0 ? verdict : 1;
    if (verdict != WORK_IGNORED)
        return 1;
    struct attr given;
    TRY(view_probe(judge->base, path, &given));
    return (given.marks & MARK_MASKED) != 0;
}

static int noise_of_writes(const struct noise_judge *judge, const struct step_summary *summary)
{
    int noise = NOISE_EMPTY;
    VEC_EACH (item, summary) {
        if (!step_summary_changes_file(item))
            continue;
        int work = is_work(judge, item->path);
        if (work)
            return work < 0 ? work : NOISE_NONE;
        noise = NOISE_IGNORED;
    }
    return noise;
}

int noise_of(const struct noise_judge *judge, const struct history_step *step)
{
    bool reads = text_equal(step->kind, "mcp"), writes = false, asks = false;
    VEC_EACH (op, &step->ops) {
        bool request = text_equal(op->op, "request");
        if (text_equal(op->op, "refused") || (request && !reads && !noise_is_model_request(op)))
            return NOISE_NONE;
        asks |= request;
        writes |= step_op_writes(op);
    }
    if (!writes)
        return !asks ? NOISE_NONE : reads ? NOISE_READ : NOISE_MODEL;
    if (*step->kind && !reads && !text_equal(step->kind, "run"))
        return NOISE_NONE;
    AUTO(step_summary) struct step_summary summary = { 0 };
    step_summary_make(step, NULL, &summary);
    return summary.git_changed ? NOISE_NONE : noise_of_writes(judge, &summary);
}
