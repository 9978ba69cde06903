/* Other programs' settings, read with the scanners of the secret rules; and small edits of TOML. */
#pragma once

#include "secrets/mask/document.h"

/* Fills an empty document with the fields of a settings file, by its name's extension. -EINVAL,
 * with the reason and no fields, if it does not parse. */
int settings_text_parse(const char *name, const struct buf *text, struct document *out);
/* The same for a file of the user's home. One that is missing or broken has no fields. */
void settings_text_load(const char *usual, struct document *out);
/* The value with this dotted name, unless it is missing or empty. */
const char *settings_text_get(const struct document *doc, const char *format, ...) PRINTF(2);

/* Gives a field of a JSON, TOML or YAML file, if it is there, a string as its value. */
void settings_text_replace(const char *name, struct buf *text, const char *field,
                           const char *value);

/* A string as all three write it. The caller owns it. */
char *settings_text_quote(const char *text);
/* Sets a key of a top-level table, or of the top itself for "", to a value as TOML writes it. */
void settings_text_set(struct buf *toml, const char *table, const char *key, const char *value);
/* Removes a top-level table, with those in it. Their values must each be on one line. */
void settings_text_remove(struct buf *toml, const char *table);
