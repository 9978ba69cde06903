#!/bin/bash
# A keeper that dies is replaced. One whose daemon cannot start gives up, so that nobody hangs. And
# none outlasts 'wsfs stop'.
source "${CASE_LIB%/*}/survive/lib.sh"
need sqlite3
new_repo
W=$(wsfs fork a)
exec 3>>"$W/log"
for n in 1 2 3; do
	old=$(keeper)
	kill -9 "$old"
	eventually logged $n "its keeper has died"
	[ "$(keeper)" != "$old" ] || fail "it is the same keeper"
	kill_daemon
	echo $n >&3
done
sync "$W/log"

sqlite3 .git/wsfs/journal.db 'pragma user_version = 1000'
kill -9 "$(sed -n 's/.* daemon \([0-9]*\) .*has taken over.*/\1/p' .git/wsfs/log | tail -n1)"
exits 1 timeout 60 touch "$W/new"
eventually logged 1 "gives up"
logged 4 "format version 1000" || fail "the log does not name the cause"
exec 3>&-
sqlite3 .git/wsfs/journal.db 'pragma user_version = 1'
same "1 2 3" "$(xargs <"$(wsfs path a)/log")" "the work"

kill_daemon
last=$(keeper)
wsfs stop
is_gone() { [ ! -e "/proc/$last/fd/0" ]; }
eventually is_gone
[ ! -e .git/wsfs/socket ] || fail "a daemon listens after 'wsfs stop'"
