/* A text as lines, each with its line end where it has one. They point into the text. */
#pragma once

#include "util/buf.h"

struct line {
    const char *text;
    size_t len;
};

struct lines {
    struct line *items;
    size_t count, room;
};

void lines_split(const struct buf *text, struct lines *out);
/* Appends the lines from `first` up to `end`, counting from 0. */
void lines_copy(const struct lines *lines, size_t first, size_t end, struct buf *out);
bool line_equal(const struct line *a, const struct line *b);
/* The index of the first line of a hunk's side, or of the line that follows an empty side. */
size_t lines_index(size_t start, size_t count);
