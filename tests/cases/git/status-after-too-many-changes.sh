#!/bin/bash
# Where the mount cannot tell git what changed, and the command that asked lists no directory, the next
# `git status` still shows the new files.
source "$CASE_LIB"
need python3
new_repo
git config wsfs.fsmonitor true
W=$(wsfs fork a)

install_much() {
	python3 -c '
import os, sys
os.makedirs(sys.argv[1])
for i in range(1500):
    os.mknod(os.path.join(sys.argv[1], "long-name-" * 10 + str(i)))' "$W/node_modules/$RANDOM"
}

for cause in install_much "wsfs restart"; do
	same "" "$(git -C "$W" status -s)" "the status before $cause"
	echo new >"$W/src/new.c"
	$cause
	echo more >>"$W/README"
	git -C "$W" add README
	same $'M  README\n?? src/new.c' "$(git -C "$W" status -s)" "the status after $cause"
	git -C "$W" add -A
	git -C "$W" rm -qf src/new.c
	git -C "$W" commit -qm "$cause"
done
