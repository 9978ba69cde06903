#!/bin/bash
# A toolchain's variable or a share may point into a workspace or a private home. A link that the
# agent leaves there shows it nothing more of the host.
source "$CASE_LIB"
new_repo
mkdir "$HOME/documents"
echo private >"$HOME/documents/diary"
W=$(wsfs fork a)
wsfs run a -- sh -c 'for top in . "$HOME"; do mkdir "$top/go" && ln -s "$1" "$top/go/bin"; done' - "$HOME/documents"
ln -s "$W" "$T/current"
for top in "$W" "$T/current" "$REPO"/.git/wsfs/private/*/home; do
	GOPATH=$top/go exits 1 wsfs run a -- test -e "$HOME/documents/diary"
	for share in "$top/go/bin" "$top/go/./bin"; do
		git config wsfs.sandbox.share "$share"
		exits 125 wsfs run a -- true
		grep -q "must not see" "$T/out" || fail "sharing $share: $(cat "$T/out")"
	done
	git config --unset wsfs.sandbox.share
done
