#!/bin/bash
# HEAD can reach the user's commits without the files. What those then lack is no deletion.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
git switch -qc upstream
add theirs
git switch -q main
work_in squashed
inside add mine
inside git reset -q --soft upstream
inside git commit -qm squashed

work_in undone
inside add mine
inside git merge -q --no-edit upstream
wsfs undo undone
git merge -q --ff-only upstream
for name in squashed undone; do
	same 'A mine' "$(changes $name)" "the changes of $name"
	exits 0 wsfs merge $name --branch $name
	same mine "$(git diff --name-only main...$name)" "the branch of $name"
done

# An update that is undone leaves the workspace on the older commit that it had switched to.
work_in older
inside git switch -qc fix HEAD~1
inside add fix
wsfs update older
wsfs undo older
same 'A fix' "$(changes older)" "the changes after that"
