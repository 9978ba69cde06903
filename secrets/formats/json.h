/* JSON with comments and trailing commas, for those who want more than its fields. */
#pragma once

#include "secrets/mask/document.h"
#include "util/json.h"

/* NULL if it is not valid. */
json_t *json_of_document(struct document *doc);
