/* The daemon's side of its keeper. What it holds here, the keeper holds too, from the moment that
 * the call returns. Safe from any thread. */
#pragma once

#include "daemon/holdings.h"

struct custody;

/* It has no keeper yet. */
struct custody *custody_new(const char *store);
/* For a daemon that a keeper has started. */
int custody_inherit(const char *store, struct custody **out);
/* Closes all that it holds, and leaves the keeper alone. NULL is fine. */
void custody_free(struct custody *custody);

/* Takes the descriptor over, and returns it; an error passes through. */
int custody_hold(struct custody *custody, enum holding_kind kind, uint64_t number, int fd);
void custody_release(struct custody *custody, enum holding_kind kind, uint64_t number);
/* Borrowed, or -1. */
int custody_find(struct custody *custody, enum holding_kind kind, uint64_t number);

struct held_numbers {
    uint64_t *items;
    size_t count, room;
};

/* The caller owns the list. */
struct held_numbers custody_list(struct custody *custody, enum holding_kind kind);
/* Tells the keeper that this daemon is of use. Only the first call costs anything. */
void custody_note_answer(struct custody *custody);

/* 0 while there is none. */
pid_t custody_keeper(struct custody *custody);

/* The rest is for one thread. */

/* A descriptor that hangs up when the keeper dies, or -1. */
int custody_lifeline(struct custody *custody);
/* In the place of the present one, if there is one. */
int custody_start_keeper(struct custody *custody);
/* Returns once it is gone. */
void custody_end_keeper(struct custody *custody);
