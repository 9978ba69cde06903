#!/bin/bash
# What the daemon has open goes on in its successor: a command's step, marks and turns, the quota,
# the count of who has an unlinked file, and git's view of what has changed.
source "${CASE_LIB%/*}/survive/lib.sh"
need python3
new_repo
git config wsfs.quota 8m
W=$(wsfs fork a)
# crash_during SCRIPT: the script calls `crash` where the daemon is to die.
crash_during() {
	local pid
	pid=$(daemon)
	rm -f "$T/dead"
	mkfifo "$T/dead"
	(read -r <"$T/dead" && kill -9 "$pid" && echo >"$T/dead") &
	(cd "$W" && T=$T bash -ec "crash() { echo >\$T/dead; read -r <\$T/dead; }; export -f crash; $1"$'\n:')
}
steps() { wsfs log a --json | jq -c "map(select(.paths != [])) | .[-1] | $1"; }

crash_during "python3 -c 'import os; open(\"one\", \"w\").write(\"1\"); os.system(\"bash -c crash\"); open(\"two\", \"w\")'"
same '["one","two"]' "$(steps .paths)" "a command's step"
crash_during 'wsfs mark --turn Prompt; wsfs mark Edit; cp README three; crash; touch four; wsfs mark --end; wsfs mark --turn --end'
same '["Edit",1,["four","three"]]' "$(steps '[.title, .turn, .paths]')" "a marked step"

git -C "$W" status --porcelain >/dev/null
echo changed >>"$W/README"
kill_daemon
echo changed >>"$W/src/a.txt"
same "README src/a.txt" "$(git -C "$W" status --porcelain -uno | cut -c4- | xargs)" "git's status"

head -c 5M /dev/urandom | tee "$T/data" >"$W/big"
exec 3<"$W/big"
rm "$W/big"
# More than a tape holds before it is renewed.
python3 -c 'import os, sys
for n in range(8000): os.chmod(sys.argv[1], 0o600 + n % 2 * 0o44)' "$W/README"
pid=$(daemon)
wsfs gc
kill -9 "$pid"
exits 1 dd if=/dev/urandom of="$W/more" bs=1M count=5
grep -q "quota exceeded" "$T/out" || fail "dd says: $(cat "$T/out")"
rm "$W/more"
wsfs gc
python3 -c 'import os; os.posix_fadvise(3, 0, 0, os.POSIX_FADV_DONTNEED)'
cmp "$T/data" - <&3
exec 3<&-
has_room() { [ "$(df -m --output=avail "$W" | tail -n1)" -ge 7 ]; }
eventually has_room
