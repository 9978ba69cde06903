#!/bin/bash
# An agent swaps names for links to the host's files while an undo sets their modes. Whenever it
# does, those files keep their modes.
source "$CASE_LIB"
need strace
new_repo
mkdir "$T/outside"
echo private >"$T/outside/file"
chmod 700 "$T/outside" "$T/outside/file"
W=$(wsfs fork start)
(cd "$W" && mkdir -m 777 dir && mkfifo -m 777 pipe && install -m 777 README file)
wsfs snapshot start open >/dev/null

# The leak checker cannot run under a tracer.
traced() { ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 strace -o "$T/trace" -e trace=openat2,mknodat "$@"; }
prepare() {
	W=$(wsfs fork "$1" --from start)
	python3 -c 'import os, sys; os.chdir(sys.argv[1]); os.chmod("dir", 0o755); os.chmod("file", 0o755); os.unlink("pipe")' "$W"
}

prepare plain
traced wsfs undo plain >/dev/null 2>&1
same "777 777 777" "$(cd "$W" && stat -c %a dir file pipe | xargs)" "the modes after an undo"
mapfile -t points < <(awk -F'(' '/^[a-z]/ { print $1 ":when=" ++n[$1] }' "$T/trace")
[ "${#points[@]}" -gt 3 ] || fail "the trace has too few calls"

for i in "${!points[@]}"; do
	prepare "w$i"
	: >"$T/trace"
	# shellcheck disable=SC2016 # the inner shell expands them
	traced -e inject="${points[i]}:signal=STOP" sh -c 'echo $$ >"$0"; exec wsfs undo "$1"' "$T/pid" "w$i" >"$T/out" 2>&1 &
	until grep -q 'stopped by SIGSTOP\|+++ exited' "$T/trace"; do sleep 0.02; done
	rm -rf "$W/dir" "$W/file" "$W/pipe"
	ln -s "$T/outside" "$W/dir"
	ln -s "$T/outside/file" "$W/file"
	ln -s "$T/outside/file" "$W/pipe"
	kill -CONT "$(<"$T/pid")"
	wait $! || true
	same "700 700" "$(stat -c %a "$T/outside" "$T/outside/file" | xargs)" "the host's modes, swapped at ${points[i]}"
done
