/* How a run on another machine is begun and steered.
 *
 * First both sides speak in lines, which begin with LINK_WORD. Any other line is the login's.
 *   the far shell   "have SYSTEM MACHINE", or "want SYSTEM MACHINE": home then sends the program
 *   the program     "here": home then sends the length of a greeting, in 32 bits, and that
 *   its server      "ready": the mux takes over. Or "failed TEXT", or "over" if the run has ended.
 *
 * LANE_CONTROL then carries the messages of sandbox/guest/channel.h:
 *   MESSAGE_PREPARE with a far_setup     is answered by MESSAGE_PREPARED with a far_report
 *   MESSAGE_RUN, _SIGNAL, _RESIZE, _END  by MESSAGE_RUNNING, _STOPPED and _EXITED
 *   MESSAGE_RESULT: all has come home    by the lane's end */
#pragma once

#include <termios.h>

#include "sandbox/launch/run_limits.h"
#include "util/buf.h"

#define LINK_WORD "wsfs-link "
/* How each message about a breach of the protocol begins. */
#define FAR_NONSENSE "it sent "
/* The far command has a copy of its PATH in this variable. */
#define FAR_PATH_VARIABLE "WSFS_PATH"

enum {
    RUN_ID_LEN = 16,
    GREETING_MAX = 64 << 10,
};

enum confinement {
    CONFINE_NEVER, /* the target is the sandbox */
    CONFINE_IF_POSSIBLE,
    CONFINE_ALWAYS,
};

/* Texts are borrowed, in all of these. */
struct far_greeting {
    const char *run_id;
    bool resumes;
    enum confinement confinement;
    const char *top;   /* where the workspace stands at home, and in bubblewrap */
    bool has_top;      /* it is a directory for this run there too */
    uint64_t patience; /* seconds without a connection, after which the command is ended */
    struct run_limits limits;
};

/* Where a socket of home's is to be had. Its lanes have its index as their address. */
struct far_door {
    uint16_t port;    /* on loopback; 0 for any that is free */
    const char *path; /* or else a Unix socket; "" for a port */
};

struct far_file {
    const char *path; /* as in a sandbox at home */
    const char *data;
    size_t len;
};

struct far_setup {
    struct buf filter; /* for seccomp */
    bool has_terminal;
    bool is_terminal[3]; /* of stdin, stdout and stderr */
    bool joins_outputs;  /* stderr goes where stdout does */
    struct termios modes;
    bool checks_callers; /* other accounts may reach its loopback */
    const char *home;    /* the user's, at home */
    struct strings home_roots;
    VEC(struct far_door) doors;
    VEC(struct far_file) files;
};

struct far_report {
    const char *top, *own; /* where the command finds the workspace, and SANDBOX_OWN */
    bool is_confined;
    struct numbers ports; /* of the doors */
    struct strings env;
};

void far_greeting_encode(const struct far_greeting *greeting, struct buf *out);
int far_greeting_decode(const struct buf *bytes, struct far_greeting *out);

void far_setup_encode(const struct far_setup *setup, struct buf *out);
int far_setup_decode(const struct buf *bytes, struct far_setup *out);
void far_setup_drop(struct far_setup *setup);

void far_report_encode(const struct far_report *report, struct buf *out);
int far_report_decode(const struct buf *bytes, struct far_report *out);
void far_report_drop(struct far_report *report);
