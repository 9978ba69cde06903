#include "sync/model/layout.h"
#include "sync/model/standins.h"
#include "util/error.h"
#include "util/text.h"

enum {
    STANDINS_FILE_MAX = 1 << 30
};

int standins_load(struct view *scan, struct standins *out)
{
    AUTO(buf) struct buf note = { 0 };
    AUTO(scan_layout) struct scan_layout layout = { 0 };
    TRY(view_note(scan, NOTE_CHECKOUTS, &note));
    TRY(layout_decode(&note, &layout));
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
