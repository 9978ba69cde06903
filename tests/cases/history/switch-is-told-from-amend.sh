#!/bin/bash
# A switch and an amend can end in the same commit. Only the amend's deletion is the agent's.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
add feature
work_in amended
inside git rm -q feature
inside git commit -q --amend --allow-empty -m none
same 'D feature' "$(changes amended)" "after the amend"
work_in switched
inside git switch -qc fix HEAD~1
inside git commit -q --allow-empty -m none
same '' "$(changes switched)" "after the switch"
work_in softly
inside git reset -q --soft HEAD~1
inside git rm -qf feature
same 'D feature' "$(changes softly)" "after the soft reset"
work_in hard
inside git reset -q --hard HEAD~1
same '' "$(changes hard)" "after the hard reset"

# The amend still counts after a look at another commit.
work_in amended
inside git switch -q --detach HEAD~1
same '' "$(changes amended)" "while away"
inside git switch -q -
same 'D feature' "$(changes amended)" "back again"

# A fork has none of the steps. The reflog tells a switch from an amend, but not one reset from another.
for name in amended switched hard; do wsfs fork "$name-2" --from "$name" >/dev/null; done
same 'D feature' "$(changes amended-2)" "a fork after the amend"
same '' "$(changes switched-2)" "a fork after the switch"
exits 1 wsfs merge hard-2
said 'held: feature'
exits 0 wsfs merge hard-2 --branch pr
same '' "$(git diff --name-only main...pr)" "the branch of the unsure one"
exits 0 wsfs update hard-2
exits 1 wsfs merge hard-2
exits 1 wsfs merge hard-2 --branch pr
exits 0 wsfs merge hard-2 --allow feature
[ ! -e feature ] || fail "the approved deletion was not merged"
