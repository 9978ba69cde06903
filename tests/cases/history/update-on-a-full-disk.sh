#!/bin/bash
# However little room an update finds, it leaves the workspace whole: as it was, or updated.
if [ -z "${OWN_MOUNTS:-}" ]; then
	[ "$EUID" = 0 ] || as_root=(--user --map-root-user)
	OWN_MOUNTS=1 exec unshare "${as_root[@]}" --mount bash "$0"
fi
source "$(dirname "$CASE_LIB")/history/lib.sh"
mkdir "$T/small"
mount -t tmpfs -o size=96m small "$T/small"
# shellcheck disable=SC2034 # for new_repo
REPO=$T/small/repo
new_repo
seq 100 | tee f{1..4} >/dev/null
commit files
work_in a
inside add mine
for file in f{1..4}; do head -c 2M /dev/urandom >"$file"; done
commit large
git -C "$(wsfs fork packed)" cat-file -e HEAD
state() { inside cksum f{1..4} && inside git rev-parse HEAD && changes; }
before=$(state) failures=0
for room in 1 5 9 11 13 15 17 19 21 23 40; do
	rm -f "$T/small/filler"
	head -c "$(($(df -m --output=avail "$T/small" | tail -n1) - room))M" /dev/zero >"$T/small/filler"
	! wsfs update a >"$T/out" 2>&1 || break
	same "$before" "$(state)" "the workspace after '$(tail -n1 "$T/out")'"
	failures=$((failures + $(grep -c 'cannot write f' "$T/out" || true)))
done
[ $failures -gt 0 ] || fail "no update ran out of room while it wrote"
for file in f{1..4}; do cmp "$file" "$W/$file"; done
