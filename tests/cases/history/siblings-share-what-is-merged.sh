#!/bin/bash
# Once one fork has brought what both inherited, the other neither brings it back nor conflicts on it.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
work_in a
echo shared | tee "$W/kept" "$W/dropped" >/dev/null
echo own >"$(wsfs fork b --from a)/own"
wsfs fork c --from a >/dev/null
echo reworked >"$(wsfs path c)/kept"
wsfs merge c
same 'A own' "$(changes b)" "what the sibling has left"
wsfs merge --revert
same 'A dropped A kept A own' "$(changes b)" "what it has after a revert"
wsfs merge c
wsfs rm a c
rm dropped
exits 0 wsfs merge b
same 'reworked own' "$(cat kept own | xargs)" "the files"
[ ! -e dropped ] || fail "the sibling brought a deleted file back"
