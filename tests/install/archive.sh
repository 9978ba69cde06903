#!/bin/bash
# The archive that `meson dist` makes builds and installs with nothing else, git's data and a
# usable Node included.
# timeout: 900
. "$(dirname "$0")/lib.sh"
clone "$T/source"
install -D /dev/stdin "$T/bin/node" <<<$'#!/bin/sh\necho v12.0.0'
PATH=$T/bin:$PATH
meson setup "$T/source/build" "$T/source"
meson dist -C "$T/source/build" --no-tests
tar -C "$T" -xf "$T"/source/build/meson-dist/wsfs-*.tar.xz
rm -rf "$T/source"

meson setup "$T/build" "$T"/wsfs-*/ --prefix="$T/root" --buildtype=plain
meson install -C "$T/build"
rm -rf "$T/build" "$T"/wsfs-*/
check_installed "$T/root"
exits 2 "$T/root/bin/wsfs" ui
grep -q "built without the page, since Node" "$T/out"
