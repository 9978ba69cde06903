#!/bin/bash
# The far side gets what an agent sees, its changes of every kind come home, and a second run sends
# only what has changed.
source "$(dirname "$CASE_LIB")/far/lib.sh"
new_repo
target
secret=$(token key_ 32)
echo "API_KEY=$secret" >.env
mkdir -p node_modules/{dep,empty} was-dir/inner
head -c 3M /dev/urandom >node_modules/dep/big
ln -s ../dep node_modules/empty/link
touch was-dir/inner/file was-file $'odd \xff\n name'
W=$(wsfs fork a)
exits 0 far -- true
same_trees "$W" "$(far_tree)" "the far copy"
same "$(stat -c %Y "$W/README")" "$(stat -c %Y "$(far_tree)/README")" "a file's time"
absent "$secret" "$T/sent" "$T/far"
same 0 "$(wsfs log a --json | jq length)" "steps of a run that wrote nothing"

: >"$T/sent"
echo more >>"$W/README"
rm "$W/src/a.txt"
exits 0 far -- sh -c 'cat README; ! ls src/a.txt'
said more
[ "$(stat -c %s "$T/sent")" -lt 100000 ] || fail "the second run sent $(stat -c %s "$T/sent") bytes"

exits 0 far -- bash -ec 'rm -r was-dir was-file; echo file >was-dir; mkdir -p was-file/deep; touch was-file/deep/x
	chmod +x README; mv node_modules/dep node_modules/moved; ln -s /etc/passwd outward; mkfifo pipe; rm pipe
	truncate -s 20G sparse; echo end >>sparse; echo sealed >read-only; chmod 444 read-only; echo sparse >>.gitignore
	git add -A; git commit -qm far; git gc -q'
same_trees "$(far_tree)" "$W" "the workspace"
same end "$(tail -c 4 "$W/sparse")" "the end of a sparse file"
same "far start" "$(git -C "$W" log --format=%s | xargs)" "the commits"
git -C "$W" fsck --no-progress
same "" "$(git -C "$W" status --porcelain)" "git's status at home"

# What a cleaner of the far disk has removed is no deletion.
rm -r "$(far_tree)/node_modules"
exits 0 far -- test -s node_modules/moved/big
[ -s "$W/node_modules/moved/big" ] || fail "a file that the far side had lost is gone at home"

# Nor is a copy that was restored there any work.
echo newer >"$W/was-dir"
chmod -R g+w "$(far_tree)"
exits 0 far -- true
same "" "$(<"$T/out")" "what a run on a restored copy says"
same newer "$(<"$W/was-dir")" "a file that is newer at home"
same_trees "$W" "$(far_tree)" "the restored copy"

exits 0 wsfs gc
[ -d "$(far_tree)" ] || fail "gc removed the folder of a workspace that exists"
wsfs rm a --force
exits 0 wsfs gc
same "" "$(ls "$T/far")" "the far folders after gc"
