/* The steps that a person who reads a log would pass over. A refusal is never among them. */
#pragma once

#include "sync/diff/work_rules.h"
#include "sync/log/steps.h"

enum noise {
    NOISE_NONE,
    NOISE_MODEL,   /* requests to a model */
    NOISE_READ,    /* a read over MCP */
    NOISE_IGNORED, /* it changed only ignored files */
    NOISE_EMPTY,   /* only directories, or files that it removed again */
    NOISE_KINDS,
};

struct noise_judge {
    const struct step_log *log;
    struct view *base;
    struct work_rules *rules;
};

int noise_judge_open(const struct step_log *log, struct checkout *checkout,
                     struct noise_judge *out);
void noise_judge_drop(struct noise_judge *judge);
/* Returns an enum noise. */
int noise_of(const struct noise_judge *judge, const struct history_step *step);

/* Whether a request asks a model for an answer. */
bool request_asks_model(const char *method, const char *path);
/* Whether the operation is such a request, which succeeded. */
bool noise_is_model_request(const struct history_op *op);
