#!/bin/bash
# After a forced push the agent's commits are replayed, without wsfs's merges but with what they resolved.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
work_in a
inside set_line 5 agent
inside commit first
set_line 5 user
commit second
exits 1 wsfs update a --markers
same 'UU src/a.txt' "$(inside git status -s)" "the status"
inside git rev-parse -q --verify MERGE_HEAD
inside git checkout -q --ours src/a.txt
inside set_line 5 both
inside git commit -qa --no-edit
inside add third
add mistake
wsfs update a
wsfs merge a --branch pr

git reset -q --hard HEAD~1
add remedy
exits 0 wsfs update a
said 'rewrites commits which are already on the branch pr'
same 'third first remedy second start' "$(inside subjects)" "the history"
same both "$(inside git show HEAD:src/a.txt | sed -n 5p)" "the resolution"
same '' "$(inside git status -s)" "the status after the replay"
inside git fsck --no-dangling
exits 0 wsfs merge a --branch pr
same 'third first' "$(subjects main..pr)" "the branch, written anew"
wsfs undo a
same mistake "$(inside git show HEAD:mistake)" "the history after an undo"
