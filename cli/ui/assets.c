#include "cli/ui/assets.h"

#include "util/error.h"
#include "util/text.h"
#include "web/page.h"

#ifdef PAGE_MISSING

int assets_check(void)
{
    return fail(ENOTSUP,
                "this wsfs was built without the page, since %s; build it again with Node 18 or "
                "later and npm, or use 'wsfs review'",
                PAGE_MISSING);
}

const struct asset *assets_find(UNUSED const char *path)
{
    return NULL;
}

#else

extern const char page_index_html[], page_index_html_end[], page_main_js[], page_main_js_end[],
    page_main_css[], page_main_css_end[], page_colourer_js[], page_colourer_js_end[];

static const struct asset assets[] = {
    { "/", "text/html; charset=utf-8", page_index_html, page_index_html_end },
    { "/main.js", "text/javascript; charset=utf-8", page_main_js, page_main_js_end },
    { "/colourer.js", "text/javascript; charset=utf-8", page_colourer_js, page_colourer_js_end },
    { "/main.css", "text/css; charset=utf-8", page_main_css, page_main_css_end },
};

int assets_check(void)
{
    return 0;
}

const struct asset *assets_find(const char *path)
{
    for (size_t i = 0; i < COUNT(assets); i++)
        if (text_equal(assets[i].path, path))
            return &assets[i];
    return assets;
}

#endif
