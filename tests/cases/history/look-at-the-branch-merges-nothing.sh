#!/bin/bash
# With the pull request's branch checked out, nothing that is run makes its work count as merged.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
work_in a
inside add one
echo draft >"$W/draft"
wsfs merge a --branch pr
git switch -q pr
exits 0 wsfs merge a
said 'the checkout is on the branch pr, but the workspace follows the branch main'
git switch -q main
same 'A draft A one' "$(changes)" "after a merge of nothing"

git switch -q pr
echo later >"$W/later"
wsfs merge a
rm later
git switch -q main
same 'A one' "$(changes)" "after a merge of later work"

work_in b
inside add two
tip=$(inside git rev-parse HEAD)
wsfs merge b --branch other
git switch -q other
wsfs update b
git switch -q main
git branch -qD other
exits 1 wsfs rm b
wsfs update b
same 'A two' "$(changes b)" "after an update from the branch and one back"
same "$tip" "$(inside git rev-parse HEAD)" "the workspace's commit"

work_in c
echo unfinished >"$W/wip"
wsfs merge c --branch third
git switch -q third
wsfs update c
git switch -q main
wsfs update c
same 'A wip' "$(changes c)" "uncommitted work after such a round trip"
