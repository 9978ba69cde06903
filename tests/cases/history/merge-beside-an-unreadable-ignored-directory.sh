#!/bin/bash
# After the fork, a container leaves an ignored directory that the user cannot read. A merge takes no
# ignored files, so it goes through.
source "$CASE_LIB"
new_repo
W=$(wsfs fork a)
echo fixed >>"$W/README"
mkdir -p build/pgdata
chmod 0 build/pgdata
exits 0 wsfs merge a
same fixed "$(tail -n1 README)" "the merged line"
