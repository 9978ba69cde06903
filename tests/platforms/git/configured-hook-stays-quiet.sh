#!/bin/bash
# A push runs no pre-push hook, even one that git's configuration names (git 2.54).
source "$CASE_LIB"
new_repo
git init -q --bare "$T/remote.git"
git remote add origin "$T/remote.git"
git config hook.gate.event pre-push
git config hook.gate.command "touch '$T/ran'; false"
git push -q origin main 2>/dev/null && fail "needs git 2.54"
rm "$T/ran"
W=$(wsfs fork a)
echo 41 >>"$W/src/a.txt"
exits 0 wsfs push a
[ ! -e "$T/ran" ] || fail "the pre-push hook ran"
