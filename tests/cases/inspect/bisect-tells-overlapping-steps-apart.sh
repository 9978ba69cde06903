#!/bin/bash
# A long command breaks the check between two short ones. It is named, though it ends after both.
source "$CASE_LIB"
need jq python3
new_repo
W=$(wsfs fork a)
python3 - "$W" <<'PYTHON'
import os, subprocess, sys
os.chdir(sys.argv[1])
for own, other in ("begun", "one"), ("broken", "two"):
    open(own, "w").close()
    subprocess.run(["touch", other], start_new_session=True, check=True)
open("ended", "w").close()
PYTHON
touch "$W/last"
found() { wsfs bisect a --json --check "$1" | jq -c '[.step, .suspects]'; }
same '[1,[2,3]]' "$(found 'test ! -e broken')" "a write of the long step"
same '[3,[1]]' "$(found 'test ! -e two')" "a write of a short one"
same '[4,[]]' "$(found 'test ! -e last && test ! -e begun -o -e ended')" "a check that also fails on half-done work"
exits 0 wsfs bisect a --check 'test ! -e two'
grep -q 'step 1 wrote at the same time' "$T/out" || fail "it says: $(cat "$T/out")"
