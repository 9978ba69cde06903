#include "secrets/formats/format.h"

#include "util/text.h"

static bool key_is(const struct secret_place *place, const char *list)
{
    return word_in(place->key, strlen(place->key), list);
}

/* Whether a part of the name, other than the last, is in the list. */
static bool lies_under(const struct secret_place *place, const char *list)
{
    const char *part = place->name;
    for (const char *dot; (dot = strchr(part, '.')); part = dot + 1)
        if (word_in(part, strcspn(part, ".["), list))
            return true;
    return false;
}

/* api_keys = { stripe = "..." } */
static bool lies_under_secret(const struct secret_place *place)
{
    const char *part = place->name;
    for (const char *dot; (dot = strchr(part, '.')); part = dot + 1)
        if (name_ends(part, dot - part, "secret secrets password passwords token tokens keys pins"))
            return true;
    return false;
}

/* Whatever a format calls a password, a token or a key is one. */
static enum exposure secret_if(const struct secret_place *place, bool named)
{
    return named || name_ends_secret(place->key) ? EXPOSE_NOTHING : EXPOSE_TEXT;
}

static enum exposure named_profile(UNUSED const struct document *doc,
                                   const struct secret_place *place)
{
    return secret_if(place, key_is(place, "_auth auth npmAuthIdent extraHeader") ||
                                strncasecmp(place->key, "aws_", 4) == 0);
}

static enum exposure google_profile(UNUSED const struct document *doc,
                                    const struct secret_place *place)
{
    return secret_if(place, strncasecmp(place->key, "private_key", 11) == 0);
}

static enum exposure composer_profile(UNUSED const struct document *doc,
                                      const struct secret_place *place)
{
    return key_is(place, "username") ? EXPOSE_LISTED : EXPOSE_NOTHING;
}

static enum exposure mcp_profile(UNUSED const struct document *doc,
                                 const struct secret_place *place)
{
    if (lies_under(place, "env headers"))
        return EXPOSE_LISTED;
    return key_is(place, "args") ? EXPOSE_WORDS : secret_if(place, false);
}

static enum exposure kube_profile(UNUSED const struct document *doc,
                                  const struct secret_place *place)
{
    return lies_under(place, "user") ? EXPOSE_LISTED : secret_if(place, false);
}

static bool mentions(const char *text, size_t len, const char *word)
{
    return memmem(text, len, word, strlen(word)) != NULL;
}

static bool suspect_google(const char *text, size_t len)
{
    return (mentions(text, len, "service_account") || mentions(text, len, "authorized_user")) &&
           (mentions(text, len, "private_key") || mentions(text, len, "client_secret") ||
            mentions(text, len, "refresh_token"));
}

static bool suspect_composer(const char *text, size_t len)
{
    return mentions(text, len, "http-basic") || mentions(text, len, "bearer") ||
           mentions(text, len, "-oauth") || mentions(text, len, "-token") ||
           suspect_google(text, len);
}

const struct format secret_formats[FORMAT_COUNT] = {
    [FORMAT_DOTENV] = { "dotenv", scan_dotenv },
    [FORMAT_SHELL] = { "shell", scan_shell },
    [FORMAT_INI] = { "INI", scan_ini, named_profile },
    [FORMAT_NPMRC] = { "INI", scan_ini, named_profile },
    [FORMAT_GITCONFIG] = { "INI", scan_ini, named_profile },
    [FORMAT_NETRC] = { "netrc", scan_netrc },
    [FORMAT_PGPASS] = { "pgpass", scan_pgpass },
    [FORMAT_URLS] = { "URLs", scan_urls },
    [FORMAT_JSON] = { "JSON", scan_json },
    [FORMAT_DOCKER] = { "JSON", scan_json, named_profile },
    [FORMAT_GOOGLE] = { "JSON", scan_json, google_profile, suspect_google },
    [FORMAT_COMPOSER] = { "JSON", scan_json, composer_profile, suspect_composer },
    [FORMAT_MCP] = { "JSON", scan_json, mcp_profile },
    [FORMAT_YAML] = { "YAML", scan_yaml },
    [FORMAT_YARN] = { "YAML", scan_yaml, named_profile },
    [FORMAT_KUBE] = { "YAML", scan_yaml, kube_profile },
    [FORMAT_TOML] = { "TOML", scan_toml },
    [FORMAT_CARGO] = { "TOML", scan_toml, named_profile },
    [FORMAT_HCL] = { "HCL", scan_hcl },
    [FORMAT_PEM] = { "PEM", scan_pem },
    [FORMAT_XML] = { "XML", scan_xml },
    [FORMAT_PAIRS] = { "settings", scan_pairs },
    [FORMAT_CODE] = { "code", scan_code },
};

enum exposure format_exposure(const struct format *format, const struct document *doc,
                              const struct secret_place *place)
{
    enum exposure exposure = format->profile ? format->profile(doc, place) : EXPOSE_LISTED;
    if (format->profile && !doc->everything)
        return exposure;
    return lies_under_secret(place) ? EXPOSE_NOTHING : MAX(exposure, EXPOSE_LISTED);
}

void format_scan(enum format_id id, struct document *doc)
{
    const struct format *format = &secret_formats[id];
    doc->references = REFERENCES_BRACED;
    if (!format->scan && !doc->fault)
        doc->fault = xstrdup("its format is not one that wsfs can mask");
    if (format->scan)
        format->scan(doc, format);
    VEC_EACH (field, &doc->fields)
        pem_know_keys(doc, field->value);
    if (doc->fault) {
        doc->escapes = false;
        pem_know_keys(doc, doc->text);
        if (id != FORMAT_PEM)
            sweep(doc, (struct range){ 0, doc->len }, SWEEP_COMMENT);
    }
    document_finish(doc);
}

static enum format_id guess_from_contents(const struct document *doc)
{
    size_t at = document_skip(doc, 0, is_space);
    while (is_among(doc->text[at], "#;") || text_starts(doc->text + at, "//"))
        at = document_skip(doc, document_line_end(doc, at), is_space);
    const char *line = doc->text + at;
    if (*line == '[' && is_letter(line[1]))
        return FORMAT_INI;
    if (*line == '{' || *line == '[')
        return FORMAT_JSON;
    if (url_scheme(doc, at, doc->len))
        return FORMAT_URLS;
    if (text_starts(line, "machine "))
        return FORMAT_NETRC;
    if (!*line || text_starts(line, "export "))
        return FORMAT_DOTENV;
    size_t end = document_span(doc, at, ALNUM "_.-"), sign = document_skip(doc, end, is_blank);
    if (text_starts(line, "---") && end == at + 3)
        return FORMAT_YAML;
    if (end == at || word_is_token(line, end - at))
        return FORMAT_NONE;
    if (doc->text[sign] == ':' && is_space(doc->text[sign + 1]))
        return FORMAT_YAML;
    return doc->text[sign] == '=' ? FORMAT_DOTENV : FORMAT_NONE;
}

enum format_id format_by_extension(const char *path)
{
    static const struct {
        const char *extensions;
        enum format_id id;
    } known[] = {
        { "env", FORMAT_DOTENV },      { "sh bash zsh", FORMAT_SHELL },
        { "json jsonc", FORMAT_JSON }, { "ini cnf properties", FORMAT_INI },
        { "yml yaml", FORMAT_YAML },   { "toml", FORMAT_TOML },
        { "hcl tfvars", FORMAT_HCL },  { "xml", FORMAT_XML },
    };
    const char *dot = strrchr(path_name(path), '.');
    for (size_t i = 0; dot && i < COUNT(known); i++)
        if (word_in(dot + 1, strlen(dot + 1), known[i].extensions))
            return known[i].id;
    return FORMAT_NONE;
}

enum format_id format_guess(const char *path, const struct document *doc)
{
    enum format_id id = format_by_extension(path);
    return id ? id : guess_from_contents(doc);
}
