#include "overlay/store/row.h"

#include <inttypes.h>
#include <xxhash.h>

#include "util/error.h"
#include "util/text.h"
#include "util/wire.h"

const char *const op_names[OP_COUNT] = {
    [OP_CREATE] = "create",   [OP_WRITE] = "write",       [OP_ATTR] = "attr",
    [OP_MKDIR] = "mkdir",     [OP_SYMLINK] = "symlink",   [OP_MKNOD] = "mknod",
    [OP_LINK] = "link",       [OP_UNLINK] = "unlink",     [OP_RMDIR] = "rmdir",
    [OP_RENAME] = "rename",   [OP_EXCHANGE] = "exchange", [OP_NOTE] = "note",
    [OP_REFUSED] = "refused", [OP_REQUEST] = "request",   [OP_IMPORT] = "import",
    [OP_CLONE] = "clone",     [OP_LOAD] = "load",
};

enum op op_named(const char *name)
{
    enum op op = 0;
    while (op < OP_COUNT && !text_equal(name, op_names[op]))
        op++;
    return op;
}

static uint64_t row_sum(const struct row *row)
{
    const uint64_t numbers[] = { row->seq,  row->volume, row->step + 1,
                                 row->time, row->pid,    row->more };
    const char *const texts[] = { op_names[row->op], row->path, row->from };
    uint8_t packed[COUNT(numbers) * WIRE_NUMBER_MAX], *end = packed;
    for (size_t i = 0; i < COUNT(numbers); i++)
        end = wire_pack(end, numbers[i]);
    uint64_t sum = XXH3_64bits(packed, end - packed);
    for (size_t i = 0; i < COUNT(texts); i++)
        sum = XXH3_64bits_withSeed(texts[i], strlen(texts[i]), sum);
    return XXH3_64bits_withSeed(row->effect.data, row->effect.len, sum);
}

int row_write(struct db *db, enum query_id put, const struct row *row)
{
    AUTO(query) struct query query = DB_QUERY(db, put, row->seq, row->volume);
    if (row->step == STEP_NONE)
        query_null(&query);
    else
        query_number(&query, row->step);
    query_number(&query, row->time);
    query_number(&query, row->pid);
    query_text(&query, op_names[row->op]);
    query_text(&query, row->path);
    query_text(&query, row->from);
    query_number(&query, row_sum(row));
    query_blob(&query, row->effect);
    query_number(&query, row->more);
    return query_step(&query);
}

int row_next(struct query *query, struct row *out)
{
    int r = query_step(query);
    if (r <= 0)
        return r;
    *out = (struct row){
        .seq = column_number(query, 0),
        .volume = column_number(query, 1),
        .step = column_is_null(query, 2) ? STEP_NONE : (int64_t)(column_number(query, 2) << 2 >> 2),
        .time = (int64_t)column_number(query, 3),
        .pid = column_number(query, 4),
        .op = op_named(column_text(query, 5)),
        .path = column_text(query, 6),
        .from = column_text(query, 7),
        .effect = column_blob(query, 9),
        .more = column_number(query, 10),
    };
    if (out->op == OP_COUNT || row_sum(out) != column_number(query, 8))
        return fail(EBADMSG, "row %" PRIu64 " of the journal is damaged", out->seq);
    return 1;
}

int record_write(struct db *db, enum query_id put, uint64_t id, const struct buf *data)
{
    AUTO(query) struct query query = DB_QUERY(db, put, id);
    query_blob(&query, (struct value){ (const uint8_t *)data->data, data->len });
    query_number(&query, XXH3_64bits_withSeed(data->data, data->len, id));
    return query_step(&query);
}

int record_read(struct db *db, enum query_id get, uint64_t id, struct buf *out)
{
    const char *table = get == Q_NODE_GET ? "node" : "state";
    AUTO(query) struct query query = DB_QUERY(db, get, id);
    int r = query_step(&query);
    TRY(r);
    if (!r)
        return fail(ENOENT, "%s %" PRIu64 " of the store is missing", table, id);
    struct value data = column_blob(&query, 0);
    if (XXH3_64bits_withSeed(data.data, data.len, id) != column_number(&query, 1))
        return fail(EBADMSG, "%s %" PRIu64 " of the store is damaged", table, id);
    buf_add(out, data.data, data.len);
    return 0;
}
