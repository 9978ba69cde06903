#!/bin/bash
# A turn groups the steps of a prompt, marked or not, and can be undone whole or by path.
source "${CASE_LIB%/*}/steps/lib.sh"
new_repo
in_both 'touch early; wsfs mark --turn Fix the greeting; wsfs mark Edit; sed -i s/hello/hi/ README; wsfs mark --end
	touch one; wsfs mark --turn "Only a question"; wsfs mark --turn Count; wsfs mark Write; touch two three
	wsfs mark --turn --end; touch late'
for name in a b; do
	same '[null,1,1,3,null]' "$(wsfs log $name --json | jq -c 'map(.turn)')" "the turns of $name's steps"
	same '[[1,"Fix the greeting",["README","one"]],[2,"Only a question",[]],[3,"Count",["three","two"]]]' \
		"$(wsfs log $name --turns --json | jq -c 'map([.turn, .prompt, .paths])')" "the turns of $name"
done
same "step turn step step turn step no step" "$(wsfs log a --reverse | grep -o '^[a-z]\+' | xargs)" "the lines of the log"
wsfs stop
exits 0 wsfs undo a --turn 1
same "early late three two" "$(wsfs diff a --name-only | xargs)" "after undoing turn 1"
exits 0 wsfs undo a --turn -- two
same "early late three" "$(wsfs diff a --name-only | xargs)" "after undoing a path of the last turn"
for bad in "--turn 2" "--turn 9" "--turn 0" "--turn 1 3" "1 -- nowhere"; do
	# shellcheck disable=SC2086 # several words
	exits 2 wsfs undo a $bad
done
wsfs run a -- wsfs mark --turn Again
wsfs fork c --from a >/dev/null
wsfs run c -- wsfs mark --turn First
same "4 1" "$(wsfs log a --turns --json | jq '.[-1].turn') $(wsfs log c --turns --json | jq '.[-1].turn')" "the numbers"
