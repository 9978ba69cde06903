#!/bin/bash
# gc frees the scan of a linked worktree that git has removed, but not of one that is only away, and
# a workspace outlives the worktree that it came from.
source "$CASE_LIB"
new_repo
git config wsfs.keep 0
mib() { du -sm .git/wsfs | cut -f1; }
for name in removed away outlived; do
	git worktree add -q "$T/$name"
	head -c 20M /dev/urandom >"$T/$name/untracked"
	W=$(wsfs -C "$T/$name" fork "$name")
done
echo committed >"$T/outlived/README"
git -C "$T/outlived" commit -qm own README
wsfs rm --force outlived
W=$(wsfs -C "$T/outlived" fork outlived)
sum=$(sha256sum <"$T/outlived/untracked")
wsfs rm --force removed away
mv "$T/away" "$T/unplugged"
wsfs gc
before=$(mib)
[ "$before" -ge 60 ] || fail "the store lost a scan that git still lists: $before MiB"

git worktree remove --force "$T/removed"
git worktree remove --force "$T/outlived"
wsfs gc
freed=$((before - $(mib)))
[ "$freed" -ge 15 ] && [ "$freed" -le 25 ] || fail "gc freed $freed MiB, not one scan's 20"
wsfs stop
W=$(wsfs path outlived)
same "$sum" "$(sha256sum <"$W/untracked")" "a captured file"
same committed "$(git -C "$W" show HEAD:README)" "the history"
same committed "$(cat "$W/README")" "a tracked file"
exits 0 wsfs fsck
