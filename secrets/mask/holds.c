#include "secrets/mask/holds.h"

#include "util/text.h"

void holds_add(struct strings *list, const struct field *field, const char *what)
{
    const char *unnamed = field->kind == FIELD_COMMENT ? "a comment" : "a line with no key";
    AUTO(mem) char *name = text_safe(*field->name ? field->name : unnamed);
    strings_adopt(list, xformat("%s %s", name, what));
}

/* Variables that make programs load or run something else. */
static bool steers_programs(const char *name)
{
    const char *dot = strrchr(name, '.');
    name = dot ? dot + 1 : name;
    return strncasecmp(name, "LD_", 3) == 0 || strncasecmp(name, "DYLD_", 5) == 0 ||
           word_in(name, strlen(name),
                   "NODE_OPTIONS node-options PATH BASH_ENV PROMPT_COMMAND PYTHONSTARTUP PERL5OPT "
                   "RUBYOPT JAVA_TOOL_OPTIONS GIT_SSH_COMMAND credential_process");
}

/* Finds the next $NAME or ${NAME that stands for a secret, and moves *at past it. */
static char *next_reference(const char **at, const struct map *secrets)
{
    while ((*at = strchr(*at, '$'))) {
        const char *name = *at + 1 + strspn(*at + 1, "{!");
        name += text_starts(name, "env:") ? 4 : 0;
        for (*at = name; is_identifier(**at);)
            ++*at;
        size_t len = *at - name;
        if (len && (map_find(secrets, name, len) || name_secrecy(name, len) == NAME_SECRET))
            return xmemdup(name, len);
    }
    return NULL;
}

/* Whether a shell that sources the file would run something, or read on into the next lines. */
static bool escapes_its_line(const struct document *doc, const struct field *field)
{
    if (field->kind == FIELD_STRAY)
        return true;
    char quote = 0;
    for (size_t at = field->whole.start; at < field->whole.end; at++) {
        const char *text = doc->text + at;
        if (quote != '\'' && (*text == '`' || text_starts(text, "$(")))
            return true;
        if (*text == '\\' && quote != '\'')
            at++;
        else if (quote ? *text == quote : is_quote(*text))
            quote = quote ? '\0' : *text;
    }
    return quote && memchr(doc->text + field->whole.end, quote, doc->len - field->whole.end);
}

static char *identity(const struct document *doc, const struct field *field)
{
    return xformat("%s\n%.*s", field->name, (int)range_len(field->whole),
                   doc->text + field->whole.start);
}

void holds_find(const struct document *before, const struct document *after, enum format_id format,
                struct map *secrets, struct strings *held)
{
    AUTO(map) struct map old = { 0 };
    VEC_EACH (field, &before->fields) {
        AUTO(mem) char *same = identity(before, field);
        const char *at = field->value;
        AUTO(mem) char *reference = next_reference(&at, secrets);
        map_put(&old, same, NULL);
        if (reference)
            map_put(secrets, field->name, NULL);
    }
    VEC_EACH (field, &after->fields) {
        AUTO(mem) char *same = identity(after, field);
        if (field->kind == FIELD_COMMENT || map_has(&old, same))
            continue;
        const char *at = field->value;
        AUTO(mem) char *reference = next_reference(&at, secrets);
        if (reference) {
            AUTO(mem) char *what = xformat("has a new reference to the secret %s", reference);
            holds_add(held, field, what);
        }
        if (steers_programs(field->name))
            holds_add(held, field, "changes what programs on the host run");
        else if (format == FORMAT_DOTENV && escapes_its_line(after, field))
            holds_add(held, field, "would be more than a value to a shell that reads the file");
    }
}
