#!/bin/bash
# The agent diffs, stashes, checks out and rebases a tracked file with a key in it, and git never sees a change that nobody made.
source "$(dirname "$CASE_LIB")/masking/lib.sh"
client_repo
old=$key key=$(token sk-proj- 48)
git branch older
sed -i "s/$old/$key/" src/client.js
commit rotated
work_in a
is_clean "after the fork"
cp "$W/src/client.js" "$T/given"

inside edit_client 6 edited
same $'-let line6\n+edited' "$(inside git diff | grep '^[-+][a-z]')" "the diff"
inside git stash -q
is_clean "after a stash"
cmp "$T/given" "$W/src/client.js"
inside git stash pop -q
inside git checkout -q -- src/client.js
is_clean "after a checkout"
inside git switch -q older
is_clean "on an older branch"
same "" "$(changes)" "the changes there"
inside git switch -q -c work
inside edit_client 15 work
inside commit work
inside git rebase -q main
is_clean "after a rebase"
same "M src/client.js" "$(changes)" "the changes"
exits 0 wsfs merge a
same "$(git show main:src/client.js | sed '15s/.*/work/')" "$(<src/client.js)" "the merged file"

# wsfs writes it too.
git checkout -q src/client.js
work_in b
inside edit_client 6 edited
exits 0 wsfs undo b
is_clean "after an undo"
edit_client 10 user
commit user
exits 0 wsfs update b
is_clean "after an update"
same user "$(sed -n 10p "$W/src/client.js")" "the updated line"
W=$(wsfs fork c --rev older)
is_clean "at another commit"
for name in a b c; do
	for text in "$old" "$key"; do
		absent "$text" "$(wsfs path $name)"
		absent_from_git "$text" "$(wsfs path $name)"
	done
done
absent "$key" .git/wsfs
