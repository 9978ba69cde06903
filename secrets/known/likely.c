#include "secrets/known/likely.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <pthread.h>

#include "util/buf.h"
#include "util/error.h"

static const struct {
    const char *kind, *pattern;
} kinds[] = {
    { "private key",
      "-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
      "(?:[\\s\"'+,]|\\\\[rn]|[A-Za-z-]{4,20}: [^\\n]{1,80}){0,40}[A-Za-z0-9+/]{32,}+" },
    { "GitHub token", "gh[pousr]_[A-Za-z0-9]{30,}+|github_pat_\\w{40,}+" },
    { "GitLab token", "gl(?:pat|dt|rt)-[\\w-]{20,}+" },
    { "AWS access key", "A[KS]IA(?![A-Z0-9]{9}EXAMPLE)[A-Z0-9]{16}\\b" },
    { "Anthropic key", "sk-ant-[\\w-]{24,}+" },
    { "OpenAI key", "sk-(?:proj|svcacct|admin)-[\\w-]{32,}+|sk-[A-Za-z0-9]{32,}+" },
    { "Stripe key", "[sr]k_(?:live|test)_[A-Za-z0-9]{20,}+|whsec_[A-Za-z0-9]{24,}+" },
    { "Slack token", "xox[abprs]-[A-Za-z0-9-]{20,}+|xapp-[0-9]-[A-Za-z0-9-]{20,}+" },
    { "Slack webhook", "hooks\\.slack\\.com/services/T\\w++/B\\w++/\\w{20,}+" },
    { "Google key", "AIza[\\w-]{35}|GOCSPX-[\\w-]{24,}+" },
    { "npm token", "npm_[A-Za-z0-9]{36,}+" },
    { "PyPI token", "pypi-AgE[\\w-]{50,}+" },
    { "Hugging Face token", "hf_[A-Za-z0-9]{34,}+" },
    { "SendGrid key", "SG\\.[\\w-]{22}\\.[\\w-]{43}" },
    { "Shopify token", "shp(?:at|ss)_[0-9a-f]{32}" },
    { "DigitalOcean token", "dop_v1_[0-9a-f]{64}" },
    { "Docker token", "dckr_pat_[\\w-]{24,}+" },
    { "Vault token", "hvs\\.[\\w-]{24,}+" },
    { "age key", "AGE-SECRET-KEY-1[A-Z0-9]{58}" },
};

/* Compiled on first use, and kept: one group for each kind. */
static pcre2_code *compiled;

static void compile(void)
{
    AUTO(buf) struct buf all = { 0 };
    for (size_t i = 0; i < COUNT(kinds); i++)
        buf_printf(&all, "%s(%s)", i ? "|" : "(?<![A-Za-z0-9])(?:", kinds[i].pattern);
    buf_putc(&all, ')');
    int code;
    PCRE2_SIZE offset;
    compiled = pcre2_compile((PCRE2_SPTR)all.data, all.len, 0, &code, &offset, NULL);
    /* Where that fails, the interpreter does the same work. */
    if (compiled)
        pcre2_jit_compile(compiled, PCRE2_JIT_COMPLETE);
}

int secret_likely_find(const char *data, size_t len, size_t from, struct secret_likely *out)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (from >= len)
        return 0;
    pthread_once(&once, compile);
    pcre2_match_data *match = compiled ? pcre2_match_data_create(COUNT(kinds) + 1, NULL) : NULL;
    if (!match)
        return fail_bare(ENOMEM);
    int groups = pcre2_match(compiled, (PCRE2_SPTR)data, len, from, 0, match, NULL);
    if (groups > 1) {
        const PCRE2_SIZE *found = pcre2_get_ovector_pointer(match);
        *out = (struct secret_likely){ found[0], found[1], kinds[groups - 2].kind };
    }
    pcre2_match_data_free(match);
    if (groups > 1 || groups == PCRE2_ERROR_NOMATCH)
        return groups > 1;
    return fail(E2BIG, "the search for likely secrets reached a limit");
}
