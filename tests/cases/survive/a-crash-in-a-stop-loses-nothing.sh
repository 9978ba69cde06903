#!/bin/bash
# A daemon that dies while it stops has a successor, which finishes that. A repository that is
# deleted gives its mount points back.
source "${CASE_LIB%/*}/survive/lib.sh"
need python3
new_repo
wsfs fork a -n 20 >/dev/null
W=$(wsfs fork z)
pid=$(daemon)
python3 - "$W/log" >"$T/count" <<'PY' &
import os, sys
log, count = os.open(sys.argv[1], os.O_WRONLY | os.O_CREAT | os.O_APPEND), 0
try:
    while True:
        count += os.write(log, b"x")
except OSError:
    print(count)
PY
eventually test -s "$W/log"
wsfs stop &
while [ -e .git/wsfs/socket ]; do :; done
kill -9 "$pid"
wait
[ "$(stat -c %s "$(wsfs path z)/log")" -ge "$(<"$T/count")" ] || fail "writes that had returned are lost"
logged 1 "has taken over" || fail "the daemon had stopped before the kill"
same 1 "$(findmnt -rn -o TARGET | grep -c "^$WSFS_MOUNTS/")" "the mounts"

mkdir "$T/chosen"
wsfs fork b --at "$T/chosen"
cd "$T"
rm -rf "$REPO"
is_given_back() { [ ! -e "$W" ] && [[ $(stat -c %A "$T/chosen") = drw* ]] && ! mountpoint -q "$T/chosen"; }
eventually is_given_back
