#!/bin/bash
# Each --into leaves its base for good, since a fork of an earlier moment merges from it.
source "$CASE_LIB"
new_repo
git config wsfs.keep 0
A=$(wsfs fork a)
wsfs fork b >/dev/null
echo first >"$A/README"
wsfs merge a --into b
wsfs snapshot b early
echo second >"$A/README"
wsfs merge a --into b
wsfs gc
C=$(wsfs fork c --from b@early)
exits 0 wsfs merge a --into c
same second "$(cat "$C/README")" "the file that both had changed since they were forked"
