#!/bin/bash
# The daemon and its keeper die, and another agent's command starts them again. An agent that still writes to
# its workspace's path (make the parents, then write) gets an error, or has its file in the workspace.
# Root ignores modes, so its file is set aside and named.
source "$CASE_LIB"
need jq
new_repo
wsfs fork a >/dev/null
B=$(wsfs fork b)
mapfile -t pids < <(wsfs doctor --json | jq '.keeper_pid, .daemon_pid | numbers')
kill -STOP "${pids[@]}" && kill -9 "${pids[@]}"
sleep 0.5
wsfs path a >/dev/null
if [ "$EUID" = 0 ]; then
	mkdir -p "$B/src" && echo work >"$B/src/new.txt"
	exits 0 wsfs path b
	grep -qF "$B.moved-1" "$T/out" || fail "it says: $(cat "$T/out")"
	same work "$(cat "$B.moved-1/src/new.txt")" "root's file"
elif { mkdir -p "$B/src" && echo work >"$B/src/new.txt"; } 2>/dev/null; then
	grep -qx src/new.txt <<<"$(wsfs diff b --name-only)" ||
		fail "the write succeeded, but the workspace does not have the file"
fi
exits 0 wsfs path b
