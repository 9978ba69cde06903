#!/bin/bash
# Each path by which the user has reached the repository leads to the workspace, for as long as it
# leads to the repository: through a link in the home, through -C, and with a home that is a link.
source "$CASE_LIB"
mkdir "$T/disk" "$T/other"
echo private >"$T/disk/beside"
# shellcheck disable=SC2034 # new_repo reads it
REPO=$T/disk/repo
new_repo
ln -s "$T/disk" ~/work
ln -s disk/repo/src "$T/sources"
ln -s home "$T/my-home"
ln -s "$T/disk" ~/second
(cd ~/work/repo/src && wsfs fork a >/dev/null)
wsfs run a -- sh -c 'echo changed >README'
same changed "$(wsfs run a -- cat ~/work/repo/README)" "by the path of the fork"
exits 1 wsfs run a -- cat ~/work/beside
same 40 "$(cd / && wsfs -C "$T/sources" run a -- tail -n1 "$T/sources/a.txt")" "by a link into the repository"
same changed "$(cd "$T/my-home/second/repo" && HOME=$T/my-home wsfs run a -- cat "$PWD/README")" "beneath a home that is a link"
exits 0 wsfs try more -n 1 -- test -f ~/work/repo/README
exits 0 wsfs merge a --check "grep -q changed ~/work/repo/README"

ln -sfn "$T/other" ~/work
exits 1 wsfs run a -- test -e ~/work/repo
