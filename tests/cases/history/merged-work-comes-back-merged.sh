#!/bin/bash
# Merged work that returns from a stash is not merged again, and a sparse checkout deletes nothing.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
mkdir doc
add doc/guide
work_in a
echo one >"$W/one"
wsfs merge a
commit "take one"
git revert --no-edit HEAD
inside git stash -qu
inside git sparse-checkout set src
inside add two
same $'A\ttwo' "$(wsfs merge a)" "the merge in between"
git rm -q doc/guide
inside git sparse-checkout disable
inside git stash pop -q
same '' "$(changes)" "once both are back"
