#!/bin/bash
# Two machines take turns on one workspace, and neither overwrites the other unasked.
source "$(dirname "$0")/lib.sh"
new_repo --object-format=sha256
publish --object-format=sha256
clone
W=$(wsfs fork a)
mkdir "$W/build"
echo kept >"$W/build/cache"
cp README "$W/one"
exits 0 wsfs push a
wsfs push a --json | json_true .up_to_date
V=$(there pull a)
there pull a --json | json_true .up_to_date

cp README "$V/two"
rm "$V/one"
(cd "$V" && commit two)
echo three >"$V/three"
exits 0 there push a
exits 0 wsfs pull a
exits 0 wsfs undo a
same "?? one" "$(git -C "$W" status --porcelain)" "the status after an undo"
same "$W" "$(wsfs pull a)" "the path"
same "$(git -C "$V" rev-parse HEAD)" "$(git -C "$W" rev-parse wsfs/a)" "the branch"
same "?? three" "$(git -C "$W" status --porcelain)" "the status"
same $'A\tthree\nA\ttwo' "$(wsfs diff a --name-status)" "the changes"
same kept "$(cat "$W/build/cache")" "the ignored file"
same $'command\nelsewhere' "$(wsfs log a --json | jq -r '.[] | select(.command | startswith("cp")).kind' | sort)" "the steps"

echo left >"$W/side"
echo right >"$V/side"
exits 0 there push a
newer=$(git ls-remote origin refs/wsfs/a)
exits 1 wsfs push a
said 'has not seen'
same "$newer" "$(git ls-remote origin refs/wsfs/a)" "the remote after a refused push"
exits 1 wsfs pull a
same left "$(cat "$W/side")" "the work after a refused pull"
same right "$(cat "$(wsfs pull a --as b)/side")" "the file in a second workspace"
exits 0 wsfs push a --as left
wsfs snapshot a mine
exits 0 wsfs pull a --force
same right "$(cat "$W/side")" "the file after a forced pull"
exits 0 wsfs restore a@mine
same left "$(cat "$W/side")" "the file after a restore"
exits 0 wsfs push a --force
exits 0 there pull a
same left "$(cat "$V/side")" "the file after a forced push"
exits 0 wsfs rm a
