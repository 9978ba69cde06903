#!/bin/bash
# The log has a step for each command, with what it did to each file.
source "$CASE_LIB"
new_repo
W=$(wsfs fork a)
cd "$W" || exit
same "[]" "$(wsfs log a --json)" "an empty log"
sed -i s/hello/goodbye/ README
mv src lib
wsfs snapshot a halfway >/dev/null
python3 -c 'import os; os.mkdir("node_modules"); [open(f"node_modules/{i}", "w") for i in range(30)]'
rm lib/a.txt

same '[["README"],["lib","src"],["lib/a.txt"]]' \
	"$(wsfs log a --json | jq -c '[.[0, 1, 3].paths]')" "the paths"
same '[1,"sed -i s/hello/goodbye/ README"]' "$(wsfs log a --json | jq -c '.[0] | [.step, .command]')" "step 1"
same '["halfway"]' "$(wsfs log a --json | jq -c '.[1].snapshots')" "the snapshot"
same "step 1
    wrote    README
step 2
    renamed  src => lib
snapshot halfway
step 3
    changed  node_modules/ (31 paths, ignored)
step 4
    deleted  lib/a.txt" "$(wsfs log a --reverse | sed 's/^\(step [0-9]*\) .*/\1/')" "the text"
same 30 "$(wsfs log a --all | grep -c 'created  node_modules/.')" "the paths with --all"

steps() { wsfs log --json "$@" | jq -c 'map(.step)'; }
same '[2,4]' "$(steps a -- lib/a.txt)" "by path"
same '[1,2]' "$(steps a@halfway)" "up to a snapshot"
same '[3,4]' "$(steps a -n 2)" "the latest"
same $'-hello\n+goodbye' "$(wsfs log a -p -- README | grep '^[-+][a-z]')" "a step's patch"
same 'R src/a.txt' "$(wsfs log a --stat --json | jq -r '.[1].files[] | "\(.status) \(.from)"')" "a rename"
exits 2 wsfs log nobody
exits 2 wsfs log a@99

R=$(wsfs fork narrow --writable 'src/**')
! touch "$R/outside" 2>/dev/null || fail "a write outside the globs"
wsfs log narrow | grep 'refused.*outside' >/dev/null || fail "the refusal is not in the log"
wsfs log narrow --json | json_true '.[0].refused[0] | contains("outside")' >/dev/null
