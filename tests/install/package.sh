#!/bin/bash
# The .deb builds from a clone, installs, works outside the checkout, and goes without a trace.
# timeout: 900
. "$(dirname "$0")/lib.sh"
need dpkg-buildpackage dh
[ ! -e /usr/bin/wsfs ] || fail "this would replace the wsfs that is installed; remove it first"
clone "$T/source"
cd "$T/source"

# This machine may have what debian/control forgets.
while read -r package; do
	grep -qE "^ $package( |,)" debian/control || fail "debian/control lacks $package"
done < <(grep -hoE '^[a-z0-9.+-]+-dev\b' scripts/packages/*.build)

dpkg-buildpackage --build=binary --no-sign --jobs=auto
same "" "$(git status --porcelain)" "what the build leaves in the checkout"
deb=$(echo "$T"/wsfs_*.deb)
for package in fuse3 git bubblewrap libsqlite3 libgit2; do
	grep -qE "(^| )$package" <(dpkg-deb -f "$deb" Depends) || fail "does not depend on $package"
done
grep -q usr/share/man/man1/wsfs.1.gz <(dpkg-deb -c "$deb")
cd "$T"
rm -rf source

(
	trap 'dpkg --purge wsfs' EXIT
	dpkg --install "$deb"
	same "wsfs $(dpkg-deb -f "$deb" Version)" "$(/usr/bin/wsfs --version)" "the version"
	check_installed /usr
	check_page /usr/bin/wsfs
)
[ ! -e /usr/bin/wsfs ]
