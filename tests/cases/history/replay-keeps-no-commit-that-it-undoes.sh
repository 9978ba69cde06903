#!/bin/bash
# The user picks a commit of a branch that the agent has merged too, and then drops the pick. The
# update takes that change out of the workspace, which is no edit of the agent's.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
git switch -qc side
set_line 5 side
commit side
git switch -q -
work_in a
set_line 5 side
commit picked
wsfs update a
inside git merge -q --no-edit side
inside add mine
git reset -q --hard HEAD~1
wsfs update a
same "A mine" "$(changes)" "the workspace's work"
git merge -q --no-edit side
wsfs merge a
same side "$(sed -n 5p src/a.txt)" "the line that the user merged"
same mine "$(cat mine)" "the agent's file"
