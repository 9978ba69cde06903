#!/bin/bash
# What was merged before it was committed is not taken out when it leaves the workspace with git.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
work_in a
echo one >"$W/one"
inside set_line 5 one
wsfs merge a
commit "take one"

inside git stash -qu
same '' "$(changes)" "while it is stashed"
inside git stash pop -q
inside set_line 5 'one, and more'
same 'M src/a.txt' "$(changes)" "an edit of it"
wsfs merge a
commit "take more"

inside commit one
inside git switch -qc two main
inside add two
exits 0 wsfs merge a
same '?? two' "$(git status -s)" "what the next task changed"

echo three >>"$W/README"
wsfs merge a
inside git reset -q --hard
exits 1 wsfs merge a
said 'held: README: git discarded'
