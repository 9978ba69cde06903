#!/bin/bash
# Conflicts of an update show in git as its own do, and one that is refused changes nothing.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
add draft
work_in uncommitted
inside set_line 5 agent
work_in committed
inside set_line 5 agent
inside commit agent
tip=$(inside git rev-parse HEAD)
git rm -q draft
set_line 5 user
git commit -qa --amend -m final

exits 1 wsfs update committed
same "$tip" "$(inside git rev-parse HEAD)$(inside git status -s)" "the workspace after a refusal"
exits 1 wsfs update committed --markers
inside git merge --abort
same 'agent start' "$(inside subjects HEAD)$(inside git status -s)" "the workspace after an abort"
same 'M src/a.txt' "$(changes committed)" "its changes then"
exits 1 wsfs update committed --markers
exits 1 wsfs merge committed --branch pr
said 'held: src/a.txt: it still has the conflict markers'
seq 40 | sed '5s/.*/both/' >"$W/src/a.txt"
exits 0 wsfs merge committed --branch pr
same 'agent final start' "$(git log --no-merges --format=%s pr | sort | xargs)" "the branch, without the commit that was amended"
same both "$(git show pr:src/a.txt | sed -n 5p)" "the resolution"

work_in uncommitted
exits 1 wsfs update uncommitted --markers
same "$(git rev-parse HEAD)UU src/a.txt" "$(inside git rev-parse HEAD)$(inside git status -s)" "an uncommitted conflict"
same $'agent\nuser' "$(inside git show :2:src/a.txt :3:src/a.txt | grep '[a-z]')" "its two sides"
seq 40 | sed '5s/.*/both/' >"$W/src/a.txt"
add later
wsfs update uncommitted
same ' M src/a.txt' "$(inside git status -s)" "the status after the next update"

printf '\0agent' >"$W/image"
printf '\0user' >image
exits 1 wsfs update uncommitted --markers
exits 1 wsfs merge uncommitted
said 'held: image: '
