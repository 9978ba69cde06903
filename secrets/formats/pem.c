/* PEM files are never masked: one that is wholly public passes, and any other is hidden. */
#include "secrets/formats/format.h"
#include "util/text.h"

#define BEGIN "-----BEGIN "
#define END "-----END "

static bool is_body_byte(char c)
{
    return is_base64(c) || c == '=';
}

static bool is_public_label(const char *label, size_t len)
{
    static const char *const endings[] = {
        "CERTIFICATE-----", "PUBLIC KEY-----", "REQUEST-----",          "PARAMETERS-----",
        "X509 CRL-----",    "PKCS7-----",      "PUBLIC KEY BLOCK-----",
    };
    AUTO(mem) char *line = xmemdup(label, len);
    for (size_t i = 0; i < COUNT(endings); i++)
        if (text_ends(line, endings[i]) && !strstr(line, "PRIVATE"))
            return true;
    return false;
}

/* What OpenSSL and certificate bundles write between blocks. */
static bool is_caption(const struct document *doc, struct range line)
{
    static const char *const starts[] = { "#", "subject=", "issuer=", "Bag Attributes",
                                          "Certificate:" };
    for (size_t i = 0; i < COUNT(starts); i++)
        if (text_starts(doc->text + line.start, starts[i]))
            return true;
    size_t next = document_next_line(doc, line.end);
    return word_only(doc->text + line.start, range_len(line), "=") ||
           (text_starts(doc->text + next, "===") &&
            !word_is_token(doc->text + line.start, range_len(line)));
}

void scan_pem(struct document *doc, UNUSED const struct format *format)
{
    bool inside = false, in_caption = false;
    bool public = !strstr(doc->text, "PRIVATE KEY") && !strstr(doc->text, "Private-Key");
    for (size_t at = 0; public && at < doc->len; at = document_next_line(doc, at)) {
        struct range line = document_trim(doc, at, document_line_end(doc, at));
        const char *text = doc->text + line.start;
        if (!range_len(line))
            continue;
        if (text_starts(text, inside ? END : BEGIN)) {
            public = is_public_label(text, range_len(line));
            inside = !inside;
            in_caption = false;
        } else if (inside) {
            public = word_all(text, range_len(line), is_body_byte) ||
                     text_starts(text, "Version: ") || text_starts(text, "Comment: ");
        } else if (!in_caption || line.start == at) {
            public = is_caption(doc, line);
            in_caption = *text != '#';
        }
    }
    if (public && !inside)
        return;
    if (!doc->fault)
        doc->fault = xstrdup("it holds more than certificates and public keys");
    /* A key with no armour, as Rails writes one. */
    struct range all = document_trim(doc, 0, doc->len);
    if (document_line_end(doc, all.start) >= all.end)
        document_know(doc, doc->text + all.start, range_len(all));
}

/* The first lines of a key hold its public part, which its certificate holds too. So the body is
 * known whole, and line by line only from the middle of a long one. */
static void know_body(struct document *doc, const char *body, size_t len)
{
    enum {
        LONG_BODY = 600,
        FULL_LINE = 60
    };
    document_know(doc, body, len);
    for (size_t at = len / 2; len > LONG_BODY && at < len; at++) {
        size_t size = is_space(body[at - 1]) ? strcspn(body + at, "\r\n") : 0;
        if (size >= FULL_LINE && word_all(body + at, size, is_base64))
            document_know(doc, body + at, size);
        at += size;
    }
}

void pem_know_keys(struct document *doc, const char *text)
{
    static const char label[] = "PRIVATE KEY-----";
    while ((text = strstr(text, label))) {
        text += sizeof label - 1;
        text += strspn(text, " \t\r\n");
        size_t len = 0;
        while (is_body_byte(text[len]) || is_space(text[len]))
            len++;
        if (!text_starts(text + len, END))
            continue;
        while (len && is_space(text[len - 1]))
            len--;
        know_body(doc, text, len);
    }
}
