#!/bin/bash
# A new file follows the other side's rename of its directory, unless git's setting says otherwise.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
work_in a
echo new >"$W/src/new.txt"
git mv src lib
commit move
git config merge.directoryRenames conflict
exits 1 wsfs merge a
git config merge.directoryRenames false
same $'A\tsrc/new.txt' "$(wsfs merge a --dry-run)" "without following"
git config --unset merge.directoryRenames
same $'A\tlib/new.txt' "$(wsfs merge a)" "the merge"
echo more >>"$W/src/new.txt"
wsfs merge a
same $'new\nmore' "$(cat lib/new.txt)" "a later edit"

echo other >"$W/src/other.txt"
inside commit work
wsfs update a
same 'a.txt new.txt other.txt' "$(cd "$W/lib" && echo *)" "the directory after an update"
[ ! -e "$W/src" ] || fail "the old directory stayed"

commit lib
work_in b
inside git mv lib code
echo mine >lib/scratch
echo "API_KEY=$(token key_ 32)" >lib/.env.local
exits 0 wsfs merge b
said 'lib/scratch: it stays'
same 'lib/.env.local lib/scratch' "$(find lib -type f | sort | xargs)" "the user's untracked files"
