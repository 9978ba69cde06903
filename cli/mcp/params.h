/* A tool's parameters. The schema that clients see and the check of a call read the same rows. */
#pragma once

#include "util/json.h"

enum param_type {
    PARAM_TEXT,
    PARAM_TEXTS,
    PARAM_FLAG,
    PARAM_NUMBER, /* from 1 to `most` */
};

/* A list of these ends with an empty row. */
struct param {
    const char *name;
    enum param_type type;
    bool required;
    const char *help;
    uint32_t most;
};

json_t *params_schema(const struct param *params);
/* An argument that is null counts as absent. */
int params_check(const struct param *params, json_t *arguments);

/* For arguments that have passed the check. Texts are borrowed, and NULL if absent. */
const char *params_text(const json_t *arguments, const char *name);
void params_texts(const json_t *arguments, const char *name, struct strings *out);
bool params_flag(const json_t *arguments, const char *name);
uint32_t params_number(const json_t *arguments, const char *name, uint32_t otherwise);
