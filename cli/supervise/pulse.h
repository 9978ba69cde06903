/* What the processes of a run note of its life, in STORE/private/ID/pulses/: a file for each run,
 * which they map. It is locked for as long as the run's wsfs process lives, and stays until the
 * workspace's next run starts. */
#pragma once

#include <sys/types.h>

#include "client/mark.h"

enum {
    PULSE_COMMAND_MAX = 2048,
    PULSE_NO_STATUS = -1,
};

enum pulse_turn {
    TURN_UNKNOWN, /* no mark has said */
    TURN_OPEN,
    TURN_ENDED,
};

/* Times are nanoseconds since the epoch. */
struct pulse {
    uint32_t format;
    bool is_detached;
    _Atomic bool has_profile; /* it was started with --agent, whatever it runs */
    _Atomic bool is_agent;    /* it is a profile's program, or has asked a model or begun a turn */
    int64_t started;
    _Atomic int64_t ended;  /* 0 until then, and for ever if its wsfs process is killed */
    _Atomic int64_t active; /* the latest request to a model, mark, or text that was sent */
    _Atomic int64_t busy;   /* when it was last seen at work */
    _Atomic int64_t rested; /* equal to `active` while the agent waits for a prompt */
    _Atomic uint64_t asked; /* a process_order of the latest request to a model, or 0 */
    _Atomic uint64_t shown; /* pieces of output to its terminal */
    _Atomic int32_t exit_status, requests, approvals, turn;
    _Atomic int32_t calls;           /* of tools, that hooks have begun and not ended */
    _Atomic int32_t init;            /* the sandbox's first process, once the command runs */
    char command[PULSE_COMMAND_MAX]; /* redacted */
};

/* A pulse as its own run holds it. Zero is empty. */
struct own_pulse {
    struct pulse *shared; /* with the processes that it forks */
    int lock;
};

int pulse_begin(const char *store, uint64_t id, const char *command, bool is_detached,
                bool is_agent, struct own_pulse *out);
void pulse_end(struct pulse *pulse, int exit_status);
void own_pulse_drop(struct own_pulse *own);

/* These are safe from any thread. `change` is 1 as a thing begins, and -1 as it ends. */
void pulse_touch(struct pulse *pulse);
void pulse_count_request(struct pulse *pulse, int change);
void pulse_count_approval(struct pulse *pulse, int change);
void pulse_note_mark(struct pulse *pulse, const struct step_mark *mark);

struct seen_pulse {
    struct pulse *shared;
    bool is_live;
};

struct pulses {
    struct seen_pulse *items;
    size_t count, room;
};

int pulses_read(const char *store, uint64_t id, struct pulses *out);
void pulses_drop(struct pulses *list);
