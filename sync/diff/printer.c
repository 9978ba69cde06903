#include "sync/diff/printer.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <wchar.h>

#include "sync/diff/hunks.h"
#include "util/text.h"

enum {
    DRAIN_AT = 64 << 10,
};

int printer_flush(struct printer *printer)
{
    if (!printer->write || !printer->text.len)
        return 0;
    int r = printer->write(printer->context, printer->text.data, printer->text.len);
    buf_resize(&printer->text, 0);
    printer->reader_left |= r == -EPIPE;
    return r;
}

int printer_drain(struct printer *printer)
{
    return printer->text.len < DRAIN_AT ? 0 : printer_flush(printer);
}

void printer_drop(struct printer *printer)
{
    buf_drop(&printer->text);
    strings_drop(&printer->redacted);
}

unsigned printer_context(const struct printer *printer)
{
    return printer->has_context ? printer->context_lines : HUNK_CONTEXT;
}

int printer_next_width(const char **text)
{
    /* wsfs itself stays in the C locale. Where this one is missing, a character is one column. */
    static locale_t utf8;
    size_t len = text_utf8_length(*text, strnlen(*text, 4));
    *text += MAX(len, 1);
    if (len < 2 || (!utf8 && !(utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL))))
        return 1;
    locale_t before = uselocale(utf8);
    wchar_t character;
    int width = mbtowc(&character, *text - len, len) > 0 ? wcwidth(character) : -1;
    uselocale(before);
    return width < 0 ? 1 : width;
}

int printer_width(const char *text)
{
    int width = 0;
    while (*text)
        width += printer_next_width(&text);
    return width;
}

void printer_add(struct printer *printer, const char *colour, const char *text, size_t len)
{
    bool painted = printer->colour && colour && len;
    if (painted)
        buf_puts(&printer->text, colour);
    if (printer->for_people)
        text_escape(&printer->text, text, len, "\n\t");
    else
        buf_add(&printer->text, text, len);
    if (painted)
        buf_puts(&printer->text, COLOUR_RESET);
}

void printer_format(struct printer *printer, const char *colour, const char *format, ...)
{
    AUTO(mem) char *text = FORMATTED(format);
    printer_add(printer, colour, text, strlen(text));
}

void printer_line(struct printer *printer, const char *colour, const char *format, ...)
{
    AUTO(mem) char *text = FORMATTED(format);
    printer_add(printer, colour, text, strlen(text));
    buf_putc(&printer->text, '\n');
}

static void note(struct printer *printer, const char *redacted_path)
{
    struct strings *list = &printer->redacted;
    if (!list->count || !text_equal(list->items[list->count - 1], redacted_path))
        strings_add(list, redacted_path);
}

int printer_redact_path(struct printer *printer, struct checkout *checkout, const char *path,
                        struct buf *out)
{
    size_t start = out->len;
    int found = known_values_redact(checkout, path, out);
    if (found > 0)
        note(printer, out->data + start);
    return MIN(found, 0);
}

int printer_note_secret(struct printer *printer, struct checkout *checkout, const char *path)
{
    AUTO(buf) struct buf shown = { 0 };
    TRY(printer_redact_path(printer, checkout, path, &shown));
    note(printer, buf_text(&shown));
    return 0;
}

static void quote(const struct buf *name, bool ascii_only, struct buf *out)
{
    static const char special[] = "\a\b\t\n\v\f\r\"\\", letters[] = "abtnvfr\"\\";
    AUTO(buf) struct buf escaped = { 0 };
    for (const char *at = buf_text(name); *at; at++) {
        uint8_t byte = *at;
        const char *found = strchr(special, byte);
        if (found)
            buf_printf(&escaped, "\\%c", letters[found - special]);
        else if (byte < ' ' || byte == 0x7f || (byte > 0x7f && ascii_only))
            buf_printf(&escaped, "\\%03o", byte);
        else
            buf_putc(&escaped, *at);
    }
    buf_printf(out, escaped.len == name->len ? "%s" : "\"%s\"", buf_text(&escaped));
}

int printer_quote_path(struct printer *printer, struct checkout *checkout, const char *prefix,
                       const char *path, struct buf *out)
{
    AUTO(buf) struct buf name = { 0 };
    buf_puts(&name, prefix);
    TRY(printer_redact_path(printer, checkout, path, &name));
    bool ascii = true, ascii_only = true;
    for (const char *at = path; *at; at++)
        ascii &= (uint8_t)*at < 0x80;
    if (!ascii) {
        const struct config *config;
        TRY(checkout_config(checkout, &config));
        TRY(config_get_bool(config, "core.quotepath", &ascii_only));
    }
    quote(&name, ascii_only, out);
    return 0;
}
