#include "overlay/store/db.h"

#include <sqlite3.h>
#include <sys/stat.h>

#include "overlay/store/format.h"
#include "util/error.h"
#include "util/text.h"

enum {
    PAGE_BYTES = 4096,
    BUSY_MS = 10000,
};

/* Names are bound as text without being checked as UTF-8. SQLite keeps such bytes as they are, and
 * people can then compare them with string literals. */
static const char schema[] =
    "BEGIN;"
    "CREATE TABLE state (id INTEGER PRIMARY KEY, data BLOB NOT NULL, sum INTEGER NOT NULL);"
    "CREATE TABLE node (id INTEGER PRIMARY KEY, data BLOB NOT NULL, sum INTEGER NOT NULL);"
    "CREATE TABLE op (seq INTEGER PRIMARY KEY, volume INTEGER NOT NULL, step INTEGER,"
    "  time INTEGER NOT NULL, pid INTEGER NOT NULL, op TEXT NOT NULL, path TEXT NOT NULL,"
    "  source TEXT NOT NULL, sum INTEGER NOT NULL, effect BLOB NOT NULL,"
    "  more INTEGER NOT NULL);"
    "CREATE INDEX op_history ON op (volume, seq, step) WHERE step IS NOT NULL;"
    "CREATE TABLE step (volume INTEGER NOT NULL, number INTEGER NOT NULL, workspace TEXT NOT NULL,"
    "  kind TEXT NOT NULL, command TEXT NOT NULL, pid INTEGER NOT NULL,"
    "  PRIMARY KEY (volume, number)) WITHOUT ROWID;"
    "CREATE VIEW writes AS SELECT op.seq, step.workspace, step.number AS step,"
    "  strftime('%Y-%m-%d %H:%M:%f', op.time / 1e9, 'unixepoch') AS time, step.command, op.pid,"
    "  op.op, op.path, nullif(op.source, '') AS source"
    "  FROM op JOIN step ON step.volume = op.volume AND step.number = op.step"
    "  WHERE op.op <> 'note';"
    "PRAGMA application_id = 0x77736673;"
    "PRAGMA user_version = 1;"
    "COMMIT;";

static const char indexes[] =
    "BEGIN;"
    "CREATE INDEX IF NOT EXISTS op_step ON op (volume, step) WHERE step IS NOT NULL;"
    "CREATE INDEX IF NOT EXISTS op_path ON op (volume, path, step, op) WHERE step IS NOT NULL;"
    "CREATE INDEX IF NOT EXISTS op_source ON op (volume, source, step, op)"
    "  WHERE step IS NOT NULL AND source <> '';"
    "COMMIT;";

#define ROW_COLUMNS "seq, volume, step, time, pid, op, path, source, sum, effect, more"
#define ROW_VALUES "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)"
#define HISTORY "volume = ?1 AND step IS NOT NULL"
/* A plus sign keeps SQLite from choosing its index by that term. */
#define NAMED(column) \
    "SELECT seq, step, op, " column " FROM op WHERE " HISTORY " AND +seq > ?2 AND +seq <= ?3" \
    " AND +step >= ?4 AND " column " >= ?5 AND " column " <= ?6"

static const char *const sql[Q_COUNT] = {
    [Q_BEGIN] = "BEGIN IMMEDIATE",
    [Q_BEGIN_READING] = "BEGIN",
    [Q_COMMIT] = "COMMIT",
    [Q_STATE_GET] = "SELECT data, sum FROM state WHERE id = ?1",
    [Q_STATE_PUT] = "REPLACE INTO state VALUES (?1, ?2, ?3)",
    [Q_STATE_LAST] = "SELECT max(id) FROM state",
    [Q_STATE_DELETE_FROM] = "DELETE FROM state WHERE id >= ?1",
    [Q_NODES] = "SELECT id FROM node",
    [Q_NODE_GET] = "SELECT data, sum FROM node WHERE id = ?1",
    [Q_NODE_PUT] = "INSERT INTO node VALUES (?1, ?2, ?3)",
    [Q_NODE_DELETE] = "DELETE FROM node WHERE id = ?1",
    /* For any other kind of INSERT, SQLite first copies each page that it changes. */
    [Q_ROW_ADD] = "INSERT OR FAIL INTO op " ROW_VALUES,
    [Q_ROW_PUT] = "REPLACE INTO op " ROW_VALUES,
    [Q_ROWS_AFTER] = "SELECT " ROW_COLUMNS " FROM op WHERE seq > ?1 ORDER BY seq",
    [Q_ROWS_BACK] = "SELECT " ROW_COLUMNS " FROM op WHERE " HISTORY
                    " AND seq > ?2 AND seq <= ?3 ORDER BY seq DESC",
    [Q_ROW] = "SELECT " ROW_COLUMNS " FROM op WHERE seq = ?1",
    [Q_ROWS_BETWEEN] =
        "SELECT " ROW_COLUMNS " FROM op WHERE " HISTORY " AND seq > ?2 AND seq <= ?3 ORDER BY seq",
    [Q_ROWS_OF_STEP] = "SELECT " ROW_COLUMNS " FROM op WHERE " HISTORY
                       " AND +seq > ?2 AND +seq <= ?3 AND step = ?4 ORDER BY seq",
    [Q_ROWS_AT] = NAMED("path"),
    [Q_ROWS_FROM] = NAMED("source") " AND source <> ''",
    [Q_ROWS_DELETE_BETWEEN] = "DELETE FROM op WHERE seq BETWEEN ?1 AND ?2",
    [Q_ROWS_DELETE_SPENT] = "DELETE FROM op WHERE seq > ?1 AND seq <= ?2 AND step IS NULL",
    [Q_ROWS_DELETE_OLD] = "DELETE FROM op WHERE seq IN (SELECT seq FROM op WHERE " HISTORY
                          " AND seq <= ?2 LIMIT 2048) RETURNING 1",
    /* The last row before the first step that is still young, so that no such step is cut. */
    [Q_ROW_LAST_EXPIRED] = "SELECT max(seq) FROM op WHERE " HISTORY " AND seq <= ?3 AND seq <"
                           " (SELECT ifnull(min(first), ?3 + 1) FROM (SELECT min(seq) AS first"
                           "  FROM op WHERE " HISTORY " AND step > 0"
                           "  GROUP BY step HAVING max(time) >= ?2))",
    [Q_STEP_PUT] = "REPLACE INTO step VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
    [Q_STEPS] = "SELECT number, kind, command, pid FROM step"
                " WHERE volume = ?1 AND number BETWEEN ?2 AND ?3 ORDER BY number DESC",
    [Q_STEPS_SINCE] =
        "SELECT number, kind, command FROM step WHERE volume = ?1 AND number >="
        " (SELECT min(+step) FROM op WHERE " HISTORY " AND +step > 0 AND seq > ?2 AND seq <= ?3)",
    [Q_STEP_AT] = "SELECT step FROM op WHERE " HISTORY " AND +step > 0 AND seq > ?2 AND seq <= ?3"
                  " ORDER BY seq DESC LIMIT 1",
    [Q_STEP_LAST] = "SELECT max(number) FROM step WHERE volume = ?1",
    [Q_STEP_COUNT] = "SELECT count(*) FROM step",
    [Q_STEPS_DELETE_OLD] = "DELETE FROM step WHERE volume = ?1 AND number < ?2"
                           " AND number NOT IN (SELECT step FROM op WHERE " HISTORY ")",
    [Q_VOLUME_NEXT] = "SELECT min(volume) FROM (SELECT min(volume) AS volume FROM step"
                      " WHERE volume > ?1 UNION ALL SELECT min(volume) FROM op"
                      " WHERE volume > ?1 AND step IS NOT NULL)",
    [Q_VACUUM] = "PRAGMA incremental_vacuum(2048)",
    [Q_INTEGRITY] = "PRAGMA integrity_check(20)",
};

struct db {
    sqlite3 *handle;
    sqlite3_stmt *statements[Q_COUNT];
    uint64_t log_bytes;
    bool is_older; /* than STORE_FORMAT */
};

static int db_error(struct db *db, int status)
{
    int cause = db->handle ? sqlite3_system_errno(db->handle) : 0;
    int primary = status & 0xff, code = EIO;
    bool from_system = primary == SQLITE_IOERR || primary == SQLITE_CANTOPEN;
    if (status == SQLITE_IOERR_FSYNC || status == SQLITE_IOERR_DIR_FSYNC)
        code = EROFS;
    else if (primary == SQLITE_FULL || (from_system && (cause == ENOSPC || cause == EDQUOT)))
        code = ENOSPC;
    else if (primary == SQLITE_CORRUPT || primary == SQLITE_NOTADB)
        code = EBADMSG;
    else if (primary == SQLITE_BUSY)
        code = EBUSY;
    return fail(code, "the store's %s: %s%s%s", STORE_DATABASE,
                db->handle ? sqlite3_errmsg(db->handle) : sqlite3_errstr(status),
                from_system && cause ? ": " : "", from_system && cause ? strerror(cause) : "");
}

static int execute(struct db *db, const char *statements)
{
    int status = sqlite3_exec(db->handle, statements, NULL, NULL, NULL);
    return status == SQLITE_OK ? 0 : db_error(db, status);
}

/* A format that is refused stays untouched, even by closing. */
static int read_version(struct db *db, const char *store_path, long long *version)
{
    sqlite3_stmt *statement;
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    int status = sqlite3_prepare_v2(db->handle, "PRAGMA user_version", -1, &statement, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_step(statement);
    int r = status == SQLITE_ROW ? 0 : db_error(db, status);
    *version = r == 0 ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_finalize(statement);
    return r < 0 ? r : store_accept_format(store_path, *version);
}

/* Having a hook also turns off SQLite's own checkpoints, which would run inside someone's fsync. */
static int note_log_size(void *context, UNUSED sqlite3 *handle, UNUSED const char *name, int pages)
{
    ((struct db *)context)->log_bytes = (uint64_t)pages * PAGE_BYTES;
    return SQLITE_OK;
}

static int set_up_writer(struct db *db, long long version)
{
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    if (!version)
        TRY(execute(db, "PRAGMA page_size = 4096; PRAGMA auto_vacuum = INCREMENTAL;"));
    TRY(execute(db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                    "PRAGMA journal_size_limit = 4194304; PRAGMA secure_delete = OFF;"));
    sqlite3_wal_hook(db->handle, note_log_size, db);
    db->is_older = version < STORE_FORMAT;
    return version ? 0 : execute(db, schema);
}

/* One page and no log hold no table: the making of the database was cut short, perhaps in the
 * middle of that page. */
static int discard_unfinished(const char *path)
{
    struct stat st;
    AUTO(mem) char *log = xformat("%s-wal", path);
    if (stat(path, &st) < 0 || st.st_size > PAGE_BYTES || (stat(log, &st) == 0 && st.st_size))
        return 0;
    return truncate(path, 0) < 0 ? fail_cause(errno, "cannot empty %s", path) : 0;
}

int db_open(const char *store_path, bool writer, struct db **out)
{
    AUTO(mem) char *path = path_join(store_path, STORE_DATABASE);
    if (writer)
        TRY(discard_unfinished(path));
    struct db *db = *out = xcalloc(1, sizeof *db);
    int status = sqlite3_open_v2(path, &db->handle,
                                 SQLITE_OPEN_READWRITE | (writer ? SQLITE_OPEN_CREATE : 0) |
                                     SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_EXRESCODE,
                                 NULL);
    if (status != SQLITE_OK)
        return db_error(db, status);
    sqlite3_busy_timeout(db->handle, BUSY_MS);
    long long version;
    TRY(read_version(db, store_path, &version));
    if (writer)
        TRY(set_up_writer(db, version));
    return execute(db, "PRAGMA cache_size = -1024; PRAGMA temp_store = MEMORY;"
                       "PRAGMA cell_size_check = ON;");
}

void db_close(struct db *db)
{
    if (!db)
        return;
    for (size_t i = 0; i < Q_COUNT; i++)
        sqlite3_finalize(db->statements[i]);
    sqlite3_close(db->handle);
    free(db);
}

struct query db_query(struct db *db, enum query_id id, const uint64_t *numbers, size_t count)
{
    int status = db->statements[id]
                     ? SQLITE_OK
                     : sqlite3_prepare_v3(db->handle, sql[id], -1, SQLITE_PREPARE_PERSISTENT,
                                          &db->statements[id], NULL);
    struct query query = { .db = db, .statement = db->statements[id], .status = status };
    for (size_t i = 0; i < count; i++)
        query_number(&query, numbers[i]);
    return query;
}

void query_drop(struct query *query)
{
    sqlite3_reset(query->statement);
}

void query_number(struct query *query, uint64_t number)
{
    if (query->status == SQLITE_OK)
        query->status = sqlite3_bind_int64(query->statement, ++query->bound, (int64_t)number);
}

void query_null(struct query *query)
{
    if (query->status == SQLITE_OK)
        query->status = sqlite3_bind_null(query->statement, ++query->bound);
}

void query_text(struct query *query, const char *text)
{
    if (query->status == SQLITE_OK)
        query->status =
            sqlite3_bind_text(query->statement, ++query->bound, text, -1, SQLITE_STATIC);
}

void query_blob(struct query *query, struct value bytes)
{
    if (query->status == SQLITE_OK)
        query->status = sqlite3_bind_blob64(query->statement, ++query->bound,
                                            bytes.data ? (const void *)bytes.data : "", bytes.len,
                                            SQLITE_STATIC);
}

int query_step(struct query *query)
{
    int status = query->status == SQLITE_OK ? sqlite3_step(query->statement) : query->status;
    return status == SQLITE_ROW ? 1 : status == SQLITE_DONE ? 0 : db_error(query->db, status);
}

uint64_t column_number(struct query *query, int column)
{
    return (uint64_t)sqlite3_column_int64(query->statement, column);
}

bool column_is_null(struct query *query, int column)
{
    return sqlite3_column_type(query->statement, column) == SQLITE_NULL;
}

struct value column_blob(struct query *query, int column)
{
    const void *data = sqlite3_column_blob(query->statement, column);
    return (struct value){ data ? data : "",
                           data ? sqlite3_column_bytes(query->statement, column) : 0 };
}

const char *column_text(struct query *query, int column)
{
    const char *text = (const char *)sqlite3_column_text(query->statement, column);
    return text ? text : "";
}

int query_run(struct query query)
{
    int r, rows = 0;
    while ((r = query_step(&query)) > 0)
        rows = 1;
    query_drop(&query);
    return r < 0 ? r : rows;
}

int query_answer(struct query query, uint64_t *out)
{
    int r = query_step(&query);
    *out = r > 0 ? column_number(&query, 0) : 0;
    query_drop(&query);
    return r;
}

/* Version 2 has the tables of version 1, and allows more in them. */
int db_begin(struct db *db)
{
    TRY(DB_RUN(db, Q_BEGIN));
    AUTO(mem) char *raise = db->is_older ? xformat("PRAGMA user_version = %d", STORE_FORMAT) : NULL;
    return raise ? execute(db, raise) : 0;
}

int db_commit(struct db *db)
{
    TRY(DB_RUN(db, Q_COMMIT));
    db->is_older = false;
    return 0;
}

void db_rollback(struct db *db)
{
    if (!sqlite3_get_autocommit(db->handle))
        sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
}

int db_add_indexes(struct db *db)
{
    int r = execute(db, indexes);
    if (r < 0) {
        KEEP_ERROR;
        db_rollback(db);
        db_fold_log(db, true); /* for the room that the attempt took */
    }
    return r;
}

void db_forget_pages(struct db *db)
{
    sqlite3_db_release_memory(db->handle);
}

uint64_t db_log_bytes(struct db *db)
{
    return db->log_bytes;
}

int db_sync_log(struct db *db)
{
    sqlite3_file *log = NULL;
    int status = sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log);
    if (status == SQLITE_OK && log && log->pMethods)
        status = log->pMethods->xSync(log, SQLITE_SYNC_NORMAL);
    return status == SQLITE_OK ? 0 : fail(EROFS, "cannot sync the log of " STORE_DATABASE);
}

int db_fold_log(struct db *db, bool truncate)
{
    /* A reader, perhaps a person's sqlite3, is not waited for. */
    sqlite3_busy_timeout(db->handle, 0);
    int status = sqlite3_wal_checkpoint_v2(
        db->handle, NULL, truncate ? SQLITE_CHECKPOINT_TRUNCATE : SQLITE_CHECKPOINT_PASSIVE, NULL,
        NULL);
    sqlite3_busy_timeout(db->handle, BUSY_MS);
    db->log_bytes = 0;
    return status == SQLITE_OK || (status & 0xff) == SQLITE_BUSY ? 0 : db_error(db, status);
}
