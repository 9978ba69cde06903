#include "cli/merge/dialogue.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

#include "cli/inspect/pager.h"
#include "util/io.h"
#include "util/text.h"

enum {
    ANSWER_MAX = 4096,
};

static int write_stderr(UNUSED void *context, const char *data, size_t len)
{
    return io_write(STDERR_FILENO, data, len);
}

void dialogue_open(const struct cli *cli, struct printer *out)
{
    output_to_stdout(out);
    out->for_people = true;
    if (cli->json)
        *out = (struct printer){ .write = write_stderr, .for_people = true };
}

int dialogue_ask(struct printer *printer, const char *question, struct buf *answer)
{
    printer_format(printer, COLOUR_BLUE, "%s? ", question);
    TRY(printer_flush(printer));
    buf_resize(answer, 0);
    /* A byte at a time: an editor is given the same input. */
    char byte = 0;
    ssize_t n;
    while ((n = io_read(STDIN_FILENO, &byte, 1)) == 1 && byte != '\n')
        if (answer->len < ANSWER_MAX && byte && (answer->len || !isspace((unsigned char)byte)))
            buf_putc(answer, byte);
    while (answer->len && isspace((unsigned char)answer->data[answer->len - 1]))
        buf_resize(answer, answer->len - 1);
    if (n != 1 || !isatty(STDIN_FILENO))
        printer_line(printer, NULL, "%s", n == 1 ? buf_text(answer) : "");
    TRY(printer_flush(printer));
    if (n < 0)
        return fail_cause((int)n, "cannot read the answer");
    return n || answer->len ? 0 : fail(ENODATA, "the input ended");
}

int dialogue_confirm(struct printer *printer, const char *question)
{
    AUTO(mem) char *whole = xformat("%s [y,n]", question);
    AUTO(buf) struct buf answer = { 0 };
    for (;;) {
        int r = dialogue_ask(printer, whole, &answer);
        if (r < 0)
            return r == -ENODATA ? 0 : r;
        int key = tolower((unsigned char)*buf_text(&answer));
        if (key == 'y' || key == 'n' || key == 'q')
            return key == 'y';
    }
}

int dialogue_quote(struct printer *printer, struct checkout *checkout, const char *colour,
                   const char *format, ...)
{
    AUTO(mem) char *text = FORMATTED(format);
    AUTO(buf) struct buf redacted = { 0 };
    TRY(known_values_redact(checkout, text, &redacted));
    AUTO(mem) char *safe = text_safe(buf_text(&redacted));
    printer_line(printer, colour, "%s", safe);
    return 0;
}
