#!/bin/bash
# Each hunk names the command that wrote it, though the file has since been saved by way of a backup, moved
# away with its directory and back, and written through another name.
source "$CASE_LIB"
new_repo
W=$(wsfs fork a)
cd "$W"
step() { setsid -w "$@"; }
step sed -i '1s/.*/first/' src/a.txt
step mv src/a.txt src/a.txt~
step cp src/a.txt~ src/a.txt
step rm src/a.txt~
step sed -i '12s/.*/second/' src/a.txt
step mv src away
step touch away/a.txt
step mv away src
mkdir build
step ln src/a.txt build/one
for link in $(seq 6); do
	step mv build/* "build/$link"
done
step chmod g+w build/6
step sed -i '24s/.*/third/' src/a.txt
cd "$REPO"
printf 'n\nn\nn\n' | wsfs review a >"$T/out" 2>&1 || true
same "first second third" "$(sed -n 's/^step [0-9]*: sed -i .*\/\([a-z]*\)\/.*/\1/p' "$T/out" | xargs)" "the authors in $(cat "$T/out")"
