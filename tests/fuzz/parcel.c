/* The files of a pulled workspace that wsfs parses itself. */
#include "sync/exchange/remote_comments.h"
#include "sync/exchange/ws_commit.h"
#include "sync/log/remote_steps.h"
#include "tests/fuzz/fuzz.h"

static void try_manifest(const struct buf *bytes)
{
    AUTO(manifest) struct manifest manifest = { 0 };
    AUTO(manifest) struct manifest again = { 0 };
    AUTO(buf) struct buf encoded = { 0 };
    if (manifest_decode(bytes, &manifest) < 0)
        return;
    manifest_encode(&manifest, &encoded);
    if (!manifest.count || *manifest.items->prefix || manifest_decode(&encoded, &again) < 0 ||
        again.count != manifest.count)
        abort();
}

static void try_steps(const struct buf *bytes)
{
    AUTO(buf) struct buf once = { 0 };
    AUTO(buf) struct buf twice = { 0 };
    if (remote_steps_import(bytes, &once) == 0 &&
        (remote_steps_import(&once, &twice) < 0 || !buf_equal(&once, &twice)))
        abort();
}

static void try_comments(const struct buf *bytes)
{
    AUTO(comments) struct comments once = { 0 }, twice = { 0 };
    AUTO(buf) struct buf encoded = { 0 };
    if (remote_comments_decode(bytes, &once) == 0 &&
        (remote_comments_encode(&once, &encoded) < 0 ||
         remote_comments_decode(&encoded, &twice) < 0 || once.count != twice.count))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(buf) struct buf bytes = { 0 };
    buf_add(&bytes, data, size);
    try_manifest(&bytes);
    try_steps(&bytes);
    try_comments(&bytes);
    return 0;
}
