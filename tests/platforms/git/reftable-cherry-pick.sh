#!/bin/bash
# A cherry-pick that waits in a reftable repository is finished in the workspace, with its author.
source "$CASE_LIB"
git init -q --ref-format=reftable "$T/probe" 2>/dev/null || fail "needs git 2.45"
new_repo --ref-format=reftable
git checkout -qb side
echo theirs >README
git commit -qam "their change" --author 'Other <other@example.com>'
git checkout -q main
echo ours >README
commit ours
exits 1 git cherry-pick side
W=$(wsfs fork a)
echo both >"$W/README"
git -C "$W" add README
exits 0 git -C "$W" -c core.editor=true cherry-pick --continue
same "Other: their change" "$(git -C "$W" log -1 --format='%an: %s')" "the picked commit"
