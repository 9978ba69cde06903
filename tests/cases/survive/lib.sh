# shellcheck shell=bash
# For cases in which the daemon dies, or is replaced.
source "$CASE_LIB"
need jq

daemon() { wsfs doctor --json | jq .daemon_pid; }
keeper() { wsfs doctor --json | jq .keeper_pid; }

eventually() {
	for _ in $(seq 1200); do "$@" && return; sleep 0.05; done
	fail "waited in vain for: $*"
}

# logged COUNT TEXT: whether the daemon's log has that many such lines, or more.
logged() { [ "$(grep -c -e "$2" "$REPO/.git/wsfs/log")" -ge "$1" ]; }

# upset PID KILLS RESTARTS: while that process runs, kills and restarts the daemon, $PAUSE apart.
upset() {
	local n
	for ((n = 0; n < $2 + $3; n++)); do
		sleep "${PAUSE:-0.1}"
		kill -0 "$1" || fail "the work ended after $n upsets"
		if (((n + 1) * $3 / ($2 + $3) > n * $3 / ($2 + $3))); then wsfs restart; else kill_daemon; fi
	done
}

# mortal COMMAND...: a daemon that the command starts dies as dying.c describes.
mortal() {
	[ -e "$T/dying.so" ] || cc -D_GNU_SOURCE -shared -fPIC -o "$T/dying.so" "${CASE_LIB%/*}/survive/dying.c"
	LD_PRELOAD=$T/dying.so DYING=$T ASAN_OPTIONS=verify_asan_link_order=0:$ASAN_OPTIONS "$@"
}

# as_version VERSION: a copy of wsfs that calls itself so, at the path that it prints.
as_version() {
	mkdir "$T/$1"
	python3 - "$(command -v wsfs)" "$T/$1/wsfs" "$1" <<'PY'
import os, re, sys
program = open(sys.argv[1], "rb").read()
[own] = set(re.findall(rb"\0(\d+\.\d+\.\d+/\d)\0", program))
assert len(own) == len(sys.argv[3].replace("-", "/"))
open(sys.argv[2], "wb").write(program.replace(own, sys.argv[3].replace("-", "/").encode()))
os.chmod(sys.argv[2], 0o755)
PY
	echo "$T/$1/wsfs"
}
