/* XML, through expat, which reads a copy that is all ASCII and gives the spans of tags. An element
 * with a `name` or a `key` is known by that: <add key="Password" value="..."/>. */

#include "secrets/formats/expat_api.h"
#include "secrets/formats/format.h"

struct scanner {
    struct document *doc;
    XML_Parser parser;
    struct buf name;
    size_t depth, name_lens[DOCUMENT_DEPTH_MAX];
    size_t content; /* where that of the last element begins, or 0 if it has more than text */
};

static struct range current(const struct scanner *s)
{
    size_t start = XML_GetCurrentByteIndex(s->parser);
    return (struct range){ start, start + XML_GetCurrentByteCount(s->parser) };
}

static void add_value(struct scanner *s, struct range whole, struct range inner)
{
    s->doc->escapes = false;
    if (document_field(s->doc, FIELD_KEYED, s->name.data, whole, inner))
        value_mask_lines(s->doc, s->name.data, inner, EXPOSE_LISTED);
}

static bool is_label(const char *attribute)
{
    const char *colon = strchr(attribute, ':'), *own = colon ? colon + 1 : attribute;
    return word_in(own, strlen(own), "name key");
}

/* expat has found the tag sound, so its quotes come in pairs, one for each attribute. */
static void scan_attributes(struct scanner *s, struct range tag, const char **attributes)
{
    size_t own = s->name.len, at = tag.start;
    for (int left = XML_GetSpecifiedAttributeCount(s->parser); left > 0 && *attributes; left -= 2) {
        size_t open = at + strcspn(s->doc->text + at, "\"'");
        at = document_closing(s->doc, open, tag.end, false) + 1;
        /* The name of the label itself must not say that it is a secret. */
        buf_printf(&s->name, ".%s", is_label(*attributes) ? "name" : *attributes);
        if (at <= tag.end)
            add_value(s, (struct range){ open, at }, (struct range){ open + 1, at - 1 });
        buf_resize(&s->name, own);
        attributes += 2;
    }
}

static void open_element(void *context, const char *name, const char **attributes)
{
    enum {
        LABEL_MAX = 80
    };
    struct scanner *s = context;
    struct range tag = current(s);
    if (s->depth == DOCUMENT_DEPTH_MAX)
        document_fail(s->doc, tag.start, "it is nested more than 64 deep");
    if (s->doc->fault) {
        XML_StopParser(s->parser, XML_FALSE);
        return;
    }
    s->name_lens[s->depth++] = s->name.len;
    buf_printf(&s->name, "%s%s", s->name.len ? "." : "", name);
    for (const char **pair = attributes; *pair; pair += 2)
        if (is_label(*pair) && strlen(pair[1]) <= LABEL_MAX &&
            !word_is_token(pair[1], strlen(pair[1])))
            buf_printf(&s->name, ".%s", pair[1]);
    scan_attributes(s, tag, attributes);
    s->content = tag.end;
}

static void close_element(void *context, UNUSED const char *name)
{
    static const char open[] = "<![CDATA[", close[] = "]]>";
    struct scanner *s = context;
    struct range tag = current(s);
    if (s->doc->fault)
        return;
    if (s->content && tag.start > s->content) {
        struct range whole = document_trim(s->doc, s->content, tag.start), inner = whole;
        const char *text = s->doc->text + whole.start;
        if (range_len(whole) >= strlen(open) + strlen(close) &&
            memcmp(text, open, strlen(open)) == 0 &&
            memcmp(text + range_len(whole) - strlen(close), close, strlen(close)) == 0)
            inner = (struct range){ whole.start + strlen(open), whole.end - strlen(close) };
        if (range_len(inner))
            add_value(s, whole, inner);
    }
    s->content = 0;
    buf_resize(&s->name, s->name_lens[--s->depth]);
}

static void scan_comment(void *context, UNUSED const char *text)
{
    struct scanner *s = context;
    struct range comment = current(s);
    /* One that follows text is taken for a part of it. */
    if (s->content && range_len(document_trim(s->doc, s->content, comment.start)))
        return;
    s->content = s->content ? comment.end : 0;
    sweep_comment(s->doc,
                  (struct range){ comment.start + strlen("<!--"), comment.end - strlen("-->") });
}

/* With this set, expat expands no entity that the file declares. */
static void pass_over(UNUSED void *context, UNUSED const char *text, UNUSED int len)
{
}

void scan_xml(struct document *doc, UNUSED const struct format *format)
{
    AUTO(mem) char *ascii = document_ascii(doc);
    struct scanner s = { doc, XML_ParserCreate("UTF-8") };
    if (!s.parser) {
        document_fail(doc, 0, "there is no memory to read it");
        return;
    }
    XML_SetUserData(s.parser, &s);
    XML_SetElementHandler(s.parser, open_element, close_element);
    XML_SetCommentHandler(s.parser, scan_comment);
    XML_SetDefaultHandler(s.parser, pass_over);
    if (doc->len && XML_Parse(s.parser, ascii, (int)doc->len, XML_TRUE) != XML_STATUS_OK)
        document_fail(doc, MAX(XML_GetCurrentByteIndex(s.parser), 0), "it is not valid XML");
    XML_ParserFree(s.parser);
    buf_drop(&s.name);
}
