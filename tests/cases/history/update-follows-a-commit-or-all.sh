#!/bin/bash
# --rev follows a commit and not the checkout, and --all lists the workspaces that conflict.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
git switch -qc next
add upstream
git switch -q main
echo mine >notes
work_in a
inside add one
exits 2 wsfs update a --rev nowhere
said nowhere
wsfs update a --rev next
same 'README one src upstream' "$(inside ls | xargs)" "the files"
inside git merge-base --is-ancestor next HEAD
same 'A one' "$(changes)" "the changes"
exits 0 wsfs merge a
said 'follows the branch next'
[ ! -e upstream ] || fail "the commit that was followed is taken for work"

echo agent >"$(wsfs fork b)/README"
wsfs fork c >/dev/null
wsfs fork frozen --read-only >/dev/null
echo user >README
exits 1 wsfs update --all
said '1 of 4 workspaces conflicts: b'
same user "$(cat "$(wsfs path c)/README")" "the workspace after the one that conflicts"
exits 1 wsfs update --all --json
same 'a c' "$(jq -r '.[] | select(.applied).workspace' "$T/out" | xargs)" "the JSON"
exits 2 wsfs update --all a
