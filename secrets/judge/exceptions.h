/* The last word on a document's spans. These leave it finished. */
#pragma once

#include "secrets/known/known.h"
#include "secrets/mask/document.h"
#include "secrets/rules/rules.h"

/* Takes back the stand-ins of committed templates, and the stock passwords of local services. */
void exceptions_spare(struct document *doc, const struct secret_rules *rules);
/* Masks a secret also where it stands again: one of the document's own, or one of `known`. With
 * `in_fields`, only inside a value or a comment. */
void exceptions_repeat(struct document *doc, const struct secret_known *known, bool in_fields);
/* Applies wsfs.maskKey and wsfs.revealKey. */
void exceptions_by_key(struct document *doc, const struct secret_rules *rules, const char *path);
