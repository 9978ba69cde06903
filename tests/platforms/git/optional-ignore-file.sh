#!/bin/bash
# From 2.52 a path in git's configuration may begin with ":(optional)". Such ignore rules still hold.
source "$CASE_LIB"
new_repo
echo '*.notes' >"$T/ignore"
git config --global core.excludesFile ":(optional)$T/ignore"
echo private >my.notes
git check-ignore -q my.notes || fail "needs git 2.52"
same "" "$(wsfs run a -- git status --porcelain)" "git status in the sandbox"
