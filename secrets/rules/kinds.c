#include "secrets/rules/kinds.h"

#include <strings.h>

#include "util/text.h"

static const char binary[] =
    "o a so ko obj lib dll exe pdb rlib rmeta class jar war pyc wasm node beam bin dat db sqlite "
    "png jpg jpeg gif webp avif ico bmp psd pdf woff woff2 ttf otf eot mp3 mp4 mov webm wav ogg "
    "zip "
    "gz tgz bz2 xz zst 7z tar whl pack parquet npy npz pt onnx safetensors gguf";
/* Text that is no configuration, whatever its lines look like. */
static const char prose_and_source[] =
    "c h s cc cpp hpp rs go java kt cs swift scala dart tsx jsx vue svelte html htm css scss svg "
    "md "
    "mdx rst adoc tex po pot csv tsv map lock sum patch diff ipynb dts dtsi log snap resx strings "
    "arb xlf xliff hbs ejs twig";
static const char settings_words[] =
    "config configs conf configuration settings secret secrets credential credentials creds env "
    "environment environments keys initializers";

static const char *extension(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? dot + 1 : "";
}

static bool is_one_of(const char *word, const char *list)
{
    return word_in(word, strlen(word), list);
}

enum format_id file_kind_syntax(const char *name)
{
    static const struct {
        const char *extensions;
        enum format_id id;
    } known[] = {
        { "json jsonc", FORMAT_JSON },
        { "yml yaml", FORMAT_YAML },
        { "toml", FORMAT_TOML },
        { "xml plist pubxml publishsettings props", FORMAT_XML },
        { "py php rb js mjs cjs ts mts exs", FORMAT_CODE },
    };
    for (size_t i = 0; i < COUNT(known); i++)
        if (is_one_of(extension(name), known[i].extensions))
            return known[i].id;
    return FORMAT_NONE;
}

/* Whether any word of the text is in the list. */
static bool has_word(const char *text, size_t len, const char *list)
{
    for (size_t start; len; len = start) {
        start = name_previous_word(text, &len);
        if (word_in(text + start, len - start, list))
            return true;
    }
    return false;
}

bool secret_is_template(const char *path)
{
    const char *name = path_name(path);
    if (!strstr(name, "ample") && !strstr(name, "emplate") && !strstr(name, "dist"))
        return false;
    if (is_one_of(extension(name), "example sample template dist"))
        return true;
    return has_word(name, strlen(name), "example sample template dist") &&
           has_word(name, strlen(name), settings_words);
}

static bool is_test(const char *name)
{
    size_t stem = extension(name) - name - 1;
    return (strstr(name, "est") || strstr(name, "pec")) &&
           is_one_of(extension(name), "go py rb js mjs cjs ts jsx tsx php java kt cs rs ex exs c "
                                      "cc cpp swift dart scala") &&
           (text_starts(name, "test_") ||
            (stem > strlen("tests") && name_ends(name, stem, "test tests spec")));
}

static bool lies_in(const char *path, const char *list)
{
    for (const char *end; (end = strchr(path, '/')); path = end + 1)
        if (word_in(path, end - path, list))
            return true;
    return false;
}

/* Its keys are other people's names, or a language's words. */
static bool lists_names(const char *path, const char *name)
{
    return is_one_of(name, "package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml "
                           "composer.json packages.lock.json project.assets.json tokenizer.json "
                           "vocab.json nsswitch.conf") ||
           (text_ends(name, ".properties") &&
            has_word(name, strlen(name), "messages message bundle labels")) ||
           lies_in(path, "i18n l10n locale locales _locales lang langs translations intl messages");
}

static struct file_kind by_extension(const char *path, const char *name, unsigned facts)
{
    const char *ext = extension(name);
    enum format_id syntax = file_kind_syntax(name);
    bool has_words =
        text_equal(name, "strings.xml") || lies_in(path, "dist .next .nuxt .cache coverage");
    if (syntax == FORMAT_CODE) {
        AUTO(mem) char *parent = path_parent(path);
        if (has_word(name, ext - name, settings_words) ||
            is_one_of(path_name(parent), settings_words))
            return (struct file_kind){ SECRET_DEPTH_SETTINGS, syntax, .is_program = has_words };
    } else if (syntax) {
        return (struct file_kind){ SECRET_DEPTH_SETTINGS, syntax, .is_program = has_words };
    }
    if (is_one_of(ext, "ini cnf cfg conf config properties http rest json5 xcconfig ovpn hcl") ||
        (*name == '.' && !*ext && !text_ends(name, "ignore")) ||
        is_one_of(name, "shadow passwd htpasswd credentials secrets Containerfile") ||
        text_starts(name, "Dockerfile"))
        return (struct file_kind){ SECRET_DEPTH_SETTINGS, FORMAT_PAIRS };
    bool script = is_one_of(ext, "sh bash zsh fish ps1 bat cmd");
    if (syntax || script || is_one_of(ext, "sql gradle tf")) {
        return facts & SECRET_TRACKED
                   ? (struct file_kind){ SECRET_DEPTH_TEXT }
                   : (struct file_kind){ SECRET_DEPTH_TEXT, script ? FORMAT_PAIRS : FORMAT_CODE,
                                         .is_program = true };
    }
    return (struct file_kind){ SECRET_DEPTH_TEXT, FORMAT_PAIRS, .is_doubtful = true };
}

struct file_kind file_kind_of(const char *path, unsigned facts)
{
    const char *name = path_name(path), *ext = extension(name);
    bool tracked = facts & SECRET_TRACKED;
    if (is_one_of(ext, prose_and_source))
        return (struct file_kind){ tracked && is_test(name) ? SECRET_DEPTH_NONE
                                                            : SECRET_DEPTH_TEXT };
    if (is_one_of(ext, binary) || (tracked && is_test(name)))
        return (struct file_kind){ SECRET_DEPTH_NONE };
    struct file_kind kind = by_extension(path, name, facts);
    if (kind.format &&
        (lists_names(path, name) || is_test(name) || (tracked && secret_is_template(path))))
        return (struct file_kind){ SECRET_DEPTH_TEXT };
    return kind;
}
