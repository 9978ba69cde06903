#!/bin/bash
# Where only the directories that have changed are looked at, each mark still brings all home, and a
# later run sends nothing that is there.
source "$(dirname "$CASE_LIB")/far/lib.sh"
new_repo
target
mkdir -p node_modules/{1..30} "$T/plain"
touch node_modules/{1..30}/{1..100}
W=$(wsfs fork a)
declare -f listing >"$T/compare"
echo "wsfs mark step && diff <(listing play) <(listing '$W/play')" >>"$T/compare"
for seed in $(seq "${SEED:-1}" $((${SEED:-1} + ${ROUNDS:-2} - 1))); do
	exits 0 far -- python3 "$HERE/random_changes.py" "$seed" 120 bash "$T/compare"
done

# No event tells of the first two, and the last is more events than the kernel keeps.
exits 0 far -- sh -ec "wsfs mark link; ln node_modules/1/1 '$T/outside'; echo outside >'$T/outside'
	ln node_modules/2/2 inside; echo inside >inside; rm inside"
same "outside inside" "$(cat "$W"/node_modules/{1/1,2/2} | xargs)" "what was written through other links"
exits 0 far -- sh -ec "wsfs mark many; cd node_modules; seq $(</proc/sys/fs/inotify/max_queued_events) |
	head -n 100000 | sed 's,.*,3/1 3/2,' | xargs touch; echo late >4/4; wsfs mark next; [ -s '$W/node_modules/4/4' ]"

echo spoilt >"$(far_tree)/node_modules/5/5"
rm "$(far_tree)/node_modules/6/6"
exits 0 far -- sh -ec '[ ! -s node_modules/5/5 ]; [ -e node_modules/6/6 ]'
: >"$T/sent"
exits 0 far -- true
! grep -aq 'node_modules/\|\.git/' "$T/sent" || fail "a file was sent again"

# A later run lists no directory that is as it was, so each of these must show in its directory.
(
	cd "$(far_tree)/node_modules"
	touch -r 7 "$T/time"
	touch 7/stray
	touch -r "$T/time" 7
	touch 9/stray
	mv 8 swapped
	mv 9 8
	mv swapped 9
	mkdir 10/deeper
)
exits 0 far -- true
same_trees "$W/node_modules" "$(far_tree)/node_modules" "after changes between two runs"
same "" "$(find "$W/node_modules" -name stray -o -name deeper)" "what came home that no command made"
