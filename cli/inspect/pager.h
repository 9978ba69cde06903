/* Long output: to a pager on a terminal, and byte for byte anywhere else. */
#pragma once

#include "cli/cli.h"
#include "sync/diff/patch.h"

/* Points the printer at stdout, with colour, escapes and width as suit what stdout is. */
void output_to_stdout(struct printer *printer);
/* The same, and then obeys OUTPUT_OPTIONS and git's color.diff and color.ui. */
int output_from_options(const struct cli *cli, struct checkout *checkout, struct printer *printer);
/* Says on stderr which files held a real secret, if any did. */
void output_advise_rotation(const struct printer *printer);

#define OUTPUT_OPTIONS \
    { "unified", 'U', "LINES", "Lines of context in a patch (3)" }, \
        { "color", 0, "WHEN", "Use colour: always, never or auto", \
          ARGV("always", "never", "auto") }, \
        { "no-color", 0, NULL, "The same as --color=never" }, \
    { \
        "no-pager", 0, NULL, "Print straight to the terminal" \
    }

struct pager {
    struct process child;
    int terminal; /* what stdout was, while the child runs */
};

/* If stdout is a terminal, sends it through the pager that git would use for `command`, until the
 * drop, which waits for the reader. Call output_to_stdout first. */
int pager_start(struct checkout *checkout, const char *command, struct pager *out);
void pager_drop(struct pager *pager);
