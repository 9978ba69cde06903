#!/bin/bash
# Commits of another branch come along, as with git, and are named. So is a file that is no longer tracked.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
git switch -qc side
add colleague
git switch -q main
work_in a
inside add mine
inside git merge -q --no-edit side
exits 0 wsfs merge a
said '1 commit of side: .* colleague'
same $'colleague\nmine' "$(cat colleague mine)" "the files"

echo README >>"$W/.gitignore"
inside git rm -q --cached README
inside commit untrack
exits 0 wsfs merge a
said "README: the workspace's git no longer tracks it"
