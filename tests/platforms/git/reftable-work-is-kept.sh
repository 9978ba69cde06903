#!/bin/bash
# A workspace's refs are read from a reftable too: work there stops rm, and reaches a branch.
source "$CASE_LIB"
git init -q --ref-format=reftable "$T/library" 2>/dev/null || fail "needs git 2.45"
git -C "$T/library" commit -q --allow-empty -m start
for i in $(seq 300); do echo "create refs/heads/some/long/name/of/branch-$i HEAD"; done |
	git -C "$T/library" update-ref --stdin
new_repo
kept() {
	exits 1 wsfs rm a
	grep -q "$1" "$T/out" || fail "no '$1' in: $(cat "$T/out")"
}
W=$(wsfs fork a)
clone=$W/build/library
git clone -q --ref-format=reftable "$T/library" "$clone"
git -C "$clone" checkout -qb zz-work
git -C "$clone" commit -q --allow-empty -m work
kept 'commits on branch zz-work'
git -C "$clone" checkout -q --detach
git -C "$clone" branch -qD zz-work
kept 'commits on no branch'
git -C "$clone" checkout -q main
touch "$clone/new"
git -C "$clone" stash -qu
kept '1 stash'
git -C "$clone" stash drop -q
exits 0 wsfs rm a

W=$(wsfs fork b)
git -C "$W" refs migrate --ref-format=reftable
echo 41 >>"$W/src/a.txt"
git -C "$W" commit -qam "the agent's commit"
exits 0 wsfs merge b --branch out
same "$(git -C "$W" rev-parse HEAD)" "$(git rev-parse out)" "the branch"
