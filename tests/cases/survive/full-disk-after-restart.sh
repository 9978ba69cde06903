#!/bin/bash
# When something else fills the disk while the daemon is not running (after a reboot or 'wsfs stop'),
# the room that wsfs set aside still lets diff, rm and gc work, so the user can get the work out and
# free the space that the store holds.
if [ -z "${OWN_MOUNTS:-}" ]; then
	[ "$EUID" = 0 ] || as_root=(--user --map-root-user)
	OWN_MOUNTS=1 exec unshare "${as_root[@]}" --mount bash "$0"
fi
source "$CASE_LIB"
mkdir "$T/disk"
mount -t tmpfs -o size=96m tmpfs "$T/disk"
# shellcheck disable=SC2034 # for new_repo
REPO=$T/disk/repo
new_repo
echo 'unmerged work' >>"$(wsfs fork keep)/README"
head -c 30M /dev/urandom >"$(wsfs fork junk)/big"
wsfs stop
cat /dev/zero >"$T/disk/filler" 2>/dev/null || true

exits 0 wsfs diff keep
grep -q 'unmerged work' "$T/out" || fail "the diff lacks the change"
exits 0 wsfs rm --force junk
exits 0 wsfs gc
[ "$(df -k --output=avail "$T/disk" | tail -n1)" -gt 15000 ] || fail "gc gave no room back"
exits 0 wsfs fsck
