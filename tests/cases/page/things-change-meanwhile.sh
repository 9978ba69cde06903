#!/bin/bash
# Another tab, a merge elsewhere, a crash, a removal and a stopped server each get a clear message,
# and lose no decision.
# timeout: 300
source "${CASE_LIB%/*}/page/lib.sh"
new_repo
W=$(wsfs fork a)
for name in one two three; do echo $name >"$W/$name"; done
wsfs fork b >/dev/null
browse
