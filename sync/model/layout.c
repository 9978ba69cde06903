#include "sync/model/layout.h"

#include "util/error.h"
#include "util/text.h"
#include "util/wire.h"

enum {
    LAYOUT_VERSION = 1
};

void layout_add(struct scan_layout *layout, const struct scan_layout_checkout *checkout)
{
    struct scan_layout_checkout copy = *checkout;
    copy.prefix = xstrdup(checkout->prefix);
    copy.head = xstrdup(checkout->head);
    copy.branch = xstrdup(checkout->branch);
    copy.set = xstrdup(checkout->set);
    copy.pack_repo = xstrdup(checkout->pack_repo);
    VEC_PUSH(layout, copy);
}

void layout_encode(const struct scan_layout *layout, struct buf *out)
{
    wire_put(out, LAYOUT_VERSION);
    wire_put(out, layout->count);
    VEC_EACH (checkout, layout) {
        wire_put_text(out, checkout->prefix);
        wire_put_text(out, checkout->head);
        wire_put_text(out, checkout->branch);
        wire_put_text(out, checkout->set);
        wire_put_text(out, checkout->pack_repo);
        wire_put(out, checkout->id_len);
        wire_put(out, checkout->submodule);
    }
}

/* A tree can come from another machine, and these names become paths in the store. */
static bool is_hex(const char *text)
{
    return !text[strspn(text, "0123456789abcdef")];
}

int layout_decode(const struct buf *note, struct scan_layout *out)
{
    struct wire in = wire_from(note->data, note->len);
    in.bad = wire_get(&in) != LAYOUT_VERSION;
    for (uint64_t left = wire_get(&in); left && !in.bad; left--) {
        struct scan_layout_checkout checkout;
        checkout.prefix = (char *)wire_get_text(&in);
        checkout.head = (char *)wire_get_text(&in);
        checkout.branch = (char *)wire_get_text(&in);
        checkout.set = (char *)wire_get_text(&in);
        checkout.pack_repo = (char *)wire_get_text(&in);
        checkout.id_len = wire_get(&in);
        checkout.submodule = wire_get(&in);
        in.bad |= !is_hex(checkout.head) || !is_hex(checkout.set) || !is_hex(checkout.pack_repo) ||
                  (checkout.id_len != 20 && checkout.id_len != 32);
        layout_add(out, &checkout);
    }
    return in.bad ? fail(EIO, "cannot read the scan's list of checkouts; run 'wsfs fsck'") : 0;
}

DEFINE_LIST_DROP(scan_layout, checkout, free(checkout->prefix), free(checkout->head),
                 free(checkout->branch), free(checkout->set), free(checkout->pack_repo))

const struct scan_layout_checkout *layout_find(const struct scan_layout *layout, const char *prefix)
{
    VEC_EACH (checkout, layout)
        if (text_equal(checkout->prefix, prefix))
            return checkout;
    return NULL;
}

char *layout_alternate(const struct scan_layout_checkout *checkout)
{
    return xformat("%s%s.git/" LAYOUT_SETS "/%s", checkout->prefix, *checkout->prefix ? "/" : "",
                   checkout->set);
}

char *layout_packs(const char *store, const struct scan_layout_checkout *checkout)
{
    return xformat("%s/shelves/%s/objects", store, checkout->pack_repo);
}

const struct scan_layout_checkout *layout_owner(const struct scan_layout *layout, const char *path)
{
    const struct scan_layout_checkout *owner = layout->items;
    VEC_EACH (checkout, layout)
        if (path_within(path, checkout->prefix) && !text_equal(path, checkout->prefix))
            owner = checkout;
    return owner;
}
