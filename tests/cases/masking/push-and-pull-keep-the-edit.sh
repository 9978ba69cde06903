#!/bin/bash
# An edit to a tracked file with a key in it survives a push and a pull, and the key stays at home.
source "$(dirname "$CASE_LIB")/masking/lib.sh"
declare key
client_repo
git init -q --bare "$T/remote"
git remote add origin "$T/remote"
git push -q origin main
work_in a
inside edit_client 6 committed
inside commit committed
inside edit_client 15 uncommitted
cp "$W/src/client.js" "$T/edited"
exits 0 wsfs push a
git -C "$T/remote" log -p --glob='refs/*' --not main >"$T/pushed"
! grep -q "^+.*$key" "$T/pushed" || fail "the push has the key"
exits 0 wsfs rm a
exits 0 wsfs pull a
work_in a
cmp "$T/edited" "$W/src/client.js"
exits 0 wsfs merge a
same "$(git show main:src/client.js | sed '6s/.*/committed/; 15s/.*/uncommitted/')" "$(<src/client.js)" "the merged file"
