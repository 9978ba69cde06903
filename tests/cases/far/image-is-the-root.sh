#!/bin/bash
# With --image the command has that image's files and none of the host's system. It needs no library there.
source "$CASE_LIB"
need busybox
! ldd "$(command -v busybox)" >/dev/null 2>&1 || fail "needs busybox-static"
new_repo
mkdir -p "$T/root/bin" "$T/root/etc"
cp "$(command -v busybox)" "$T/root/bin"
for tool in sh cat ls; do ln -s busybox "$T/root/bin/$tool"; done
echo tiny >"$T/root/etc/flavour"
tar -C "$T/root" -cf "$T/root.tar" .
exits 0 wsfs run a --image "$T/root.tar" -- /bin/sh -ec 'cat /etc/flavour >>README; [ ! -e /usr/bin/git ]'
same $'hello\ntiny' "$(<"$(wsfs path a)/README")" "the workspace's file"
