#!/bin/bash
# A second branch names a commit that an update replays. The copy stands for it while HEAD has that.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
add first
work_in a
inside set_line 5 agent
wsfs merge a
inside git commit -qam agent
inside git branch second
git commit -q --amend -m reworded
wsfs update a
same true "$(wsfs list --json | jq '.[0].merged')" "merged, after the update"
inside git reset -q --hard HEAD~1
exits 1 wsfs rm a
said "1 commit on branch second"
