#!/bin/bash
# What an update brought without moving HEAD is no deletion when git discards it.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
work_in rebasing
inside add one
inside add two
GIT_SEQUENCE_EDITOR='sed -i 1s/pick/edit/' inside git rebase -q -i HEAD~2
work_in merging
inside set_line 5 agent
inside commit agent
echo draft >notes
work_in stashing
inside git stash -qu
set_line 5 user
echo user >>README
commit user

wsfs update stashing
same '' "$(changes stashing)$(inside git status -s)" "after the user's work was stashed there, and committed here"

work_in rebasing
exits 0 wsfs update rebasing
said 'a rebase is under way'
inside git rebase --abort
same 'A one A two' "$(changes rebasing)" "after the abort"

work_in merging
exits 1 wsfs update merging --markers
inside git checkout -q --conflict=diff3 src/a.txt
exits 1 wsfs merge merging
said 'held: src/a.txt: it still has the conflict markers'
inside git reset -q
inside git checkout -q .
exits 1 wsfs merge merging
said 'held: README: git discarded'
