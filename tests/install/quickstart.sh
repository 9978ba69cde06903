#!/bin/bash
# In a fresh clone the quickstart works, leaves only its build, and that build installs.
# timeout: 900
. "$(dirname "$0")/lib.sh"
clone "$T/source"
mkdir "$T/tmp"
TMPDIR=$T/tmp "$T/source/scripts/quickstart" | tee "$T/tour"
grep -q 'That was the main job' "$T/tour"
same "" "$(ls -A "$T/tmp")$(git -C "$T/source" status --porcelain)" "what it leaves behind"

meson install -C "$T/source/build-release" --destdir "$T/root"
rm -rf "$T/source"
grep -q 'wsfs fork' <(man -M "$T/root/usr/local/share/man" wsfs)
check_installed "$T/root/usr/local"
check_page "$T/root/usr/local/bin/wsfs"
