#!/bin/bash
# Marks, turns, comments, undo and the base work for a far command as for one here.
source "$(dirname "$CASE_LIB")/far/lib.sh"
need jq
new_repo
target
W=$(wsfs fork a)
id=$(wsfs comment a README:1 "Say more")
exits 0 far -- sh -ec "wsfs mark --turn 'the prompt'
	wsfs mark first; echo 1 >one; until [ -e '$W/one' ]; do sleep 0.1; done; echo 1 >one-more
	wsfs mark second; [ -e '$W/one-more' ]; echo 2 >two; wsfs mark --end
	wsfs comments | grep -q 'Say more'; wsfs comments --reply $id Done; echo 3 >three"
same "first,second,sh" "$(wsfs log a --json | jq -r 'map(select(.kind == "far").command | sub("^sh .*"; "sh"; "m")) | join(",")')" "the steps"
same Done "$(wsfs comments a --json | jq -r '.[0].replies[0].text')" "the reply"
wsfs undo a "$(wsfs log a --json | jq '.[] | select(.command == "first").step')"
same "A three A two" "$(changes)" "after the undo of a step"
wsfs undo a --turn
same "" "$(changes)" "after the undo of the turn"

# An edit and an amend arrive together, as a switch would. The edit is still the agent's.
echo second >second && commit second
wsfs rm a --force
exits 0 far -- sh -ec 'echo edited >second; git commit -qa --amend -m amended'
same "M second" "$(changes)" "an amended commit"
wsfs rm a --force
exits 0 far -- git switch -q --detach HEAD~1
same "" "$(changes)" "a switch to an older commit"

wsfs rm a --force
echo mine >>README
exits 0 far -- sh -ec 'git checkout -q README; echo theirs >>README'
exits 1 wsfs merge a
said "held: README"
