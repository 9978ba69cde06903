#!/bin/bash
# The wsfs of a sandbox is static, makes and removes worktrees in its workspace, and nothing else.
source "${CASE_LIB%/*}/home/lib.sh"
new_repo
hook() { wsfs run a -- wsfs hook "$1" <<<"$2"; }
exits 1 wsfs run a -- sh -c 'ldd "$(command -v wsfs)"'
has "not a dynamic executable" ldd <"$T/out"
for command in merge approve fork run; do
	exits 2 wsfs run a -- wsfs $command a
	has "not available in a sandbox" "$command" <"$T/out"
done
tree=$(hook create '{"name": "sub"}')
same "$PWD/.claude/worktrees/sub" "$tree" "the worktree"
same "" "$(wsfs diff a --name-only)$(wsfs run a -- git status --porcelain)" "the changes"
wsfs run a -- sh -c "echo work >$tree/new"
exits 1 hook remove "{\"worktree_path\": \"$tree\"}"
exits 1 wsfs rm a
wsfs run a -- rm "$tree/new"
exits 0 hook remove "{\"worktree_path\": \"$tree\"}"
exits 0 wsfs run a -- test ! -e "$tree"
for input in '{"name": ".."}' '{"name": 1}' 'no' "{\"name\": \"$(printf %0100000d 1)\"}"; do exits 2 hook create "$input"; done
exits 2 hook remove "{\"worktree_path\": \"$PWD\"}"
exits 2 wsfs run a -- sh -c 'yes | wsfs hook create'
same a "$(wsfs list --json | jq -r '.[].name')" "the workspaces"
