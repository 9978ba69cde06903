/* One connection to the store's database, and all of its SQL. The caller locks. */
#pragma once

#include "overlay/btree/tree.h"

enum query_id {
    Q_BEGIN,
    Q_BEGIN_READING,
    Q_COMMIT,
    Q_STATE_GET,
    Q_STATE_PUT,
    Q_STATE_LAST,
    Q_STATE_DELETE_FROM,
    Q_NODES,
    Q_NODE_GET,
    Q_NODE_PUT,
    Q_NODE_DELETE,
    Q_ROW_ADD,
    Q_ROW_PUT,
    Q_ROWS_AFTER,
    Q_ROWS_BACK,
    Q_ROW,
    Q_ROWS_BETWEEN,
    Q_ROWS_OF_STEP,
    Q_ROWS_AT,
    Q_ROWS_FROM,
    Q_ROWS_DELETE_BETWEEN,
    Q_ROWS_DELETE_SPENT,
    Q_ROWS_DELETE_OLD,
    Q_ROW_LAST_EXPIRED,
    Q_STEP_PUT,
    Q_STEPS,
    Q_STEPS_SINCE,
    Q_STEP_AT,
    Q_STEP_LAST,
    Q_STEP_COUNT,
    Q_STEPS_DELETE_OLD,
    Q_VOLUME_NEXT,
    Q_VACUUM,
    Q_INTEGRITY,
    Q_COUNT,
};

struct db;

/* The writer makes the schema in a new store. */
int db_open(const char *store_path, bool writer, struct db **out);
void db_close(struct db *db);

/* One run of a statement; AUTO(query) resets it. */
struct query {
    struct db *db;
    struct sqlite3_stmt *statement;
    int bound, status;
};

struct query db_query(struct db *db, enum query_id id, const uint64_t *numbers, size_t count);
/* Binds the first parameters to the numbers that follow the id, if any. */
#define DB_QUERY(db, id, ...) \
    db_query(db, id, (const uint64_t[]){ __VA_ARGS__ __VA_OPT__(, ) 0 }, \
             COUNT(((const uint64_t[]){ 0, __VA_ARGS__ })) - 1)
void query_drop(struct query *query);

/* Bind the next parameter. Bytes are borrowed until the query is dropped. */
void query_number(struct query *query, uint64_t number);
void query_null(struct query *query);
void query_text(struct query *query, const char *text);
void query_blob(struct query *query, struct value bytes);

/* 1 with a row, 0 at the end. A full disk gives -ENOSPC, damage -EBADMSG, a failed sync -EROFS. */
int query_step(struct query *query);
uint64_t column_number(struct query *query, int column);
bool column_is_null(struct query *query, int column);
/* Good until the next step. NULL reads as empty. */
struct value column_blob(struct query *query, int column);
const char *column_text(struct query *query, int column);

/* Both drop the query. This runs it to its end, and gives 1 if there was any row. */
int query_run(struct query query);
#define DB_RUN(db, ...) query_run(DB_QUERY(db, __VA_ARGS__))
/* This is for a query whose answer is one number. */
int query_answer(struct query query, uint64_t *out);

/* A transaction of the writer's. The first one raises an older store's format version. */
int db_begin(struct db *db);
int db_commit(struct db *db);
void db_rollback(struct db *db);
/* Adds those that an older store lacks. Without them queries are only slower. */
int db_add_indexes(struct db *db);
/* Makes the next reads come from the file. */
void db_forget_pages(struct db *db);

/* Bytes in the write-ahead log, making them durable, and moving them into the database. */
uint64_t db_log_bytes(struct db *db);
int db_sync_log(struct db *db);
int db_fold_log(struct db *db, bool truncate);
