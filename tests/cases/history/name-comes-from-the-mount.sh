#!/bin/bash
# Inside a mount a command that takes one workspace takes that one.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
wsfs fork other >/dev/null
work_in a
exits 2 wsfs diff
cd "$W/src"
echo one >one
wsfs snapshot
tee two <<<two >/dev/null
same "$W" "$(wsfs path)" "the path"
same 'src/one src/two' "$(wsfs diff --name-only | xargs)" "the diff"
same src/one "$(wsfs diff @s1 --name-only)" "the diff of a point"
same '' "$(wsfs diff other)" "another workspace's"
wsfs undo "$(wsfs log --json | jq '.[-1].step')"
wsfs update
same $'A\tsrc/one' "$(wsfs merge -- one)" "the merge"
wsfs merge --revert
