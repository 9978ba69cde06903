#!/bin/bash
# The user has renamed a directory and not committed that. A clean branch leaves the rename out, and
# keeps the file that the agent added there.
source "$CASE_LIB"
new_repo
mkdir src/deep
seq 50 70 >src/deep/b.txt
commit deep
git mv src lib
W=$(wsfs fork a)
echo work >"$W/lib/deep/new"
echo more >>"$W/lib/a.txt"
(cd "$W" && commit all)
for how in clean squash; do
	wsfs merge a --branch "$how" "--$how"
	same "more work" "$(git grep -h -e more -e work "$how" | sort | xargs)" "the agent's lines, with --$how"
	git cat-file -e "$how:src/deep/b.txt"
done
