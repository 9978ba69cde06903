#!/bin/bash
# Seeded changes, in turn on the far side and at home, end as they do in one plain directory.
source "$(dirname "$CASE_LIB")/far/lib.sh"
new_repo
target
W=$(wsfs fork a)
mkdir "$T/plain"
first=${SEED:-1}
for ((seed = 2 * first; seed < 2 * (first + ${ROUNDS:-4}); seed += 2)); do
	exits 0 far -- python3 "$HERE/random_changes.py" $seed 80 wsfs mark step
	same "" "$(<"$T/out")" "what round $seed said"
	(cd "$T/plain" && python3 "$HERE/random_changes.py" $seed 80)
	same_trees "$T/plain/play" "$W/play" "after the far changes of round $seed"
	for top in "$W" "$T/plain"; do (cd "$top" && python3 "$HERE/random_changes.py" $((seed + 1)) 20); done
done
exits 0 far -- true
same_trees "$T/plain/play" "$(far_tree)/play" "the far copy"
