/* Text on its way to a person or a program. */
#pragma once

#include "sync/diff/colour.h"
#include "sync/model/known_values.h"

/* Where text goes, and how it looks. Zero collects a plain patch in `text`. */
struct printer {
    struct buf text;
    /* If set, takes the text away piece by piece. */
    int (*write)(void *context, const char *data, size_t len);
    void *context;
    bool colour;
    bool for_people;  /* control characters are escaped, and binary files only named */
    unsigned columns; /* for the stat; 0 means 80 */
    bool has_context; /* else HUNK_CONTEXT */
    unsigned context_lines;
    bool binary;             /* binary patches, also for people */
    bool full_index;         /* whole blob ids */
    bool nul_names;          /* lists end each name with a NUL and quote none, as with git's -z */
    bool reader_left;        /* `write` gave -EPIPE: a pager or head has what it wanted */
    struct strings redacted; /* paths in which a real secret was replaced: advise rotating it */
};

/* Hands what has been collected to `write`, if there is one. */
int printer_flush(struct printer *printer);
void printer_drop(struct printer *printer);

/* Adds text, in the colour if there is one and the printer takes colour. For people, control
 * characters other than tabs and line breaks are escaped. */
void printer_add(struct printer *printer, const char *colour, const char *text, size_t len);
void printer_format(struct printer *printer, const char *colour, const char *format, ...) PRINTF(3);
/* The same, and a line break. */
void printer_line(struct printer *printer, const char *colour, const char *format, ...) PRINTF(3);
/* Flushes if much has been collected. */
int printer_drain(struct printer *printer);
unsigned printer_context(const struct printer *printer);
/* Columns on a terminal: of a text, and of the one character that *text then moves past. */
int printer_width(const char *text);
int printer_next_width(const char **text);

/* Appends a path with known secrets redacted, and notes that in the printer. */
int printer_redact_path(struct printer *printer, struct checkout *checkout, const char *path,
                        struct buf *out);
/* Appends `prefix` and the redacted path, in quotes where git would put them. */
int printer_quote_path(struct printer *printer, struct checkout *checkout, const char *prefix,
                       const char *path, struct buf *out);
/* Notes that a secret was redacted in the file. */
int printer_note_secret(struct printer *printer, struct checkout *checkout, const char *path);
