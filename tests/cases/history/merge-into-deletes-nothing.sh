#!/bin/bash
# Into another workspace too, what only left with HEAD is no deletion.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
git branch release
add feature
B=$(wsfs fork b)
work_in a
inside add one
wsfs merge a --into b
inside git switch -qc two release
inside add two
wsfs merge a --into b
same 'feature one two' "$(cd "$B" && cat feature one two | xargs)" "the files"
