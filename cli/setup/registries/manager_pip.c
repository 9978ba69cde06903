/* pip's indexes. It is asked, since only it knows its files, variables and defaults. */
#include "cli/setup/registries/manager.h"
#include "util/text.h"

/* Prints the index, the extra indexes, and the host of the default index's files if it is used. */
static const char pip_question[] =
    "from pip._internal.commands import create_command\n"
    "from pip._internal.models.index import PyPI\n"
    "options, _ = create_command('install').parse_args([])\n"
    "urls = [options.index_url, *options.extra_index_urls]\n"
    "usual = any(url.rstrip('/') == PyPI.simple_url for url in urls)\n"
    "print(urls[0], ' '.join(urls[1:]), usual * ('https://' + PyPI.file_storage_domain),\n"
    "      ' '.join(options.trusted_hosts), sep='\\n')\n";

int manager_pip(struct manager *manager)
{
    struct strings *defaults = &manager->setup->defaults;
    AUTO(buf) struct buf answer = { 0 };
    AUTO(strings) struct strings lines = { 0 };
    TRY(manager_ask(ARGV("python3", "-c", pip_question), &answer));
    strings_split(&lines, answer.data, answer.len, '\n');
    if (lines.count != 4)
        return fail(EIO, "the answer of python3 cannot be read");
    TRY(manager_allow_list(manager, "PIP_INDEX_URL", lines.items[0], " "));
    TRY(manager_allow_list(manager, "PIP_EXTRA_INDEX_URL", lines.items[1], " "));
    TRY(manager_allow_list(manager, NULL, lines.items[2], " "));
    if (*lines.items[3])
        strings_adopt(defaults, xformat("PIP_TRUSTED_HOST=%s", lines.items[3]));
    strings_add(defaults, "PIP_PROXY=$https_proxy");
    strings_add(defaults, "UV_DEFAULT_INDEX=$PIP_INDEX_URL");
    return 0;
}
