/* Credentials in a file that is not all credentials. These add spans to a document. */
#pragma once

#include "secrets/judge/shapes.h"
#include "secrets/mask/document.h"

/* Judges the fields of a configuration file, and the URLs and hashes anywhere in it. A credential
 * that looks less like one than `least` is not masked, and joins doc->doubts. */
void settings_judge(struct document *doc, enum look least);
/* Whether the text could have a URL's password or a password's hash. It is quick. */
bool settings_may_embed(const char *text, size_t len);
/* Masks vendors' tokens and private keys, where the document has them unmasked. */
void settings_hide_tokens(struct document *doc);
