#!/bin/bash
# The temporary directory of a command that was killed is swept, and that of a running one is not.
source "$CASE_LIB"
new_repo
printf '*.txt merge=wait\n*.up filter=wait\n' >.gitattributes
commit attributes
waiting="echo \$PPID >'$T/started'; sleep 60; false"
git config merge.wait.driver "$waiting"
W=$(wsfs fork a)
sed -i '1s/.*/agent/' "$W/src/a.txt"
sed -i '40s/.*/mine/' src/a.txt
echo text >"$W/new.up"
git config filter.wait.clean "$waiting"
entries() { find .git -type d \( -path '*/wsfs/scanning/*' -o -name 'scratch-*' -o -name 'wsfs-convert-*' \) -prune | wc -l; }
for command in "merge a -- src" "diff a -- new.up"; do
	rm -f "$T/started"
	# shellcheck disable=SC2086 # the words of the command
	wsfs $command >/dev/null 2>&1 &
	until [ -s "$T/started" ]; do sleep 0.05; done
	wsfs gc >/dev/null 2>&1
	same 1 "$(entries)" "directories while '$command' runs"
	kill -9 $!
	wait $! || true
	wsfs gc >/dev/null 2>&1
	same 0 "$(entries)" "directories after '$command' was killed"
done
