/* The store's format version. */
#pragma once

enum {
    STORE_FORMAT = 2
};

#define STORE_DATABASE "journal.db"

/* Refuses, without touching it, a store that a newer wsfs wrote. Closing a file drops the locks
 * that SQLite holds on it, so call this only while this process does not have the store open. */
int store_check_format(const char *path);
/* The same verdict on a version that the caller has read. */
int store_accept_format(const char *path, long long version);
