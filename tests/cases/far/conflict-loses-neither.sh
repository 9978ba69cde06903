#!/bin/bash
# Changes cross both ways while the command runs, and one made on both sides keeps both.
source "$(dirname "$CASE_LIB")/far/lib.sh"
new_repo
mkdir dir && touch dir/old deleted-there deleted-here
target
W=$(wsfs fork a)
far -- sh -c 'echo early >early; until [ -e from-home ]; do sleep 0.1; done; echo far >>src/a.txt' >"$T/out" 2>&1 &
soon test -e "$W/early"
touch "$W/src/a.txt" "$W/from-home"
wait $!
same "" "$(<"$T/out")" "what is said of a file that was only touched here"

# With the relay stopped, nothing crosses until both sides have written.
far -- sh -c "touch '$T/runs'; until [ -e '$T/go' ]; do sleep 0.05; done
	echo there >README; echo there >new; echo same >both; rm deleted-there; echo there >deleted-here; echo there >dir/new
	touch '$T/written'" >"$T/out" 2>&1 &
run=$!
soon test -e "$T/runs"
mapfile -t relays < <(pgrep -f "^wsfs run a --on far -- sh -c touch '$T")
kill -STOP "${relays[@]}"
touch "$T/go"
soon test -e "$T/written"
(cd "$W" && echo here | tee README new deleted-there >/dev/null && echo same >both && rm -r deleted-here dir && ln -s "$T/outside" dir)
mkdir "$T/outside"
kill -CONT "${relays[@]}"
wait $run
said "conflict: changed both here and on far"
same "there here there here here there there" \
	"$(cd "$W" && cat README README.conflict-1 new new.conflict-1 deleted-there deleted-here dir/new | xargs)" "both sides"
same "$T/outside" "$(readlink "$W/dir.conflict-1")" "the link that was in the way"
same "" "$(ls "$T/outside")" "what was written through it"
[ ! -e "$W/both.conflict-1" ] || fail "the same change on both sides is a conflict"
exits 0 far -- true
same_trees "$W" "$(far_tree)" "the far copy afterwards"
