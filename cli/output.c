/* What commands print. */
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#include "cli/cli.h"
#include "util/io.h"
#include "util/text.h"

static atomic_bool has_printed;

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
    has_printed = true;
    emit(stdout, "", FORMATTED(format), "");
}

void cli_say(const char *format, ...)
{
    fflush(stdout);
    emit(stderr, "wsfs: ", FORMATTED(format), "\n");
}

void cli_print_json(json_t *value)
{
    has_printed = true;
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
    putchar('\n');
    json_decref(value);
}

int cli_write(const char *data, size_t len)
{
    has_printed = true;
    int r = fflush(stdout) != 0 ? fail_bare(errno) : io_write(STDOUT_FILENO, data, len);
    return r < 0 ? fail_cause(r, "cannot write the output") : 0;
}

bool cli_has_printed(void)
{
    return has_printed;
}

bool cli_colour(void)
{
    const char *off = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(off && *off) && terminal && !text_equal(terminal, "dumb");
}
