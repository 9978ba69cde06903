#!/bin/bash
# Each commit of a branch has the key that its parent had, and no branch gains one that no commit had.
source "$(dirname "$CASE_LIB")/masking/lib.sh"
declare key
client_repo
# all_have_key RANGE: and the tip is the workspace's file, but for that.
all_have_key() {
	for id in $(git rev-list "$1"); do git grep -qF "'$key'" "$id" -- src/client.js || fail "$id lacks the key"; done
	same "$(sed 5d "$W/src/client.js")" "$(git show "${1#*..}:src/client.js" | sed 5d)" "the file on $1"
}
work_in a
inside add first
inside edit_client 6 second
inside commit second
inside add third
exits 0 wsfs merge a --branch pr
same 'third second first' "$(subjects main..pr)" "the commits"
same "$(inside git rev-parse HEAD~2)" "$(git rev-parse pr~2)" "the commit that needed no change"
all_have_key main..pr

inside sed -i "5s/');/', options);/" src/client.js
inside commit fourth
inside edit_client 4 uncommitted
exits 0 wsfs merge a --branch pr -m fifth
same 'fifth fourth third second first' "$(subjects main..pr)" "the commits of a second run"
all_have_key main..pr
inside commit fifth

edit_client 15 user
commit user
exits 0 wsfs update a
is_clean "after an update"
inside git merge-base --is-ancestor "$(git rev-parse main)" HEAD
absent_from_git "$key" "$W"
for options in '' --squash --clean; do
	exits 0 wsfs merge a --branch "pr$options" $options
	all_have_key "main..pr$options"
done
git merge -q --ff-only pr
exits 0 wsfs update a
is_clean "after the branch has landed"
same "" "$(changes)" "the changes then"
exits 0 wsfs rm a

work_in deleted
inside edit_client 5 gone
inside commit gone
exits 1 wsfs merge deleted --branch gone
said 'held: src/client.js: line 5 of your file loses its secret'
exits 0 wsfs merge deleted --branch gone --allow src/client.js

other=$(token ghp_ 36)
edit_client 12 "const other = '$other';"
work_in inherited
inside commit all
exits 1 wsfs merge inherited --branch inherited
said 'held: src/client.js: it has a placeholder where'
absent "$other" "$T/out"
