#!/bin/bash
# Work that is only on a branch stays merged when an update changes the same file.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
work_in a
inside set_line 5 agent
inside git add src
wsfs merge a --branch pr
set_line 30 user
commit user
wsfs update a
same true "$(wsfs list --json | jq '.[0].merged')" "merged, after the update"
git branch -qD pr
exits 1 wsfs rm a
