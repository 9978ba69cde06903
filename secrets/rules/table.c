#include "secrets/rules/table.h"

#include "secrets/vendors/table.h"
#include "util/ignore.h"

/* Raise it when a scanner masks more than it did, so that files are masked afresh. */
enum {
    SCANNER_VERSION = 4
};

static const struct table_row rows[] = {
    { ".env*.example", SECRET_PASS },
    { ".env*.sample", SECRET_PASS },
    { ".env*.template", SECRET_PASS },
    { ".env*.dist", SECRET_PASS },
    { "example.env", SECRET_PASS },
    { "sample.env", SECRET_PASS },
    { "template.env", SECRET_PASS },
    { "*.example.env", SECRET_PASS, .tracked_only = true, .is_new = true },
    { "*.sample.env", SECRET_PASS, .tracked_only = true, .is_new = true },
    { "*.template.env", SECRET_PASS, .tracked_only = true, .is_new = true },
    { ".env.example.*", SECRET_PASS, .tracked_only = true, .is_new = true },
    { ".env.sample.*", SECRET_PASS, .tracked_only = true, .is_new = true },
    { ".env.template.*", SECRET_PASS, .tracked_only = true, .is_new = true },
    { ".env.d.ts", SECRET_PASS },
    { ".env.js", SECRET_PASS, .tracked_only = true },
    { ".env.mjs", SECRET_PASS, .tracked_only = true },
    { ".env.cjs", SECRET_PASS, .tracked_only = true },
    { ".env.ts", SECRET_PASS, .tracked_only = true },
    { "debug.keystore", SECRET_PASS },
    { "*.pub", SECRET_PASS },
    { ".env", SECRET_MASK, FORMAT_DOTENV },
    { ".env.*", SECRET_MASK, FORMAT_DOTENV },
    { "*.env", SECRET_MASK, FORMAT_DOTENV },
    { ".dev.vars*", SECRET_MASK, FORMAT_DOTENV },
    { ".flaskenv", SECRET_MASK, FORMAT_DOTENV, .is_new = true },
    { ".envrc", SECRET_MASK, FORMAT_SHELL },
    { ".envrc.local", SECRET_MASK, FORMAT_SHELL },
    { ".npmrc", SECRET_MASK, FORMAT_NPMRC },
    { ".yarnrc.yml", SECRET_MASK, FORMAT_YARN },
    { ".bundle/config", SECRET_MASK, FORMAT_YAML, .is_new = true },
    { ".pypirc", SECRET_MASK, FORMAT_INI },
    { ".aws/credentials", SECRET_MASK, FORMAT_INI },
    { ".aws/config", SECRET_MASK, FORMAT_INI },
    { ".netrc", SECRET_MASK, FORMAT_NETRC },
    { "_netrc", SECRET_MASK, FORMAT_NETRC },
    { ".git-credentials", SECRET_MASK, FORMAT_URLS },
    { ".gitconfig", SECRET_MASK, FORMAT_GITCONFIG },
    { ".pgpass", SECRET_MASK, FORMAT_PGPASS },
    { ".docker/config.json", SECRET_MASK, FORMAT_DOCKER },
    { "kubeconfig", SECRET_MASK, FORMAT_KUBE },
    { ".kube/config", SECRET_MASK, FORMAT_KUBE },
    { "*.kubeconfig", SECRET_MASK, FORMAT_KUBE, .is_new = true },
    { "*.tfvars", SECRET_MASK, FORMAT_HCL },
    { "*.tfvars.json", SECRET_MASK, FORMAT_JSON },
    { "*.tfstate*", SECRET_HIDE },
    { "*.tfplan", SECRET_HIDE },
    { ".cargo/credentials", SECRET_MASK, FORMAT_CARGO },
    { ".cargo/credentials.toml", SECRET_MASK, FORMAT_CARGO },
    { "auth.json", SECRET_MASK, FORMAT_COMPOSER },
    { "master.key", SECRET_HIDE, FORMAT_PEM },
    { "config/credentials/*.key", SECRET_HIDE, FORMAT_PEM },
    { ".mcp.json", SECRET_MASK, FORMAT_MCP },
    { "mcp.json", SECRET_MASK, FORMAT_MCP },
    { ".claude/settings*.json", SECRET_MASK, FORMAT_MCP },
    { ".gemini/settings*.json", SECRET_MASK, FORMAT_MCP },
    { "*.pem", SECRET_INSPECT, FORMAT_PEM },
    { "*.key", SECRET_INSPECT, FORMAT_PEM },
    { "id_rsa*", SECRET_HIDE, FORMAT_PEM },
    { "id_dsa*", SECRET_HIDE, FORMAT_PEM },
    { "id_ecdsa*", SECRET_HIDE, FORMAT_PEM },
    { "id_ed25519*", SECRET_HIDE, FORMAT_PEM },
    { "*.p12", SECRET_HIDE },
    { "*.pfx", SECRET_HIDE },
    { "*.jks", SECRET_HIDE },
    { "*.keystore", SECRET_HIDE },

    /* Files that are nothing but a secret. */
    { ".vault_pass*", SECRET_HIDE, FORMAT_PEM, .is_new = true },
    { ".vault-pass*", SECRET_HIDE, FORMAT_PEM, .is_new = true },
    { ".vault-token", SECRET_HIDE, FORMAT_PEM, .is_new = true },
    { ".erlang.cookie", SECRET_HIDE, FORMAT_PEM, .is_new = true },
    { "secrets/readme.txt", SECRET_PASS, .is_new = true },
    { "secrets/requirements*.txt", SECRET_PASS, .is_new = true },
    { "secrets/cmakelists.txt", SECRET_PASS, .is_new = true },
    { "secrets/license.txt", SECRET_PASS, .is_new = true },
    { "secrets/*.txt", SECRET_INSPECT, FORMAT_PEM, .is_new = true },
    { ".secrets/*.txt", SECRET_INSPECT, FORMAT_PEM, .is_new = true },
    { "*.ppk", SECRET_HIDE, .is_new = true },
    { "*.kdbx", SECRET_HIDE, .is_new = true },
    { "*.keytab", SECRET_HIDE, .is_new = true },
    { "*.pkcs12", SECRET_HIDE, .is_new = true },
    { "*.keychain", SECRET_HIDE, .is_new = true },
    { "*.keychain-db", SECRET_HIDE, .is_new = true },
    { "secring.gpg", SECRET_HIDE, .is_new = true },
    { ".*sh_history", SECRET_HIDE, .is_new = true },
    { "fish_history", SECRET_HIDE, .is_new = true },
    { ".*sql_history", SECRET_HIDE, .is_new = true },
    { ".python_history", SECRET_HIDE, .is_new = true },
    { ".node_repl_history", SECRET_HIDE, .is_new = true },
    { ".irb_history", SECRET_HIDE, .is_new = true },
    { ".rediscli_history", SECRET_HIDE, .is_new = true },
    { ".sqlite_history", SECRET_HIDE, .is_new = true },
    { "ConsoleHost_history.txt", SECRET_HIDE, .is_new = true },
    { "firefox/logins.json", SECRET_HIDE, .is_new = true },
    { "firefox/*/logins.json", SECRET_HIDE, .is_new = true },
    { "*.default*/logins.json", SECRET_HIDE, .is_new = true },
    { "key3.db", SECRET_HIDE, .is_new = true },
    { "key4.db", SECRET_HIDE, .is_new = true },
    { "signons.sqlite", SECRET_HIDE, .is_new = true },
    { "cookies.sqlite", SECRET_HIDE, .is_new = true },
    { "Login Data", SECRET_HIDE, .is_new = true },
    { "Login Data-journal", SECRET_HIDE, .is_new = true },
    { "Default/Cookies", SECRET_HIDE, .is_new = true },
    { "Network/Cookies", SECRET_HIDE, .is_new = true },

    { "*.json", SECRET_MASK, FORMAT_GOOGLE },
};

_Static_assert(COUNT(rows) <= 8 * sizeof(table_rows), "the index has one bit for each row");

static const char *name_pattern(const struct table_row *row)
{
    const char *slash = strrchr(row->pattern, '/');
    return slash ? slash + 1 : row->pattern;
}

static void index_byte(table_rows rows_of[256], char byte, size_t row)
{
    for (int i = 0; i < 256; i++)
        if (byte == '*' || byte == i || (is_letter(byte) && (byte ^ ('a' ^ 'A')) == i))
            rows_of[i] |= (table_rows)1 << row;
}

void table_index_build(struct table_index *index)
{
    for (size_t row = 0; row < COUNT(rows); row++) {
        const char *glob = name_pattern(&rows[row]);
        index_byte(index->first, *glob, row);
        index_byte(index->last, glob[strlen(glob) - 1], row);
    }
}

/* Most names are tried against a "*.extension" or two, so those are turned down quickly. */
static bool could_match(const char *glob, const char *name)
{
    if (*glob != '*' || strchr(glob, '/'))
        return true;
    for (const char *dot = name; (dot = strchr(dot, '.')); dot++)
        if ((dot[1] | 0x20) == glob[2] && (dot[2] | 0x20) == glob[3])
            return true;
    return false;
}

static bool row_matches(const struct table_row *row, const char *path, const char *name,
                        const char *end)
{
    if (!could_match(row->pattern, name))
        return false;
    for (const char *slash = row->pattern; (slash = strchr(slash, '/')); slash++) {
        if (name == path)
            return false;
        for (name--; name > path && name[-1] != '/';)
            name--;
    }
    return glob_match(row->pattern, name, end - name, true);
}

const struct table_row *table_find(const struct table_index *index, const char *path,
                                   const char *name, unsigned facts, bool released)
{
    const char *end = name + strlen(name);
    if (end == name)
        return NULL;
    table_rows left = index->first[(uint8_t)*name] & index->last[(uint8_t)end[-1]];
    for (; left; left &= left - 1) {
        const struct table_row *row =
            &rows[(uint64_t)left ? __builtin_ctzll(left) : 64 + __builtin_ctzll(left >> 64)];
        if (!(released && row->is_new) && (!row->tracked_only || facts & SECRET_TRACKED) &&
            row_matches(row, path, name, end))
            return row;
    }
    return NULL;
}

void table_encode(struct buf *out)
{
    buf_printf(out, "%d", SCANNER_VERSION);
    for (size_t i = 0; i < COUNT(rows); i++)
        buf_printf(out, " %s:%d:%d", rows[i].pattern, rows[i].action, rows[i].format);
    for (const struct vendor_shape *shape = vendor_shapes;
         shape < vendor_shapes + vendor_shape_count; shape++) {
        buf_puts(out, shape->prefix);
        buf_puts(out, shape->rest);
    }
}
