#!/bin/bash
# A fork taken while git holds its index waits for it, or says that it could not.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
touch .git/index.lock
echo half >README
(sleep 0.5 && echo whole >README && rm .git/index.lock) &
exits 0 wsfs fork a
same whole "$(cat "$(wsfs path a)/README")" "the file"
touch -d '1 hour ago' .git/index.lock
exits 0 wsfs fork b
said 'git is at work'
