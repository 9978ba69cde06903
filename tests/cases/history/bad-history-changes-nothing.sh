#!/bin/bash
# A damaged .git and unrelated histories are named, and both sides stay as they were.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
stops() {
	local name=$1 cause=$2 before
	echo work >"$W/work"
	before=$(wsfs log "$name" --json)
	exits 1 wsfs merge "$name"
	said "$cause"
	exits 2 wsfs update "$name"
	said "$cause"
	exits 2 wsfs merge "$name" --branch pr
	said "$cause"
	exits 1 wsfs rm "$name"
	same "$before" "$(wsfs log "$name" --json)" "the steps of $name"
	same '' "$(git status -s)$(git branch --list pr)" "the repository"
}
work_in head
echo garbage >"$W/.git/HEAD"
stops head '.git/HEAD in the workspace is damaged'
same 'A work' "$(changes head)" "the diff of a damaged workspace"

work_in objects
inside add one
id=$(inside git rev-parse HEAD)
rm -f "$W/.git/objects/${id:0:2}/${id:2}"
stops objects 'missing or corrupt'

work_in orphan
inside git switch -q --orphan pages
inside add page
stops orphan 'no commit in common'

work_in plain
echo work >"$W/work"
git switch -q --orphan pages
add page
for command in merge update; do
	exits 2 wsfs $command plain
	said unrelated
done
git switch -q main
exits 0 wsfs merge head --allow .
same work "$(cat work)" "the approved file"
