#include "sync/review/record.h"

#include <inttypes.h>

#include "client/view_ops.h"

int record_open(struct client *client, const struct workspace *workspace, struct record *out)
{
    *out = (struct record){ .id = workspace->id };
    return view_catalog(client, &out->catalog);
}

void record_drop(struct record *record)
{
    view_drop(&record->catalog);
}

static char *full_name(const struct record *record, const char *start, const char *rest)
{
    return xformat(RECORD_PREFIX "%" PRIu64 "/%s%s", record->id, start, rest);
}

int record_names(const struct record *record, const char *start, struct strings *out)
{
    AUTO(mem) char *prefix = full_name(record, start, "");
    AUTO(strings) struct strings names = { 0 };
    TRY(view_names(record->catalog, prefix, &names));
    VEC_EACH (name, &names)
        strings_add(out, *name + strlen(prefix));
    return 0;
}

int record_note(const struct record *record, const char *start, const char *rest, struct buf *out)
{
    AUTO(mem) char *name = full_name(record, start, rest);
    return view_probe_note(record->catalog, name, out);
}

int record_link(const struct record *record, const char *start, const char *rest, struct view **out)
{
    AUTO(mem) char *name = full_name(record, start, rest);
    return view_probe_link(record->catalog, name, out);
}

int record_set_note(const struct record *record, const char *start, const char *rest,
                    const struct buf *value)
{
    AUTO(mem) char *name = full_name(record, start, rest);
    return view_set_note(record->catalog, name, value);
}

int record_set_link(const struct record *record, const char *start, const char *rest,
                    struct view *target)
{
    AUTO(mem) char *name = full_name(record, start, rest);
    return view_set_link(record->catalog, name, target);
}
