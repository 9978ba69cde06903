#!/bin/bash
# The ignored files are under wsfs.captureLimit but larger than the free disk. The first fork borrows
# them, and says so.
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
mkdir build
for i in $(seq 12); do head -c 5M /dev/urandom >"build/$i.o"; done
exits 0 wsfs fork a
grep -q "borrowed.*disk" "$T/out" || fail "it says: $(cat "$T/out")"
cmp build/1.o "$(wsfs path a)/build/1.o"
head -c 10M /dev/urandom >"$(wsfs path a)/work"
