#!/bin/bash
# stdin, stdout, stderr, statuses, signals and the terminal of a far command. Nothing outlives it.
# shellcheck disable=SC2016
source "$(dirname "$CASE_LIB")/far/lib.sh"
need tmux jq
new_repo
target
W=$(wsfs fork a)
head -c 9M /dev/urandom >"$T/input"
far -- cat <"$T/input" >"$T/output"
cmp "$T/input" "$T/output"
same "out" "$(far -- sh -c 'echo out >/dev/stdout; echo err >&2' 2>"$T/err")" stdout
same "err" "$(<"$T/err")" stderr
same "1 2 3" "$(far -- sh -c 'echo 1; echo 2 >&2; echo 3' 2>&1 | xargs)" "both in one pipe"
same y "$({ far -- yes || true; } | head -n1)" "a reader that stops"
same "$(far_tree)/src" "$(cd src && far -- pwd)" "the directory"
exits 127 far -- no-such-program
said "cannot run no-such-program on far"
exits 139 far -- sh -c 'kill -SEGV $$'
EXPORTED=$(token key_ 20) exits 0 far -e GIVEN=yes -- sh -c '[ -z "${EXPORTED:-}" ] && [ "$GIVEN$WSFS_NAME" = yesa ]'

sleeper="sleep 9$RANDOM$RANDOM"
exits 0 far -- sh -c "setsid sh -c 'trap \"\" TERM; $sleeper' & sleep 0.2"
is_gone "^$sleeper" || fail "a process has outlived the run"

for ending in "wsfs kill a" 'kill -TERM $!' 'kill -KILL $!'; do
	rm -f "$W/last" "$T/runs"
	wsfs run a --on far -- sh -c "trap 'echo last >last; exit 7' TERM; touch '$T/runs'; $sleeper & wait" &
	soon test -e "$T/runs"
	eval "$ending"
	status=0
	wait $! || status=$?
	[[ $ending = *KILL* ]] || same 7 "$status" "the status after $ending"
	soon test -s "$W/last"
	soon is_gone "^$sleeper"
done

wsfs run a --on far -d -- sh -c 'stty size >size; read -r line; echo "$line" >typed; exit 3'
soon test -s "$W/size"
[[ $(<"$W/size") = [1-9]*\ [1-9]* ]] || fail "the terminal's size is $(<"$W/size")"
same working "$(wsfs list --json | jq -r '.[0].state')" "the state"
wsfs send a "a line"
exits 3 wsfs wait a
same "a line" "$(<"$W/typed")" "what was typed"

exits 0 wsfs try t -n 3 --on far --check 'grep -q 2 README' --json -- sh -c 'echo "$WSFS_INDEX" >README'
same "t-2" "$(jq -r '.[0].name' "$T/out")" "the best attempt"

exits 0 far -- bash -lc 'command -v wsfs'
said "^$T/far/.*/bin/wsfs$"
