/* The log in the store, which is the stderr of the daemon and of its keeper. */
#pragma once

#include "util/base.h"

/* Keeps the log and one before it. On a disk with no room for one, there is none. */
void log_open(int store);
/* Opens it anew if it has grown too long. */
void log_bound(int store);
/* One line, with the time and this process. */
void log_event(const char *who, const char *format, ...) PRINTF(2);
