#!/bin/bash
# Where the new daemon cannot open the store, or dies as it starts, the old one goes on.
source "${CASE_LIB%/*}/survive/lib.sh"
need sqlite3 cc
new_repo
exits 0 wsfs restart
[ ! -e .git/wsfs ] || fail "it made a store"
W=$(mortal wsfs fork a)
exec 3>>"$W/log"
old=$(daemon)

sqlite3 .git/wsfs/journal.db 'pragma user_version = 1000'
exits 2 wsfs restart
grep -q "format version 1000" "$T/out" || fail "it says: $(cat "$T/out")"
sqlite3 .git/wsfs/journal.db 'pragma user_version = 1'
same "$old" "$(daemon)" "the daemon"
echo one >&3

install -D "$(command -v wsfs)" "$T/doomed/wsfs"
exits 2 "$T/doomed/wsfs" restart
grep -q "did not start" "$T/out" || fail "it says: $(cat "$T/out")"
same "$(readlink -f "$(command -v wsfs)")" "$(readlink "/proc/$(daemon)/exe")" "the daemon's program"
echo two >&3

install -D "$(command -v wsfs)" "$W/build/wsfs"
exits 2 "$W/build/wsfs" restart
grep -q "lies in a workspace" "$T/out" || fail "it says: $(cat "$T/out")"
same "one two" "$(xargs <"$W/log")" "the work"
