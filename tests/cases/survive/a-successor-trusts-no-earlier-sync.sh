#!/bin/bash
# A successor syncs what the daemon before it wrote, so that a power cut after a crash loses nothing
# that fsync has acknowledged. And a store whose sync has failed stays read-only.
source "${CASE_LIB%/*}/survive/lib.sh"
need cc
new_repo
W=$(mortal wsfs fork a)
echo work >"$W/new"
kill_daemon
pid=$(daemon)
grep -q "journal.db-wal" "$T/synced-$pid" || fail "it has not synced the database's log"
mkdir "$W/empty"
sync "$W/empty"
grep -q "/segments/0" "$T/synced-$pid" || fail "it has not synced the contents"

touch "$T/failing"
echo more >>"$W/new"
exits 1 sync "$W/new"
rm "$T/failing"
kill -9 "$pid"
exits 1 sync "$W/new"
exits 1 touch "$W/other"
same "work more" "$(xargs <"$W/new")" "what the mount had accepted"
wsfs diff a 2>/dev/null | grep -qx +more || fail "the diff lacks it"
