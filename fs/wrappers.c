#include "fs/wrappers.h"

#include "util/text.h"

enum {
    LAYERS_MAX = 4
};

/* Appends one word of a shell's, without its quotes. Returns what follows it. */
static const char *read_word(const char *at, struct buf *out)
{
    char quote = 0;
    for (at += strspn(at, " "); *at && (quote || !strchr(" \t\n;&|<>", *at)); at++) {
        if (quote ? *at == quote : *at == '\'' || *at == '"') {
            quote = quote ? '\0' : *at;
            continue;
        }
        if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1]))))
            at++;
        buf_putc(out, *at);
    }
    return at + strspn(at, " ");
}

static bool skip(const char **at, const char *text)
{
    bool found = text_starts(*at, text);
    *at += found ? strlen(text) : 0;
    *at += strspn(*at, " ");
    return found;
}

/* Claude Code's: SET-UP && eval 'COMMAND' < /dev/null && pwd -P >| FILE */
static char *evaluated(const char *script)
{
    static const char sign[] = "&& eval ";
    const char *at = strstr(script, sign);
    AUTO(buf) struct buf command = { 0 };
    if (!at)
        return NULL;
    at = read_word(at + strlen(sign), &command);
    skip(&at, "\\");
    skip(&at, "< /dev/null");
    return command.len && (!*at || skip(&at, "&& pwd -P")) ? buf_take(&command) : NULL;
}

/* Codex's: SET-UP, and then on a line of its own: exec 'SHELL' -c 'COMMAND' */
static char *executed(const char *script)
{
    static const char sign[] = "\nexec '";
    for (const char *at = script; (at = strstr(at, sign)); at++) {
        AUTO(buf) struct buf shell = { 0 }, option = { 0 }, command = { 0 };
        const char *rest = read_word(at + strlen(sign) - 1, &shell);
        rest = read_word(read_word(rest, &option), &command);
        if (!*rest && command.len && text_equal(buf_text(&option), "-c"))
            return buf_take(&command);
    }
    return NULL;
}

/* What a shell is given with -c, or NULL. */
static const char *script_of(char *const *words)
{
    bool takes_script = false;
    if (!*words || !text_ends(*words, "sh"))
        return NULL;
    for (words++; *words && **words == '-'; words++)
        takes_script |= (*words)[1] != '-' && strchr(*words, 'c');
    return takes_script ? *words : NULL;
}

static bool is_sandbox(const char *program)
{
    return text_starts(path_name(program), "codex") || text_equal(path_name(program), "bwrap");
}

char *wrapper_command(const struct strings *arguments)
{
    char *const *words = arguments->items;
    for (char *const *at = words; *at && *words && is_sandbox(*words); at++)
        if (text_equal(*at, "--"))
            words = at + 1;
    const char *script = script_of(words);
    char *command = script && words != arguments->items ? xstrdup(script) : NULL;
    for (int layer = 0; script && layer < LAYERS_MAX; layer++) {
        char *inner = executed(script) ?: evaluated(script);
        if (!inner)
            break;
        free(command);
        script = command = inner;
    }
    if (command || words == arguments->items || !*words)
        return command;
    struct buf line = { 0 };
    for (; *words; words++) {
        buf_puts(&line, line.len ? " " : "");
        text_shell_quote(&line, *words);
    }
    return buf_take(&line);
}
