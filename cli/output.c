/* What commands print. */
#include <stdarg.h>
#include <stdio.h>

#include "cli/cli.h"
#include "util/text.h"

/* Takes the text over. */
static void emit(FILE *stream, const char *before, char *text, const char *after)
{
    AUTO(buf) struct buf safe = { 0 };
    buf_puts(&safe, before);
    text_escape(&safe, text, strlen(text), "\n\t");
    buf_puts(&safe, after);
    free(text);
    fwrite(safe.data, 1, safe.len, stream);
}

void cli_print(const char *format, ...)
{
    emit(stdout, "", FORMATTED(format), "");
}

void cli_say(const char *format, ...)
{
    fflush(stdout);
    emit(stderr, "wsfs: ", FORMATTED(format), "\n");
}

void cli_print_json(json_t *value)
{
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
    putchar('\n');
    json_decref(value);
}

bool cli_colour(void)
{
    const char *off = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(off && *off) && terminal && !text_equal(terminal, "dumb");
}
