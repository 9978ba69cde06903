# Statuses and JSON of doctor, gc, fsck and stop, and of other commands on a damaged store.
source "${CASE_LIB%/*}/interface/lib.sh"
need sqlite3
new_repo
seq 200000 230000 >README
both "doctor before any fork" doctor
GIT_CEILING_DIRECTORIES=${T%/*} json "doctor outside a repository" -C "$HOME" doctor
both "stop with no daemon" stop

W=$(wsfs fork a)
json "doctor" doctor
mkdir "$T/bin"
printf '#!/bin/sh\nexit 1\n' >"$T/bin/bwrap"
chmod +x "$T/bin/bwrap"
PATH=$T/bin:$PATH both "doctor without a sandbox" doctor
PATH=$T/bin:$PATH status "run without a sandbox" run a -- true
PATH=$T/bin:$PATH status "try without a sandbox" try b -n 1 -- true
status "doctor with an operand" doctor word

mkdir "$W/build"
for version in 1 2 3; do sh -c 'seq "$0" 30000 >"$1"' $version "$W/build/out"; done
git config wsfs.keepIgnored 0
both "gc" gc
json "log --patch of contents that gc has dropped" log a --patch --all -- build/out

seq 100000 130000 >"$W/README"
both "fsck" fsck
json "stop" stop
json "list of what is not mounted" list
segment=$(grep -lax 115000 .git/wsfs/segments/*)
printf X | dd of="$segment" bs=1 conv=notrunc status=none \
	seek="$(grep -abom1 '^115000$' "$segment" | cut -d: -f1)"
both "fsck of a damaged file" fsck
json "list with a damaged file" list
json "secrets with a damaged file" secrets a
json "rm with a damaged file" rm a
wsfs stop
sqlite3 .git/wsfs/journal.db "UPDATE op SET sum = sum + 1 WHERE op = 'mkdir'"
status "fsck of a damaged journal" fsck --json
jq '.faults |= map(select(.workspace == null))' "$T/stdout" | shape "fsck of a damaged journal"
compare
