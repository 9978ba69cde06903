/* The tmux server of a workspace's detached run. It serves that run alone, reads no configuration,
 * and has next to nothing in its environment. Its socket gives a shell on the host. So it lies in
 * the directory of mounts, which no sandbox of any repository sees, and the store has a link. */
#pragma once

#include "util/buf.h"

/* In all of these `dir` is the workspace's private directory. */

/* -ENOENT, with advice, if there is no tmux. */
int tmux_check(void);
/* Starts a server whose one pane runs `argv`, and which ends with that program. */
int tmux_start(const char *dir, const char *title, const char *const *argv);
/* Removes the socket and the link, if there are any. */
void tmux_forget(const char *dir);
/* Joins it on this process's terminal, and returns once the user leaves or the server ends. */
int tmux_attach(const char *dir);
/* Appends the pane's text, with what has scrolled away. */
int tmux_capture(const char *dir, struct buf *out);
/* The text must hold no control character but line feeds and tabs. */
int tmux_paste(const char *dir, const struct buf *text);
int tmux_press_enter(const char *dir);
