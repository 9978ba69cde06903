#!/bin/bash
# An update, an undo and a comment at home reach a command that runs elsewhere, history included.
source "$(dirname "$CASE_LIB")/far/lib.sh"
new_repo
target
W=$(wsfs fork a)
far -- sh -ec "wsfs mark wrong; echo wrong >wrong; wsfs mark wait
	until [ -e '$T/go' ]; do sleep 0.05; done; wsfs mark look
	[ ! -e wrong ]; git fsck --connectivity-only; git log --format=%s -1; git show HEAD:news; wsfs comments" >"$T/out" 2>&1 &
soon test -e "$W/wrong"
soon sh -c 'wsfs log a | grep -q wrong'
wsfs undo a >/dev/null
echo fresh >news
commit "the host's news"
wsfs update a >/dev/null
wsfs comment a "mind the gap" >/dev/null
touch "$T/go"
wait $! || fail "the far command failed: $(<"$T/out")"
said "the host's news"
said fresh
said "mind the gap"
same "" "$(changes)" "the work"
