#include "cli/setup/git_settings.h"

#include <fnmatch.h>

#include "secrets/judge/settings.h"
#include "secrets/mask/values.h"
#include "util/text.h"

static const char *const identity[] = { "user.name",         "user.email",     "author.name",
                                        "author.email",      "committer.name", "committer.email",
                                        "init.defaultBranch" };

/* None names a program, a file, a host or a key, which the sandbox would lack; and none changes how
 * files are stored, which is the repository's affair. As patterns, in lower case. */
static const char *const preferences[] = {
    "advice.*",
    "am.threeway",
    "blame.@(coloring|date|showemail|showroot)",
    "branch.@(sort|autosetupmerge|autosetuprebase)",
    "checkout.@(defaultremote|guess)",
    "color.*",
    "column.*",
    "commit.@(verbose|cleanup|status)",
    "core.@(abbrev|commentchar|commentstring|quotepath|whitespace)",
    "diff.@(algorithm|colormoved|colormovedws|context|indentheuristic|interhunkcontext)",
    "diff.@(mnemonicprefix|noprefix|renamelimit|renames|submodule|wserrorhighlight)",
    "fetch.@(prune|prunetags)",
    "format.pretty",
    "grep.@(column|extendedregexp|fullname|linenumber|patterntype)",
    "help.autocorrect",
    "log.@(abbrevcommit|date|decorate|follow|mailmap)",
    "merge.@(autostash|conflictstyle|ff|log|renamelimit|renames|stat)",
    "pretty.*",
    "pull.@(autostash|ff|rebase)",
    "push.@(autosetupremote|default|followtags)",
    "rebase.@(abbreviatecommands|autosquash|autostash|missingcommitscheck|stat|updaterefs)",
    "rerere.@(autoupdate|enabled)",
    "stash.@(showpatch|showstat)",
    "status.@(branch|relativepaths|short|showstash|submodulesummary)",
    "tag.sort",
    "versionsort.suffix",
};

static void put_quoted(struct buf *out, const char *text, size_t len)
{
    buf_putc(out, '"');
    for (size_t i = 0; i < len; i++)
        buf_printf(out, "%s%c", strchr("\\\"\n", text[i]) ? "\\" : "",
                   text[i] == '\n' ? 'n' : text[i]);
    buf_putc(out, '"');
}

void git_settings_add(struct setup *setup, const char *key, const char *value)
{
    struct buf *out = &setup->git_config;
    const char *first = strchr(key, '.'), *last = strrchr(key, '.');
    buf_printf(out, "[%.*s%s", (int)(first - key), key, first < last ? " " : "");
    if (first < last)
        put_quoted(out, first + 1, last - first - 1);
    buf_printf(out, "]\n\t%s = ", last + 1);
    put_quoted(out, value, strlen(value));
    buf_putc(out, '\n');
}

static bool is_preference(const char *key)
{
    for (size_t i = 0; i < COUNT(preferences); i++)
        if (fnmatch(preferences[i], key, FNM_EXTMATCH) == 0)
            return true;
    return false;
}

static bool holds_credential(const char *value)
{
    AUTO(document)
    struct document doc = { .text = value, .len = strlen(value), .policy = POLICY_EVIDENCE };
    sweep(&doc, (struct range){ 0, doc.len }, SWEEP_TEXT);
    settings_hide_tokens(&doc);
    return doc.spans.count;
}

void git_settings_copy(struct setup *setup)
{
    for (size_t i = 0; i < COUNT(identity); i++) {
        const char *value = config_get(&setup->config, identity[i]);
        if (value)
            git_settings_add(setup, identity[i], value);
    }
    VEC_EACH (entry, &setup->config) {
        bool is_alias = text_starts(entry->key, "alias.") && entry->value;
        if (!is_alias && !is_preference(entry->key))
            continue;
        if (!entry->value || !holds_credential(entry->value))
            git_settings_add(setup, entry->key, entry->value ?: "true");
        else if (is_alias)
            git_settings_add(setup, entry->key,
                             "!echo 'wsfs: this alias is left out, since it seems to hold a "
                             "credential' >&2; false");
    }
}
