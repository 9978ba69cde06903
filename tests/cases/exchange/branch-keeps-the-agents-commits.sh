#!/bin/bash
# --branch keeps the agent's commits, adds what was uncommitted, and touches no working tree.
source "$CASE_LIB"
new_repo
W=$(wsfs fork a)
echo one >>"$W/README"
git -C "$W" commit -qam one
first=$(git -C "$W" rev-parse HEAD)
echo new >"$W/"$'odd\nname'
ln -s README "$W/link"
chmod +x "$W/src/a.txt"
mkdir "$W/build"
echo object >"$W/build/a.o"

exits 0 wsfs merge a --branch result --dry-run
same "" "$(git branch --list result)" "the branch after a dry run"
exits 0 wsfs merge a --branch result
same "$first" "$(git rev-parse result^)" "the agent's commit"
same $'A\tlink\nA\t"odd\\nname"\nM\tsrc/a.txt' "$(git diff --name-status result^ result)" "the rest"
same "" "$(git status --porcelain)" "the working tree"
git fsck --strict
exits 1 wsfs diff a --exit-code

tip=$(git rev-parse result)
exits 0 wsfs merge a --branch result
same "$tip" "$(git rev-parse result)" "the branch after a merge with nothing to bring"

# The branch only moves forward, over the agent's later commits and the user's.
(cd "$W" && commit two)
git checkout -q result
echo mine >mine.txt
commit mine
exits 2 wsfs merge a --branch result
git checkout -q main
echo three >>"$W/README"
wsfs merge a --branch result --json | json_true '.merged and (.commits | length) > 1'
git merge-base --is-ancestor "$tip" result
git merge-base --is-ancestor "$(git -C "$W" rev-parse HEAD)" result
same mine "$(git show result:mine.txt)" "the user's file"
same "$(cat "$W/README")" "$(git show result:README)" "the agent's file"

git checkout -q result
echo ours >README
commit ours
git checkout -q main
tip=$(git rev-parse result)
echo theirs >"$W/README"
exits 1 wsfs merge a --branch result
grep -q 'conflict: README' "$T/out"
same "$tip" "$(git rev-parse result)" "the branch after a conflict"

exits 0 wsfs merge a --branch part -- link
same $'A\tlink' "$(git diff --name-status main part)" "the chosen files"
exits 1 wsfs rm a
for name in 'a b' -x HEAD result/x ''; do exits 2 wsfs merge a "--branch=$name"; done
exits 0 wsfs merge a --branch whole
exits 0 wsfs rm a
same "" "$(find .git/objects -name 'tmp_*')" "what is left in the repository"
