/* The conversations that agents have kept in a workspace's private home. */
#pragma once

#include "util/buf.h"

/* Appends "2 transcripts of claude, 1 transcript of codex", or nothing. It follows no link. */
void transcripts_describe(const char *store, uint64_t id, struct buf *out);
