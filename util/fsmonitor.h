/* How git asks a workspace what has changed. The hook only reads a file, so it needs neither wsfs
 * nor the daemon's socket, and works inside the sandbox. Looking up FSMONITOR_PREFIX followed by a
 * token, at the top of a mount, gives a file that holds the answer. No listing shows it. */
#pragma once

#define FSMONITOR_PREFIX ".wsfs-changes-"

/* git appends the protocol's version and its token. In a copy of the workspace there is no such
 * file, and the answer is that anything may have changed. */
#define FSMONITOR_COMMAND \
    "f() { cat \"" FSMONITOR_PREFIX "$2\" 2>/dev/null || printf 'none\\0/\\0'; }; f"

/* A change of this name in a directory makes git list that again. */
#define FSMONITOR_ANY_NAME "-"

/* Notes of a scan: the token in its index; the tracked paths, each followed by a NUL, that may
 * differ from that index; and likewise that name in each of its directories that has untracked
 * files. */
#define NOTE_TOKEN "scan/token"
#define NOTE_DIRTY "scan/dirty"
#define NOTE_UNTRACKED "scan/untracked"
