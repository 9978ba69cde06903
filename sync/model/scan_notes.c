#include "sync/model/scan_notes.h"

#include "util/error.h"
#include "util/text.h"

enum {
    STANDINS_FILE_MAX = 1 << 30
};

int scan_layout_load(struct view *scan, struct scan_layout *out)
{
    AUTO(buf) struct buf note = { 0 };
    TRY(view_note(scan, NOTE_CHECKOUTS, &note));
    TRY(layout_decode(&note, out));
    return out->count ? 0 : fail(EIO, "the scan lists no checkout; run 'wsfs fsck'");
}

int scan_report_load(struct view *scan, struct scan_report *out)
{
    AUTO(buf) struct buf note = { 0 };
    TRY(view_probe_note(scan, NOTE_REPORT, &note));
    return scan_report_decode(&note, out);
}

int standins_load(struct view *scan, struct standins *out)
{
    AUTO(scan_layout) struct scan_layout layout = { 0 };
    TRY(scan_layout_load(scan, &layout));
    VEC_EACH (checkout, &layout) {
        AUTO(mem) char *alternate = layout_alternate(checkout);
        AUTO(mem) char *path = path_join(alternate, LAYOUT_STANDINS);
        AUTO(buf) struct buf file = { 0 };
        int r = view_read(scan, path, STANDINS_FILE_MAX, &file);
        if (r < 0)
            return fail(r, "cannot read %s: %s", path, error_text(r));
        TRY(standins_decode(&file, checkout->prefix, out));
    }
    return 0;
}

/* A workspace that was made from a tree, as by a revert, has a base at the end of its forks. */
int inherited_scan_load(struct view *workspace, struct inherited_scan *out)
{
    static const char *const links[] = { LINK_FORKED_FROM, LINK_BASE };
    *out = (struct inherited_scan){ 0 };
    TRY(view_probe_link(workspace, LINK_INHERITED, &out->scan));
    for (size_t i = out->scan ? COUNT(links) : 0; i < COUNT(links);) {
        struct view *earlier;
        TRY(view_probe_link(out->scan ?: workspace, links[i], &earlier));
        if (earlier)
            view_replace(&out->scan, earlier);
        else
            i++;
    }
    TRY(out->scan ? 0 : view_copy(workspace, &out->scan));
    return scan_layout_load(out->scan, &out->layout);
}

void inherited_scan_drop(struct inherited_scan *inherited)
{
    view_drop(&inherited->scan);
    scan_layout_drop(&inherited->layout);
    *inherited = (struct inherited_scan){ 0 };
}
