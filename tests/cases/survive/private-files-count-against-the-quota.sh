#!/bin/bash
# What a workspace keeps in its private home, and try's output, use up its quota too.
# shellcheck disable=SC2016 # for the sandbox's shell
source "${CASE_LIB%/*}/survive/lib.sh"
new_repo
git config wsfs.quota 16m
W=$(wsfs fork a)
fits() { dd if=/dev/urandom of="$W/data" bs=1M count="$1" 2>"$T/out" && rm "$W/data"; }
wsfs run a -- sh -c 'head -c 10M /dev/urandom >$HOME/kept'
fits 4
kill_daemon
! fits 10 || fail "the home does not count"
grep -q "quota exceeded" "$T/out" || fail "dd says: $(cat "$T/out")"
rm "$W/data"

# A run whose tree is full gets an error there, and goes on.
wsfs run a -- sh -c 'head -c 2M /dev/urandom >$HOME/notes; ! head -c 9M /dev/urandom >data && sleep 0.5; rm data'

! wsfs run a -- sh -c 'while :; do head -c 1M /dev/urandom >>$HOME/more; sleep 0.02; done' 2>"$T/out" ||
	fail "the run succeeded"
grep -q wsfs.quota "$T/out" || fail "run says: $(cat "$T/out")"
! fits 1 || fail "the workspace has room"
wsfs run a -- sh -c 'sleep 0.3; rm $HOME/*'
fits 10

wsfs try t -n 1 --json -- sh -c 'head -c 40M /dev/zero; touch done' >"$T/try"
output=$(jq -r '.. | .output? // empty' "$T/try")
[ "$(stat -c %s "$output")" -lt $((5 << 20)) ] || fail "all the output is kept"
tail -n1 "$output" | grep -q wsfs.quota || fail "the output does not say that it is cut"
W=$(wsfs path t-1)
! fits 14 || fail "the output does not count"
