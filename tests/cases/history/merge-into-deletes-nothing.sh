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

# The same for one that was forked from an older commit. An ignored file that it tracks stays work.
W=$(wsfs fork old --rev release)
mkdir "$W/build"
echo tracked >"$W/build/config"
inside git add -f build
wsfs merge old --into b
wsfs rm --force old
same 'A build/config A one A two' "$(changes b)" "the target's changes"
wsfs merge b
wsfs rm b
wsfs merge --revert
same 'A build/config A one A two' "$(changes b)" "those of the workspace that a revert made anew"
