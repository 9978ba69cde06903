#!/bin/bash
# A later run takes out nothing that an earlier one built on, and drops no commit of the user's.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
git switch -qc upstream
add teammate
git switch -q main
work_in a
inside add one
wsfs merge a --branch pr --onto upstream
inside add two
exits 0 wsfs merge a --branch pr
said 'written anew'
same 'one two' "$(git diff --name-only upstream...pr | xargs)" "the pull request"

wsfs merge a --branch upstream --onto upstream
exits 1 wsfs merge a --branch upstream --clean
same 'two one teammate start' "$(subjects upstream)" "the user's branch"

wsfs merge a --branch parts --squash -- one
wsfs merge a --branch parts --squash -- two
same 'one two' "$(git diff --name-only main parts | xargs)" "files that were chosen in turn"
