#!/bin/bash
# A push carries the base that history gives, and the pulled workspace goes on from there.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
git branch release
add feature
git init -q --bare "$T/remote.git"
git remote add origin "$T/remote.git"
git push -q origin main release
work_in a
inside git switch -qc fix release
inside add fix
wsfs push a
git clone -q "$T/remote.git" "$T/other"
use_repo "$T/other"
wsfs pull a
work_in a
same 'A fix' "$(changes)" "the pulled changes"
inside git merge -q --no-edit main
same 'A fix' "$(changes)" "the changes after a merge of main there"
wsfs merge a
same '?? fix' "$(git status -s)" "the merge"
