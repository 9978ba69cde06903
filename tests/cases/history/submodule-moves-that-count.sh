#!/bin/bash
# A submodule's older commit is a change once its parent records it, and an update merges both sides' moves.
source "$(dirname "$CASE_LIB")/history/lib.sh"
git init -q "$T/lib"
(cd "$T/lib" && add first && add second)
new_repo
git submodule add -q "$T/lib" lib
commit lib
work_in a
inside git -C lib checkout -q HEAD~1
same '' "$(changes)" "after a look at the older commit"
inside commit rollback
same 'D lib/second' "$(changes)" "after a commit of that"
wsfs merge a --branch back
same "$(git -C lib rev-parse HEAD~1)" "$(git rev-parse back:lib)" "the branch's submodule"

work_in b
(cd "$W/lib" && add agent)
inside commit agent
(cd lib && add user)
commit user
wsfs update b
same '' "$(inside git status -s)" "the status after an update"
same 'A lib/agent' "$(changes b)" "the changes then"
