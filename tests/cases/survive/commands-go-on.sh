#!/bin/bash
# Commands that are at work notice neither a restart nor, unless they hold trees, a crash. An undo
# that a crash cuts short is rolled back whole.
source "${CASE_LIB%/*}/survive/lib.sh"
need python3 curl
new_repo
W=$(wsfs fork a)
echo work >"$W/one"
touch "$W/two"
# A check that waits until the daemon has been upset, and then passes.
waiting='touch waits; until [ -e go ]; do sleep 0.05; done; rm waits go'
release() {
	local mark
	for mark in "${W%/*}"/*/waits; do touch "${mark%waits}go"; done
}
waits() { [ "$(compgen -G "${W%/*}/*/waits" | wc -l)" -ge "${1:-1}" ]; }

wsfs merge a --check "$waiting" >"$T/merge" 2>&1 &
eventually waits
wsfs restart
wsfs restart
release
wait $! || fail "the merge says: $(cat "$T/merge")"
same work "$(cat one)" "the merged file"

# A crash ends the merge, but its check fails no call, and is not blamed.
echo more >>"$W/one"
wsfs merge a --check "$waiting; echo passes >built && cat built" >"$T/merge" 2>&1 &
eventually waits
kill_daemon
release
exits 2 wait $!
grep -qx passes "$T/merge" && grep -q "run the command again" "$T/merge" || fail "the merge says: $(cat "$T/merge")"
no_trial() { [ "$(ls "${W%/*}")" = a ]; }
eventually no_trial
wsfs merge a

touch "$W/three"
touch "$W/four"
wsfs bisect a --json --check "$waiting; [ ! -e three ]" >"$T/bisect" 2>"$T/said" &
bisect=$!
eventually waits
wsfs restart
while kill -0 $bisect 2>/dev/null; do release 2>/dev/null || true; sleep 0.05; done
wait $bisect || fail "bisect says: $(cat "$T/said")"
grep -q "touch .*three" "$T/bisect" || fail "bisect found: $(cat "$T/bisect")"
same a "$(ls "${W%/*}")" "the mounts afterwards"

serve api
wsfs try t -n 2 --json --allow-host "$ADDRESS" --check "touch before; $waiting; touch after" -- \
	sh -ec "curl -sf --noproxy '' http://$ADDRESS/first; $waiting; curl -sf --noproxy '' http://$ADDRESS/second; touch made" >"$T/try" &
upset_attempts() {
	eventually waits 2
	kill_daemon
	wsfs restart
	release
}
upset_attempts
eventually test -e "${W%/*}/t-1/before" -a -e "${W%/*}/t-2/before"
upset_attempts
wait $! || fail "try says: $(cat "$T/try")"
wsfs log t-1 --all >"$T/log"
grep -q /first "$T/log" && grep -q /second "$T/log" || fail "the log lacks a request: $(cat "$T/log")"
same 1 "$(wsfs log t-1 --json | jq 'map(select(.paths | index("before") and index("after"))) | length')" "the check's steps"

(
	while [ ! -e "$T/stop" ]; do
		same "four three" "$(wsfs diff a --name-only | xargs)" "the diff"
		wsfs list >/dev/null
		wsfs fork brief --from a >/dev/null
		wsfs rm --force brief >/dev/null
	done
) &
PAUSE=0.3 upset $! 0 6
touch "$T/stop"
wait $! || fail "a command failed during a restart"

(cd "$W" && mkdir many && python3 -c 'for n in range(3000): open(f"many/{n}", "w").write("x")')
rm -r "$W/many"
pid=$(daemon)
wsfs undo a >"$T/undo" 2>&1 &
until [ -n "$(ls "$W/many" 2>/dev/null)" ]; do :; done
kill -9 "$pid"
if wait $!; then files=3000; else files=0; fi
wsfs list >/dev/null
same $files "$(find "$W" -path '*/many/*' | wc -l)" "the files after: $(cat "$T/undo")"
exits 0 wsfs fsck
