/* A workspace's .git/config: from a list of what is known to be safe, and with no credential. */
#include <fnmatch.h>

#include "sync/git/hooks.h"
#include "sync/scan/scan.h"
#include "util/fsmonitor.h"

static const struct {
    const char *pattern;
    /* The sandbox has none of the user's configuration, and without these git would see changes. */
    bool from_any_file;
} allowed[] = {
    { "core.autocrlf", true },
    { "core.eol", true },
    { "core.safecrlf", true },
    { "core.filemode", true },
    { "core.symlinks", true },
    { "core.ignorecase", true },
    { "core.precomposeunicode", true },
    { "user.name", true },
    { "user.email", true },
    { "filter.*.clean", true },
    { "filter.*.smudge", true },
    { "filter.*.process", true },
    { "filter.*.required", true },
    { "extensions.objectformat" },
    { "extensions.partialclone" },
    { "core.whitespace" },
    { "core.quotepath" },
    { "core.commentchar" },
    { "core.abbrev" },
    { "i18n.*" },
    { "remote.*.url" },
    { "remote.*.pushurl" },
    { "remote.*.fetch" },
    { "remote.*.tagopt" },
    { "remote.*.promisor" },
    { "remote.*.partialclonefilter" },
    { "branch.*.remote" },
    { "branch.*.merge" },
    { "branch.*.rebase" },
    { "submodule.*.url" },
    { "submodule.*.branch" },
    { "submodule.*.ignore" },
    { "submodule.*.active" },
    { "submodule.active" },
    { "diff.algorithm" },
    { "diff.renames" },
    { "diff.ignoresubmodules" },
    { "diff.*.binary" },
    { "diff.*.xfuncname" },
    { "merge.conflictstyle" },
    { "merge.ff" },
    { "merge.renormalize" },
    { "merge.*.name" },
    { "merge.*.driver" },
    { "merge.*.recursive" },
    { "pull.ff" },
    { "pull.rebase" },
    { "rebase.autosquash" },
    { "rebase.autostash" },
    { "blame.ignorerevsfile" },
    { "lfs.url" },
    { "lfs.fetchinclude" },
    { "lfs.fetchexclude" },
    { "lfs.repositoryformatversion" },
};

static bool is_allowed(const struct config_entry *entry)
{
    bool own = text_equal(entry->scope, "local") || text_equal(entry->scope, "worktree");
    /* The keys of git-crypt and its kin stay on the host, so their commands could only fail. */
    if (strstr(entry->key, "crypt") &&
        (text_starts(entry->key, "filter.") || text_starts(entry->key, "merge.")))
        return false;
    for (size_t i = 0; i < COUNT(allowed); i++)
        if ((own || allowed[i].from_any_file) && fnmatch(allowed[i].pattern, entry->key, 0) == 0)
            return true;
    return false;
}

static void add_quoted(const struct scan *scan, const char *key, const char *text, struct buf *out)
{
    AUTO(buf) struct buf masked = { 0 };
    size_t count = 0;
    secret_mask_setting(&scan->secrets.key, key, text, &masked, NULL);
    if (masked.len)
        secret_known_replace(scan->secrets.known, masked.data, masked.len, true, true, &count);
    buf_putc(out, '"');
    for (const char *at = buf_text(&masked); *at; at++) {
        if (strchr("\"\\\n", *at))
            buf_putc(out, '\\');
        buf_putc(out, *at == '\n' ? 'n' : *at);
    }
    buf_putc(out, '"');
}

static void add_entry(const struct scan *scan, const struct config_entry *entry,
                      const char *previous, struct buf *out)
{
    const char *first = strchr(entry->key, '.'), *last = strrchr(entry->key, '.');
    size_t section = last - entry->key + 1;
    if (strncmp(previous, entry->key, section) != 0 || strchr(previous + section, '.')) {
        buf_printf(out, "[%.*s", (int)(first - entry->key), entry->key);
        if (first != last) {
            AUTO(mem) char *subsection = xmemdup(first + 1, last - first - 1);
            buf_putc(out, ' ');
            add_quoted(scan, entry->key, subsection, out);
        }
        buf_puts(out, "]\n");
    }
    buf_printf(out, "\t%s", last + 1);
    if (entry->value) {
        buf_puts(out, " = ");
        add_quoted(scan, entry->key, entry->value, out);
    }
    buf_putc(out, '\n');
}

void settings_write(const struct scan *scan, const struct git_checkout *git,
                    const struct private_settings *own, struct buf *out)
{
    /* What is false here may be true in the user's own configuration. */
    buf_printf(out,
               "[core]\n\trepositoryformatversion = %d\n\tbare = false\n\tlogallrefupdates = true\n"
               "\tsplitIndex = false\n\tsparseCheckout = %s\n\tsparseCheckoutCone = false\n"
               "\tfsmonitor = ",
               config_get(&git->config, "extensions.objectformat") ||
                   config_get(&git->config, "extensions.partialclone"),
               own->sparse ? "true" : "false");
    add_quoted(scan, "core.fsmonitor", own->fsmonitor ? FSMONITOR_COMMAND : "false", out);
    if (own->fsmonitor)
        buf_puts(out, "\n\tfsmonitorHookVersion = 2\n\tuntrackedCache = true");
    if (own->hooks_path) {
        buf_puts(out, "\n\thooksPath = ");
        add_quoted(scan, "core.hookspath", own->hooks_path, out);
    }
    buf_puts(out, "\n[index]\n\tsparse = false\n");
    if (own->sparse)
        buf_puts(out, "[sparse]\n\texpectFilesOutsideOfPatterns = true\n");
    const char *previous = "";
    VEC_EACH (entry, &git->config) {
        if (is_allowed(entry) || (own->hooks && hooks_is_setting(entry))) {
            add_entry(scan, entry, previous, out);
            previous = entry->key;
        }
    }
}
