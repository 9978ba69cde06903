/* YAML, through libyaml. Its marks count characters, so it reads a copy that is all ASCII.
 * A first pass finds where aliases put each anchored value; the second masks. */
#include <yaml.h>

#include "secrets/formats/trail.h"
#include "util/map.h"

struct scanner {
    struct trail trail;
    struct map *anchors; /* each that has an alias, with a pointer into `exposures` */
    size_t done;         /* comments before here have been scanned */
    bool has_key[DOCUMENT_DEPTH_MAX + 1];
    size_t anchored; /* the depth of the outermost open node that has an anchor, or 0 */
};

static enum exposure exposures[] = { EXPOSE_TEXT, EXPOSE_WORDS, EXPOSE_LISTED, EXPOSE_NOTHING };

static void scan_comments(struct scanner *s, size_t end)
{
    comments_scan(s->trail.doc, (struct range){ s->done, end }, COMMENT_HASH);
}

/* Whether the node that begins here is a key. */
static bool take_turn(struct scanner *s)
{
    if (!s->trail.depth || trail_in_list(&s->trail))
        return false;
    s->has_key[s->trail.depth] ^= true;
    return s->has_key[s->trail.depth];
}

static void apply_anchor(struct scanner *s, const yaml_char_t *anchor)
{
    const enum exposure *least = anchor ? map_get(s->anchors, (const char *)anchor) : NULL;
    if (least)
        s->trail.least = MAX(s->trail.least, *least);
}

static void note_alias(struct scanner *s, const char *anchor)
{
    const char *key = buf_text(&s->trail.name) + s->trail.key_start;
    const enum exposure *before = map_get(s->anchors, anchor);
    enum exposure least = trail_exposure(&s->trail, true);
    if (s->anchored) /* it may be put elsewhere in its turn */
        least = MAX(least, EXPOSE_LISTED);
    if (least == EXPOSE_LISTED && name_secrecy(key, strlen(key)) == NAME_SECRET)
        least = EXPOSE_NOTHING;
    if (!before || *before < least)
        map_put(s->anchors, anchor, &exposures[least]);
    s->trail.least = EXPOSE_TEXT;
}

/* An event's range begins with its anchor and its tag. */
static struct range without_properties(const struct document *doc, struct range node)
{
    while (node.start < node.end && is_among(doc->text[node.start], "&!#")) {
        size_t end = doc->text[node.start] == '#'
                         ? document_line_end(doc, node.start)
                         : node.start + strcspn(doc->text + node.start, " \t\f\v\r\n");
        node.start = MIN(document_skip(doc, end, is_space), node.end);
    }
    return document_trim(doc, node.start, node.end);
}

static void scan_scalar(struct scanner *s, const yaml_event_t *event, struct range node)
{
    struct document *doc = s->trail.doc;
    yaml_scalar_style_t style = event->data.scalar.style;
    struct range whole = without_properties(doc, node), inner = whole;
    if (style == YAML_SINGLE_QUOTED_SCALAR_STYLE || style == YAML_DOUBLE_QUOTED_SCALAR_STYLE) {
        if (range_len(whole) < 2 || doc->text[whole.start] != doc->text[whole.end - 1]) {
            document_fail(doc, node.start, "a tag or an anchor runs into its value");
            return;
        }
        inner = (struct range){ whole.start + 1, whole.end - 1 };
    } else if (style != YAML_PLAIN_SCALAR_STYLE) {
        size_t body = MIN(document_line_end(doc, whole.start), whole.end);
        whole = inner = document_trim(doc, body, whole.end);
    } else if (event->data.scalar.length && !range_len(whole)) {
        document_fail(doc, node.start, "a tag or an anchor runs into its value");
        return;
    }
    if (range_len(whole)) {
        scan_comments(s, whole.start);
        s->done = whole.end;
    }
    doc->escapes = style == YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    if (take_turn(s)) {
        if (event->data.scalar.anchor)
            document_fail(doc, node.start, "a key has an anchor");
        trail_key(&s->trail, inner, false);
        return;
    }
    apply_anchor(s, event->data.scalar.anchor);
    /* "token:abc", with no space, is one string. */
    const char *text = doc->text + whole.start, *colon = memrchr(text, ':', range_len(whole));
    if (style == YAML_PLAIN_SCALAR_STYLE && colon && name_secrecy(text, colon - text))
        s->trail.least = MAX(s->trail.least, EXPOSE_LISTED);
    if (range_len(whole) && (style != YAML_PLAIN_SCALAR_STYLE || !trail_literal(&s->trail, whole)))
        trail_string(&s->trail, whole, inner);
}

static void open_node(struct scanner *s, size_t at, const yaml_char_t *anchor, bool list)
{
    if (take_turn(s))
        document_fail(s->trail.doc, at, "a key is a map or a list");
    apply_anchor(s, anchor);
    trail_open(&s->trail, at, list);
    s->has_key[s->trail.depth] = false;
    if (anchor && !s->anchored)
        s->anchored = s->trail.depth;
}

static void scan_event(struct scanner *s, const yaml_event_t *event)
{
    size_t len = s->trail.doc->len;
    struct range node = { MIN(event->start_mark.index, len), MIN(event->end_mark.index, len) };
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        scan_scalar(s, event, node);
        break;
    case YAML_ALIAS_EVENT:
        if (take_turn(s))
            document_fail(s->trail.doc, node.start, "a key is an alias");
        note_alias(s, (const char *)event->data.alias.anchor);
        break;
    case YAML_SEQUENCE_START_EVENT:
        open_node(s, node.start, event->data.sequence_start.anchor, true);
        break;
    case YAML_MAPPING_START_EVENT:
        open_node(s, node.start, event->data.mapping_start.anchor, false);
        break;
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        if (s->anchored == s->trail.depth)
            s->anchored = 0;
        trail_close(&s->trail);
        break;
    case YAML_STREAM_END_EVENT:
        scan_comments(s, len);
        break;
    default:
        break;
    }
}

static void scan_pass(struct document *doc, const struct format *format, const char *ascii,
                      struct map *anchors)
{
    struct scanner s = { { doc, format }, anchors };
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser)) {
        document_fail(doc, 0, "there is no memory to read it");
        return;
    }
    yaml_parser_set_input_string(&parser, (const unsigned char *)ascii, doc->len);
    for (bool more = true; more && !doc->fault;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            document_fail(doc, MAX(parser.problem_mark.index, parser.problem_offset),
                          "it is not valid YAML");
            break;
        }
        scan_event(&s, &event);
        more = event.type != YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    trail_drop(&s.trail);
}

void scan_yaml(struct document *doc, const struct format *format)
{
    AUTO(mem) char *ascii = document_ascii(doc);
    AUTO(map) struct map anchors = { 0 };
    if (strchr(ascii, '&')) {
        AUTO(document)
        struct document trial = { doc->text, doc->len, .policy = doc->policy,
                                  .everything = doc->everything };
        scan_pass(&trial, format, ascii, &anchors);
    }
    scan_pass(doc, format, ascii, &anchors);
}
