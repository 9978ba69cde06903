/* Shell, as in .envrc. Assignments lose their literal text, heredocs their lines, and commands only
 * what looks like a token. Nothing is evaluated. */
#include "secrets/formats/format.h"
#include "util/text.h"

enum {
    HEREDOCS_MAX = 8
};

struct scanner {
    struct document *doc;
    struct range command;                /* words that assign nothing, and are yet to be swept */
    char *array;                         /* the name of the one whose items are being read */
    struct range heredocs[HEREDOCS_MAX]; /* the markers of those that begin on the next line */
    size_t heredoc_count;
};

static bool ends_word(char c)
{
    return !c || is_space(c) || is_among(c, ";&|()<>");
}

static size_t escape_length(const char *text)
{
    return text_starts(text, "\\\r\n") ? 3 : text[1] ? 2 : 1;
}

/* The end of the quotes, substitution, escape or single byte at `start`. */
static size_t unit_end(struct document *doc, size_t start)
{
    char closers[DOCUMENT_DEPTH_MAX] = { 0 };
    size_t depth = 0, at = start;
    do {
        const char *text = doc->text + at;
        char within = depth ? closers[depth - 1] : '\0', opens = '\0';
        size_t dollar = *text == '$';
        if (at >= doc->len)
            return document_fail(doc, start, "a quote or a bracket is never closed");
        if (*text == '\\') {
            at += escape_length(text) - 1;
        } else if (*text == within) {
            depth--;
        } else if (text[dollar] == '\'' && !memchr(closers, '"', depth)) {
            at = document_closing(doc, at + dollar, doc->len, dollar);
            if (at == doc->len)
                return document_fail(doc, start, "a quote is never closed");
        } else if (*text == '"' || *text == '`') {
            opens = *text;
        } else if ((dollar && is_among(text[1], "({")) || (*text == '(' && within == ')')) {
            opens = text[dollar] == '(' ? ')' : '}';
            at += dollar;
        }
        if (opens && depth == COUNT(closers))
            return document_fail(doc, at, "it is nested more than 64 deep");
        if (opens)
            closers[depth++] = opens;
        at++;
    } while (depth);
    return at;
}

static size_t word_end(struct document *doc, size_t at)
{
    while (!ends_word(doc->text[at]))
        at = unit_end(doc, at);
    return at;
}

static bool opens_quotes(const char *text)
{
    return *text == '"' || text[*text == '$'] == '\'';
}

/* A piece of a word is in one kind of quotes, or in none. Returns its end, and makes the document
 * read its text as the shell would. */
static size_t take_piece(struct document *doc, size_t at, size_t end, struct range *inner)
{
    const char *text = doc->text + at;
    size_t stop = unit_end(doc, at);
    doc->escapes = *text != '\'';
    doc->references = text[*text == '$'] == '\'' ? REFERENCES_NONE : REFERENCES_SHELL;
    if (opens_quotes(text)) {
        *inner = (struct range){ at + 1 + (*text == '$'), stop - 1 };
        return stop;
    }
    while (stop < end && !opens_quotes(doc->text + stop))
        stop = unit_end(doc, stop);
    *inner = (struct range){ at, stop };
    return stop;
}

/* The /bin of "$PWD"/bin. */
static bool continues_path(const struct document *doc, struct range before, struct range piece)
{
    const char *text = doc->text + piece.start;
    return range_len(before) && value_reference_end(doc, before.start, before.end) == before.end &&
           is_among(*text, "/:") && word_only(text, range_len(piece), ALNUM "_/:.-${}") &&
           !word_is_token(text, range_len(piece));
}

static void scan_value(struct document *doc, enum field_kind kind, const char *name,
                       struct range whole)
{
    struct range inner = whole, before = { 0 };
    bool single = !range_len(whole) || take_piece(doc, whole.start, whole.end, &inner) == whole.end;
    if (doc->fault || !document_field(doc, kind, name, whole, single ? inner : whole))
        return;
    if (single) {
        value_mask(doc, name, inner, EXPOSE_LISTED);
        return;
    }
    /* A piece may look harmless and be part of a password. */
    bool secret = name_secrecy(name, strlen(name)) == NAME_SECRET;
    AUTO(buf) struct buf joined = { 0 };
    for (size_t at = whole.start; at < whole.end; before = inner) {
        at = take_piece(doc, at, whole.end, &inner);
        if (secret || !continues_path(doc, before, inner))
            value_hide(doc, inner, 0);
        if (doc->escapes)
            encoding_unescape(doc->text + inner.start, range_len(inner), &joined);
        else
            buf_add(&joined, doc->text + inner.start, range_len(inner));
    }
    if (secret && !strchr(buf_text(&joined), '$'))
        document_know(doc, buf_text(&joined), joined.len);
}

static void flush_command(struct scanner *s)
{
    struct document *doc = s->doc;
    doc->escapes = false;
    doc->references = REFERENCES_SHELL;
    if (range_len(s->command) && document_field(doc, FIELD_STRAY, "", s->command, s->command)) {
        /* Text in a substitution is swept like the rest. */
        doc->references = REFERENCES_BRACED;
        sweep(doc, s->command, SWEEP_WORDS);
    }
    s->command = (struct range){ 0 };
}

/* `NAME = value` is no assignment to a shell, but whoever wrote it meant one. */
static size_t scan_spaced(struct document *doc, const char *name, size_t at)
{
    size_t end = word_end(doc, at);
    for (size_t next;
         !ends_word(doc->text[next = document_skip(doc, end, is_blank)]) && doc->text[next] != '#';)
        end = word_end(doc, next);
    scan_value(doc, FIELD_KEYED, name, (struct range){ at, end });
    return end;
}

/* export "NAME=value" */
static bool scan_quoted_assignment(struct scanner *s, struct range word)
{
    struct document *doc = s->doc;
    struct range name = { word.start + 1, document_skip(doc, word.start + 1, is_identifier) };
    if (!is_among(doc->text[word.start], "\"'") || !range_len(name) || doc->text[name.end] != '=')
        return false;
    flush_command(s);
    AUTO(mem) char *key = document_copy(doc, name);
    struct range inner;
    size_t at = take_piece(doc, word.start, word.end, &inner);
    inner.start = name.end + 1;
    if (document_field(doc, FIELD_KEYED, key, (struct range){ inner.start, word.end }, inner))
        value_mask(doc, key, inner, EXPOSE_LISTED);
    while (at < word.end) {
        at = take_piece(doc, at, word.end, &inner);
        value_hide(doc, inner, 0);
    }
    return true;
}

static bool begins_statement(const struct scanner *s)
{
    return !range_len(s->command) ||
           document_is(s->doc, s->command, "export local readonly declare typeset");
}

static bool is_assignment(const struct document *doc, size_t at)
{
    size_t end = document_skip(doc, at, is_identifier);
    return end > at && doc->text[end] == '=';
}

/* Returns the end of the assignment that begins the word, or 0. */
static size_t scan_assignment(struct scanner *s, struct range word)
{
    struct document *doc = s->doc;
    const char *text = doc->text;
    struct range name = { word.start, document_skip(doc, word.start, is_identifier) };
    const char *index =
        text[name.end] == '[' ? memchr(text + name.end, ']', word.end - name.end) : NULL;
    size_t sign = index ? (size_t)(index + 1 - text) : name.end;
    sign += text[sign] == '+';
    if (sign == word.end && begins_statement(s))
        sign = document_skip(doc, sign, is_blank);
    bool padding = ends_word(text[sign + (text[sign] == '=' ? 1 + (text[sign + 1] == '=') : 0)]);
    if (!range_len(name) || text[sign] != '=' ||
        (padding && word_is_token(text + name.start, range_len(name)) &&
         !is_blank(text[sign + 1]) && text[sign + 1] != '('))
        return 0;
    flush_command(s);
    AUTO(mem) char *key = document_copy(doc, name);
    size_t next = document_skip(doc, sign + 1, is_blank);
    if (text[sign + 1] == '(') {
        s->array = TAKE(key);
        return sign + 2;
    }
    if (sign > word.end ||
        (next > sign + 1 && !is_assignment(doc, next) && !document_is(doc, name, "IFS CDPATH")))
        return ends_word(text[next]) || text[next] == '#' ? next : scan_spaced(doc, key, next);
    scan_value(doc, FIELD_KEYED, key, (struct range){ sign + 1, word.end });
    return word.end;
}

static size_t scan_word(struct scanner *s, size_t at)
{
    struct range word = { at, word_end(s->doc, at) };
    if (s->doc->fault)
        return word.end;
    if (s->array) {
        scan_value(s->doc, FIELD_ITEM, s->array, word);
        return word.end;
    }
    size_t end = scan_quoted_assignment(s, word) ? word.end : scan_assignment(s, word);
    if (!end)
        s->command = (struct range){ range_len(s->command) ? s->command.start : at, word.end };
    return end ? end : word.end;
}

/* At "<<": the word of a here-string is a value, and that of a heredoc its marker. */
static size_t scan_redirection(struct scanner *s, size_t at)
{
    struct document *doc = s->doc;
    char kind = doc->text[at + 2];
    size_t start = document_skip(doc, at + 2 + is_among(kind, "<-"), is_blank);
    struct range word = { start, word_end(doc, start) }, marker = word;
    if (doc->fault || !range_len(word))
        return word.end;
    if (kind != '<' && word_all(doc->text + start, range_len(word), is_digit)) /* (( 1 << 3 )) */
        return word.end;
    if (kind == '<') {
        scan_value(doc, FIELD_ITEM, "a here-string", word);
        return word.end;
    }
    take_piece(doc, start, word.end, &marker);
    marker.start += doc->text[marker.start] == '\\';
    if (s->heredoc_count == HEREDOCS_MAX)
        return document_fail(doc, at, "a line has more than 8 heredocs");
    s->heredocs[s->heredoc_count++] = marker;
    return word.end;
}

static size_t scan_heredocs(struct scanner *s, size_t at)
{
    struct document *doc = s->doc;
    for (size_t i = 0; i < s->heredoc_count && !doc->fault; i++) {
        struct range body;
        at = document_heredoc(doc, document_next_line(doc, at), s->heredocs[i], &body);
        for (size_t start = body.start; start < body.end;) {
            struct range line = document_trim(doc, start, document_line_end(doc, start));
            size_t name = line.start + (text_starts(doc->text + line.start, "export ") ? 7 : 0);
            size_t sign = document_skip(doc, name, is_identifier);
            doc->escapes = false;
            doc->references = REFERENCES_BRACED;
            if (is_assignment(doc, name) && sign + 2 < line.end) {
                AUTO(mem) char *key = document_copy(doc, (struct range){ name, sign });
                value_pair(doc, key, (struct range){ sign + 1, line.end });
            } else {
                value_stray(doc, line);
            }
            start = document_next_line(doc, start);
        }
    }
    s->heredoc_count = 0;
    return at;
}

static size_t scan_operator(struct scanner *s, size_t at)
{
    const char *text = s->doc->text + at;
    flush_command(s);
    if (*text == '#')
        return comment_scan(s->doc, at, COMMENT_HASH);
    if (*text == ')')
        free(TAKE(s->array));
    if (is_break(*text) && s->heredoc_count)
        return scan_heredocs(s, at);
    return text_starts(text, "<<") ? scan_redirection(s, at) : at + 1;
}

void scan_shell(struct document *doc, UNUSED const struct format *format)
{
    struct scanner s = { doc };
    for (size_t at = 0; !doc->fault && (at = document_skip(doc, at, is_blank)) < doc->len;) {
        const char *text = doc->text + at;
        if (*text == '\\' && is_break(text[1]))
            at += escape_length(text);
        else
            at = ends_word(*text) || *text == '#' ? scan_operator(&s, at) : scan_word(&s, at);
    }
    flush_command(&s);
    if (s.array || s.heredoc_count)
        document_fail(doc, doc->len, "an array or a heredoc is never closed");
    free(s.array);
}
