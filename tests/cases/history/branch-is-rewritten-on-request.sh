#!/bin/bash
# --clean, --onto and --squash make a branch for a pull request, and what cannot be made changes nothing.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
git branch release
add feature
echo private >NOTES
echo "API_KEY=$(token key_ 32)" >.env.local
work_in a
inside set_line 5 agent
inside commit first
exits 0 wsfs merge a --branch pr --allow .env.local
said 'inherited: NOTES: .*--clean'

# The notes are gone by the time of the update, but not from the agent's first commit.
rm NOTES
set_line 1 unfinished
wsfs update a
echo new >"$W/new"
inside commit second
exits 0 wsfs merge a --branch pr --clean
same 'second first' "$(subjects main..pr)" "the commits"
git log -p main..pr >"$T/history"
absent private "$T/history"
absent unfinished "$T/history"
tip=$(git rev-parse pr)
echo draft >"$W/draft"
wsfs merge a --branch pr --clean
same "$tip" "$(git rev-parse pr^)" "the branch after a second run"

wsfs merge a --branch back --onto release
same 'Take the changes of workspace a second first' "$(subjects release..back)" "the commits on the release"
same 'draft new src/a.txt' "$(git diff --name-only release back | xargs)" "their files"
wsfs merge a --branch one --squash -m whole
same whole "$(subjects main..one)" "the squashed branch"
same '' "$(git diff pr one)" "its difference from the clean one"
same true "$(wsfs list --json | jq '.[0].merged')" merged

refused() {
	exits "$1" wsfs merge a --branch never "${@:3}"
	said "$2"
	same '' "$(git branch --list never)" "the branch after '${*:3}'"
}
refused 2 nowhere --onto nowhere
refused 2 unrelated --onto "$(git commit-tree -m alone 'HEAD^{tree}')"
echo edited >"$W/feature"
refused 1 'conflict: feature' --onto release
inside set_line 1 'unfinished, and built on'
refused 1 'conflict: src/a.txt: .*not committed' --clean
exits 2 wsfs merge a --squash
