#!/bin/bash
# update brings the host's files and commits in, keeps the workspace's own, and can be undone.
source "$CASE_LIB"
new_repo
mkdir node_modules
echo 1 | tee node_modules/{kept,follows,goes} >/dev/null
W=$(wsfs fork a)
sed -i '1s/.*/agent/' "$W/src/a.txt"
echo agent >"$W/node_modules/kept"
start=$(git rev-parse HEAD)
sed -i '40s/.*/host/' src/a.txt
commit host
echo loose >loose.txt
echo 2 | tee node_modules/{kept,follows} >/dev/null
rm node_modules/goes
changes=$(wsfs diff a --name-status)

wsfs update a
same $'agent\nhost\nloose' "$(sed -n '1p;40p' "$W/src/a.txt" && cat "$W/loose.txt")" "the files"
same $'2\nagent' "$(cat "$W"/node_modules/*)" "the ignored files"
same "$(git rev-parse HEAD)" "$(git -C "$W" rev-parse HEAD)" "the branch"
same $' M src/a.txt\n?? loose.txt' "$(git -C "$W" status --porcelain)" "the status"
same "$changes" "$(wsfs diff a --name-status)" "the changes"

wsfs undo a
same "$start" "$(git -C "$W" rev-parse HEAD)" "the branch after the undo"
same " M src/a.txt" "$(git -C "$W" status --porcelain)" "the status after the undo"
same "$changes" "$(wsfs diff a --name-status)" "the changes after the undo"
wsfs update a
wsfs restore a@1
same "$changes" "$(wsfs diff a --name-status)" "the changes after a restore across the update"
wsfs merge a
same $'agent\nhost\nloose' "$(sed -n '1p;40p' src/a.txt && cat loose.txt)" "the host"

echo agent >"$W/README"
echo host >README
exits 1 wsfs update a
same agent "$(cat "$W/README")" "the workspace after a conflict"
exits 1 wsfs update a --markers
same 3 "$(grep -c '^[<=>]\{7\}' "$W/README")" "the markers"
exits 1 wsfs merge a --dry-run
grep -q 'conflict markers' "$T/out" || fail "the unresolved conflict is not mentioned"
echo both >"$W/README"
wsfs merge a
same both "$(cat README)" "the resolution"
