#!/bin/bash
# git on the far side sees what it does here: a tracked file that is masked is clean, and in a large
# tree, where the mount would answer for it, no change is missed. What it did then holds at home.
source "$(dirname "$CASE_LIB")/far/lib.sh"
new_repo
target
key=$(token sk-proj- 48)
echo "connect('$key');" >src/client.js
mkdir many
touch many/{1..1200}
commit more
W=$(wsfs fork a)
exits 0 far -- git status --porcelain
same "" "$(grep -v ^wsfs: "$T/out")" "the first status there"
far -- sh -ec 'git status >/dev/null; echo 1 >many/1; echo new >many/new; git status --porcelain >../status
	git commit -qam afar; echo 2 >many/2'
same " M many/1,?? many/new" "$(paste -sd , "$(far_tree)/../status")" "the status after changes"
same "many/1" "$(git -C "$W" show --format= --name-only)" "the far commit"
same " M many/2,?? many/new" "$(git -C "$W" status --porcelain | paste -sd ,)" "the status at home"
absent "$key" "$T/far"

# shellcheck disable=SC2016
far -- sh -ec 'for i in 3 4 5 6; do wsfs mark "edit $i"; echo $i >many/$i; done'
exits 0 wsfs bisect a --on far --check '[ ! -s many/5 ]'
said "edit 5"
same 1 "$(find "$T/far" -mindepth 1 -maxdepth 1 | wc -l)" "the far folders after a bisect"
