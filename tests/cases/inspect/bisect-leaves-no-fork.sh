#!/bin/bash
# Its forks are in no list, and go however it ends: by a signal, or with the daemon.
source "$CASE_LIB"
need jq
new_repo
W=$(wsfs fork a)
touch "$W/one"
touch "$W/two"
set -m

eventually() {
	for _ in $(seq 1200); do "$@" && return; sleep 0.05; done
	fail "waited in vain for: $*"
}
three_run() { [ "$(compgen -G "${W%/*}/bisect-*/running" | wc -l)" = 3 ]; }
is_gone() { ! wsfs path "$1" >/dev/null 2>&1; }
no_check_runs() { ! grep -qsxzF "$T/check" /proc/[0-9]*/cmdline; }

for ending in INT TERM KILL daemon stop; do
	wsfs bisect a --check "touch running; exec sh -c 'sleep 600; :' '$T/check'" >"$T/out" 2>&1 &
	bisect=$!
	eventually three_run
	trials=("${W%/*}"/bisect-*)
	same a "$(wsfs list --names)" "the list while it runs"
	case $ending in
	INT) kill -INT -- "-$bisect" ;;
	daemon) kill_daemon && kill "$bisect" ;;
	stop) wsfs stop >/dev/null && kill "$bisect" ;;
	*) kill "-$ending" "$bisect" ;;
	esac
	! wait "$bisect" || fail "it succeeded after $ending"
	for trial in "${trials[@]}"; do eventually is_gone "${trial##*/}"; done
	eventually no_check_runs
	wsfs path a >/dev/null
	same a "$(ls "${W%/*}")" "the mounts after $ending"
done
exits 0 wsfs fsck
