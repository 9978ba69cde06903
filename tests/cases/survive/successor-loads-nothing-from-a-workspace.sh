#!/bin/bash
# The shell that starts the daemon has a workspace in PATH and LD_LIBRARY_PATH, as an environment
# that is active there puts it. Neither the daemon nor its successor looks there.
source "${CASE_LIB%/*}/survive/lib.sh"
new_repo
W=$(wsfs fork a)
mkdir "$W/lib"
printf '#!/bin/sh\ntouch %s/ran\nexit 1\n' "$T" >"$W/git"
chmod +x "$W/git"
wsfs stop
PATH=$W:$PATH LD_LIBRARY_PATH=$W/lib wsfs path a
kill_daemon
timeout -s KILL 60 touch "$W/new"
wsfs fork b
[ ! -e "$T/ran" ] || fail "the agent's git ran"
