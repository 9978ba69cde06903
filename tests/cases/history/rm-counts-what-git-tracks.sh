#!/bin/bash
# rm keeps a workspace for a committed file that is now ignored, and for the work of a worktree in it.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
work_in a
mkdir "$W/build"
echo only >"$W/build/config.js"
inside git add -f build
inside git commit -qm config
inside git rm -q --cached build/config.js
exits 1 wsfs rm a
said build/config.js

work_in b
inside git worktree add -q trees/sub -b sub
mkdir "$W/trees/sub/build"
touch "$W/trees/sub/build/output"
same true "$(wsfs list --json | jq '.[1].merged')" "merged, with a worktree that has no work"
echo more >>"$W/trees/sub/README"
echo new >"$W/trees/sub/new"
exits 1 wsfs rm b
said '2 changed files in the worktree trees/sub'
(cd "$W/trees/sub" && commit sub)
exits 1 wsfs rm b
said '1 commit on branch sub'
inside git merge -q sub
wsfs merge b
inside git switch -qc next main
exits 0 wsfs rm b
