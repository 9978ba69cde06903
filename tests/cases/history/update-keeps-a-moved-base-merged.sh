#!/bin/bash
# Work on a branch stays merged through an update, also if the base had moved before it was made.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
git switch -qc side
seq 30 >late
git add late
git commit -qm late
git switch -q -
work_in a
git merge -q side
inside git merge -q side
inside sed -i 2s/.*/agent/ late
wsfs merge a --branch pr
sed -i 25s/.*/user/ late
commit user
wsfs update a
same true "$(wsfs list --json | jq '.[0].merged')" "merged, after the update"
git branch -qD pr
exits 1 wsfs rm a
